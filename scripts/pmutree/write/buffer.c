// SPDX-License-Identifier: GPL-2.0-only
#include "write/buffer.h"

#include "util/json.h"
#include "util/text.h"

void put(struct buffer *out, const char *format, ...)
{
	for (;;) {
		va_list args;
		size_t length;

		va_start(args, format);
		length = (size_t)vsnprintf(out->data ? out->data + out->size : NULL,
					   out->room - out->size, format, args);
		va_end(args);
		if (length < out->room - out->size) {
			out->size += length;
			return;
		}
		out->data = vec_grow(out->arena, out->data, out->room, &out->room, 1);
	}
}

struct bytes buffer_bytes(const struct buffer *out)
{
	return (struct bytes){ out->data, out->size };
}
