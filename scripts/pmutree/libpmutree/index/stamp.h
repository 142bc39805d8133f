/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_INDEX_STAMP_H
#define PMUTREE_INDEX_STAMP_H

#include "util/file.h"

/* How a path was when it was used, so that a later change can be noticed. */
struct stamp {
	const char *path;
	enum file_use use;
	/* Hashes of what stat() said, and of the file's bytes or the directory's names. */
	uint64_t status, content;
};

struct stamps {
	struct stamp *v;
	size_t n, cap;
};

struct stamp stamp_of(const char *path, enum file_use use);
/* Returns a stamp that matches only by content, for a file that will be copied. */
struct stamp stamp_shipped(const struct stamp *stamp);
/* Whether the path is unchanged. A copy counts as unchanged too, but must be read to tell. */
bool stamp_holds(const struct stamp *stamp);

#endif
