/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_MEMFILE_H
#define PMUTREE_UTIL_MEMFILE_H

#include <stdio.h>

#include "util/arena.h"

/* A stream that writes to memory. It must not move between these two calls. */
struct memfile {
	FILE *out;
	struct bytes bytes;
	struct arena scratch;
};

FILE *memfile_open(struct memfile *file);
/* What was written, in the arena, with a NUL after it. */
struct bytes memfile_close(struct arena *arena, struct memfile *file);

#endif
