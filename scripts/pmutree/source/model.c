// SPDX-License-Identifier: GPL-2.0-only
/* Which model is meant, and which rows of each source are its. */
#include "source/cpuid.h"
#include "source/registry.h"
#include "util/file.h"
#include "util/map.h"
#include "util/text.h"

#define SUGGESTIONS 3

static bool is_list(const struct row *row)
{
	return row->kind < NR_LIST_KINDS;
}

static bool is_for_arch(const struct row *row, const char *arch)
{
	return !arch || !row->arch || !strcmp(arch, row->arch);
}

static const struct row *first_match(const struct source *source, enum row_kind kind,
				     const char *arch, const char *id)
{
	vec_each(row, &source->rows)
		if (row->kind == kind && row->pattern && is_for_arch(row, arch) &&
		    cpuid_matches(row->arch, row->pattern, id))
			return row;
	return NULL;
}

enum likeness {
	UNLIKE,
	SAME_FILE,
	SAME_LAST_PART,
	SAME_NAME
};

/* Collections differ in whether a vendor's folder is part of the name. */
static enum likeness likeness(struct arena *arena, const struct row *row, const char *name)
{
	if (!strcasecmp(row->model, name))
		return SAME_NAME;
	if (!strcasecmp(path_base(row->model), path_base(name)))
		return SAME_LAST_PART;
	return row->kind == ROW_IMC && !strcasecmp(path_stem(arena, row->path), name) ? SAME_FILE :
											UNLIKE;
}

static const struct row *find_name(struct arena *arena, const struct source *source,
				   const char *name, const char *arch, bool lists)
{
	enum likeness best = UNLIKE;
	const struct row *found = NULL;

	vec_each(row, &source->rows) {
		enum likeness like;

		if ((lists ? !is_list(row) : row->kind != ROW_PMUS) || !is_for_arch(row, arch))
			continue;
		like = likeness(arena, row, name);
		if (like > best) {
			best = like;
			found = row;
		}
	}
	return found;
}

struct model model_of_row(struct arena *arena, const struct source *source, const struct row *row)
{
	struct model model = { .name = row->model, .arch = row->arch, .by_name = true };

	/* A catch-all pattern also matches ids that earlier rows take. */
	for (int last = 0; row->pattern && !model.cpuid && last < 2; last++) {
		const char *id = cpuid_sample(arena, row->pattern, last);
		const struct row *first = id ? first_match(source, row->kind, row->arch, id) : NULL;

		if (first && !strcasecmp(first->pattern, row->pattern))
			model.cpuid = cpuid_normal(arena, id);
	}
	return model;
}

static bool has_kind(const struct source *source, enum row_kind kind)
{
	vec_each(row, &source->rows)
		if (row->kind == kind)
			return true;
	return false;
}

void model_rows(struct arena *arena, const struct source *source, const struct model *model,
		enum row_kind kind, struct rows *rows)
{
	const struct row *named = NULL, *first = NULL;
	const char *id = model->cpuid;

	if (!has_kind(source, kind))
		return;
	if (model->by_name && kind != ROW_NEWEST)
		named = find_name(arena, source, model->name, model->arch, kind < NR_LIST_KINDS);
	if (named && named->kind == kind)
		first = named;
	else if (named)
		id = model_of_row(arena, source, named).cpuid;
	if (!first && id)
		first = first_match(source, kind, model->arch, id);
	if (!first)
		return;
	vec_push(arena, rows, *first);
	for (const struct row *row = first + 1;
	     kind != ROW_CORE && row < source->rows.v + source->rows.n; row++)
		if (row->kind == kind && text_same(row->root, first->root) && row->root &&
		    (row->pattern && first->pattern ? !strcasecmp(row->pattern, first->pattern) :
						      !strcmp(row->model, first->model)) &&
		    (kind != ROW_IMC || strcmp(row->path, first->path) != 0))
			vec_push(arena, rows, *row);
}

/* The first row that the last source with any gives the model. */
static const struct row *list_row(struct arena *arena, const struct sources *sources,
				  const struct model *model)
{
	struct rows rows = {};

	for (size_t i = sources->n; i-- && !rows.n;)
		for (enum row_kind kind = 0; kind < NR_LIST_KINDS && !rows.n; kind++)
			model_rows(arena, &sources->v[i], model, kind, &rows);
	return rows.v;
}

bool model_has_lists(struct arena *arena, const struct registry *registry,
		     const struct model *model)
{
	vec_each(source, &registry->sources)
		if (source->lone)
			return true;
	return list_row(arena, &registry->sources, model);
}

static bool find_in(struct arena *arena, const struct sources *sources, const char *name,
		    struct model *model)
{
	for (size_t i = sources->n; i--;) {
		const struct row *row = find_name(arena, &sources->v[i], name, NULL, true);

		if (row) {
			*model = model_of_row(arena, &sources->v[i], row);
			return true;
		}
	}
	return false;
}

