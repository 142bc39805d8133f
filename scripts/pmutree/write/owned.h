/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_WRITE_OWNED_H
#define PMUTREE_WRITE_OWNED_H

#include "util/survey.h"
#include "write/manifest.h"

/* For the tree at @dir, if it has a marker and no record of its files. */
void owned_by_shape(struct ctx *ctx, const struct survey *survey, const char *dir,
		    struct map *ours);

#endif
