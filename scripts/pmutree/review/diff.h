/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares two sources: their events, metrics and IMC catalogs, and which CPU gets which list. */
#ifndef PMUTREE_REVIEW_DIFF_H
#define PMUTREE_REVIEW_DIFF_H

#include "tree/selection.h"

/* A term, key or property that differs. A side that lacks it is NULL. */
struct change {
	const char *what, *old, *new;
};

struct changes {
	struct change *v;
	size_t n, cap;
};

/* Adds a change, unless @old and @new are the same. */
void changes_note(struct arena *arena, struct changes *changes, const char *what, const char *old,
		  const char *new);
struct changes terms_changes(struct arena *arena, const struct terms *old, const struct terms *new);
/*
 * Adds the changes of the keys that make up the encoding if @encoding, or else of all other keys.
 */
void event_key_changes(struct arena *arena, const struct event *old, const struct event *new,
		       bool encoding, struct changes *changes);

struct difference {
	/* "event", "metric", "counters", "unit", "catalog" or "cpu". */
	const char *kind;
	const char *pmu, *name;
	/* The terms, formula or list on each side, or NULL on a side that lacks the item. */
	const char *old, *new;
	/* The item's place on the new side, or on the old side if it was removed. */
	struct loc loc;
	struct changes changes;
	/* For a CPU, all the ids that have this difference. */
	struct strings cpuids;
	/* The event that the new model has in place of a removed event, or NULL. */
	const char *successor;
};

struct differences {
	struct difference *v;
	size_t n, cap;
};

struct diff_manner {
	bool all_keys;
	/* The sides are different CPUs, so it does not matter how many instances a PMU has. */
	bool across_models;
};

struct diff_request {
	/* The old source and the new, or two models. */
	struct strings paths;
	/* At most one of @model and @cpuid is set. */
	const char *model, *cpuid;
	bool all_keys;
	/*
	 * Is called with the differences of each model in turn. @model is NULL for the differences
	 * of the mapfiles.
	 */
	void (*report)(void *data, struct arena *arena, const char *model, bool one_of_many,
		       const struct differences *differences);
	void *data;
};

int diff_sources(struct ctx *ctx, const struct diff_request *asked);

/*
 * Each call below adds to @found. Another spelling of the same config words or formula is no
 * difference. A key that changes no value, such as a description, counts only with @all_keys.
 */
void diff_events(struct arena *arena, const struct tree *old, const struct tree *new,
		 struct diff_manner manner, struct differences *found);
void diff_metrics(const struct metric_table *old, const struct metric_table *new,
		  struct diff_manner manner, struct differences *found);
/* Compares the numbers in counter.json. */
void diff_counters(struct arena *arena, const struct list *old, const struct list *new,
		   struct differences *found);
void diff_catalogs(struct arena *arena, struct dt_node *old, struct dt_node *new, bool all_keys,
		   struct differences *found);
/* If @model is set, only the CPUs that have the model's list on either side are compared. */
void diff_cpus(struct arena *arena, const struct source *old, const struct source *new,
	       const char *model, struct differences *found);

#endif
