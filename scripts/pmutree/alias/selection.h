/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_ALIAS_SELECTION_H
#define PMUTREE_ALIAS_SELECTION_H

#include "alias/tree.h"

/*
 * The way that every command goes: open the sources, read the machine, choose the model, read its
 * lists, correct them and encode them. It knows no command line.
 */

/* A zeroed request is for this machine's CPU, with the default sources. */
struct request {
	/* In place of the default sources, and over them. */
	struct strings sources, added;
	enum correcting correcting;
	/* At most one of these. */
	const char *model, *cpuid;
	/* A CPU that has no list is no error. Its model is then named by its id. */
	bool without_list;
	/* See struct loaded. */
	bool with_metrics;
	/* See struct list. */
	bool keeps_listings;
	/* The machine to encode for, or NULL for the model's description. */
	const char *sysfs;
	enum sysfs_depth depth;
	/* If set, it may change the machine once the sysfs has been read. */
	void (*adjust)(struct arena *arena, const void *data, struct machine *machine);
	const void *adjust_data;
	/*
	 * If there are names here, in lower case, only their events are loaded, which is quicker.
	 */
	struct strings wanted;
	/* Load no event in advance. The caller finds each through the lookup. */
	bool on_demand;
	struct tree_options options;
	/* See struct indexes. */
	size_t *misses;
};

struct selection {
	const struct db *db;
	const struct registry *registry;
	struct loaded loaded;
	/* The sysfs that the machine was read from, or NULL. */
	const char *sysfs;
	struct tree tree;
	/* Finds any event by name, also one that the tree lacks. */
	struct lookup *lookup;
};

int request_run(struct ctx *ctx, const struct request *request, struct selection *selection);
/*
 * Runs a request that has wanted names. Returns whether that worked and @is_enough agrees, and only
 * then gives its messages. Otherwise the caller runs the whole request.
 */
bool request_try(struct ctx *ctx, const struct request *request, struct selection *selection,
		 bool (*is_enough)(struct ctx *ctx, const struct selection *selection, void *data),
		 void *data);

/* Needs a selection that was requested with its metrics. See metric_table_fill() for @every. */
int selection_metrics(struct ctx *ctx, const struct selection *selection, bool every,
		      struct metric_table *table);

/*
 * For a command that takes many models. When opening fails the registry has the sound rows, and
 * when a model does its tree has the events that could be read.
 */
int request_open(struct ctx *ctx, const struct request *request, struct db *db);
int selection_of_model(struct ctx *ctx, const struct db *db, const struct model *model,
		       const struct tree_options *options, struct selection *selection);

/* Opens the sources, and finds every model of theirs. */
int request_models(struct ctx *ctx, const struct request *request, struct db *db,
		   struct models *models);
/* Fails when some event has no PMU because nothing names the model. */
int tree_require_machine(struct ctx *ctx, const struct tree *tree);

#endif
