// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/imc.h"
#include "fdt/formats.h"
#include "util/text.h"

static enum status overlay(struct ctx *ctx, const struct args *args)
{
	const bool merge = arg(args, OPT_BASE) && !text_ends_nocase(arg(args, OPT_OUTPUT), ".dtbo");
	struct selection selection;
	struct bytes base = {}, blob;
	struct dt_node *catalog;
	struct output output;

	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	catalog = imc_selected(ctx, args, &selection);
	if (!catalog || imc_apply_chips(ctx, args, catalog, &base))
		return STATUS_TROUBLE;
	imc_warn_of_missing_chips(ctx, catalog);
	if (merge ? write_merged(ctx, catalog, base, &blob) : write_overlay(ctx, catalog, &blob))
		return STATUS_TROUBLE;
	output = imc_output(args, &selection);
	output.remark = merge ? ", with the rest of the base" : NULL;
	return output_file(ctx, args, &output, merge ? NULL : output_format_named(ctx, "dtbo"),
			   blob);
}

const struct command cmd_overlay = {
	.name = "overlay",
	.usage = "[OPTION...] -o FILE.dtbo\n"
		 "       pmutree overlay [OPTION...] --base PATH -o FILE.dtb",
	.summary = "Write a POWER IMC catalog as a device-tree overlay",
	.examples = "  pmutree overlay --model power9 --chip 0:0x201ffd800000 -o imc.dtbo\n"
		    "  pmutree overlay --model power9 --base /sys/firmware/fdt -o merged.dtb\n",
	.options =
		SELECT_OPTIONS | BIT(OPT_BASE) | BIT(OPT_CHIP) | BIT(OPT_OUTPUT) | BIT(OPT_QUIET),
	.required = BIT(OPT_OUTPUT),
	.run = overlay,
};
