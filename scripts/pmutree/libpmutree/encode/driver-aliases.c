// SPDX-License-Identifier: LGPL-2.1-only
#include "encode/resolve.h"
#include "util/text.h"

int driver_alias_terms(struct lookup *lookup, struct arena *arena, const struct pmu *pmu,
		       const char *name, bool assumes_driver, const char **terms)
{
	const struct driver_event_rule *rule;
	struct encodings beside = {};

	*terms = NULL;
	/* Every driver of an x86 core has cpu-cycles, so a sysfs that has it has the rest too. */
	if (assumes_driver ? !!map_get(&pmu->kernel_names, "cpu-cycles") :
			     lookup->sysfs.root || !pmu->core)
		return 0;
	rule = rules_driver_event(lookup->encoder.rules, name, lookup->loaded->model.cpuid);
	if (rule && !rule->beside && assumes_driver)
		*terms = rule->terms;
	/* Only a listed event shows that this very core has the alias. */
	if (rule && rule->beside && lookup_name(lookup, arena, rule->beside, &beside))
		return -1;
	vec_each(encoding, &beside)
		if (group_has((*encoding)->group, pmu))
			*terms = rule->terms;
	return 0;
}

int driver_alias_names(struct lookup *lookup, struct arena *arena, const struct pmu *pmu,
		       struct strings *names)
{
	const char *terms;

	*names = (struct strings){};
	if (lookup_pmu(lookup, pmu))
		return -1;
	vec_each(file, &pmu->kernel_events)
		if (!pmu_is_off(pmu) && !name_attribute_length(file->name))
			vec_push(arena, names, file->name);
	vec_each(rule, &lookup->encoder.rules->driver_events) {
		if (driver_alias_terms(lookup, arena, pmu, rule->name, false, &terms))
			return -1;
		if (terms)
			vec_push(arena, names, rule->name);
	}
	return 0;
}

static void add_alias(struct lookup *lookup, struct arena *arena, const char *text,
		      struct encodings *found)
{
	struct joined_list list = {};
	struct resolved resolved;

	if (resolve(MUTED(arena), lookup, text, &resolved) ||
	    resolved_join(MUTED(arena), lookup, &resolved, &list))
		return;
	vec_each(joined, &list)
		if (joined->instance.origin == FROM_KERNEL)
			vec_push(arena, found, joined_encoding(arena, &resolved, joined));
}

struct encodings driver_aliases(struct lookup *lookup, struct arena *arena, const struct pmu *only)
{
	struct encodings found = {};
	struct map seen = {};

	vec_each(pmu, &lookup->loaded->machine.pmus) {
		const char *family = pmu->core || only ? pmu->name : pmu_family(arena, pmu->name);
		struct strings names;

		if ((only && pmu != only) || !map_add(arena, &seen, family) ||
		    driver_alias_names(lookup, arena, pmu, &names))
			continue;
		vec_each(name, &names)
			add_alias(lookup, arena, arena_printf(arena, "%s/%s/", family, *name),
				  &found);
	}
	return found;
}
