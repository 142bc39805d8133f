/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_IMC_CHECK_H
#define PMUTREE_IMC_CHECK_H

#include "imc/catalog.h"

/* Warns of what the kernel would lose or misread. */
void imc_check(struct ctx *ctx, struct dt_node *root);

#endif
