// SPDX-License-Identifier: LGPL-2.1-only
/* Collections with no mapfile, in which each file names its own CPU. */
#include "db/source.h"
#include "model/imc.h"
#include "pmu/cpuid.h"
#include "read/formats.h"
#include "util/text.h"

/* Arm's telemetry files lie in folders below this one, by product family. */
#define TELEMETRY_DIR "/data/pmu"
#define TELEMETRY_DEPTH 6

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

struct census {
	size_t named, others;
};

static int add_dir_rows(struct ctx *ctx, const char *path, uint32_t depth, struct census *census,
			struct rows *rows)
{
	struct dir_entries entries;

	if (dir_list(ctx, path, &entries))
		return -1;
	vec_each(entry, &entries) {
		enum naming naming;

		if (entry->is_dir && depth &&
		    add_dir_rows(ctx, entry->path, depth - 1, census, rows))
			return -1;
		if (entry->is_dir || add_row_by_name(ctx->arena, entry->path, rows) ||
		    !text_ends_nocase(entry->name, ".json") ||
		    text_ends(entry->name, "schema.json"))
			continue;
		if (formats_rows(ctx, entry->path, rows, &naming))
			return -1;
		census->named += naming == NAMES_CPUS;
		census->others += naming == NAMES_NO_CPU && !depth;
		if (census->others > census->named)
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
 * A row's revision is a minimum. So a core's latest file goes first, and its oldest takes the rest.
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
	struct census census = {};
	enum naming naming;
	int err = 0;

	if (path_is_dir(path))
		err = add_dir_rows(ctx, path,
				   real && (text_ends(real, TELEMETRY_DIR) ||
					    strstr(real, TELEMETRY_DIR "/cpu")) ?
					   TELEMETRY_DEPTH :
					   0,
				   &census, rows);
	else if (!add_row_by_name(ctx->arena, path, rows))
		err = formats_rows(ctx, path, rows, &naming);
	/* With other lists beside them, the files are parts of one model's folder. */
	if (census.others)
		rows->n = 0;
	order_revisions(ctx->arena, rows);
	return err;
}
