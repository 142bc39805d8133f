/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_METRIC_PLAN_H
#define PMUTREE_METRIC_PLAN_H

#include "metric/metrics.h"

/*
 * From chosen metrics to the groups of events that perf is to count. plan.c finds each metric's
 * events, groups.c puts them in groups, and counters.c knows what one group can hold. compile.c
 * then binds each formula to its groups' events.
 */

/* What perf reported for one event, over one interval and one package or all of them. */
struct reading {
	enum {
		READING_ABSENT,
		READING_COUNTED,
		READING_NOT_COUNTED,
		READING_REFUSED
	} state;
	double value;
	/* The part of the time that it had a counter. perf has scaled the value up to the whole. */
	double counted;
};

/* An event of the perf command. Its number is in the name that perf gives it back under. */
struct member {
	const struct reference *reference;
	size_t number;
};

struct members {
	struct member **v;
	size_t n, cap;
};

struct event_group {
	struct members members;
	/* Its one event is in no group, so nothing may join it. */
	bool loose;
};

/* One value to compute. */
struct line {
	struct formula *formula;
	const char *name, *pmu;
	uint64_t parameter;
	/* The others are there for a threshold, or as the parent of a line that was asked for. */
	bool asked, shown;
	/* Why it cannot be computed, or NULL. */
	const char *unsupported;
	/* For each of its events, the member that counts it or NULL. */
	struct references references;
	struct member **members;
	/* Its parent's line, if that is shown. */
	struct line *parent;
	/* NULL for what it does not have, or cannot compute. */
	const struct compiled *value, *threshold;
};

struct plan {
	struct metric_table *table;
	VEC(struct line *) lines;
	VEC(struct event_group *) groups;
	struct members members;
	/* From a formula, PMU and parameter to its line, and from a PMU to its struct counters. */
	struct map by_key, counters;
};

void plan_make(struct metric_table *table, const struct formulas *asked, struct plan *plan);
/* For one metric, without its parents and its threshold. */
void plan_make_bare(struct metric_table *table, struct formula *formula, struct plan *plan);
/* The line that has the value of a metric in the threshold of @user, or NULL. */
struct line *plan_line(const struct plan *plan, const struct line *user,
		       const struct formula *formula);
struct walk plan_walk(const struct plan *plan, const struct line *line);
/* The first line that is asked for and needs a PMU that counts whole packages, or NULL. */
const struct line *plan_uncore_line(const struct plan *plan);

/* The steps of plan_make(). */

void plan_groups(struct plan *plan);
void plan_compile(struct plan *plan);

enum role {
	ROLE_SLOTS,
	/* Read from Intel's PERF_METRICS register, and only in a group that slots leads. */
	ROLE_TOP_DOWN,
	ROLE_PLAIN,
};

enum role counters_role(const struct reference *reference);
/* False for a PMU whose number of counters is not known, or which has no such limit. */
bool counters_are_known(struct plan *plan, const struct reference *reference);
/* Whether these events of one PMU can all count at once. */
bool counters_hold(struct plan *plan, const struct references *events);

#endif
