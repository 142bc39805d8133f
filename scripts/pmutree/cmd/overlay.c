// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "write/write.h"

static enum status overlay(struct ctx *ctx, const struct args *args)
{
	const char *output = arg(args, OPT_OUTPUT);
	struct selection selection;
	const struct catalog *catalog = &selection.loaded.catalog;
	struct bytes blob;

	if (select_tree(ctx, args, NULL, SYSFS_TO_FIT, &selection))
		return STATUS_TROUBLE;
	if (catalog->imc.n != 1) {
		diag_error(ctx, NOWHERE, "the sources must have one IMC catalog, and have %zu",
			   catalog->imc.n);
		return STATUS_TROUBLE;
	}
	if (select_has_findings(ctx, args, &selection.tree.tally))
		return STATUS_FINDINGS;
	if (write_overlay(ctx, catalog->imc.v[0], &blob) || stage_file(ctx, output, blob))
		return STATUS_TROUBLE;
	select_summary(ctx, args, selection.loaded.model.name, "wrote",
		       arena_printf(ctx->arena, "to %s", output), &selection.tree.tally);
	return STATUS_OK;
}

const struct command cmd_overlay = {
	.name = "overlay",
	.usage = "[OPTION...] -o FILE.dtbo",
	.summary = "Write a POWER IMC catalog as a device-tree overlay",
	.examples = "  pmutree overlay --model power9 -o imc.dtbo\n",
	.options = BIT(OPT_SOURCE) | BIT(OPT_MODEL) | BIT(OPT_CPUID) | BIT(OPT_STRICT) |
		   BIT(OPT_OUTPUT) | BIT(OPT_QUIET),
	.required = BIT(OPT_OUTPUT),
	.run = overlay,
};
