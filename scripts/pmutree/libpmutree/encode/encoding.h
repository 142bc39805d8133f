/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_ENCODE_ENCODING_H
#define PMUTREE_ENCODE_ENCODING_H

#include "model/list.h"
#include "pmu/machine.h"

/* The PMU instances that share one name and one format, and so get the same encodings. */
struct pmu_group {
	/* uncore_cbox for uncore_cbox_0 to uncore_cbox_3. */
	const char *name;
	VEC(const struct pmu *) pmus;
};

struct pmu_groups {
	struct pmu_group *v;
	size_t n, cap;
};

static inline bool group_has(const struct pmu_group *group, const struct pmu *wanted)
{
	vec_each(pmu, &group->pmus)
		if (*pmu == wanted)
			return true;
	return false;
}

/* An event, encoded for a group of PMUs. */
struct encoding {
	const struct event *event;
	/*
	 * The name that perf knows it by: the event's, in lower case unless it is an IMC event's.
	 */
	const char *name;
	/* Has no PMUs when the machine has none for the event, or when there is no machine. */
	const struct pmu_group *group;
	/* In the order of their bits, and as text. */
	struct terms terms;
	const char *text;
	/* Valid when @encoded. */
	uint64_t config[NR_CONFIG_WORDS];
	bool encoded;
	/* Why it cannot be used, if it cannot. @why may add detail. */
	enum reason left_out;
	const char *why;
	/* The evidence for the choice of its PMU, where no driver gives it. Or NULL. */
	const char *basis;
};

/* How many PMUs have the event. With no machine, the source sysfs's PMUs are counted. */
static inline size_t encoding_instances(const struct encoding *encoding)
{
	return encoding->group->pmus.n || !encoding->event->instances ?
		       encoding->group->pmus.n :
		       encoding->event->instances->n;
}

static inline const char *encoding_instance(const struct encoding *encoding, size_t index)
{
	return encoding->group->pmus.n ? encoding->group->pmus.v[index]->name :
					 encoding->event->instances->v[index];
}

/* It can be used, even if only through the kernel's own alias of its name. */
static inline bool encoding_is_usable(const struct encoding *encoding)
{
	return !encoding->left_out || encoding->left_out == REASON_KERNEL_HAS;
}

/* Why it cannot be used, or NULL. */
static inline const char *encoding_left_out(const struct encoding *encoding)
{
	return encoding->left_out && encoding->why ? encoding->why :
						     reason_phrase(encoding->left_out);
}

struct encodings {
	struct encoding **v;
	size_t n, cap;
};

#endif
