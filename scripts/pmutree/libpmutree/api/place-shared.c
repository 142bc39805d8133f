// SPDX-License-Identifier: LGPL-2.1-only
/* The shared library finds its lists from where it lies itself, so an install can be moved. */
#include <dlfcn.h>

#include "api/handle.h"
#include "source/place.h"

const char *installed_data(struct ctx *ctx)
{
	static const char inside_library;
	Dl_info info;

	if (!dladdr(&inside_library, &info)) {
		diag_error(ctx, NOWHERE,
			   "cannot tell where the library lies; give the option \"data\"");
		return NULL;
	}
	return data_beside(ctx, info.dli_fname, PMUTREE_WAY_TO_DATA, "../../share/pmutree");
}
