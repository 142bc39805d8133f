/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STATUS_STATUS_H
#define PMUTREE_STATUS_STATUS_H

#include "tree/selection.h"

/* What a machine can count, and why not more. */

struct pmu_status {
	const char *name;
	/* None for a unit that the lists have and the machine lacks. */
	size_t instances;
	size_t listed, fitting;
};

struct pmu_statuses {
	struct pmu_status *v;
	size_t n, cap;
};

struct problem {
	/* A word for scripts. */
	const char *id;
	const char *what, *cause, *remedy;
};

struct problems {
	struct problem *v;
	size_t n, cap;
};

struct source_status {
	const char *origin, *path, *version;
};

struct report {
	const char *cpuid, *model;
	VEC(struct source_status) sources;
	struct pmu_statuses pmus;
	/* The machine's PMUs that no list has events for. */
	struct strings others;
	struct problems problems;
	/* The standard metrics that this user can measure here, and the rest. */
	struct strings standard, no_standard;
	/* How many things had to be read from files, for want of an index. */
	size_t unindexed;
};

int status_examine(struct ctx *ctx, struct request request, struct report *report);

/* Says how many of this CPU's @listed events this machine cannot count, if any. */
void status_note_uncountable(struct ctx *ctx, const struct selection *selection,
			     const struct encodings *listed);

/* The steps of status_examine(). */

struct pmu_statuses status_of_pmus(struct arena *arena, const struct tree *tree);
/* Of the hardware and its drivers, in @sysfs. */
void diagnose_pmus(struct ctx *ctx, const struct selection *selection, const char *sysfs,
		   struct problems *problems);
/* Of this user's rights on the running kernel. */
void diagnose_rights(struct ctx *ctx, struct problems *problems);

#endif
