/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_FETCH_H
#define PMUTREE_UPDATE_FETCH_H

#include "libpmutree/internal.h"

/* One commit of a git repository, with no history. Nothing that comes with it is run. */
struct fetch {
	/* A directory of the caller's, which gets the repository and the files. */
	const char *scratch;
	bool progress;
	struct record version;
};

/* Gets the commit without its files, and fills in the version. @rev may be NULL. */
int fetch_commit(struct ctx *ctx, struct fetch *fetch, const char *from, const char *rev);
bool fetch_has(struct ctx *ctx, const struct fetch *fetch, const char *path);
/* Gets the files that match, and gives the directory that has them. */
const char *fetch_files(struct ctx *ctx, const struct fetch *fetch, const struct strings *patterns);

#endif
