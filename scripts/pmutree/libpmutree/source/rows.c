// SPDX-License-Identifier: LGPL-2.1-only
/* Finds rows by CPU id or by name. */
#include "pmu/cpuid.h"
#include "source/source.h"
#include "util/file.h"
#include "util/text.h"

static void file_under(struct arena *arena, struct map *map, const char *key, const struct row *row)
{
	struct row_refs *refs = map_need(arena, map, key, struct row_refs);

	if (!refs->n || refs->v[refs->n - 1] != row)
		vec_push(arena, refs, row);
}

void source_finish(struct arena *arena, struct source *source)
{
	vec_each(row, &source->rows)
		source->kinds |= BIT(row->kind);
	if (source->has_tables)
		source_make_tables(arena, source);
}

void source_make_tables(struct arena *arena, struct source *source)
{

	source->by_id = source->by_name = (struct map){};
	source->has_tables = true;
	vec_each(row, &source->rows) {
		struct strings keys = {};

		if (row->pattern)
			keys = cpuid_pattern_keys(arena, row->arch, row->pattern);

		vec_each(key, &keys)
			file_under(arena, &source->by_id, *key, row);
		file_under(arena, &source->by_name, text_lower(arena, path_base(row->model)), row);
		if (row->kind == ROW_IMC)
			file_under(arena, &source->by_name,
				   text_lower(arena, path_stem(arena, row->path)), row);
	}
}

struct row_refs source_near_id(struct arena *arena, const struct source *source, const char *id)
{
	const struct strings keys = cpuid_keys(arena, id);
	struct row_refs near = {};

	vec_each(key, &keys) {
		char *start = arena_strdup(arena, *key);

		for (size_t length = strnlen(start, LIMIT_PATTERN) + 1; length--;) {
			const struct row_refs *refs;

			start[length] = '\0';
			refs = map_get(&source->by_id, start);
			for (size_t i = 0; refs && i < refs->n; i++)
				vec_push(arena, &near, refs->v[i]);
		}
	}
	return near;
}

bool row_is_for_arch(const struct row *row, const char *arch)
{
	return !arch || !row->arch || !strcmp(arch, row->arch);
}

static bool row_matches(const struct row *row, enum row_kind kind, const char *arch, const char *id)
{
	return row->kind == kind && row->pattern && row_is_for_arch(row, arch) &&
	       cpuid_matches(row->arch, row->pattern, id);
}

/*
 * A folder with no mapfile gets its CPUs from the installed mapfiles. Their patterns cannot be
 * copied to it, since a late pattern may also match the ids of earlier rows.
 */
static const struct row *match_by_name(struct arena *arena, const struct source *source,
				       enum row_kind kind, const char *arch, const char *id)
{
	for (size_t i = source->id_sources.n; i--;) {
		const struct row *named =
			source_match(arena, &source->id_sources.v[i], kind, arch, id);

		vec_each(row, &source->rows)
			if (named && row->kind == kind && !strcasecmp(row->model, named->model))
				return row;
	}
	return NULL;
}

const struct row *source_match(struct arena *arena, const struct source *source, enum row_kind kind,
			       const char *arch, const char *id)
{
	const struct row *first;
	struct row_refs near;

	if (!(source->kinds & BIT(kind)))
		return NULL;
	first = match_by_name(arena, source, kind, arch, id);
	if (first)
		return first;
	if (!source->has_tables) {
		vec_each(row, &source->rows)
			if (row_matches(row, kind, arch, id))
				return row;
		return NULL;
	}
	near = source_near_id(arena, source, id);
	vec_each(row, &near)
		if ((!first || *row < first) && row_matches(*row, kind, arch, id))
			first = *row;
	return first;
}

/* Of the core rows that match, perf reads only the first. */
const struct row *source_next_alike(const struct source *source, const struct row *row)
{
	const char *name = row->pattern ? row->pattern : row->model;

	if (row->kind == ROW_CORE || !row->root)
		return NULL;
	for (const struct row *next = row + 1; next < source->rows.v + source->rows.n; next++)
		if (next->kind == row->kind && text_same(next->root, row->root) &&
		    !strcasecmp(next->pattern ? next->pattern : next->model, name))
			return next;
	return NULL;
}

struct row_refs source_near_name(struct arena *arena, const struct source *source, const char *name)
{
	const char *base = path_base(name);
	struct row_refs found = {};

	if (source->has_tables) {
		const struct row_refs *refs = map_get(&source->by_name, text_lower(arena, base));

		return refs ? *refs : found;
	}
	vec_each(row, &source->rows)
		if (!strcasecmp(path_base(row->model), base) ||
		    (row->kind == ROW_IMC && !strcasecmp(path_stem(arena, row->path), base)))
			vec_push(arena, &found, row);
	return found;
}
