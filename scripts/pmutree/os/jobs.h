/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_JOBS_H
#define PMUTREE_OS_JOBS_H

#include "libpmutree/internal.h"

/*
 * Independent pieces of work on several threads. Each gets an arena of its own, freed when it
 * ends. Messages come out in the order of the pieces, however many threads there are, and one
 * that an earlier piece gave is not repeated.
 */
struct jobs {
	size_t count;
	/* 0 for one on each CPU. */
	size_t threads;
	int (*run)(struct ctx *ctx, size_t index, void *data);
	/* For the progress line on a terminal. NULL for none. */
	const char *(*name)(size_t index, void *data);
	void *data;
};

/* Fails if any piece did. All of them run. */
int jobs_run(struct ctx *ctx, const struct jobs *jobs);

#endif