static bool find_anywhere(struct arena *arena, const struct registry *registry, const char *name,
			  struct model *model)
{
	const struct row *row;

	if (find_in(arena, &registry->sources, name, model) ||
	    find_in(arena, &registry->installed, name, model))
		return true;
	vec_each(source, &registry->sources) {
		row = find_name(arena, source, name, NULL, false);
		if (row) {
			*model = model_of_row(arena, source, row);
			return true;
		}
	}
	row = find_name(arena, &registry->descriptions, name, NULL, false);
	if (row)
		*model = model_of_row(arena, &registry->descriptions, row);
	return row;
}

static const char *nearest_names(struct arena *arena, const struct registry *registry,
				 const char *name)
{
	struct strings names = {};

	vec_each(source, &registry->sources)
		vec_each(row, &(source->lone ? &registry->descriptions : source)->rows)
			if (row->kind <= ROW_PMUS && strcmp(row->model, "-") != 0)
				vec_push(arena, &names, row->model);
	names = text_nearest(arena, name, &names, SUGGESTIONS);
	return names.n ? text_join(arena, &names, ", ") : "none";
}

int model_by_name(struct ctx *ctx, const struct registry *registry, const char *name,
		  struct model *model)
{
	const bool known = find_anywhere(ctx->arena, registry, name, model);

	if (known && model_has_lists(ctx->arena, registry, model))
		return 0;
	return diag_error(ctx, NOWHERE, "%s model \"%s\"; the nearest: %s",
			  known ? "the sources have no list for" : "unknown", name,
			  nearest_names(ctx->arena, registry, name));
}

struct neighbour {
	const struct row *row;
	uint64_t distance;
};

static int by_distance(const void *left, const void *right)
{
	const struct neighbour *a = left, *b = right;

	if (a->distance != b->distance)
		return a->distance < b->distance ? -1 : 1;
	return strcmp(a->row->model, b->row->model);
}

/* The longer the start that two ids share the nearer, and then the closer the next number. */
static uint64_t id_distance(const char *a, const char *b)
{
	uint64_t x, y;
	size_t shared = 0;

	while (a[shared] && !strncasecmp(a + shared, b + shared, 1))
		shared++;
	while (shared && strchr(HEX_DIGITS, a[shared - 1]))
		shared--;
	x = strtoull(a + shared, NULL, 16);
	y = strtoull(b + shared, NULL, 16);
	return (uint64_t)(LIMIT_PATTERN - shared % LIMIT_PATTERN) << 48 |
	       ((x > y ? x - y : y - x) & UINT64_C(0xffffffffffff));
}

static const char *nearest_ids(struct arena *arena, const struct registry *registry, const char *id)
{
	VEC(struct neighbour) neighbours = {};
	struct strings names = {};
	struct map seen = {};

	vec_each(source, &registry->sources) {
		vec_each(row, &source->rows) {
			for (int last = 0; is_list(row) && row->pattern && last < 2; last++) {
				const char *sample = cpuid_sample(arena, row->pattern, last);

				if (sample)
					vec_push(arena, &neighbours,
						 (struct neighbour){
							 row,
							 id_distance(id, cpuid_normal(arena,
										      sample)) });
			}
		}
	}
	vec_sort(&neighbours, by_distance);
	vec_each(near, &neighbours)
		if (names.n < SUGGESTIONS && map_add(arena, &seen, near->row->model))
			vec_push(arena, &names,
				 arena_printf(arena, "%s (%s)", near->row->model,
					      near->row->pattern));
	return names.n ? text_join(arena, &names, ", ") : "none";
}

int model_by_cpuid(struct ctx *ctx, const struct registry *registry, const char *id,
		   struct model *model)
{
	const struct row *row, *described;

	*model = (struct model){ .cpuid = cpuid_normal(ctx->arena, id) };
	row = list_row(ctx->arena, &registry->sources, model);
	model->name = row ? row->model : model->cpuid;
	described = row ? row : first_match(&registry->descriptions, ROW_PMUS, NULL, model->cpuid);
	model->arch = described && described->arch ? described->arch : cpuid_arch(id);
	if (row || (model->arch && model_has_lists(ctx->arena, registry, model)))
		return 0;
	return diag_error(ctx, NOWHERE, "no list for CPU %s%s; the nearest models: %s", id,
			  text_same(model->arch, "x86") && !text_glob("*-*-*-*", id) ?
				  " (some models need the stepping too)" :
				  "",
			  nearest_ids(ctx->arena, registry, model->cpuid));
}

/* By the name of the file, as Intel's are named, or of the folders that it is in. */
static bool guess_from_path(struct arena *arena, const struct registry *registry, const char *path,
			    struct model *model)
{
	const char *real = path_real(arena, path);
	char *stem;

