// SPDX-License-Identifier: GPL-2.0-only
#include "query/decoding.h"

static const struct pmu *find_pmu(struct ctx *ctx, const struct machine *machine,
				  const char *wanted)
{
	const char *name = text_lower(ctx->arena, wanted);
	const char *const spellings[] = { wanted, name,
					  arena_printf(ctx->arena, "uncore_%s", name) };
	const struct pmu *core = NULL;
	struct strings names = {};
	size_t cores = 0;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		vec_each(pmu, &machine->pmus)
			if (pmu_name_matches(spellings[i], pmu->name))
				return pmu;
	vec_each(pmu, &machine->pmus) {
		vec_push(ctx->arena, &names, pmu->name);
		core = pmu->core ? pmu : core;
		cores += pmu->core;
	}
	if (cores == 1 && !strcmp(name, CORE_PMU))
		return core;
	names = text_nearest(ctx->arena, wanted, &names, 4);
	diag_error(ctx, NOWHERE, "no PMU is named \"%s\"; the nearest: %s", wanted,
		   names.n ? text_join(ctx->arena, &names, ", ") : "none");
	return NULL;
}

static struct encodings candidates(struct arena *arena, const struct tree *tree,
				   const struct pmu *pmu)
{
	struct encodings found = {};

	vec_each(alias, &tree->aliases)
		vec_each(instance, &(*alias)->group->pmus)
			if (*instance == pmu && (*alias)->encoded)
				vec_push(arena, &found, *alias);
	return found;
}

int decoding_find(struct ctx *ctx, const struct tree *tree, const char *pmu,
		  struct decoding *decoding)
{
	struct arena *arena = ctx->arena;
	struct format format;

	decoding->pmu = find_pmu(ctx, tree->machine, pmu);
	if (!decoding->pmu)
		return -1;
	decoding->candidates = candidates(arena, tree, decoding->pmu);
	format = decode_format(arena, &decoding->candidates, decoding->pmu->format,
			       decoding->config);
	decoding->terms = decode_terms(arena, &format, decoding->config, decoding->stray);
	decoding->exact = decode_events(arena, &decoding->candidates, decoding->pmu->format,
					decoding->config, &decoding->found);
	return 0;
}
