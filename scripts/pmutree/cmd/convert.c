// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"

static int check_options(struct ctx *ctx, const struct args *args,
			 const struct output_format *format)
{
	if (arg(args, OPT_BY_TOPIC) && format->write_list != write_linux_json)
		return diag_error(ctx, NOWHERE, "--by-topic goes with --to json");
	if (arg(args, OPT_CORRECTED) && (!format->write_list || arg(args, OPT_AS_LISTED)))
		return diag_error(
			ctx, NOWHERE,
			"--corrected goes with --to json or legacy, and not with --as-listed");
	if (arg(args, OPT_ALL) && strcmp(format->name, "html") != 0)
		return diag_error(ctx, NOWHERE, "--all goes with --to html");
	if (format->write_catalogs && (arg(args, OPT_CHIP) || arg(args, OPT_BASE)))
		return diag_error(
			ctx, NOWHERE,
			"firmware adds the chips to a partition's catalogs; leave out --chip and --base");
	return 0;
}

static enum status convert(struct ctx *ctx, const struct args *args)
{
	struct export export = select_export(args);

	export.format = output_format_named(ctx, arg(args, OPT_TO));
	if (!export.format || check_options(ctx, args, export.format))
		return STATUS_TROUBLE;
	/* Without --corrected, only HTML gets the corrections, as the other commands do. */
	if (arg(args, OPT_CORRECTED))
		export.request.correcting = CORRECT_FOR_UPSTREAM;
	else if (strcmp(export.format->name, "html") != 0)
		export.request.correcting = CORRECT_NOTHING;
	return select_output(ctx, args, &export, export_conversion);
}

const struct command cmd_convert = {
	.name = "convert",
	.usage = "[OPTION...] --to FORMAT -o PATH",
	.summary = "Write lists or an IMC catalog in another format, or as a page to browse",
	.examples =
		"  pmutree convert -s perfmon --model SPR --to json -o spr.json\n"
		"  pmutree convert -s linux --model haswellx --to json --by-topic --corrected -o hsx\n"
		"  pmutree convert --all --to html -o events.html\n"
		"  pmutree convert --model ivybridge --to legacy -o IvyBridge\n"
		"  pmutree convert --model power9 --to dts -o power9.dts\n"
		"  pmutree convert --to imc-partition -o ima_catalog.bin\n",
	.options = { OPT_TO, OPT_OUTPUT, OPT_MODEL, OPT_ALL, OPT_ONLY, LIST_OPTIONS, OPT_BY_TOPIC,
		     OPT_CORRECTED, OPT_BASE, OPT_CHIP, ALIAS_OPTIONS, OPT_STRICT, OPT_QUIET },
	.required = BIT(OPT_TO) | BIT(OPT_OUTPUT),
	.run = convert,
};
