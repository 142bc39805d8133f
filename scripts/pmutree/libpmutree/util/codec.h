/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_CODEC_H
#define PMUTREE_UTIL_CODEC_H

#include "util/map.h"

/*
 * A compact binary form for structs. One function describes a struct, with a call for each field,
 * and serves both to write it and to read it. Reading never leaves the bytes that it was given: on
 * bad ones it sets @failed and goes on with zeros. Texts that are read point into those bytes.
 */
struct codec {
	struct arena *arena;
	bool reading, failed;
	const uint8_t *start, *at, *end;
	VEC(uint8_t) written;
	/* From each text that has been written to its place, so that it is written once. */
	struct map places;
	/* The functions that describe structs may use this as they like. */
	void *owner;
	/*
	 * A directory, or NULL. The writer's home is cut out of each text, and the reader's put in.
	 */
	const char *home;
	/* The latest texts that the home was put into, since most paths are repeated. */
	struct homed_text {
		const char *stored, *read;
	} homed[8];
};

struct codec codec_reader(struct arena *arena, struct bytes bytes, const char *home);
struct codec codec_writer(struct arena *arena, const char *home);
/* Returns the text as it is stored, which is the same for any @home. */
const char *codec_homeless(struct arena *arena, const char *text, const char *home);
/* Ends the writing, and returns the bytes. */
struct bytes codec_end(struct codec *codec);

/* Gives back the @value that it wrote, or the one that it read. */
uint64_t codec_number(struct codec *codec, uint64_t value, uint64_t most);
#define code_number(codec, field, most) \
	((field) = (__typeof__(field))codec_number(codec, field, most))
#define code_flag(codec, field) code_number(codec, field, 1)

/* code_optional() accepts NULL, and code_text() fails on it. */
void code_optional(struct codec *codec, const char **text);
void code_text(struct codec *codec, const char **text);

/* Gives the object to write, or a new object to read into. */
#define code_object(codec, pointer) \
	((codec)->reading ? arena_zeroed((codec)->arena, sizeof(*(pointer))) : (void *)(pointer))

/* Writes or reads the number of items. For a reader it also allocates them. */
void *codec_items(struct codec *codec, void *items, size_t *count, size_t *cap, size_t size);
#define code_vec(codec, vec, code_item)                                                          \
	do {                                                                                     \
		(vec)->v =                                                                       \
			codec_items(codec, (vec)->v, &(vec)->n, &(vec)->cap, sizeof(*(vec)->v)); \
		for (size_t item_ = 0; item_ < (vec)->n; item_++)                                \
			code_item(codec, &(vec)->v[item_]);                                      \
	} while (0)

#endif
