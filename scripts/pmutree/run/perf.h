/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_RUN_PERF_H
#define PMUTREE_RUN_PERF_H

#include "tree/selection.h"

/*
 * perf has lists of its own, and where it has an event of an alias's name it uses its own event
 * instead, right or wrong. These calls see to it that a perf command counts what the tree says.
 */

/* An event's name in a value of -e. */
struct perf_name {
	/* The index of the command's word that has the name, and the name's place in the word. */
	size_t word, start, length;
	/* In lower case. */
	const char *name;
	/* It stands between a PMU's slashes. */
	bool in_slashes;
	/* Terms follow it between slashes of its own, and some term gives the event a name. */
	bool opens_slashes, is_named;
};

/* Switches perf's own lists off. On x86 it complains of an id with fewer parts. */
#define NO_PERF_CPUID "none-0-0-0"
/* No list of perf's has a name that starts so. */
#define SECOND_NAME "pmutree_"

struct perf_command {
	/* Whether there is a perf among the words, and whether our environment reaches it. */
	bool found, direct;
	/* It asks for metrics, which are in perf's own lists. */
	bool has_metrics;
	/* The metrics and groups of metrics that the command names. */
	struct strings metrics;
	VEC(struct perf_name) names;
};

struct perf_command perf_parse(struct arena *arena, const struct strings *command);
/*
 * Runs the request for a command, which need not be perf. Fails if it would count something wrong.
 */
int perf_select(struct ctx *ctx, struct request request, const struct strings *command,
		const struct perf_command *perf, struct selection *selection);

/* For any perf that is started later: adds a second name to each alias that perf would shadow. */
size_t perf_add_second_names(struct arena *arena, struct tree *tree);
/*
 * Sets the environment so that a perf which some other command starts goes through @run, the words
 * of a "pmutree run ... --". One that does not look in PATH at least has its lists switched off.
 */
void perf_reach_descendants(struct arena *arena, const char *data, const struct strings *run);
/* Fails if the command would have perf count with an encoding that is known to be wrong. */
int perf_refuse_events(struct ctx *ctx, const struct perf_command *perf, const struct tree *tree);
int perf_refuse_metrics(struct ctx *ctx, const struct perf_command *perf,
			struct metric_table *table);
/* Whether the name could only be a vendor's event, as opposed to one that every perf knows. */
bool perf_name_is_vendors(const char *name);

/*
 * Whether it looks so, and yet neither the tree nor its machine has it. @ours has the tree's names.
 */
bool perf_name_is_unknown(const struct tree *tree, const struct map *ours,
			  const struct perf_name *name);

/*
 * Switches perf's lists off through the environment, if the command needs nothing from them.
 * Otherwise it gives each of our events that the command names a second name in the tree, and
 * changes the command to use the second name.
 */
void perf_prefer_aliases(struct arena *arena, const struct perf_command *perf, struct tree *tree,
			 struct strings *command);

#endif
