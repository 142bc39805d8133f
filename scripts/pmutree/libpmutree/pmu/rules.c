// SPDX-License-Identifier: LGPL-2.1-only
#include "pmu/rules.h"

#include "pmu/cpuid.h"
#include "util/text.h"

const char *rules_pmu_of_unit(struct arena *arena, const struct rules *rules, const char *unit)
{
	vec_each(rule, &rules->units)
		if (text_glob(rule->unit, unit))
			return rule->pmu ? rule->pmu : text_lower(arena, unit);
	return arena_printf(arena, "uncore_%s", text_lower(arena, unit));
}

const struct msr_rule *rules_msr(const struct rules *rules, uint64_t index)
{
	vec_each(rule, &rules->msrs)
		if (rule->index == index)
			return rule;
	return NULL;
}

const struct counter_rule *rules_counter(const struct counter_rules *table, const char *event)
{
	vec_each(rule, table)
		if (text_glob(rule->name, event))
			return rule;
	return NULL;
}

const struct driver_event_rule *rules_driver_event(const struct rules *rules, const char *name,
						   const char *cpuid)
{
	vec_each(rule, &rules->driver_events)
		if (!strcasecmp(rule->name, name) && cpuid_is_among(cpuid, rule->cpus))
			return rule;
	return NULL;
}

const char *rules_meaning(const struct meanings *table, const char *word)
{
	vec_each(rule, table)
		if (text_glob(rule->glob, word))
			return rule->means;
	return NULL;
}

void rules_name_discovered(const struct rules *rules, const char *cpuid, struct machine *machine)
{
	vec_each(rule, &rules->discovered) {
		if (!cpuid || !cpuid_matches(cpuid_arch(cpuid), rule->cpus, cpuid))
			continue;
		vec_each(pmu, &machine->pmus) {
			const uint64_t type =
				text_glob(DISCOVERED_PREFIX "[0-9]*", pmu->name) ?
					strtoull(pmu->name + strlen(DISCOVERED_PREFIX), NULL, 10) :
					UINT64_MAX;

			if (type < rule->pmus.n && *rule->pmus.v[type])
				pmu->known_as = rule->pmus.v[type];
		}
	}
}
