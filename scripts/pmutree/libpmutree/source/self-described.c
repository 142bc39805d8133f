// SPDX-License-Identifier: LGPL-2.1-only
/* Makes rows for a collection with no mapfile, from its files' own CPUs or its folders' names. */
#include "imc/catalog.h"
#include "pmu/cpuid.h"
#include "read/folder.h"
#include "source/registry.h"
#include "util/text.h"

/* Arm's telemetry files lie in folders below this one, by product family. */
#define TELEMETRY_DIR "/data/pmu"
#define TELEMETRY_DEPTH 6
/* How many folders may lie between a source and a model's, as in arch/arm64/arm/. */
#define LAYOUT_DEPTH 3

/* open-power/ima-catalog names a catalog for its PVR: 81E00612.4E0200.dts. */
static bool add_pvr_row(struct arena *arena, const char *path, struct rows *rows)
{
	const char *stem = path_stem(arena, path), *dot = strrchr(stem, '.');

	if (!(text_glob("*.dt[sb]", path) || text_glob("*.dt[sb]o", path) ||
	      text_glob("*.json", path)) ||
	    !dot || strlen(dot + 1) != 6 || !text_only(dot + 1, HEX_DIGITS) ||
	    !text_glob(".[4-9]????0", dot))
		return false;
	vec_push(arena, rows, imc_pvr_row(arena, path, stem, strtoull(dot + 1, NULL, 16)));
	return true;
}

static bool add_row_by_name(struct arena *arena, const char *path, struct rows *rows)
{
	return add_pvr_row(arena, path, rows) || cache_add_row(arena, path, rows);
}

struct file_counts {
	size_t named, others;
};

static int add_dir_rows(struct ctx *ctx, const char *path, uint32_t depth,
			struct file_counts *counts, struct rows *rows)
{
	struct dir_entries entries;

	if (dir_list(ctx, path, &entries))
		return -1;
	vec_each(entry, &entries) {
		enum cpu_naming naming;

		if (entry->is_dir && depth &&
		    add_dir_rows(ctx, entry->path, depth - 1, counts, rows))
			return -1;
		if (entry->is_dir || add_row_by_name(ctx->arena, entry->path, rows) ||
		    !text_ends_nocase(entry->name, ".json") ||
		    text_ends(entry->name, "schema.json"))
			continue;
		if (formats_rows(ctx, entry->path, rows, &naming))
			return -1;
		counts->named += naming == NAMES_CPUS;
		counts->others += naming == NAMES_NO_CPU && !depth;
		if (counts->others > counts->named)
			break;
	}
	return 0;
}

static int by_falling_id(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	const int order = strcmp(b->pattern, a->pattern);

	return order ? order : strcmp(a->path, b->path);
}

/*
 * A row's revision is a minimum. So a core's latest file goes first, and its oldest file also gets
 * the revisions below its own.
 */
static void order_revisions(struct arena *arena, struct rows *rows)
{
	struct map oldest = {};
	bool has_revisions = false;

	vec_each(row, rows)
		has_revisions |=
			strcmp(row->pattern, cpuid_first_revision(arena, row->pattern)) != 0;
	if (!has_revisions)
		return;
	vec_sort(rows, by_falling_id);
	for (size_t i = rows->n; i--;) {
		const char *first = cpuid_first_revision(arena, rows->v[i].pattern);

		if (map_add(arena, &oldest, first))
			rows->v[i].pattern = first;
	}
}

int self_described_rows(struct ctx *ctx, const char *path, struct rows *rows)
{
	const char *real = path_real(ctx->arena, path);
	struct file_counts counts = {};
	enum cpu_naming naming;
	int err = 0;

	if (path_is_dir(path))
		err = add_dir_rows(ctx, path,
				   real && (text_ends(real, TELEMETRY_DIR) ||
					    strstr(real, TELEMETRY_DIR "/cpu")) ?
					   TELEMETRY_DEPTH :
					   0,
				   &counts, rows);
	else if (!add_row_by_name(ctx->arena, path, rows))
		err = formats_rows(ctx, path, rows, &naming);
	/* With other lists beside them, the files are parts of one model's folder. */
	if (counts.others)
		rows->n = 0;
	order_revisions(ctx->arena, rows);
	return err;
}

