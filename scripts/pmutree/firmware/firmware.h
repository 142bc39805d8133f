/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIRMWARE_FIRMWARE_H
#define PMUTREE_FIRMWARE_FIRMWARE_H

#include "export/export.h"
#include "firmware/riscv/selection.h"

/* A node for firmware: an IMC catalog or a riscv,pmu node. */
struct firmware_job {
	/* NULL means that the node is merged into the base. */
	const struct output_format *format;
	/* Without --base, @base and @base_chips are empty. */
	struct bytes base;
	struct imc_chips base_chips;
	struct riscv_selection riscv;
	struct selection selection;
};

int export_riscv(struct ctx *ctx, const struct export *export, const struct firmware_job *job,
		 struct output *output);
int export_catalog(struct ctx *ctx, const struct export *export, struct firmware_job *job,
		   struct output *output);
/* The selection's one catalog, cut down as the options ask, or NULL when it has none. */
struct dt_node *imc_selected(struct ctx *ctx, const struct export *export,
			     struct selection *selection);
/* Returns an output whose tally counts just the IMC aliases. */
struct output imc_output(const struct export *export, const struct selection *selection);

#endif
