/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_DB_INDEX_H
#define PMUTREE_DB_INDEX_H

#include "util/codec.h"
#include "util/diag.h"

/*
 * The index keeps the results of reading the default sources, so that no JSON need be parsed at
 * start. It is only a cache. Each entry names the files that it was made from, and has a checksum.
 * One that is stale or damaged is passed over, and the files are read instead.
 *
 * The file is INDEX_HEAD, then records, then the 32-bit place of the record that is the table of
 * entries. A record is a struct record_head and its bytes. Numbers are little-endian, and the
 * path of share/pmutree is left out, so an index serves any machine and an install can be moved.
 */

#define INDEX_FILE ".pmutree-index"

struct record_head {
	uint64_t size, checksum;
};

/* A table is a record of these, sorted. @order is the place in which the item was added. */
struct table_item {
	uint32_t hash, order, place;
};

/* One file, mapped. */
struct index {
	const char *path, *data;
	struct bytes content, entries;
};

struct indexes {
	struct index *v;
	size_t n, cap;
	/* share/pmutree. */
	const char *data;
	/* If set, it gets an entry for each thing that none of them has. */
	struct index_writer *writer;
	/* If set, this counts the things that none of them has. */
	size_t *misses;
};

/* The first line, with its NUL. It names the format, and the very code that wrote it. */
struct bytes index_head(void);
/*
 * Maps the file until the arena is freed. One that is absent, damaged or another build's is not
 * added.
 */
void indexes_add(struct arena *arena, struct indexes *indexes, const char *path);
/* The same for one that is in memory. */
void indexes_add_content(struct arena *arena, struct indexes *indexes, const char *path,
			 struct bytes content);

/* Something that takes long to make. */
struct cached {
	/* It says all that the result depends on, apart from files. */
	const char *key;
	/* Makes the result from files. It must not rely on what the result held before. */
	int (*make)(struct ctx *ctx, void *recipe);
	void *recipe;
	/* Reads or writes the result. The codec's owner is the struct index, or the writer. */
	void (*code)(struct codec *codec, void *result);
	void *result;
	/* The caller of a writer does not use the result, so it is not made a second time. */
	bool is_optional;
};

/* Takes the result from an index, and else makes it. The messages are the same either way. */
int index_get(struct ctx *ctx, const struct indexes *indexes, const struct cached *cached);

/* Gives no bytes where the index is damaged. */
struct bytes index_record(const struct index *index, uint64_t place);
/* A codec that reads that record. Its owner is the index. */
struct codec index_reader(struct arena *arena, const struct index *index, uint64_t place);
uint32_t index_key_hash(struct arena *arena, const char *key, const char *data);

static inline size_t table_length(struct bytes table)
{
	return table.size / sizeof(struct table_item);
}

struct table_item table_item(struct bytes table, size_t number);
/* The number of the first item that has this hash or a higher one. */
size_t table_search(struct bytes table, uint32_t hash);

#endif
