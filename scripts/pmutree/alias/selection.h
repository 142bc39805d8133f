/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_ALIAS_SELECTION_H
#define PMUTREE_ALIAS_SELECTION_H

#include "alias/tree.h"
#include "db/corrections.h"
#include "db/load.h"
#include "metric/metrics.h"
#include "pmu/sysfs.h"

/*
 * The way that every command goes: open the sources, read the machine, choose the model, read its
 * lists, correct them and fit them. It knows no command line.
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
	/* If set, it may change the machine once that is read. */
	void (*adjust)(struct arena *arena, const void *data, struct machine *machine);
	const void *adjust_data;
	/* With any of these names, in lower case, other events and their PMUs need not be read. */
	struct strings wanted;
	struct tree_options options;
};

/* The sources, open. It does not change, so threads can share it. */
struct opened {
	struct registry registry;
	struct corrections corrections;
	enum correcting correcting;
	bool with_metrics, keeps_listings;
	/* Read only @with_metrics. */
	struct metric_rules metric_rules;
};

struct selection {
	const struct opened *opened;
	const struct registry *registry;
	struct loaded loaded;
	/* The sysfs that the machine was read from, or NULL. */
	const char *sysfs;
	struct tree tree;
};

int pipeline_run(struct ctx *ctx, const struct request *request, struct selection *selection);
/* A copy that reads these sources in place of its own. */
struct opened pipeline_part(const struct opened *opened, struct sources sources);
/* The metrics of a selection that was made with them. See metric_table_fill() for @every. */
int pipeline_metrics(struct ctx *ctx, const struct selection *selection, bool every,
		     struct metric_table *table);

/*
 * For a command that takes many models. When opening fails the registry has the sound rows, and
 * when a model does its tree has the events that could be read.
 */
int pipeline_open(struct ctx *ctx, const struct request *request, struct opened *opened);
int pipeline_model(struct ctx *ctx, const struct opened *opened, const struct model *model,
		   const struct tree_options *options, struct selection *selection);

#endif
