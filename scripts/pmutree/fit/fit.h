/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIT_H
#define PMUTREE_FIT_H

#include "core/tree.h"
#include "machine/rules.h"

struct fit_options {
	/* Globs for "name" or "pmu/name". None selects every event. */
	struct strings only;
	bool plain_names;
	bool period;
	/*
	 * perf reads every alias of every PMU, in quadratic time. With this, a PMU of several
	 * instances gets only what @only matches, or @named has in lower case.
	 */
	bool spare_instances;
	struct map named;
};

/*
 * Gives each event to its PMUs and proves that its terms fit there. What does not fit is marked
 * in the tree, not reported: fit_report() does that, for the commands that want it.
 */
void fit(struct arena *arena, const struct rules *rules, const struct list *list,
	 const struct machine *machine, const struct fit_options *options, struct tree *tree);
/* One warning for each alias that is left out, or for each missing PMU. */
void fit_report(struct ctx *ctx, const struct aliases *aliases);

bool fit_selects(struct arena *arena, const struct strings *globs, const struct alias *alias);

/* The steps of fit(). */

struct pmu_groups {
	struct pmu_group *v;
	size_t n, cap;
};

/* The PMUs that take the event. With none, one empty group, and @alias says why. */
struct pmu_groups fit_find_pmus(struct arena *arena, const struct rules *rules,
				const struct machine *machine, const struct event *event,
				struct alias *alias);
/* Fills in terms, text and config, or marks the alias as left out. */
void fit_terms(struct arena *arena, const struct rules *rules, bool period, struct alias *alias);

#endif
