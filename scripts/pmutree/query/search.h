/* SPDX-License-Identifier: GPL-2.0-only */
/* What "pmutree list" is asked for: names by their patterns, or names and descriptions by words. */
#ifndef PMUTREE_QUERY_SEARCH_H
#define PMUTREE_QUERY_SEARCH_H

#include "alias/tree.h"

struct search_terms {
	struct strings globs, words;
};

/* Whether the operands can be words: none has a wildcard or names a PMU. */
bool search_may_be_words(const struct strings *operands);
/* The same search, with its globs taken as words. */
struct search_terms search_by_words(struct arena *arena, const struct search_terms *terms);

struct encodings events_found(struct arena *arena, const struct tree *tree,
			      const struct search_terms *terms);
/* A glob may match the metric's name or a group's. */
struct formulas metrics_found(const struct metric_table *table, const struct search_terms *terms);

#endif
