/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_TREE_OWNED_H
#define PMUTREE_TREE_OWNED_H

#include "os/survey.h"

/*
 * Which files pmutree wrote, and so may remove. Each function adds to a set of paths that are
 * relative to @root. A file that has been changed since is no longer ours.
 */

/* The directories of a fake sysfs that may hold MANIFEST_FILE. The last is its root. */
#define NR_ANCHORS 3
extern const char *const manifest_anchors[NR_ANCHORS];

/* The entries, which are relative to @root/@dir, that are still as they were written. */
int owned_claim(struct ctx *ctx, const char *root, const char *dir, const struct entries *entries,
		struct map *ours);
/* Whether the directory has a marker. */
bool owned_is_marked(struct arena *arena, const char *dir);
/* All that any command wrote in a marked directory. */
int owned_in_output(struct ctx *ctx, const struct survey *survey, struct map *ours);

struct named_file {
	/* Relative to its folder. */
	const char *name;
	struct bytes content;
};

struct named_files {
	struct named_file *v;
	size_t n, cap;
};

/*
 * Writes the files in @dir, unless a file that we did not write is in the way. If they are the
 * @whole folder, the others that we wrote there are removed.
 */
int owned_put_files(struct ctx *ctx, const char *dir, const struct named_files *files, bool whole);

#endif
