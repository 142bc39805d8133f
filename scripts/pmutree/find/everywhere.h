/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIND_EVERYWHERE_H
#define PMUTREE_FIND_EVERYWHERE_H

#include "find/search.h"
#include "tree/selection.h"

/* An encoding or a formula, and the models that have it under one name. */
struct hit {
	bool is_metric;
	const char *name, *pmu, *text;
	struct strings models;
	/* For a metric that has ways to choose from, both are copied from its struct choice. */
	const char *lacking, *approximate;
	/* From the words of the search. */
	uint32_t distance;
};

struct hits {
	struct hit *v;
	size_t n, cap;
};

/* Searches every model, for metrics if the request has them, and for events with @events. */
int search_everywhere(struct ctx *ctx, const struct request *request,
		      const struct search_terms *terms, bool events, struct hits *rows);

#endif
