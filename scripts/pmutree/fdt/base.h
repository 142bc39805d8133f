/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FDT_BASE_H
#define PMUTREE_FDT_BASE_H

#include "libpmutree/internal.h"

/* A machine's device tree, from a blob or a directory, and the chips that its nest units name. */
int read_base(struct ctx *ctx, const char *path, struct bytes *blob, struct imc_chips *chips);

#endif
