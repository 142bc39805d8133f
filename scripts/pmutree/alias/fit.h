/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_ALIAS_FIT_H
#define PMUTREE_ALIAS_FIT_H

#include "alias/tree.h"
#include "pmu/rules.h"

struct tree_options {
	/* Globs for "name" or "pmu/name". None selects every event. */
	struct strings only;
	bool plain_names;
	bool period;
	/* With this, events are corrected or left out for what that CPU's driver would do. */
	const char *cpuid;
	/* Whole config words in place of terms, for readers that misread fields. */
	bool whole_words;
	/*
	 * Leave an event out when nothing says what PMUs there are, rather than keep it unencoded.
	 */
	bool needs_pmu;
	/*
	 * perf reads every alias of every PMU, in quadratic time. With this, a PMU of several
	 * instances gets only what @only or @with matches, or @named has in lower case.
	 */
	bool spare_instances;
	struct strings with;
	struct map named;
};

/*
 * Gives each event to its PMUs and proves that its terms fit there. What does not fit is marked
 * in the tree, not reported: aliases_report() does that, for the commands that want it.
 */
void tree_build(struct arena *arena, const struct rules *rules, const struct list *list,
		const struct machine *machine, const struct tree_options *options,
		struct tree *tree);
/* A warning for each alias that does not fit and each missing PMU; a note for each known fault. */
void aliases_report(struct ctx *ctx, const struct encodings *aliases);
/* For an event that the user is about to count. */
void alias_report_caveat(struct ctx *ctx, const struct encoding *alias);

bool alias_is_selected(struct arena *arena, const struct strings *globs,
		       const struct encoding *alias);

/* The steps of tree_build(). */

struct pmu_groups {
	struct pmu_group *v;
	size_t n, cap;
};

/* The PMUs that take the event. With none, one empty group, and @alias says why. */
struct pmu_groups encode_find_pmus(struct arena *arena, const struct rules *rules,
				   const struct machine *machine, const struct event *event,
				   bool needs_pmu, struct encoding *alias);
/* Fills in terms, text and config, or marks the alias as left out. */
void encode_terms(struct arena *arena, const struct rules *rules, bool period,
		  struct encoding *alias);
/* The bits of config1 that an encoded alias sets or asks for, and that the driver would drop. */
uint64_t encode_dropped_bits(const struct rules *rules, const char *cpuid,
			     const struct encoding *alias);
/* Leaves the alias out if a rule says that there are any. @cpuid may be NULL. */
void encode_filters(struct arena *arena, const struct rules *rules, const char *cpuid,
		    struct encoding *alias);
/* The event with the encoding that this machine needs for it, or NULL if it needs no other. */
const struct event *encode_stand_in(struct arena *arena, const struct rules *rules,
				    const struct encoding *alias);
/* Respells an encoded alias in whole words. Returns how many of them a reader must know. */
uint32_t encode_whole_words(struct arena *arena, struct encoding *alias);

#endif
