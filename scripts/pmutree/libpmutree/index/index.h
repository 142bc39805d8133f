/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_INDEX_INDEX_H
#define PMUTREE_INDEX_INDEX_H

#include "util/codec.h"
#include "util/diag.h"

/*
 * The index keeps the results of reading the default sources, so that no JSON need be parsed at
 * start. It is only a cache. Each entry names the files that it was made from, and has a checksum.
 * One that is stale or damaged is passed over, and the files are read instead.
 *
 * The file is index_head(), then records, then a struct index_tail. A record is a struct
 * record_head and its bytes. Numbers are little-endian, and the path of share/pmutree is left out,
 * so an index serves any machine and an install can be moved.
 *
 * Records are read when they are needed, and by then the file may have been cut short or written
 * over. So it is never mapped, and each checksum is tied to the whole index that it belongs to.
 */

#define INDEX_FILE ".pmutree-index"

struct record_head {
	/* @checksum is the hash of the bytes, XORed with the index's identity. */
	uint64_t size, checksum;
};

struct index_tail {
	/* A hash of all the records, and the place of the table of entries. */
	uint64_t identity, entries;
};

/* @order counts the items in the order in which they were added. */
struct table_item {
	uint32_t hash, order, place;
};

/*
 * In the file, a table is a record with the 32-bit places of its buckets. A bucket is a record with
 * the items whose hash, modulo the number of buckets, is its own number.
 */
struct table {
	struct table_item *v;
	size_t n, cap;
};

/* The @size bytes of an index that were last read, from @place on. @data has @room for more. */
struct index_window {
	char *data;
	size_t room, size;
	uint64_t place;
};

/* An index file that is open. */
struct index {
	int fd;
	uint64_t size, identity;
	/* share/pmutree. */
	const char *data;
	struct bytes entries;
	/* To read many neighbouring records, a thread sets this in its own copy of the struct. */
	struct index_window *window;
};

struct indexes {
	struct index *v;
	size_t n, cap;
	/* share/pmutree. */
	const char *data;
	/* Unless it is NULL, the writer gets an entry for each result that no index has. */
	struct index_writer *writer;
	/* Unless it is NULL, *@misses counts the results that no index has. */
	size_t *misses;
};

/* Returns the file's first line, with its NUL. It names the format and the build that wrote it. */
struct bytes index_head(void);
/*
 * Keeps the file open until the arena is freed. A file that is absent, damaged or another build's
 * is not added.
 */
void indexes_add(struct arena *arena, struct indexes *indexes, const char *path);

/* A result that takes long to make, and so may be kept in an index. */
struct cached {
	/* The key must hold everything that the result depends on, apart from files. */
	const char *key;
	/* Makes the result from files. It must not rely on what the result held before. */
	int (*make)(struct ctx *ctx, void *recipe);
	void *recipe;
	/* Reads or writes the result. The codec's owner is the struct index, or the writer. */
	void (*code)(struct codec *codec, void *result);
	void *result;
	/*
	 * While an index is compiled nobody uses the result, so a repeated key is not made again.
	 */
	bool is_optional;
};

/* Takes the result from an index, and else makes it. The messages are the same either way. */
int index_get(struct ctx *ctx, const struct indexes *indexes, const struct cached *cached);

/* Gives no bytes where the index is damaged. */
struct bytes index_record(struct arena *arena, const struct index *index, uint64_t place);
/* A codec that reads the record at @place. Its owner is the index. */
struct codec index_reader(struct arena *arena, const struct index *index, uint64_t place);
uint32_t index_key_hash(struct arena *arena, const char *key, const char *data);
/* Appends the items that have *@hash, or with NULL all. Gives false if the index is damaged. */
bool index_find(struct arena *arena, const struct index *index, struct bytes table,
		const uint32_t *hash, struct table *found);

#endif
