/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_MAP_H
#define PMUTREE_UTIL_MAP_H

#include "util/arena.h"

/* A hash table from strings to pointers. A zeroed map is empty. Keys are borrowed. */
struct map {
	struct map_entry *entries;
	size_t n, cap;
};

void *map_get(const struct map *map, const char *key);
/* The place of the key's value, which is NULL when the key is new. Valid until the next call. */
void **map_slot(struct arena *arena, struct map *map, const char *key);
/* The key's value. A new key gets a zeroed one. */
void *map_zeroed(struct arena *arena, struct map *map, const char *key, size_t size);
#define map_need(arena, map, key, type) ((type *)map_zeroed(arena, map, key, sizeof(type)))
/* A key that stands for a thing itself, by its address. */
const char *map_key_of(struct arena *arena, const void *thing);
/* For a map used as a set: true when the key is new. */
bool map_add(struct arena *arena, struct map *map, const char *key);

/* For tables, and to notice damage. It is no defence against an attacker. */
uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_text(const char *text);

/* Adds one word to a hash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

#endif
