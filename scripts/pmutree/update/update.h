/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_UPDATE_H
#define PMUTREE_UPDATE_UPDATE_H

#include "libpmutree/internal.h"

struct update_request {
	/* The upstreams. With none it is all of them, or the one that @from turns out to be. */
	struct strings names;
	/* These may be NULL. @cpuid is the CPU whose changes are told, in place of this one. */
	const char *from, *rev, *cpuid;
	enum scope scope;
	/* git is to show its progress. */
	bool progress;
	/* Is given each line of the account. */
	void (*say)(const char *line);
};

int update_lists(struct ctx *ctx, const struct update_request *asked);

#endif
