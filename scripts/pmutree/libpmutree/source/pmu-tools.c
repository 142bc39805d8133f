// SPDX-License-Identifier: LGPL-2.1-only
/* The download cache of pmu-tools: Intel's files, each renamed to <CPU id>-<type>[-<role>].json. */
#include "pmu/cpuid.h"
#include "source/source.h"
#include "util/file.h"
#include "util/text.h"

bool cache_add_row(struct arena *arena, const char *path, struct rows *rows)
{
	struct row row = { .path = path, .arch = "x86", .loc = IN_FILE(path) };
	const char *vendor, *family, *model, *stepping = NULL, *type;
	char *rest;

	if (!text_glob("GenuineIntel-[0-9]*-*-*.json", path_base(path)))
		return false;
	rest = path_stem(arena, path);
	vendor = strsep(&rest, "-");
	family = strsep(&rest, "-");
	model = strsep(&rest, "-");
	type = strsep(&rest, "-");
	if (rest && text_only(type, HEX_DIGITS)) {
		stepping = type;
		type = strsep(&rest, "-");
	}
	row.kind = row_kind_of(type);
	if (row.kind == ROW_UNKNOWN || !text_only(family, DIGITS) || !text_only(model, HEX_DIGITS))
		return false;
	row.model = row.pattern = arena_printf(arena, "%s-%s-%s", vendor, family, model);
	if (stepping) {
		row.pattern = arena_printf(arena, "%s-[%s]", row.model, stepping);
		row.model = arena_printf(arena, "%s-%s", row.model, stepping);
	}
	row.root = path_dir(arena, path);
	row.type = type;
	row.role = rest;
	vec_push(arena, rows, row);
	return true;
}

int cache_replace_rows(struct ctx *ctx, const char *dir, struct rows *rows)
{
	struct source mapfile = { .rows = *rows };
	struct dir_entries entries;
	struct rows cached = {};

	if (dir_list(ctx, dir, &entries))
		return -1;
	vec_each(entry, &entries)
		cache_add_row(ctx->arena, entry->path, &cached);
	if (!cached.n)
		return 0;
	vec_each(row, rows)
		if (path_exists(row->path))
			return 0;
	source_finish(ctx->arena, &mapfile);
	vec_each(row, &cached) {
		const char *id = pattern_sample(ctx->arena, row->pattern, false);
		const struct row *listed =
			id ? source_match(ctx->arena, &mapfile, row->kind, NULL, id) : NULL;

		if (listed)
			row->model = listed->model;
	}
	*rows = cached;
	return 0;
}
