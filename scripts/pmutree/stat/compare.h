/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_COMPARE_H
#define PMUTREE_STAT_COMPARE_H

#include "stat/job.h"

/* Compares two results of stat, each a saved file or its JSON. */

struct measured {
	/* NaN where that side has no value, or no spread. */
	double value, spread;
	bool is_there, user_only;
	const char *unit;
};

struct result_change {
	const char *name, *pmu;
	struct part part;
	/* Either side's row is the whole machine's. */
	bool whole_machine;
	struct measured old, new;
};

struct result_changes {
	struct result_change **v;
	size_t n, cap;
};

enum verdict {
	VERDICT_SAME,
	/* The means are no further apart than the two spreads together. */
	VERDICT_WITHIN,
	VERDICT_BEYOND,
	/* They differ, and there are no repeats to judge that by. */
	VERDICT_CHANGED,
	/* One has no value, or they are not of the same thing. */
	VERDICT_UNLIKE,
};

/* Whether the file looks like a result, and not like a list. */
bool compare_is_result(struct arena *arena, const char *path);
int compare_results(struct ctx *ctx, const char *old, const char *new,
		    struct result_changes *changes);
enum verdict change_verdict(const struct result_change *change);

#endif
