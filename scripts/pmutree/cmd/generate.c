// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "export/trees.h"

static enum status generate_all(struct ctx *ctx, const struct args *args,
				const struct export *export)
{
	struct trees trees;
	bool findings;

	if (export_trees(ctx, export, &trees))
		return STATUS_TROUBLE;
	findings = select_has_findings(ctx, args, &trees.tally);
	if (stage_end(ctx, &trees.stage, findings))
		return findings ? STATUS_FINDINGS : STATUS_TROUBLE;
	select_summary(
		ctx, args,
		arena_printf(ctx->arena, "%zu model%s", trees.models, text_plural(trees.models)),
		"wrote", arena_printf(ctx->arena, "to %s", export->path), &trees.tally);
	return STATUS_OK;
}

static enum status generate(struct ctx *ctx, const struct args *args)
{
	struct export export = select_export(args);

	if (args_jobs(ctx, args, &export.threads))
		return STATUS_TROUBLE;
	if (export.all)
		return generate_all(ctx, args, &export);
	return select_output(ctx, args, &export, export_tree);
}

const struct command cmd_generate = {
	.name = "generate",
	.usage = "[OPTION...] -o DIR",
	.summary = "Write a sysfs tree of aliases",
	.examples = "  pmutree generate --model sandybridge -o snb\n"
		    "  pmutree generate --model power9 --only 'core_imc/*' -o p9\n"
		    "  pmutree generate --all -o trees\n",
	.options = { OPT_OUTPUT, OPT_MODEL, OPT_ALL, OPT_ONLY, LIST_OPTIONS, ALIAS_OPTIONS,
		     OPT_STRICT, OPT_JOBS, OPT_QUIET },
	.required = BIT(OPT_OUTPUT),
	.run = generate,
};
