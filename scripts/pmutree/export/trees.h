/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_EXPORT_TREES_H
#define PMUTREE_EXPORT_TREES_H

#include "export/export.h"
#include "tree/stage.h"

/* A tree for every model. They are too large to keep in memory, so they go straight to a stage. */
struct trees {
	struct stage stage;
	size_t models;
	struct tally tally;
};

/* After a success, the caller must call stage_end(). */
int export_trees(struct ctx *ctx, const struct export *export, struct trees *trees);

#endif
