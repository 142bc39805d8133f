/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_IMC_FORMATS_H
#define PMUTREE_IMC_FORMATS_H

#include "imc/dt.h"

int write_imc_json(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_dts(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_dtso(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);

#endif
