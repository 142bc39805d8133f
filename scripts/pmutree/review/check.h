/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_REVIEW_CHECK_H
#define PMUTREE_REVIEW_CHECK_H

#include "alias/selection.h"

/* Finds the faults of lists. */

/* These give the number of events. @asked may name a model or a sysfs. */
size_t check_paths(struct ctx *ctx, const struct request *asked, const struct strings *paths,
		   size_t threads);
size_t check_against_baseline(struct ctx *ctx, const struct request *asked, const char *baseline,
			      const char *path, size_t threads);

/*
 * The checks that need a whole tree, or a whole mapfile. The others run while reading and encoding.
 */
void check_tree(struct ctx *ctx, const struct tree *tree);
void check_rows(struct ctx *ctx, const struct corrections *corrections,
		const struct source *source);
/* Counters, filters and known faults. */
void check_events(struct ctx *ctx, const struct metric_table *table, const struct list *list);
/* The last two, for an event of the list or one that a formula spells out. */
void check_encoding(struct ctx *ctx, const struct metric_table *table, const struct encoding *alias,
		    const char *name, struct loc loc);
/* The last alone: a finding for each fault of an event or a formula. */
void check_faults(struct ctx *ctx, const struct fault *fault, const char *name, struct loc loc);
/* Without @is_whole the list is a part of its model's, so a name that it lacks is no fault. */
void check_metrics(struct ctx *ctx, struct metric_table *table, bool is_whole);

/* Gives false, and says nothing, unless the path is a device tree with a riscv,pmu node. */
bool check_riscv_tree(struct ctx *ctx, const struct request *asked, const char *path);

/* Findings, held while a path was checked. */
struct findings {
	const struct diag *diag;
	const char *root;
};

/* Emits those of @new that @old does not have, wherever they stand in their files. */
void baseline_subtract(struct ctx *ctx, struct findings old, struct findings new);

#endif
