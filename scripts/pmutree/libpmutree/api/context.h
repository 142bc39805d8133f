/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_API_CONTEXT_H
#define PMUTREE_API_CONTEXT_H

#include "encode/lookup.h"

/*
 * A context is a model's lists, corrected, on one machine. Every command and every handle of the
 * library opens one in the same steps: open the sources, read the machine, choose the model, and
 * load its lists.
 */

struct context_options {
	struct db_options lists;
	/* At most one is set. With neither, the model is the machine's. */
	const char *model, *cpuid;
	/* A CPU that has no list is no error. Its model is then named by its id. */
	bool without_list;
	/* The machine to encode for, or NULL for the model's description. */
	const char *sysfs;
	enum sysfs_depth depth;
	/* If set, it may change the machine once the sysfs has been read. */
	void (*adjust)(struct arena *arena, const void *data, struct machine *machine);
	const void *adjust_data;
	/* Leave the events in the index until the lookup asks for them. */
	bool on_demand;
	/* The events will be opened, so each PMU's type and CPUs are needed too. */
	bool to_open;
};

/* It points into itself, so it must not be moved. */
struct context {
	const struct db *db;
	const struct registry *registry;
	/* The sysfs that the machine was read from, or NULL. */
	const char *sysfs;
	struct loaded loaded;
	struct lookup lookup;
	/* The lists have been read, if only in part. It may be set even when opening has failed. */
	bool has_lists;
};

/* When no model can be chosen, the cause of the failure is ENOENT. */
int context_open(struct ctx *ctx, const struct context_options *options, struct context *context);
/* For a caller that takes many models from sources that are already open. */
int context_of_model(struct ctx *ctx, const struct db *db, const struct model *model,
		     bool on_demand, struct context *context);

#endif
