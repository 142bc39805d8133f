// SPDX-License-Identifier: GPL-2.0-only
/* A plan's groups in the syntax of perf's -e, as every perf from 6.1 takes it. */
#include "stat/perf-syntax.h"

/* Older perfs know the top-down events, which must stay in their group, only by these words. */
static const char *const label_endings[] = {
	[ROLE_SLOTS] = "_slots", [ROLE_TOP_DOWN] = "_topdown", [ROLE_PLAIN] = ""
};

static const char *spelling_of(struct arena *arena, const struct member *member,
			       const char *instance, bool labels)
{
	const struct reference *reference = member->reference;
	const char *name = reference->encoding	   ? reference->encoding->name :
			   reference->own_encoding ? reference->own_encoding->name :
						     NULL;

	if (labels)
		name = arena_printf(arena, "e%zu%s", member->number,
				    label_endings[counters_role(reference)]);
	/*
	 * Without quotes, perf takes only such a name. It gives up on some of its own, such as
	 * "cycles".
	 */
	else if (!name || !text_is_name(name) || !strpbrk(name, "._") || strchr(DIGITS ".-", *name))
		name = name && counters_role(reference) != ROLE_PLAIN ? name : NULL;
	return reference_spelling(arena, reference, instance, name);
}

bool plan_label_number(const char *name, size_t *number)
{
	/* perf may put the PMU or a modifier beside it. */
	const char *label = strchr(name, '/') ? strchr(name, '/') + 1 : name;

	if (*label != 'e' || !strspn(label + 1, DIGITS))
		return false;
	*number = strtoul(label + 1, NULL, 10);
	return true;
}

/*
 * Whether perf finds all the instances from the group's name, which every version does for these.
 */
static bool has_common_name(const struct pmu_group *pmus)
{
	vec_each(pmu, &pmus->pmus)
		if (!pmus->name || !text_starts((*pmu)->name, pmus->name) ||
		    !text_glob("_[0-9]*", (*pmu)->name + strlen(pmus->name)) ||
		    !text_only((*pmu)->name + strlen(pmus->name) + 1, DIGITS))
			return false;
	return true;
}

static bool has_pmu_to_itself(const struct plan *plan, const struct event_group *group)
{
	const struct pmu *pmu = group->members.v[0]->reference->group->pmus.v[0];

	vec_each(other, &plan->groups)
		if (*other != group && group_has((*other)->members.v[0]->reference->group, pmu))
			return false;
	return true;
}

/*
 * A weak group is counted event by event if the kernel refuses it, as with fewer counters in a
 * guest.
 */
static const char *group_text(struct arena *arena, const struct event_group *group,
			      const char *instance, bool braces, bool labels)
{
	struct strings parts = {};

	vec_each(member, &group->members)
		vec_push(arena, &parts, spelling_of(arena, *member, instance, labels));
	return braces && parts.n > 1 ?
		       arena_printf(arena, "{%s}:W", text_join(arena, &parts, ",")) :
		       text_join(arena, &parts, ",");
}

struct strings plan_events(const struct plan *plan, bool labels)
{
	struct arena *arena = plan->table->arena;
	struct strings events = {};

	vec_each(group, &plan->groups) {
		const struct pmu_group *pmus = (*group)->members.v[0]->reference->group;

		if (pmus->pmus.n < 2) {
			vec_push(arena, &events,
				 group_text(arena, *group,
					    pmus->pmus.n && pmus->name ? pmus->pmus.v[0]->name :
									 NULL,
					    true, labels));
		} else if (has_common_name(pmus) &&
			   ((*group)->members.n == 1 || has_pmu_to_itself(plan, *group))) {
			/*
			 * perf 6.1 cannot group such names, and events that never take turns need
			 * no group.
			 */
			vec_push(arena, &events, group_text(arena, *group, NULL, false, labels));
		} else {
			vec_each(pmu, &pmus->pmus)
				vec_push(arena, &events,
					 group_text(arena, *group, (*pmu)->name, true, labels));
		}
	}
	return events;
}
