// SPDX-License-Identifier: LGPL-2.1-only
#include "source/place.h"

#include "util/file.h"
#include "util/text.h"

/* @dir has no links in it, so ".." is its parent. */
static const char *follow(struct arena *arena, const char *dir, const char *way)
{
	for (; text_starts(way, "../"); way += strlen("../"))
		dir = path_dir(arena, dir);
	return path_join(arena, dir, way);
}

const char *data_beside(struct ctx *ctx, const char *file, const char *installed, const char *built)
{
	struct arena *arena = ctx->arena;
	const char *real = path_real(arena, file), *first, *second;

	if (!real) {
		diag_errno(ctx, file, "find the installed lists");
		return NULL;
	}
	first = follow(arena, path_dir(arena, real), installed);
	if (path_is_dir(first))
		return first;
	second = follow(arena, path_dir(arena, real), built);
	if (path_is_dir(second))
		return second;
	diag_error(ctx, NOWHERE,
		   "cannot find the lists that belong with %s: there is no folder %s%s%s", real,
		   first, strcmp(first, second) != 0 ? " or " : "",
		   strcmp(first, second) != 0 ? second : "");
	return NULL;
}
