/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_REVIEW_CHECK_H
#define PMUTREE_REVIEW_CHECK_H

#include "alias/tree.h"
#include "db/source.h"
#include "metric/metrics.h"

/* Questions about encoded events. The commands print the answers. */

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

/* Findings, held while a path was checked. */
struct findings {
	const struct diag *diag;
	const char *root;
};

/* Emits those of @new that @old does not have, wherever they stand in their files. */
void baseline_subtract(struct ctx *ctx, struct findings old, struct findings new);

/*
 * Several registers may share config1. This is the format without those that the events with this
 * config's code do not use.
 */
struct format decode_format(struct arena *arena, const struct encodings *candidates,
			    const struct format *format, const uint64_t *config);
/* The terms that give these config words. @stray gets the bits that lie in no field. */
struct terms decode_terms(struct arena *arena, const struct format *format, const uint64_t *config,
			  uint64_t *stray);
/* The aliases with exactly these words, or else the few nearest. Returns whether they are exact. */
bool decode_events(struct arena *arena, const struct encodings *candidates,
		   const struct format *format, const uint64_t *config, struct encodings *found);

#endif
