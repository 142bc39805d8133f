// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"

static enum status overlay(struct ctx *ctx, const struct args *args)
{
	const struct export export = select_export(args);

	return select_output(ctx, args, &export, export_overlay);
}

const struct command cmd_overlay = {
	.name = "overlay",
	.usage = "[OPTION...] -o FILE.dtbo\n"
		 "       pmutree overlay [OPTION...] --base PATH -o FILE.dtb",
	.summary = "Write a POWER IMC catalog or a RISC-V PMU node as a device-tree overlay",
	.examples = "  pmutree overlay --model power9 --chip 0:0x201ffd800000 -o imc.dtbo\n"
		    "  pmutree overlay --model power9 --base /sys/firmware/fdt -o merged.dtb\n"
		    "  pmutree overlay --model sifive/bullet -o pmu.dtbo\n",
	.options =
		SELECT_OPTIONS | BIT(OPT_BASE) | BIT(OPT_CHIP) | BIT(OPT_OUTPUT) | BIT(OPT_QUIET),
	.unlisted = BIT(OPT_PORTABLE) | BIT(OPT_PERIOD),
	.required = BIT(OPT_OUTPUT),
	.run = overlay,
};
