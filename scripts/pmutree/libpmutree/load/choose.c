// SPDX-License-Identifier: LGPL-2.1-only
/* Chooses the model to load, from what the user gave or else from the machine. */
#include "load/load.h"
#include "pmu/cpuid.h"
#include "pmu/sysfs.h"
#include "util/text.h"

/* The first core PMU that has a list names the model. Each PMU still gets its own list. */
static int choose_by_cores(struct ctx *ctx, const struct registry *registry, struct loaded *loaded)
{
	const struct pmu *first = NULL;
	struct strings unknown = {};

	vec_each(pmu, &loaded->machine.pmus) {
		if (!pmu->cpuid)
			continue;
		if (model_has_lists(ctx->arena, registry, &(struct model){ .cpuid = pmu->cpuid }))
			first = first ? first : pmu;
		else
			vec_push(ctx->arena, &unknown, pmu->cpuid);
	}
	if (!first)
		return model_by_cpuid(ctx, registry, text_join(ctx->arena, &unknown, " or "),
				      &loaded->model);
	vec_each(id, &unknown)
		diag_warning(ctx, NOWHERE, "no list for CPU %s, so its PMU gets no aliases", *id);
	loaded->each_core = true;
	return model_by_cpuid(ctx, registry, first->cpuid, &loaded->model);
}

/* Sources that have nothing for the host's architecture were not given for the host. */
static int require_host_arch(struct ctx *ctx, const struct registry *registry, const char *cpuid)
{
	struct strings others;

	if (registry->defaults || registry->lenient ||
	    model_has_lists(ctx->arena, registry, &(struct model){ .cpuid = cpuid }))
		return 0;
	others = model_names(ctx->arena, registry, NULL);
	if (!others.n || model_names(ctx->arena, registry, cpuid_arch(cpuid)).n)
		return 0;
	return diag_error(ctx, NOWHERE, "choose one of the sources' models with --model: %s",
			  text_join(ctx->arena, &others, ", "));
}

/* Finds the id of the CPU that @sysfs shows, or else the host's. @sysfs may be NULL. */
static int machine_cpuid(struct ctx *ctx, const char *sysfs, const char **cpuid, bool *is_host)
{
	if (sysfs && sysfs_cpuid(ctx, sysfs, cpuid))
		return -1;
	*is_host = !*cpuid;
	return *is_host ? host_cpuid(ctx, cpuid) : 0;
}

const char *load_arch(struct arena *arena, const char *name, const char *cpuid, const char *sysfs)
{
	bool is_host = false;

	if (name || (!cpuid && machine_cpuid(MUTED(arena), sysfs, &cpuid, &is_host)))
		return NULL;
	/* A copy of another machine's sysfs may show its CPUs only through its PMUs. */
	return is_host && !text_same(sysfs, REAL_SYSFS) ? NULL : cpuid_arch(cpuid);
}

int load_choose(struct ctx *ctx, const struct registry *registry, const char *name,
		const char *cpuid, const char *sysfs, struct loaded *loaded)
{
	bool has_collection = false;

	if (name)
		return model_by_name(ctx, registry, name, &loaded->model);
	if (cpuid)
		return model_by_typed_id(ctx, registry, cpuid, &loaded->model);
	vec_each(source, &registry->sources)
		has_collection |= !source->lone;
	if (sysfs && !has_collection)
		return 0;
	if (model_of_sources(ctx, registry, &loaded->model))
		return -1;
	if (loaded->model.name || !has_collection)
		return 0;
	if (machine_has_mixed_cores(&loaded->machine))
		return choose_by_cores(ctx, registry, loaded);
	if (machine_cpuid(ctx, sysfs, &cpuid, &loaded->is_host) ||
	    (loaded->is_host && require_host_arch(ctx, registry, cpuid)))
		return -1;
	return model_by_cpuid(ctx, registry, cpuid, &loaded->model);
}
