/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_INDEX_H
#define PMUTREE_UPDATE_INDEX_H

#include "libpmutree/internal.h"

/* Compiles the index of a scope, and replaces the old index. Sets *@path to its path. */
int index_compile(struct ctx *ctx, enum scope scope, const char **path);
/*
 * Compiles the index of a share/pmutree that is staged for a package. The result is reproducible.
 */
int index_compile_for_shipping(struct ctx *ctx, const char *dir, const char **path);

#endif
