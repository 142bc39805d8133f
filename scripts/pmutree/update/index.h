/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_INDEX_H
#define PMUTREE_UPDATE_INDEX_H

#include "libpmutree/internal.h"

/* Compiles the index of a scope, and puts it in the place of the last. *@path gets its path. */
int index_compile(struct ctx *ctx, enum scope scope, const char **path);
/* The same for a share/pmutree that is staged for a package. The same files give the same bytes. */
int index_compile_for_shipping(struct ctx *ctx, const char *dir, const char **path);

#endif
