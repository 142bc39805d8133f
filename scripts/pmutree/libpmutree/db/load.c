// SPDX-License-Identifier: GPL-2.0-only
#include "db/load.h"

#include "db/imc-join.h"
#include "pmu/cpuid.h"
#include "pmu/sysfs.h"
#include "read/reader.h"
#include "util/text.h"

/* Beside the folders of the architectures. */
#define COMMON_METRICS "common/common/metrics.json"

struct loader {
	struct ctx *ctx;
	const struct registry *registry;
	struct loaded *loaded;
	/* Where descriptions among the sources go; a real machine has no use for them. */
	struct pmus *descriptions, unused;
	/* Tables of standard events, by the folders they were read from. */
	struct map standards;
	/* See the reader's. */
	bool is_installed;
};

/* For a list with no mapfile: the nearest folder above it that is named for an architecture. */
static const char *arch_dir_above(struct arena *arena, const char *path)
{
	const char *dir = path_real(arena, path);

	for (int depth = 0; dir && depth < 4; depth++) {
		dir = path_dir(arena, dir);
		if (arch_known(path_base(dir)) && strcmp(path_base(dir), "arm") != 0)
			return dir;
	}
	return NULL;
}

/* The folders of the installed standard events, for a source that has none of its own. */
static struct strings installed_std_dirs(struct loader *loader, const char *arch)
{
	struct strings dirs = {};

	vec_each(source, &loader->registry->installed)
		vec_each(row, &source->rows)
			if (row->kind == ROW_CORE && (!arch || text_same(row->arch, arch)) &&
			    (!dirs.n || dirs.v[dirs.n - 1] != row->root))
				vec_push(loader->ctx->arena, &dirs, row->root);
	return dirs;
}

static struct standards *standards_for(struct loader *loader, const struct row *row)
{
	struct arena *arena = loader->ctx->arena;
	const char *root = row->root ? row->root : arch_dir_above(arena, row->path);
	const char *arch = row->arch ? row->arch : loader->loaded->model.arch;
	void **slot = map_slot(arena, &loader->standards,
			       arena_printf(arena, "%s %s", arch ? arch : "", root ? root : ""));

	if (!*slot)
		*slot = arena_copy(arena,
				   &(struct standards){ .own_dir = root,
							.dirs = installed_std_dirs(loader, arch) },
				   sizeof(struct standards));
	return *slot;
}

static int read_row(struct loader *loader, const struct row *row, const char *core_pmu,
		    bool optional)
{
	struct ctx *ctx = loader->ctx;
	struct reader reader = {
		.ctx = ctx,
		.rules = &loader->registry->rules,
		.list = &loader->loaded->list,
		.descriptions = loader->descriptions,
		.pmu = core_pmu,
		.std_events = standards_for(loader, row),
		.in_collection = row->model,
		.optional = optional,
		.is_installed = loader->is_installed,
		.pvr = row->pvr,
		.device_trees = loader->registry->device_trees,
		.one_kind_of_core = row->type || pmus_find(&loader->loaded->machine.pmus, CORE_PMU),
	};

	if (row->kind == ROW_UNKNOWN) {
		diag_warning(ctx, row->loc, "%s is not read: its type \"%s\" is unknown",
			     path_base(row->path), row->type);
		return 0;
	}
	if (row->kind == ROW_HYBRID)
		reader.pmu = row->role ?
				     rules_meaning(&reader.rules->roles, row->role) :
				     rules_meaning(&reader.rules->role_files, path_base(row->path));
	if (!reader.pmu)
		return diag_error(ctx, row->loc, "no PMU is known for the Core Role Name \"%s\"",
				  row->role ? row->role : "");
	if (row_require(ctx, row))
		return -1;
	if (row->kind == ROW_IMC && row->pattern)
		loader->loaded->imc_cpuid = pattern_sample(ctx->arena, row->pattern, false);
	return read_path(&reader, row->path);
}

static struct rows list_rows(struct arena *arena, const struct source *source,
			     const struct model *model)
{
	struct rows rows = {};

	for (enum row_kind kind = 0; kind < NR_LIST_KINDS; kind++)
		model_rows(arena, source, model, kind, &rows);
	return rows;
}

