/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CMD_IMC_H
#define PMUTREE_CMD_IMC_H

#include "cmd/output.h"
#include "model/imc.h"

/* What overlay and convert share. */

/* Gives the selection's one catalog, cut down as the options ask, or NULL when it has none. */
struct dt_node *imc_selected(struct ctx *ctx, const struct args *args, struct selection *selection);
/* Reads --base into @base, if given, and gives the nest units its chips or those of --chip. */
int imc_apply_chips(struct ctx *ctx, const struct args *args, struct dt_node *catalog,
		    struct bytes *base);
/* For output that reaches the kernel without passing through firmware. */
void imc_warn_of_missing_chips(struct ctx *ctx, struct dt_node *catalog);
/* Counts just the IMC aliases. */
struct output imc_output(const struct args *args, const struct selection *selection);

#endif
