// SPDX-License-Identifier: GPL-2.0-only
/* Which of a machine's PMUs an event belongs to. */
#include "fit/fit.h"
#include "source/cpuid.h"
#include "util/text.h"

/* Instances are named as the list names them; core PMUs as their drivers do. */
static void add_to_group(struct arena *arena, struct pmu_groups *groups, const char *name,
			 const struct pmu *pmu)
{
	if (pmu->core)
		name = pmu->name;
	vec_each(group, groups) {
		if (!strcmp(group->name, name) && group->pmus.v[0]->format == pmu->format) {
			vec_push(arena, &group->pmus, pmu);
			return;
		}
	}
	vec_push(arena, groups, (struct pmu_group){ .name = name });
	vec_push(arena, &groups->v[groups->n - 1].pmus, pmu);
}

static struct pmu_groups named(struct arena *arena, const struct machine *machine, const char *name,
			       const char *compat)
{
	const bool any_core = !strcmp(name, CORE_PMU) && !pmus_find(&machine->pmus, CORE_PMU);
	struct pmu_groups groups = {};

	vec_each(pmu, &machine->pmus) {
		/* The kinds of core in a hybrid x86 CPU give one code different meanings. */
		if (any_core ? !pmu->core || pmu_name_is_core(pmu->name) :
			       !pmu_name_matches(name, pmu->name))
			continue;
		if (!compat || (pmu->identifier && pattern_matches(compat, pmu->identifier)))
			add_to_group(arena, &groups, name, pmu);
	}
	return groups;
}

static void explain(struct arena *arena, const struct machine *machine, const struct event *event,
		    struct alias *alias)
{
	bool hybrid = false;

	vec_each(pmu, &machine->pmus)
		hybrid |= pmu->core && text_starts(pmu->name, CORE_PMU "_");
	if (hybrid && !strcmp(event->pmu, CORE_PMU)) {
		alias->left_out = REASON_WHICH_CORE;
		alias->why =
			"this is a hybrid CPU, and the list does not say for which kind of core (a Unit, or a folder, of cpu_core or cpu_atom)";
	} else if (event->compat) {
		alias->left_out = REASON_NO_PMU;
		alias->why = arena_printf(arena, "no PMU %s has an identifier that matches \"%s\"",
					  event->pmu, event->compat);
	} else if (machine->origin == MACHINE_SYSFS) {
		alias->left_out = REASON_NO_PMU;
		alias->why = arena_printf(arena, "the machine has no PMU %s", event->pmu);
	} else if (pmu_name_is_imc(event->pmu)) {
		alias->left_out = REASON_NO_PMU;
		alias->why = arena_printf(arena, "no IMC catalog for this CPU has a unit for %s",
					  event->pmu);
	} else if (machine->origin == MACHINE_DESCRIBED) {
		alias->left_out = REASON_NO_DRIVER;
		alias->why = arena_printf(
			arena, "no driver of Linux 6.12 gives this CPU a PMU named %s", event->pmu);
	} else {
		alias->left_out = REASON_NO_DESCRIPTION;
		alias->why = arena_printf(
			arena,
			"there is no description of %s for this CPU; --sysfs fits to a real machine",
			event->pmu);
	}
}

struct pmu_groups fit_find_pmus(struct arena *arena, const struct rules *rules,
				const struct machine *machine, const struct event *event,
				struct alias *alias)
{
	struct pmu_groups groups = named(arena, machine, event->pmu, event->compat);

	vec_each(rule, &rules->pmus)
		vec_each(other, &rule->others)
			if (!groups.n && !strcmp(rule->pmu, event->pmu))
				groups = named(arena, machine, *other, event->compat);
	if (groups.n)
		return groups;
	if (machine->origin != MACHINE_UNKNOWN || (machine->pmus.n && pmu_name_is_imc(event->pmu)))
		explain(arena, machine, event, alias);
	vec_push(arena, &groups, (struct pmu_group){ .name = event->pmu });
	return groups;
}
