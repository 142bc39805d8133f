// SPDX-License-Identifier: LGPL-2.1-only
#include "util/map.h"

#include <endian.h>
#include <string.h>

struct map_entry {
	const char *key;
	void *value;
	uint64_t hash;
};

/* Eight bytes at a time, as most keys are long names. */
uint64_t hash_bytes(const void *data, size_t size)
{
	const uint8_t *at = data;
	uint64_t hash = size, word = 0;

	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_mix(hash, le64toh(word));
	}
	for (word = 0; size; size--)
		word = word << 8 | at[size - 1];
	return hash_mix(hash_mix(hash, word), 0);
}

uint64_t hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}

static struct map_entry *find(const struct map *map, const char *key, uint64_t hash)
{
	for (size_t i = (size_t)hash;; i++) {
		struct map_entry *entry = &map->entries[i & (map->cap - 1)];

		if (!entry->key || (entry->hash == hash && !strcmp(entry->key, key)))
			return entry;
	}
}

static void grow(struct arena *arena, struct map *map)
{
	const struct map old = *map;

	map->cap = old.cap ? old.cap * 2 : 16;
	map->entries = arena_zeroed(arena, map->cap * sizeof(*map->entries));
	for (size_t i = 0; i < old.cap; i++)
		if (old.entries[i].key)
			*find(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

void *map_get(const struct map *map, const char *key)
{
	return map->n ? find(map, key, hash_text(key))->value : NULL;
}

void **map_slot(struct arena *arena, struct map *map, const char *key)
{
	const uint64_t hash = hash_text(key);
	struct map_entry *entry;

	if (map->n * 4 >= map->cap * 3)
		grow(arena, map);
	entry = find(map, key, hash);
	if (!entry->key) {
		*entry = (struct map_entry){ .key = key, .hash = hash };
		map->n++;
	}
	return &entry->value;
}

void *map_zeroed(struct arena *arena, struct map *map, const char *key, size_t size)
{
	void **slot = map_slot(arena, map, key);

	if (!*slot)
		*slot = arena_zeroed(arena, size);
	return *slot;
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
	static char present;
	void **slot = map_slot(arena, map, key);
	const bool added = !*slot;

	*slot = &present;
	return added;
}

const char *map_key_of(struct arena *arena, const void *thing)
{
	return arena_printf(arena, "%p", thing);
}
