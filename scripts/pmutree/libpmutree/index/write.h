/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_INDEX_WRITE_H
#define PMUTREE_INDEX_WRITE_H

#include "index/index.h"
#include "index/stamp.h"

/* Compiles an index in memory. To start, set @arena, @data and @for_shipping, and zero the rest. */

struct index_writer {
	struct arena *arena;
	/* share/pmutree. */
	const char *data;
	/* The files will be copied elsewhere, so the index holds nothing of this machine. */
	bool for_shipping;
	/* The records so far, their size with their heads, and a hash of them all. */
	VEC(struct written_record *) records;
	size_t size;
	uint64_t identity;
	/* From a checksum to its record, so that equal records are kept once. */
	struct map known;
	struct map keys;
	struct table entries;
};

/* The part of an entry that comes before its result. */
struct entry_head {
	const char *key;
	struct stamps stamps;
	struct messages messages;
};

void code_entry_head(struct codec *codec, struct entry_head *head);

/* Makes the result, and adds an entry unless making it fails or an index cannot hold it. */
int index_make_entry(struct ctx *ctx, struct index_writer *writer, const struct cached *cached);
/* Both return the place of the record in the file. */
uint32_t index_add_record(struct index_writer *writer, struct bytes bytes);
uint32_t index_add_table(struct index_writer *writer, const struct table *table);
struct bytes index_finish(struct index_writer *writer);

#endif
