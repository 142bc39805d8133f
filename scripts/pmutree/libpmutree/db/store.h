/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_DB_STORE_H
#define PMUTREE_DB_STORE_H

#include "util/diag.h"

/*
 * Where "pmutree update" keeps what it fetched. In a store, NAME is a link to the version in use,
 * a directory that is complete before the link leads to it and does not change afterwards.
 */

#define SYSTEM_STORE "/var/lib/pmutree"

/* The record in each version. */
#define UPDATE_KEY "pmutree-update"
#define UPDATE_FILE "." UPDATE_KEY

struct upstream {
	const char *name, *url;
	/* A path that tells this repository from the others. */
	const char *has;
	/* What to check out, in git's patterns. */
	struct strings paths;
};

/* Each overrides those before it. */
struct upstreams {
	struct upstream *v;
	size_t n, cap;
};

/* What a version says of itself. */
struct version {
	const char *from, *commit, *date;
	bool pinned;
	/* Of all its files. NULL in a version that an earlier release stored. */
	const char *checksum;
};

/* @data is share/pmutree. */
int upstreams_read(struct ctx *ctx, const char *data, struct upstreams *upstreams);

/* These are NULL for a user with no home. */
const char *user_store(struct arena *arena);
const char *user_config(struct arena *arena);

int version_read(struct ctx *ctx, const char *dir, struct version *version);
/* Whether it is older than the lists of Linux that are installed in @data. */
bool version_is_outdated(struct arena *arena, const char *data, const struct version *version);

#endif
