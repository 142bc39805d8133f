/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_MODEL_METRIC_H
#define PMUTREE_MODEL_METRIC_H

#include "model/keys.h"

/* In a long description, this starts a sentence that names events, with ";" between them. */
#define SAMPLE_WITH "Sample with: "

struct fault;

/* A formula over events. It has no sysfs form. */
struct metric {
	const char *name;
	/* What Linux calls a metric that its vendor names otherwise, or NULL. */
	const char *linux_name;
	/* The PMU whose events it uses, where they name none. */
	const char *pmu;
	/* In the keys and the language of Linux's lists, whichever format it came from. */
	struct keys keys;
	/* For a metric of another format, the keys as its source has them. */
	struct keys given;
	/* The metric of its architecture that it refers to for the keys that it lacks, or NULL. */
	const struct metric *standard;
	/* It was read without being asked for, so it is not counted as left out. */
	bool optional;
	/* @collected: it comes from a collection. @updating: the collection is a stored update. */
	bool collected, updating;
	/* It is from events/standard, and not from a list. */
	bool is_ours;
	/* The known fault of its formula, or NULL. */
	const struct fault *fault;
	/* If that fault has been corrected, the formula as its list has it. Else NULL. */
	const char *listed;
	/* The @fault cannot be corrected, so the metric has no value. */
	bool unusable;
	uint32_t priority;
	struct loc loc;
};

struct metrics {
	struct metric **v;
	size_t n, cap;
};

/* Its own key or its standard metric's. These give NULL for a key that is absent or empty. */
const struct key *metric_key(const struct metric *metric, const char *name);
const char *metric_text(const struct metric *metric, const char *name);
/* The metric's own keys, and each key of its standard metric that it lacks. */
struct keys metric_all_keys(struct arena *arena, const struct metric *metric);
/* It is in another folder than its model's, and is read for every CPU or every system on chip. */
static inline bool metric_is_borrowed(const struct metric *metric)
{
	return metric->optional && !metric->given.n;
}

/* For a reader that translates. A NULL or empty @text adds nothing. */
void metric_put(struct arena *arena, struct metric *metric, const char *name, const char *text,
		struct loc loc);

#endif
