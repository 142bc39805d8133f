/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_JOB_H
#define PMUTREE_STAT_JOB_H

#include "alias/selection.h"
#include "stat/perf-syntax.h"
#include "stat/session.h"

/* One run of "pmutree stat". The caller sets the fields up to @data. */
struct stat_job {
	struct ctx *ctx;
	struct request request;
	/* Names of metrics and groups, with commas between them. */
	struct strings metrics;
	/* As perf's -p and -I take them, or NULL. */
	const char *pids, *interval;
	bool all_cpus, per_socket, dry_run, strict;
	/* Called for each sample. @arena lasts until the interval ends. */
	void (*take)(void *data, struct arena *arena, const struct plan *plan,
		     const struct sample *sample);
	void *data;

	struct selection selection;
	struct metric_table table;
	struct plan plan;
	struct session session;
	struct columns columns;
	/* The interval that is being read. Its arena is emptied after each: -I may run for days. */
	struct samples samples;
	struct arena scratch;
	bool told_of_user_only;
};

/* Makes the plan. */
int stat_prepare(struct stat_job *job);
/* perf's command line for it, without anything to run. */
struct strings stat_perf_command(const struct stat_job *job);
int stat_count(struct stat_job *job);

#endif
