/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_RUN_SHADOW_H
#define PMUTREE_RUN_SHADOW_H

#include "tree/tree.h"

/* Plans directories that stand for a sysfs's own, with links for all that does not change. */
struct shadow {
	struct ctx *ctx;
	const struct tree *tree;
	struct entries entries;
};

/*
 * Fills @dir with the kernel's aliases and ours, for the PMU at @index whose directory is @source.
 */
int shadow_events(struct shadow *shadow, size_t index, const char *source, const char *dir);
/* Makes @dir stand for the directory @source, less some entries, with links that start at @via. */
int shadow_links(struct shadow *shadow, const char *source, const char *dir, const char *via,
		 const struct strings *except);
/* Like shadow_links(), for a PMU's directory. It adds the PMU's aliases. */
int shadow_pmu_dir(struct shadow *shadow, size_t index, const char *source, const char *dir,
		   const char *via);
/* Adds to @parent a link to the PMU or, if it gets aliases, such a directory. */
int shadow_pmu(struct shadow *shadow, size_t index, const char *source, const char *parent);

#endif