static bool has_identifier(const struct machine *machine)
{
	vec_each(pmu, &machine->pmus)
		if (pmu->identifier)
			return true;
	return false;
}

static bool has_path(const struct rows *rows, const char *path)
{
	vec_each(row, rows)
		if (!strcmp(row->path, path))
			return true;
	return false;
}

/* On big.LITTLE each core PMU has its own MIDR, and so its own model. */
static bool has_mixed_cores(const struct machine *machine)
{
	const char *first = NULL;

	vec_each(pmu, &machine->pmus) {
		if (pmu->cpuid && first && strcmp(first, pmu->cpuid) != 0)
			return true;
		first = first ? first : pmu->cpuid;
	}
	return false;
}

static struct rows rows_of_pmu(struct arena *arena, const struct source *source,
			       const struct pmu *pmu)
{
	struct rows rows = {};

	if (pmu->cpuid)
		model_rows(arena, source, &(struct model){ .cpuid = pmu->cpuid }, ROW_CORE, &rows);
	return rows;
}

/* A list goes to the core PMUs whose MIDR it is for, and to all of them if it is for none. */
static int read_core_row(struct loader *loader, const struct source *source, const struct row *row)
{
	const struct machine *machine = &loader->loaded->machine;
	size_t takers = 0;
	int err = 0;

	if (row->kind == ROW_CORE && has_mixed_cores(machine)) {
		vec_each(pmu, &machine->pmus) {
			const struct rows own = rows_of_pmu(loader->ctx->arena, source, pmu);

			if (has_path(&own, row->path)) {
				err |= read_row(loader, row, pmu->name, false);
				takers++;
			}
		}
	}
	return takers ? err : read_row(loader, row, CORE_PMU, false);
}

/* Intel has files of metrics, which a checkout may lack. Linux has some metrics for every CPU. */
static int read_more_metrics(struct loader *loader, const struct source *source)
{
	struct arena *arena = loader->ctx->arena;
	const struct row *first = source->rows.v;
	struct rows rows = {};
	int err = 0;

	model_rows(arena, source, &loader->loaded->model, ROW_METRICS, &rows);
	if (first && first->root && !source->lone)
		vec_push(arena, &rows,
			 (struct row){ .kind = ROW_METRICS,
				       .model = "common",
				       .path = path_join(arena, path_dir(arena, first->root),
							 COMMON_METRICS) });
	vec_each(row, &rows) {
		if (row->role && !pmus_find(&loader->loaded->machine.pmus, CORE_PMU))
			row->kind = ROW_HYBRID;
		if (path_exists(row->path))
			err |= read_row(loader, row, CORE_PMU, true);
	}
	return err;
}

static bool is_models_chip(struct loader *loader, const char *cpuid)
{
	vec_each(source, &loader->registry->installed) {
		const struct row *row =
			source_match(loader->ctx->arena, source, ROW_CORE, "powerpc", cpuid);

		if (row && !strcasecmp(row->model, loader->loaded->model.name))
			return true;
	}
	return false;
}

/*
 * Published catalogs are named by their chip's revision. A model's name means the revision that an
 * earlier source has for it, or else the last revision of the first chip that has its list.
 */
static const char *catalog_cpuid(struct loader *loader, const struct source *source)
{
	const size_t chip_length = strlen("0x0080");
	const char *best = NULL;

	if (loader->loaded->imc_cpuid)
		return loader->loaded->imc_cpuid;
	vec_each(row, &source->rows) {
		const char *id = row->kind == ROW_IMC && row->pattern ?
					 pattern_sample(loader->ctx->arena, row->pattern, false) :
					 NULL;
		const int order = id && best ? strncasecmp(id, best, chip_length) : -1;

		if (id && (order < 0 || (!order && strcasecmp(id, best) > 0)) &&
		    is_models_chip(loader, id))
			best = id;
	}
	return best;
}

