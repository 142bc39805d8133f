/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_ENTRIES_H
#define PMUTREE_UTIL_ENTRIES_H

#include "util/map.h"

enum entry_kind {
	ENTRY_DIR,
	ENTRY_FILE,
	ENTRY_LINK,
	NR_ENTRY_KINDS
};

/* One thing to create below a root. */
struct entry {
	enum entry_kind kind;
	/* @dir is relative to the root, and "" for the root itself. */
	const char *dir, *name;
	/* A file's line, or a link's target. */
	const char *text;
};

/* A directory comes before what is in it. */
struct entries {
	struct entry *v;
	size_t n, cap;
};

extern const char *const entry_kind_names[NR_ENTRY_KINDS];

const char *entry_path(struct arena *arena, const struct entry *entry);
/* Returns the new entry's path. */
const char *entries_add_dir(struct arena *arena, struct entries *entries, const char *dir,
			    const char *name);
/* Adds the directory and its parents, unless @added has them already. Returns @path. */
const char *entries_need_dir(struct arena *arena, struct entries *entries, struct map *added,
			     const char *path);
/* Adds nothing when @text is NULL. */
void entries_add(struct arena *arena, struct entries *entries, enum entry_kind kind,
		 const char *dir, const char *name, const char *text);

#endif
