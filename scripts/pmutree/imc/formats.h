/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_IMC_FORMATS_H
#define PMUTREE_IMC_FORMATS_H

#include "formats/formats.h"
#include "imc/dt.h"

int write_imc_json(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_dts(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_dtso(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_dtb(struct ctx *ctx, struct dt_node *catalog, struct bytes *blob);
int write_partition(struct ctx *ctx, const struct chip_catalogs *catalogs, struct bytes *image);
/* Takes out what firmware adds by itself, and fails for what would make it abort. */
int imc_fit_for_firmware(struct ctx *ctx, struct dt_node *root);

#endif
