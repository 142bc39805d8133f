// SPDX-License-Identifier: LGPL-2.1-only
#include "util/entries.h"

#include "util/file.h"
#include "util/text.h"

const char *const entry_kind_names[NR_ENTRY_KINDS] = { "dir", "file", "link" };

const char *entry_path(struct arena *arena, const struct entry *entry)
{
	return path_join(arena, entry->dir, entry->name);
}

const char *entries_add_dir(struct arena *arena, struct entries *entries, const char *dir,
			    const char *name)
{
	const struct entry entry = { ENTRY_DIR, dir, name, "" };

	vec_push(arena, entries, entry);
	return entry_path(arena, &entry);
}

void entries_add(struct arena *arena, struct entries *entries, enum entry_kind kind,
		 const char *dir, const char *name, const char *text)
{
	if (text)
		vec_push(arena, entries, (struct entry){ kind, dir, name, text });
}

const char *entries_need_dir(struct arena *arena, struct entries *entries, struct map *added,
			     const char *path)
{
	if (map_add(arena, added, path))
		entries_add_dir(arena, entries,
				strchr(path, '/') ? entries_need_dir(arena, entries, added,
								     path_dir(arena, path)) :
						    "",
				path_base(path));
	return path;
}
