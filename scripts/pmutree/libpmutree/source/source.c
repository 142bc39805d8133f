// SPDX-License-Identifier: LGPL-2.1-only
#include "source/source.h"

#include <sys/stat.h>

#include "index/packed.h"
#include "pmu/cpuid.h"
#include "util/file.h"
#include "util/text.h"

/* How far a list lies below its mapfile: arm64/freescale/imx8mm/sys/ddrc.json. */
#define MAX_DEPTH 4

/* Where the architectures are, below each folder of a kernel that one might name. */
static const char *const architecture_dirs[] = {
	"tools/perf/pmu-events/arch",
	"perf/pmu-events/arch",
	"pmu-events/arch",
	"arch",
};

/*
 * Few models have a sys/ folder, and proving that the others still have none would take a tenth of
 * each start. So stat() hides an absent one from the index, and source_sys_rows() looks again when
 * it matters.
 */
static bool has_sys_folder(const char *path, bool in_model)
{
	struct stat st;

	if (in_model && stat(path, &st))
		return false;
	return path_is_dir(path);
}

static int add_sys_rows(struct ctx *ctx, const struct row *like, const struct map *models,
			const char *dir, uint32_t depth, struct rows *rows)
{
	struct dir_entries entries;

	if (dir_list(ctx, dir, &entries))
		return -1;
	vec_each(entry, &entries) {
		struct row row = { .kind = ROW_SYS, .arch = like->arch, .root = like->root };

		if (!entry->is_dir)
			continue;
		row.path = path_join(ctx->arena, entry->path, "sys");
		row.model = entry->path + strlen(like->root) + !text_ends(like->root, "/");
		row.loc = IN_FILE(row.path);
		if (has_sys_folder(row.path, map_get(models, entry->path)))
			vec_push(ctx->arena, rows, row);
		/* Only a vendor's folder has models inside, and it has no row of its own. */
		if (!depth && !map_get(models, entry->path) &&
		    add_sys_rows(ctx, like, models, entry->path, 1, rows))
			return -1;
	}
	return 0;
}

static int add_mapfile(struct ctx *ctx, const char *path, struct rows *rows)
{
	char *text = file_read_text(ctx, path, LIMIT_MAPFILE_BYTES);
	const size_t before = rows->n;
	const int err = text ? mapfile_parse(ctx, path, text, rows) : -1;
	struct map models = {};
	struct row first;

	if (rows->n == before || rows->v[before].kind != ROW_CORE)
		return err;
	first = rows->v[before];
	for (size_t i = before; i < rows->n; i++)
		if (rows->v[i].pattern)
			map_add(ctx->arena, &models, rows->v[i].path);
	return err | add_sys_rows(ctx, &first, &models, first.root, 0, rows);
}

/* The lists of "arm" also serve arm64, which has the same CPU ids. */
static bool is_other_architecture(const char *name, const char *arch)
{
	return arch && arch_known(name) && !text_starts(arch, name);
}

/* Adds the rows of each <architecture>/mapfile.csv in the directory. @arch may be NULL for all. */
static int add_architectures(struct ctx *ctx, const char *dir, const char *arch, struct rows *rows)
{
	struct dir_entries entries;
	int err = dir_list(ctx, dir, &entries);

	vec_each(entry, &entries) {
		const char *mapfile = path_join(ctx->arena, entry->path, MAPFILE);

		if (entry->is_dir && !is_other_architecture(entry->name, arch) &&
		    path_exists(mapfile))
			err |= add_mapfile(ctx, mapfile, rows);
	}
	return err;
}

static int open_collection(struct ctx *ctx, const char *dir, struct rows *rows)
{
	for (size_t i = 0; i < ARRAY_SIZE(architecture_dirs) && !rows->n; i++) {
		const char *below = path_join(ctx->arena, dir, architecture_dirs[i]);

		if (path_is_dir(below) && add_architectures(ctx, below, NULL, rows))
			return -1;
	}
	return rows->n ? 0 : add_architectures(ctx, dir, NULL, rows);
}

int source_open_installed(struct ctx *ctx, const char *path, const char *arch,
			  struct source *source)
{
	const char *mapfile = path_join(ctx->arena, path, MAPFILE);

