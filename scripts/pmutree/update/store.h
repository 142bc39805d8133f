/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_STORE_H
#define PMUTREE_UPDATE_STORE_H

#include "libpmutree/internal.h"

/* Whether its files are as they were fetched. Without a checksum that cannot be known. */
bool version_is_whole(struct arena *arena, const char *dir, const struct record *version);

/*
 * Moves the directory @fetched into the store, puts it in use, and removes the versions before the
 * last. @scratch is a directory beside it that the caller removes.
 */
int store_put(struct ctx *ctx, const char *store, const char *name, const char *fetched,
	      const struct record *version, const char *scratch);

#endif
