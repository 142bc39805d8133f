// SPDX-License-Identifier: GPL-2.0-only
/* Finds rows by CPU id or by name, at a cost that does not grow with the mapfile. */
#include "db/source.h"
#include "pmu/cpuid.h"
#include "util/file.h"
#include "util/text.h"

static void file_under(struct arena *arena, struct map *map, const char *key, const struct row *row)
{
	struct row_refs *refs = map_need(arena, map, key, struct row_refs);

	if (!refs->n || refs->v[refs->n - 1] != row)
		vec_push(arena, refs, row);
}

/* Of the core rows that match, perf reads only the first. */
static void link_to_alike(struct arena *arena, struct map *latest, struct row *row)
{
	void **previous;

	row->next = NULL;
	if (row->kind == ROW_CORE || !row->root)
		return;
	previous =
		map_slot(arena, latest,
			 text_lower(arena, arena_printf(arena, "%u %s\n%s", row->kind, row->root,
							row->pattern ? row->pattern : row->model)));
	if (*previous)
		((struct row *)*previous)->next = row;
	*previous = row;
}

void source_index(struct arena *arena, struct source *source)
{
	struct map latest = {};

	source->by_id = source->by_name = (struct map){};
	vec_each(row, &source->rows) {
		struct strings keys = {};

		if (row->pattern)
			keys = cpuid_pattern_keys(arena, row->arch, row->pattern);
		source->kinds |= BIT(row->kind);
		vec_each(key, &keys)
			file_under(arena, &source->by_id, *key, row);
		file_under(arena, &source->by_name, text_lower(arena, path_base(row->model)), row);
		if (row->kind == ROW_IMC)
			file_under(arena, &source->by_name,
				   text_lower(arena, path_stem(arena, row->path)), row);
		link_to_alike(arena, &latest, row);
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

const struct row *source_match(struct arena *arena, const struct source *source, enum row_kind kind,
			       const char *arch, const char *id)
{
	const struct row_refs near =
		source->kinds & BIT(kind) ? source_near_id(arena, source, id) : (struct row_refs){};
	const struct row *first = NULL;

	vec_each(row, &near)
		if ((*row)->kind == kind && (!first || *row < first) &&
		    row_is_for_arch(*row, arch) && cpuid_matches((*row)->arch, (*row)->pattern, id))
			first = *row;
	return first;
}

struct row_refs source_near_name(struct arena *arena, const struct source *source, const char *name)
{
	const struct row_refs *refs = map_get(&source->by_name, text_lower(arena, path_base(name)));

	return refs ? *refs : (struct row_refs){};
}
