/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FDT_BASE_H
#define PMUTREE_FDT_BASE_H

#include "libpmutree/internal.h"

/* Reads a machine's device tree, from a blob or a directory, and the chips of its nest units. */
int read_base(struct ctx *ctx, const char *path, struct bytes *blob, struct imc_chips *chips);
/* Whether the blob's root has a child of exactly this name that is not @compatible. */
bool base_has_other_node(struct bytes blob, const char *name, const char *compatible);

#endif
