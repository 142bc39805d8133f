/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between two sources: events, metrics, IMC catalogs, and which CPU gets which list.
 */
#ifndef PMUTREE_QUERY_DIFF_H
#define PMUTREE_QUERY_DIFF_H

#include "pipeline.h"

/* A term, key or property that differs. A side that lacks it is NULL. */
struct change {
	const char *what, *old, *new;
};

struct changes {
	struct change *v;
	size_t n, cap;
};

#endif
