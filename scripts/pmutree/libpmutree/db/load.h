/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_DB_LOAD_H
#define PMUTREE_DB_LOAD_H

#include "db/corrections.h"
#include "db/steps.h"
#include "model/list.h"
#include "pmu/machine.h"

/* What a command works on. */
struct loaded {
	struct model model;
	/*
	 * The model was read from a machine with several kinds of core, and each gets its own list.
	 */
	bool each_core;
	/* Nothing named the model, so it is this machine's. */
	bool is_host;
	/*
	 * Set before loading: also read the files that have nothing but metrics, apart from the
	 * lists.
	 */
	bool with_metrics;
	/* A PVR that the IMC catalog is for, when its mapfile or its name says. */
	const char *imc_cpuid;
	struct list list;
	/* Filled before loading when it comes from a sysfs, else from descriptions by the load. */
	struct machine machine;
	/*
	 * Set before loading: the caller needs few events. Where the index has the list, it is then
	 * left
	 * @pending, and its events are not in @list. @steps are those that the index stands for.
	 */
	bool on_demand;
	const struct packed_list *pending;
	struct steps steps;
	/* For db.c: the model's corrections, and from a name in lower case to its struct events. */
	struct corrector corrector;
	struct map namesakes;
};

/* Settles loaded->model from what the user gave, which may be nothing. All three may be NULL. */
int load_choose(struct ctx *ctx, const struct registry *registry, const char *name,
		const char *cpuid, const char *sysfs, struct loaded *loaded);
/* For struct places: the architecture that load_choose() will find, or NULL if it is not yet known.
 */
const char *load_arch(struct arena *arena, const char *name, const char *cpuid, const char *sysfs);
/* Reads the model's lists, and only those. */
int load_model(struct ctx *ctx, const struct registry *registry, struct loaded *loaded);
/* Gives the registry's writer the list that load_model() would look for. @loaded stays empty. */
void load_into_index(struct ctx *ctx, const struct registry *registry, struct loaded *loaded);

/* Brings in the events of a list that is pending. */
int load_rest(struct ctx *ctx, const struct registry *registry, struct loaded *loaded);

/* Then marks the events that hold on only some of the cores of one PMU. */
int load_shared_pmus(struct ctx *ctx, const struct registry *registry, struct loaded *loaded);

/* These complete a machine that is built from descriptions. */
int describe_model(struct ctx *ctx, const struct registry *registry, struct loaded *loaded);
int describe_finish(struct ctx *ctx, const struct registry *registry, struct loaded *loaded);
/* A PMU named for each type of IMC unit. */
int describe_imc_kinds(struct ctx *ctx, const struct registry *registry, struct pmus *kinds);

#endif
