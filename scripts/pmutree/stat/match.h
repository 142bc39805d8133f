/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_MATCH_H
#define PMUTREE_STAT_MATCH_H

#include "libpmutree/internal.h"

/* Finds the counts of a plan's events among an input's counts, by name or by encoding. */

struct given {
	/* NULL if the machine has no such event. */
	const struct reference *event;
	/* It was found by a name, so whoever counted it chose the encoding. */
	bool by_name;
	/* Of the value, if it has been scaled. Else "". */
	const char *unit;
	struct reading reading;
	/* As a member of a plan has it. */
	bool whole_machine;
};

struct givens {
	struct given *v;
	size_t n, cap;
};

/* The event that perf prints in this way, or NULL. @pmu is where a name with no PMU belongs. */
const struct reference *match_event(struct metric_table *table, const char *pmu, const char *text);
/* What the @givens say of one member. */
struct reading match_reading(struct arena *arena, const struct plan *plan,
			     const struct member *member, const struct givens *givens);

#endif
