// SPDX-License-Identifier: LGPL-2.1-only
/* Tells from its name what a file in a folder of events is. */
#include "read/folder.h"
#include "util/text.h"

static const char *const clutter[] = {
	"*~",	    "#*#",    "README*",   "LICEN[CS]E*", "COPYING*",
	"Makefile", "Kbuild", "Thumbs.db", "desktop.ini", "__MACOSX"
};
/* An event's name may have such an ending too: Cascade Lake has UNC_M_SB_CANARY.REJ. */
static const char *const backups[] = { "*.bak", "*.orig", "*.rej", "*.sw[op]", "*.save" };

static bool matches(const char *const *globs, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (text_glob(globs[i], name))
			return true;
	return false;
}

bool name_is_clutter(const char *name)
{
	/* A metricgroups.json describes groups of metrics, and is not laid out as a list. */
	if (text_ends(name, ".json"))
		return text_ends(name, "metricgroups.json");
	return matches(clutter, ARRAY_SIZE(clutter), name);
}

bool name_is_backup(const char *name)
{
	return matches(backups, ARRAY_SIZE(backups), name);
}

/* IMC names may differ only in case, so an event with exactly the file's stem has first claim. */
static const char *owner_of(struct arena *arena, const struct map *exact, const struct map *lower,
			    const char *name)
{
	const char *stem = arena_copy(arena, name, strlen(name) - name_attribute_length(name));

	return map_get(exact, stem) ? stem : map_get(lower, text_lower(arena, stem));
}

int folder_attributes(struct ctx *ctx, const struct dir_entries *entries, bool report,
		      struct map *attributes)
{
	struct arena *arena = ctx->arena;
	struct map exact = {}, lower = {};
	int err = 0;

	*attributes = (struct map){};
	vec_each(entry, entries) {
		const size_t suffix = name_attribute_length(entry->name);
		const char *owner;
		void **slot;

		if (!suffix || entry->is_dir)
			continue;
		for (size_t i = exact.n ? entries->n : 0; i < entries->n; i++) {
			map_add(arena, &exact, entries->v[i].name);
			*map_slot(arena, &lower, text_lower(arena, entries->v[i].name)) =
				(void *)entries->v[i].name;
		}
		owner = owner_of(arena, &exact, &lower, entry->name);
		if (!owner && report)
			diag_finding(
				ctx, CHECK_INCOMPLETE, (struct loc){ entry->path, 1 },
				"left out: the name ends in %s, and there is no event file that it describes",
				entry->name + strlen(entry->name) - suffix);
		if (!owner)
			continue;
		slot = map_slot(arena, attributes,
				arena_printf(arena, "%s%s", owner,
					     text_lower(arena, entry->name + strlen(entry->name) -
								       suffix)));
		if (*slot)
			err = diag_error(ctx, (struct loc){ entry->path, 1 },
					 "%s describes %s too; keep one of them", path_base(*slot),
					 owner);
		*slot = (void *)entry->path;
	}
	return err;
}
