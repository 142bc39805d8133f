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
	.options = { OPT_OUTPUT, OPT_MODEL, OPT_BASE, OPT_CHIP, OPT_ONLY, LIST_OPTIONS,
		     OPT_PLAIN_NAMES, OPT_STRICT, OPT_QUIET },
	.required = BIT(OPT_OUTPUT),
	.run = overlay,
};
