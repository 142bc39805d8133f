/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_METRIC_RESULTS_H
#define PMUTREE_METRIC_RESULTS_H

#include "metric/plan.h"

/* What perf printed for one interval and one package, or for all. */
struct sample {
	/* These are NULL without -I, and without --per-socket. */
	const char *time, *socket;
	/* For each member of the plan. */
	struct reading *readings;
	/* In seconds, by their kind of event reference. NaN is not known. */
	double times[COUNT_LATENCY];
	/* perf was not allowed to count the kernel, and counted user space alone. */
	bool user_only;
};

struct result {
	const struct line *line;
	/* In the metric's unit. Where it is NaN, @cause says why. */
	double value;
	const char *cause;
	/* The least part of the time that one of its events was counted. */
	double counted;
	/* 1 when it passes its threshold, 0 when not, and NaN when that is not known. */
	double flagged;
	/* What else the user should know of the value, or NULL. */
	const char *remark;
};

/* Changes nothing but @arena, so threads may share the plan. */
struct result result_of(struct arena *arena, const struct plan *plan, const struct sample *sample,
			const struct line *line);

#endif
