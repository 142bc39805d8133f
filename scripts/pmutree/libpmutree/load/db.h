/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_LOAD_DB_H
#define PMUTREE_LOAD_DB_H

#include "correct/corrections.h"
#include "load/load.h"
#include "pmu/metric-rules.h"
#include "pmu/standard.h"

/* The sources, and what they have for one model once its known faults are corrected. */

struct db_options {
	struct places places;
	enum correcting correcting;
	/* See struct loaded, and struct list. */
	bool with_metrics, keeps_listings;
};

/* The sources, open. It does not change, so threads can share it. */
struct db {
	struct registry registry;
	struct corrections corrections;
	enum correcting correcting;
	bool with_metrics, keeps_listings;
	const struct inspector *inspector;
	/* Read only @with_metrics. */
	struct metric_rules metric_rules;
	struct standard standard;
};

/* When it fails, the registry still has the sound rows. */
int db_open(struct ctx *ctx, const struct db_options *options, struct db *db);
/* A copy that reads these sources in place of its own. */
struct db db_part(const struct db *db, struct sources sources);

/*
 * Reads and corrects the lists of loaded->model. When it fails, the list still has the events that
 * could be read.
 */
int db_load(struct ctx *ctx, const struct db *db, struct loaded *loaded);
/* For a list that was loaded on demand, brings in all its events. */
int db_complete(struct ctx *ctx, const struct db *db, struct loaded *loaded);
/* Adds the events of that name, in any letter case. Those that it unpacks go in @arena. */
int db_events_named(struct ctx *ctx, struct arena *arena, const struct db *db,
		    struct loaded *loaded, const char *name, struct events *found);

#endif
