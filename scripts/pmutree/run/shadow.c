// SPDX-License-Identifier: GPL-2.0-only
#include "run/shadow.h"

#include <limits.h>
#include <unistd.h>

#include "tree/write.h"

int shadow_events(struct shadow *shadow, size_t index, const char *source, const char *dir)
{
	const struct pmu *pmu = &shadow->tree->machine->pmus.v[index];
	struct arena *arena = shadow->ctx->arena;

	vec_each(file, &pmu->kernel_events) {
		const char *text = file_read_alias(
			shadow->ctx, arena_printf(arena, "%s/events/%s", source, file->name));

		if (!text)
			return -1;
		entries_add(arena, &shadow->entries, ENTRY_FILE, dir, file->name, text);
	}
	vec_each(alias, &shadow->tree->placed[index])
		alias_entries(arena, *alias, dir, &shadow->entries);
	return 0;
}

int shadow_links(struct shadow *shadow, const char *source, const char *dir, const char *via,
		 const struct strings *except)
{
	struct arena *arena = shadow->ctx->arena;
	struct dir_entries entries;

	if (dir_list_names(shadow->ctx, source, &entries))
		return -1;
	vec_each(entry, &entries) {
		char target[PATH_MAX];
		/* A real PMU's own links are relative to a place that does not change. */
		const ssize_t length =
			*via == '/' ? -1 : readlink(entry->path, target, sizeof(target));

		if (!text_among(except, entry->name))
			entries_add(arena, &shadow->entries, ENTRY_LINK, dir, entry->name,
				    length > 0 ? arena_copy(arena, target, (size_t)length) :
						 path_join(arena, via, entry->name));
	}
	return 0;
}

int shadow_pmu_dir(struct shadow *shadow, size_t index, const char *source, const char *dir,
		   const char *via)
{
	const struct pmu *pmus = shadow->tree->machine->pmus.v;
	struct arena *arena = shadow->ctx->arena;
	struct strings own = {};

	vec_push(arena, &own, "events");
	if (shadow->tree->words) {
		const struct format format = tree_format(arena, shadow->tree, index);
		const char *below = entries_add_dir(arena, &shadow->entries, dir, "format");

		vec_push(arena, &own, "format");
		vec_each(field, &format)
			entries_add(arena, &shadow->entries, ENTRY_FILE, below, field->name,
				    field->text);
	}
	if (shadow_links(shadow, source, dir, via, &own))
		return -1;
	/* Only a directory that stays beside the others can share theirs. */
	for (size_t i = 0; *via == '/' && i < index; i++) {
		if (tree_same_events(shadow->tree, i, index) &&
		    pmus[i].kernel_events.v == pmus[index].kernel_events.v) {
			entries_add(arena, &shadow->entries, ENTRY_LINK, dir, "events",
				    arena_printf(arena, "../%s/events", pmus[i].name));
			return 0;
		}
	}
	return shadow_events(shadow, index, source,
			     entries_add_dir(arena, &shadow->entries, dir, "events"));
}

int shadow_pmu(struct shadow *shadow, size_t index, const char *source, const char *parent)
{
	const char *name = shadow->tree->machine->pmus.v[index].name;
	struct arena *arena = shadow->ctx->arena;

	if (shadow->tree->placed[index].n)
		return shadow_pmu_dir(shadow, index, source,
				      entries_add_dir(arena, &shadow->entries, parent, name),
				      source);
	entries_add(arena, &shadow->entries, ENTRY_LINK, parent, name, source);
	return 0;
}
