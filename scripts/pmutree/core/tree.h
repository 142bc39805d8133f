/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CORE_TREE_H
#define PMUTREE_CORE_TREE_H

#include <strings.h>

#include "core/list.h"
#include "core/machine.h"

/* The PMU instances that share one name and one format, and so get the same aliases. */
struct pmu_group {
	/* uncore_cbox for uncore_cbox_0 to uncore_cbox_3. */
	const char *name;
	VEC(const struct pmu *) pmus;
};

/* An event, fitted to a group of PMUs. */
struct alias {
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
};

/* In the list's letter case, unless --plain-names has changed more than that. */
static inline const char *alias_source_name(const struct alias *alias)
{
	return strcasecmp(alias->name, alias->event->name) != 0 ? alias->name : alias->event->name;
}

struct aliases {
	struct alias **v;
	size_t n, cap;
};

struct tree {
	const struct machine *machine;
	/* Every selected event, written or not, by PMU and name. */
	struct aliases aliases;
	/* For each PMU of the machine, in its order: the aliases that it gets, by name. */
	struct aliases *placed;
	struct tally tally;
};

#endif
