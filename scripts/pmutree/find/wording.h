/* SPDX-License-Identifier: GPL-2.0-only */
/* How the words of a search are understood. The page's search.js does the same. */
#ifndef PMUTREE_FIND_WORDING_H
#define PMUTREE_FIND_WORDING_H

#include "libpmutree/internal.h"

struct word {
	/* Without its ending, so that it is a part of each of its forms. */
	const char *stem;
	/* How the names of events abbreviate the word. */
	struct strings in_names;
};

struct words {
	struct word *v;
	size_t n, cap;
};

/* events/pmus/wording.json. There, a word with no @in_names is one to leave out, as "the" is. */
struct wording {
	struct words words;
	/* Globs for the events that people most often look for. */
	struct strings common;
};

int wording_read(struct ctx *ctx, struct wording *wording);
/* The words of a search, without the words that say nothing. */
struct words wording_apply(struct arena *arena, const struct wording *wording,
			   const struct strings *typed);

#endif
