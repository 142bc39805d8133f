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
	/* For the functions that describe structs. */
	void *owner;
	/* A directory, or NULL. Where a text has the writer's, the reader gets its own. */
	const char *home;
	/* The latest texts that were given it, as most paths come again and again. */
	struct homed_text {
		const char *stored, *read;
	} homed[8];
};

struct codec codec_reader(struct arena *arena, struct bytes bytes, const char *home);
struct codec codec_writer(struct arena *arena, const char *home);
/* The text as it is written, which is the same for any @home. */
const char *codec_homeless(struct arena *arena, const char *text, const char *home);
/* What a writer wrote. */
struct bytes codec_end(struct codec *codec);

/* Gives back the @value that it wrote, or the one that it read. */
uint64_t codec_number(struct codec *codec, uint64_t value, uint64_t most);
#define code_number(codec, field, most) \
	((field) = (__typeof__(field))codec_number(codec, field, most))
#define code_flag(codec, field) code_number(codec, field, 1)

/* code_optional() takes a NULL text, and the calls after it do not. */
void code_optional(struct codec *codec, const char **text);
void code_text(struct codec *codec, const char **text);

/* The object to write, or a new one to read into. */
#define code_object(codec, pointer) \
	((codec)->reading ? arena_zeroed((codec)->arena, sizeof(*(pointer))) : (void *)(pointer))

/* The number of items, and for a reader the room for them. */
void *codec_items(struct codec *codec, void *items, size_t *count, size_t *cap, size_t size);
#define code_vec(codec, vec, code_item)                                                          \
	do {                                                                                     \
		(vec)->v =                                                                       \
			codec_items(codec, (vec)->v, &(vec)->n, &(vec)->cap, sizeof(*(vec)->v)); \
		for (size_t item_ = 0; item_ < (vec)->n; item_++)                                \
			code_item(codec, &(vec)->v[item_]);                                      \
	} while (0)

#endif