	*source = (struct source){ .path = path };
	if (path_exists(mapfile))
		return add_mapfile(ctx, mapfile, &source->rows);
	return add_architectures(ctx, path, arch, &source->rows);
}

/* A path inside a collection keeps what the mapfile says of it: its model, and its role. */
static void inherit_rows(struct ctx *ctx, struct source *source)
{
	const char *real = path_real(ctx->arena, source->path), *dir = real, *mapfile = NULL;
	struct rows all = {};

	for (uint32_t depth = 0; real && !mapfile && depth < MAX_DEPTH; depth++) {
		dir = path_dir(ctx->arena, dir);
		if (path_exists(path_join(ctx->arena, dir, MAPFILE)))
			mapfile = path_join(ctx->arena, dir, MAPFILE);
	}
	/* The mapfile may be another program's, so its faults are not reported. */
	if (mapfile)
		add_mapfile(MUTED(ctx->arena), mapfile, &all);
	vec_each(row, &all) {
		if (row->kind >= NR_LIST_KINDS)
			continue;
		if (path_within(row->path, real))
			row->path = arena_printf(ctx->arena, "%s%s", source->path,
						 row->path + strlen(real));
		else if (path_within(real, row->path) && !path_is_dir(real) &&
			 !strcmp(path_dir(ctx->arena, real), row->path))
			row->path = source->path;
		else
			continue;
		vec_push(ctx->arena, &source->rows, *row);
	}
}

static bool one_model(const struct rows *rows)
{
	vec_each(row, rows)
		if (strcmp(row->model, rows->v[0].model) != 0 &&
		    (row->pvr || strcmp(row->path, rows->v[0].path) != 0))
			return false;
	return true;
}

int source_open(struct ctx *ctx, const char *path, struct source *source)
{
	const char *tidy = path_tidy(ctx->arena, path), *below;

	*source = (struct source){ .path = tidy };
	if (!path_exists(tidy))
		return diag_errno(ctx, path, "read");
	if (!path_is_dir(tidy) && text_ends_nocase(tidy, ".csv"))
		return add_mapfile(ctx, tidy, &source->rows);
	below = path_join(ctx->arena, tidy, MAPFILE);
	if (path_exists(below))
		return add_mapfile(ctx, below, &source->rows) |
		       cache_replace_rows(ctx, tidy, &source->rows);
	if (path_is_dir(tidy) && open_collection(ctx, tidy, &source->rows))
		return -1;
	if (source->rows.n)
		return 0;
	inherit_rows(ctx, source);
	/* The roots of ARM-software/data and of Arm's telemetry-solution. */
	below = path_join(ctx->arena, tidy, "pmu");
	if (!path_is_dir(below))
		below = path_join(ctx->arena, tidy, "data/pmu");
	if (!source->rows.n &&
	    self_described_rows(ctx, path_is_dir(below) ? below : tidy, &source->rows))
		return -1;
	source->lone = one_model(&source->rows);
	return 0;
}

static int by_path(const void *left, const void *right)
{
	return strcmp(((const struct row *)left)->path, ((const struct row *)right)->path);
}

struct rows source_sys_rows(struct arena *arena, const struct source *source)
{
	struct rows found = {};
	struct map seen = {};

	vec_each(row, &source->rows)
		if (row->kind == ROW_SYS && map_add(arena, &seen, row->path))
			vec_push(arena, &found, *row);
	vec_each(row, &source->rows) {
		struct row sys = { ROW_SYS, .model = row->model, .arch = row->arch,
				   .root = row->root };

		if (!source->origin || !row->pattern || !row->root)
			continue;
		sys.path = path_join(arena, row->path, "sys");
		sys.loc = IN_FILE(sys.path);
		if (map_add(arena, &seen, sys.path) && path_is_dir(sys.path))
			vec_push(arena, &found, sys);
	}
	vec_sort(&found, by_path);
	return found;
}

void code_source(struct codec *codec, void *data)
{
	struct source *source = data;

	code_flag(codec, source->lone);
	code_rows(codec, &source->rows);
}
