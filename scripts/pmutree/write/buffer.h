/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_BUFFER_H
#define PMUTREE_BUFFER_H

#include "util/arena.h"

/* Text that grows in an arena, for the writers of source formats. */
struct buffer {
	struct arena *arena;
	char *data;
	size_t size, room;
};

PRINTF(2, 3) void put(struct buffer *out, const char *format, ...);
struct bytes buffer_bytes(const struct buffer *out);

#endif
