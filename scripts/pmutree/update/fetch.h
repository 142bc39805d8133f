/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_FETCH_H
#define PMUTREE_UPDATE_FETCH_H

#include "libpmutree/internal.h"

/*
 * Fetches one commit of a git repository, with no history. git runs none of its hooks or filters.
 */
struct fetch {
	/* The caller's directory, in which the repository and the files are put. */
	const char *scratch;
	bool progress;
	struct record version;
};

/* Fetches the commit without its files, and fills in @fetch->version. @rev may be NULL. */
int fetch_commit(struct ctx *ctx, struct fetch *fetch, const char *from, const char *rev);
bool fetch_has(struct ctx *ctx, const struct fetch *fetch, const char *path);
/* Fetches the files that match @patterns, and returns their directory, or NULL. */
const char *fetch_files(struct ctx *ctx, const struct fetch *fetch, const struct strings *patterns);

#endif
