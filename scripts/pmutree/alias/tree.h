/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_ALIAS_TREE_H
#define PMUTREE_ALIAS_TREE_H

#include <strings.h>

#include "model/list.h"
#include "pmu/machine.h"

/* The PMU instances that share one name and one format, and so get the same aliases. */
struct pmu_group {
	/* uncore_cbox for uncore_cbox_0 to uncore_cbox_3. */
	const char *name;
	VEC(const struct pmu *) pmus;
};

static inline bool group_has(const struct pmu_group *group, const struct pmu *wanted)
{
	vec_each(pmu, &group->pmus)
		if (*pmu == wanted)
			return true;
	return false;
}

/* An event, fitted to a group of PMUs. */
struct encoding {
	const struct event *event;
	/* The file's name. */
	const char *name;
	/* Has no PMUs when the machine has none for the event, or when there is no machine. */
	const struct pmu_group *group;
	/* In the order written, and as the file's line. */
	struct terms terms;
	const char *text;
	/* Valid when @encoded. */
	uint64_t config[NR_CONFIG_WORDS];
	bool encoded;
	/* Why it is not written, if it is not. @why may add detail. */
	enum reason left_out;
	const char *why;
	/* What its PMU was chosen on, where that is not the driver. Or NULL. */
	const char *basis;
};

/* In the list's letter case, unless --plain-names has changed more than that. */
static inline const char *alias_source_name(const struct encoding *alias)
{
	return strcasecmp(alias->name, alias->event->name) != 0 ? alias->name : alias->event->name;
}

/* The PMUs that get the alias. With no machine they are those of the sysfs that it came from. */
static inline size_t encoding_instances(const struct encoding *alias)
{
	return alias->group->pmus.n || !alias->event->instances ? alias->group->pmus.n :
								  alias->event->instances->n;
}

static inline const char *encoding_instance(const struct encoding *alias, size_t index)
{
	return alias->group->pmus.n ? alias->group->pmus.v[index]->name :
				      alias->event->instances->v[index];
}

/* It is written, or the kernel has one of its name. */
static inline bool encoding_is_usable(const struct encoding *alias)
{
	return !alias->left_out || alias->left_out == REASON_KERNEL_HAS;
}

/* Why the alias is not written, or NULL. */
static inline const char *encoding_left_out(const struct encoding *alias)
{
	return alias->left_out && alias->why ? alias->why : reason_phrase(alias->left_out);
}

struct encodings {
	struct encoding **v;
	size_t n, cap;
};

struct tree {
	const struct machine *machine;
	/* Every selected event, written or not, by PMU and name. */
	struct encodings aliases;
	/* For each PMU of the machine, in its order: the aliases that it gets, by name. */
	struct encodings *placed;
	/* With aliases of whole words, how many of those a PMU's format/ must name. Else 0. */
	uint32_t words;
	struct tally tally;
};

#endif
