/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_ACCOUNT_H
#define PMUTREE_STAT_ACCOUNT_H

#include "tree/selection.h"

/* What it takes to measure one metric. */
struct account {
	struct formula *formula;
	struct walk walk;
	/* NULL when it cannot be counted. */
	const char *perf;
	/* Why it has no value on the machine that it was encoded to, or on this one. */
	struct strings reasons;
};

/* The metrics of this machine's CPU, encoded for the PMUs that it really has. NULL on failure. */
struct metric_table *host_metrics(struct arena *arena, struct request request);
/* With @host, which may be NULL, the reasons are that machine's. */
struct account account_of(struct metric_table *table, struct metric_table *host,
			  struct formula *formula);

#endif
