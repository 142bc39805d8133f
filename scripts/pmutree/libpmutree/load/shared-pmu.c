// SPDX-License-Identifier: LGPL-2.1-only
/* Some kernels give two kinds of core one PMU. An alias there must mean the same on both. */
#include "load/load.h"
#include "util/text.h"

/* Maps the lower-case name of each core event of one kind of CPU to its terms. */
static int read_core_events(struct ctx *ctx, const struct registry *registry, const char *cpuid,
			    struct map *terms)
{
	struct loaded other = { .model = { .cpuid = cpuid, .arch = "arm64" },
				.machine.origin = MACHINE_SYSFS };

	if (load_model(ctx, registry, &other))
		return -1;
	vec_each(event, &other.list.events)
		if (!strcmp((*event)->pmu, CORE_PMU) && !(*event)->unusable)
			*map_slot(ctx->arena, terms, text_lower(ctx->arena, (*event)->name)) =
				&(*event)->terms;
	return 0;
}

/* Where a core has no list, only what the architecture defines is sure to hold. */
static bool holds_on(struct arena *arena, const struct map *others, bool has_list,
		     const struct event *event)
{
	const struct terms *terms = map_get(others, text_lower(arena, event->name));

	return terms ? !strcmp(terms_text(arena, terms), terms_text(arena, &event->terms)) :
		       !has_list && event->standard;
}

static int keep_common(struct ctx *ctx, const struct registry *registry, const struct pmu *pmu,
		       const char *cpuid, struct list *list)
{
	struct map others = {};
	bool has_list = false;

	if (read_core_events(ctx, registry, cpuid, &others))
		return -1;
	vec_each(source, &registry->sources)
		has_list |= source_match(ctx->arena, source, ROW_CORE, "arm64", cpuid) != NULL;
	vec_each(event, &list->events)
		if (!(*event)->unusable &&
		    (!strcmp((*event)->pmu, CORE_PMU) || !strcmp((*event)->pmu, pmu->name)) &&
		    !holds_on(ctx->arena, &others, has_list, *event))
			(*event)->unusable = REASON_NOT_ON_ALL;
	diag_note(
		ctx, NOWHERE,
		"%s covers cores of both %s and %s, so events that are not the same on both are left out",
		pmu->name, pmu->cpuid, cpuid);
	return 0;
}

int load_shared_pmus(struct ctx *ctx, const struct registry *registry, struct loaded *loaded)
{
	vec_each(pmu, &loaded->machine.pmus)
		vec_each(cpuid, &pmu->other_cpuids)
			if (keep_common(ctx, registry, pmu, *cpuid, &loaded->list))
				return -1;
	return 0;
}
