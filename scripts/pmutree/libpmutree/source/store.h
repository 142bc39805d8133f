/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_SOURCE_STORE_H
#define PMUTREE_SOURCE_STORE_H

#include "util/record.h"

/*
 * Where "pmutree update" keeps what it fetched. In a store, NAME is a link to the version in use,
 * a directory that is complete before the link leads to it and does not change afterwards.
 */

#define SYSTEM_STORE "/var/lib/pmutree"

struct upstream {
	const char *name, *url;
	/* A path that tells this repository from the others. */
	const char *has;
	/* What to check out, in git's patterns. */
	struct strings paths;
	/* The folder of the scripts that write more metrics, or NULL. */
	const char *generators;
};

/* Each upstream overrides the earlier ones. */
struct upstreams {
	struct upstream *v;
	size_t n, cap;
};

/* @data is share/pmutree. */
int upstreams_read(struct ctx *ctx, const char *data, struct upstreams *upstreams);

/* Both return NULL for a user with no home. */
const char *user_store(struct arena *arena);
const char *user_config(struct arena *arena);

/* Whether the update is older than the lists of Linux that are installed in @data. */
bool version_is_outdated(struct arena *arena, const char *data, const struct record *version);

#endif