static int read_source(struct loader *loader, const struct source *source)
{
	struct arena *arena = loader->ctx->arena;
	const struct loaded *loaded = loader->loaded;
	struct rows rows = list_rows(arena, source, &loaded->model);
	int err = 0;

	if (source->lone && !source->rows.n)
		return read_row(loader, &(struct row){ .path = source->path }, CORE_PMU, false);
	if (source->lone && !rows.n) {
		const struct model own = model_of_row(arena, source, source->rows.v);

		rows = list_rows(arena, source, &own);
	}
	if (!rows.n && source->origin && loaded->model.by_name &&
	    text_same(loaded->model.arch, "powerpc"))
		model_rows(arena, source, &(struct model){ .cpuid = catalog_cpuid(loader, source) },
			   ROW_IMC, &rows);
	vec_each(pmu, &loaded->machine.pmus) {
		const struct rows own =
			loaded->each_core ? rows_of_pmu(arena, source, pmu) : (struct rows){};

		if (own.n && !has_path(&rows, own.v[0].path))
			vec_push(arena, &rows, own.v[0]);
	}
	vec_each(row, &rows)
		err |= read_core_row(loader, source, row);
	if (!has_identifier(&loaded->machine))
		return err;
	vec_each(row, &source->rows)
		if (row->kind == ROW_SYS && !has_path(&rows, row->path))
			err |= read_row(loader, row, CORE_PMU, true);
	return err;
}

/* Events for IMC PMUs join the model's catalog, which is the installed one if no source has it. */
static int read_installed_catalog(struct loader *loader)
{
	struct loaded *loaded = loader->loaded;
	struct rows rows = {};
	bool wanted = false;

	vec_each(event, &loaded->list.events)
		wanted |= pmu_name_is_imc((*event)->pmu);
	vec_each(source, &loader->registry->installed)
		if (wanted && !rows.n)
			model_rows(loader->ctx->arena, source, &loaded->model, ROW_IMC, &rows);
	loaded->list.priority = 0;
	return rows.n ? read_row(loader, rows.v, CORE_PMU, false) : 0;
}

static int join_imc(struct loader *loader)
{
	struct list *list = &loader->loaded->list;
	struct pmus kinds;

	if (!list->catalogs.n && read_installed_catalog(loader))
		return -1;
	if (!list->catalogs.n)
		return 0;
	return describe_imc_kinds(loader->ctx, loader->registry, &kinds) ?
		       -1 :
		       imc_join(loader->ctx, &kinds, list);
}

int load_model(struct ctx *ctx, const struct registry *registry, struct loaded *loaded)
{
	struct loader loader = { .ctx = ctx, .registry = registry, .loaded = loaded };
	const bool described = loaded->machine.origin != MACHINE_SYSFS;
	int err = 0;

	loader.descriptions = described ? &loaded->machine.pmus : &loader.unused;
	if (described && describe_model(ctx, registry, loaded))
		return -1;
	vec_each(source, &registry->sources) {
		loaded->list.priority++;
		loaded->list.collected = source->collection;
		loaded->list.updating = text_same(source->origin, "update");
		loader.is_installed = source->origin && source->collection;
		err |= read_source(&loader, source);
		if (loaded->with_metrics)
			err |= read_more_metrics(&loader, source);
	}
	err |= join_imc(&loader);
	return described && describe_finish(ctx, registry, loaded) ? -1 : err;
}

/* The first core PMU with a list names the model. The others are read with it. */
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

int load_choose(struct ctx *ctx, const struct registry *registry, const char *name,
		const char *cpuid, const char *sysfs, struct loaded *loaded)
{
	bool has_collection = false;

	if (name)
		return model_by_name(ctx, registry, name, &loaded->model);
	if (cpuid)
		return model_by_cpuid(ctx, registry, cpuid, &loaded->model);
	vec_each(source, &registry->sources)
		has_collection |= !source->lone;
	if (sysfs && !has_collection)
		return 0;
	if (model_of_sources(ctx, registry, &loaded->model))
		return -1;
	if (loaded->model.name || !has_collection)
		return 0;
	if (has_mixed_cores(&loaded->machine))
		return choose_by_cores(ctx, registry, loaded);
	if (sysfs && sysfs_cpuid(ctx, sysfs, &cpuid))
		return -1;
	loaded->is_host = !cpuid;
	if (loaded->is_host && host_cpuid(ctx, &cpuid))
		return -1;
	return model_by_cpuid(ctx, registry, cpuid, &loaded->model);
}
