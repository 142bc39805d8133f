/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_JSON_WRITER_H
#define PMUTREE_UTIL_JSON_WRITER_H

#include <stdio.h>

#include "util/arena.h"

/*
 * All JSON is written through this, as a stream. Each call adds one value to the innermost open
 * object or array. @key is its name in an object, and NULL elsewhere.
 */

enum json_layout {
	/* All members on the line that opens it. */
	JSON_INLINE,
	/* Each member on a line of its own. */
	JSON_LINES,
};

struct json_writer {
	FILE *out;
	/* One step of indentation, and what follows a key. */
	const char *indent, *colon;
	/* Characters past ASCII are written as \uXXXX. */
	bool ascii;
	/* No space follows a comma. */
	bool tight;
	uint32_t depth;
	struct {
		enum json_layout layout;
		char closer;
		bool has_members;
	} open[2 * LIMIT_NESTING + 8];
};

struct json_writer json_file(FILE *out, const char *indent);

void json_open_object(struct json_writer *writer, const char *key, enum json_layout layout);
void json_open_array(struct json_writer *writer, const char *key, enum json_layout layout);
/* Closing the outermost value also ends the line. */
void json_close(struct json_writer *writer);

/* A NULL @text adds nothing. A byte that is not UTF-8 is spelt \xNN. */
void json_put_text(struct json_writer *writer, const char *key, const char *text);
void json_put_texts(struct json_writer *writer, const char *key, const struct strings *texts);
void json_put_number(struct json_writer *writer, const char *key, uint64_t value);
/* NaN is null. */
void json_put_real(struct json_writer *writer, const char *key, double value);
/* As a string, "0x1f", since JSON's numbers stop at 53 bits. */
void json_put_hex(struct json_writer *writer, const char *key, uint64_t value);
void json_put_bool(struct json_writer *writer, const char *key, bool value);
/* Text that is JSON already, such as null. */
void json_put_raw(struct json_writer *writer, const char *key, const char *json);

#endif
