/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_ENCODE_LOOKUP_H
#define PMUTREE_ENCODE_LOOKUP_H

#include "db/db.h"
#include "encode/encode.h"
#include "pmu/sysfs.h"

/* Finds and encodes a model's events one name at a time, reading no more than that takes. */
struct lookup {
	struct ctx *ctx;
	const struct db *db;
	struct loaded *loaded;
	/* The sysfs whose PMUs are still to be read as they are needed, or NULL. */
	struct sysfs_reader *sysfs;
	struct encoder encoder;
	/* The names of the lists' PMUs whose instances have been read. */
	struct map prepared;
};

struct lookup lookup_of(struct ctx *ctx, const struct db *db, struct loaded *loaded,
			struct sysfs_reader *sysfs);
/* Reads the PMUs that the event may go to. */
int lookup_prepare(struct lookup *lookup, const struct event *event);
/* The encodings of the events that have this name, in any letter case. They go in @arena. */
int lookup_name(struct lookup *lookup, struct arena *arena, const char *name,
		struct encodings *found);

#endif
