/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_REPORT_H
#define PMUTREE_STAT_REPORT_H

#include "libpmutree/internal.h"

/* The figures that stat prints: the values of one interval, or the means over its runs. */

struct figure {
	/* Its value is the mean of @runs, whose standard deviation is @spread, or NaN for one run.
	 */
	struct result result;
	uint32_t runs;
	double spread;
	/* Where it ends a high branch, the command to run next and its vendor's advice. Or NULL. */
	const char *next, *advice;
};

/* The figures of one part of the machine. */
struct figures {
	struct part part;
	struct figure *v;
	size_t n, cap;
};

struct report {
	VEC(struct figures) parts;
	/* When its interval ended, or NaN. */
	double time;
	/* How long it was, or the mean of the runs. NaN is not known. */
	double seconds;
	uint32_t runs;
};

/* Adds a run or an interval to a zeroed report. What it keeps goes in @arena. */
void report_add(struct arena *arena, const struct plan *plan, const struct samples *samples,
		struct report *report);

/* "socket 0, core 3", or "" for the whole. */
const char *part_text(struct arena *arena, const struct part *part);
/* Its ids, its command and its cgroup, as members of the open object. */
void part_json(struct json_writer *out, const struct part *part);
/* The reverse. Other members are passed over. */
int part_read(const struct json *json, const cJSON *object, struct part *part);

#endif
