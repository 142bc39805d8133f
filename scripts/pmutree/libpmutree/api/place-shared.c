// SPDX-License-Identifier: LGPL-2.1-only
/* The shared library finds its lists from where it lies itself, so an install can be moved. */
#include <dlfcn.h>

#include "api/handle.h"

/* It may lie in lib/, or in lib/x86_64-linux-gnu/. */
#define MOST_LEVELS 2

const char *installed_data(struct ctx *ctx)
{
	static const char inside_library;
	const char *dir;
	Dl_info info;

	if (!dladdr(&inside_library, &info))
		return NULL;
	dir = path_real(ctx->arena, info.dli_fname);
	if (!dir)
		return NULL;
	dir = path_dir(ctx->arena, dir);
	for (int level = 0; level < MOST_LEVELS; level++) {
		const char *data;

		dir = path_dir(ctx->arena, dir);
		data = path_join(ctx->arena, dir, "share/pmutree");
		if (path_is_dir(data))
			return data;
	}
	return NULL;
}