	if (!real)
		return false;
	stem = path_stem(arena, real);
	if (text_ends_nocase(real, ".json") &&
	    (find_anywhere(arena, registry, stem, model) ||
	     find_anywhere(arena, registry, strsep(&stem, "_"), model)))
		return true;
	if (!path_is_dir(real))
		real = path_dir(arena, real);
	return find_anywhere(arena, registry, path_base(real), model) ||
	       find_anywhere(arena, registry, path_base(path_dir(arena, real)), model);
}

static bool same_cpu(const struct model *a, const struct model *b)
{
	return !strcasecmp(path_base(a->name), path_base(b->name)) ||
	       (a->cpuid && b->cpuid && !strcasecmp(a->cpuid, b->cpuid));
}

int model_of_sources(struct ctx *ctx, const struct registry *registry, struct model *model)
{
	const struct source *namer = NULL;
	bool by_catalog = false;

	*model = (struct model){};
	vec_each(source, &registry->sources) {
		const bool is_catalog = source->rows.n && source->rows.v[0].kind == ROW_IMC;
		struct model named;

		if (source->lone && source->rows.n)
			named = model_of_row(ctx->arena, source, source->rows.v);
		else if (!source->lone ||
			 !guess_from_path(ctx->arena, registry, source->path, &named))
			continue;
		/* An IMC catalog is for one revision of a chip, and goes with the chip's other
		 * lists. */
		if (namer && !same_cpu(model, &named) && !is_catalog && !by_catalog)
			return diag_error(ctx, NOWHERE,
					  "%s is for %s and %s is for %s; choose one with --model",
					  namer->path, model->name, source->path, named.name);
		if (!namer || is_catalog) {
			*model = named;
			namer = source;
			by_catalog = is_catalog;
		}
	}
	return 0;
}

static int by_arch_and_name(const void *left, const void *right)
{
	const struct model *a = left, *b = right;
	const int order = strcmp(a->arch ? a->arch : "", b->arch ? b->arch : "");

	return order ? order : strcasecmp(a->name, b->name);
}

struct models models_all(struct arena *arena, const struct registry *registry)
{
	struct models models = {};
	struct map owners = {}, seen = {};

	for (size_t i = registry->sources.v ? registry->sources.n : 0; i--;) {
		struct source *source = &registry->sources.v[i];

		vec_each(row, &source->rows) {
			const char *arch = row->arch ? row->arch : "";
			void **owner;

			if (!is_list(row))
				continue;
			/* An earlier source's model of the same last part is layered under this
			 * one. */
			owner = map_slot(
				arena, &owners,
				text_lower(arena, path_join(arena, arch, path_base(row->model))));
			if (!*owner)
				*owner = source;
			if (*owner == source &&
			    map_add(arena, &seen,
				    text_lower(arena, path_join(arena, arch, row->model))))
				vec_push(arena, &models, model_of_row(arena, source, row));
		}
	}
	vec_sort(&models, by_arch_and_name);
	return models;
}

static int tie_to_model(struct ctx *ctx, const struct registry *registry, struct source *source)
{
	struct model model;

	source->lone = false;
	if (source->rows.n)
		return 0;
	if (!guess_from_path(ctx->arena, registry, source->path, &model))
		return diag_error(
			ctx, IN_FILE(source->path),
			"neither this nor its folder is named for a model, and it has no %s",
			MAPFILE);
	vec_push(ctx->arena, &source->rows,
		 (struct row){ .kind = ROW_CORE,
			       .pattern = model.cpuid,
			       .path = source->path,
			       .model = model.name,
			       .arch = model.arch,
			       .loc = IN_FILE(source->path) });
	return 0;
}

bool model_is_present(struct arena *arena, const struct registry *registry,
		      const struct model *model)
{
	struct rows rows = {};

	vec_each(source, &registry->sources)
		for (enum row_kind kind = 0; kind < NR_LIST_KINDS; kind++)
			model_rows(arena, source, model, kind, &rows);
	vec_each(row, &rows)
		if (path_exists(row->path))
			return true;
	return false;
}

int models_present(struct ctx *ctx, struct registry *registry, struct models *models)
{
	struct strings absent = {};
	struct models all;

	vec_each(source, &registry->sources)
		if (source->lone && tie_to_model(ctx, registry, source))
			return -1;
	all = models_all(ctx->arena, registry);
	*models = (struct models){};
	vec_each(model, &all) {
		if (model_is_present(ctx->arena, registry, model))
			vec_push(ctx->arena, models, *model);
		else
			vec_push(ctx->arena, &absent, model->name);
	}
	if (absent.n)
		diag_warning(ctx, NOWHERE,
			     "%zu model%s left out, as a mapfile names files that are absent: %s",
			     absent.n, text_plural(absent.n), text_join(ctx->arena, &absent, ", "));
	return models->n ? 0 : diag_error(ctx, NOWHERE, "the sources have no models");
}