/* What a search for the folders of models has found. */
struct layout {
	const struct registry *registry;
	struct rows rows;
	/* The files and folders that belong to no model. */
	struct strings strays;
};

static void add_model_folder(struct arena *arena, const struct model *model, const char *path,
			     struct rows *rows)
{
	struct row sys = model_row(model, path_join(arena, path, "sys"));
	const bool has_sys = path_is_dir(sys.path);

	/* A system on chip has no CPU id, and all its lists are in sys/. */
	if (model->cpuid || !has_sys)
		vec_push(arena, rows, model_row(model, path));
	sys.kind = ROW_SYS;
	sys.pattern = NULL;
	if (has_sys)
		vec_push(arena, rows, sys);
}

/* @arch is the architecture that a folder above @dir is named for, or NULL. */
static void search_layout(struct arena *arena, const char *dir, const char *arch, uint32_t depth,
			  struct layout *layout)
{
	const size_t rows_before = layout->rows.n, strays_before = layout->strays.n;
	const char *real = path_real(arena, dir), *name = path_base(real ? real : dir);
	/* Below arm64, "arm" is a vendor. */
	const bool is_arch = arch_known(name) && !arch;
	struct dir_entries entries;

	arch = is_arch ? name : arch;
	dir_list(MUTED(arena), dir, &entries);
	vec_each(entry, &entries) {
		struct model model;

		/* The JSON files of an architecture's own folder are its standard events. */
		if (name_is_clutter(entry->name) ||
		    (is_arch && text_ends_nocase(entry->name, ".json")))
			continue;
		if (entry->is_dir && !arch_known(entry->name) &&
		    model_find(arena, layout->registry, entry->name, &model) &&
		    (!arch || (model.arch && text_starts(model.arch, arch))))
			add_model_folder(arena, &model, entry->path, &layout->rows);
		else if (entry->is_dir && depth < LAYOUT_DEPTH && !is_sysfs_pmu(arena, entry->path))
			search_layout(arena, entry->path, arch, depth + 1, layout);
		else
			vec_push(arena, &layout->strays, entry->path);
	}
	/* A folder with no model in it is reported once, and not file by file. */
	if (layout->rows.n == rows_before) {
		layout->strays.n = strays_before;
		vec_push(arena, &layout->strays, dir);
	}
}

int source_find_model_folders(struct ctx *ctx, const struct registry *registry,
			      struct source *source)
{
	struct arena *arena = ctx->arena;
	const char *real = path_real(arena, source->path);
	struct layout layout = { registry };
	struct map folders = {};
	struct model model;

	if (!source->lone || source->rows.n || !real || !path_is_dir(real) ||
	    path_exists(path_join(arena, real, PMU_DEVICES)) ||
	    model_find(arena, registry, path_base(real), &model))
		return 0;
	search_layout(arena, source->path, NULL, 0, &layout);
	if (!layout.rows.n)
		return 0;
	vec_each(row, &layout.rows) {
		const char **first =
			map_need(arena, &folders,
				 arena_printf(arena, "%d %s", row->kind, row->model), const char *);

		if (*first)
			return diag_error(ctx, row->loc,
					  "%s is for %s too; name one of them, or add a %s", *first,
					  row->model, MAPFILE);
		*first = row->path;
	}
	vec_each(stray, &layout.strays)
		diag_warning(
			ctx, IN_FILE(*stray),
			"passed over: no folder's name tells its model; a %s can say which CPU it is for",
			MAPFILE);
	source->rows = layout.rows;
	source->id_sources = registry->installed;
	source->lone = false;
	return 0;
}
