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

/* Adds a change, unless the two are the same. */
void changes_note(struct arena *arena, struct changes *changes, const char *what, const char *old,
		  const char *new);
struct changes terms_changes(struct arena *arena, const struct terms *old, const struct terms *new);

#endif
