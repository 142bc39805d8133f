/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_EXPORT_CATALOG_H
#define PMUTREE_EXPORT_CATALOG_H

#include "alias/tree.h"
#include "model/imc.h"

/* Makes the catalog agree with a tree that has fewer aliases or other names for them. */
void imc_follow_tree(struct arena *arena, struct dt_node *root, const struct tree *tree);

#endif
