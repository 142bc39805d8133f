// SPDX-License-Identifier: LGPL-2.1-only
/* Finds entries in the indexes. */
#include "index/index.h"

#include <endian.h>
#include <unistd.h>

#include "index/write.h"
#include "model/checks.h"
#include "util/text.h"

/* One read of this size gets the whole of most records. */
#define FIRST_READ_BYTES 1024

struct bytes index_head(void)
{
	static char head[] = "pmutree-index 3 " PMUTREE_VERSION " " PMUTREE_SOURCE_SUM "\n";

	return (struct bytes){ head, sizeof(head) };
}

static bool read_at(const struct index *index, uint64_t place, void *data, size_t size)
{
	return pread(index->fd, data, size, (off_t)place) == (ssize_t)size;
}

struct bytes index_record(struct arena *arena, const struct index *index, uint64_t place)
{
	char start[FIRST_READ_BYTES];
	struct index_window own = { start, sizeof(start) };
	struct index_window *window = index->window ? index->window : &own;
	struct record_head head;
	struct bytes record;
	size_t offset;

	if (place < window->place || place - window->place >= window->size ||
	    window->size - (place - window->place) < sizeof(head)) {
		const ssize_t got = pread(index->fd, window->data, window->room, (off_t)place);

		window->place = place;
		window->size = got < 0 ? 0 : (size_t)got;
	}
	offset = (size_t)(place - window->place) + sizeof(head);
	if (offset > window->size)
		return (struct bytes){};
	memcpy(&head, window->data + offset - sizeof(head), sizeof(head));
	if (le64toh(head.size) > index->size)
		return (struct bytes){};
	record.size = (size_t)le64toh(head.size);
	record.data = arena_raw(arena, record.size);
	if (record.size <= window->size - offset)
		memcpy(record.data, window->data + offset, record.size);
	else if (!read_at(index, place + sizeof(head), record.data, record.size))
		return (struct bytes){};
	if ((hash_bytes(record.data, record.size) ^ index->identity) != le64toh(head.checksum))
		return (struct bytes){};
	return record;
}

struct codec index_reader(struct arena *arena, const struct index *index, uint64_t place)
{
	struct codec codec = codec_reader(arena, index_record(arena, index, place), index->data);

	codec.owner = (void *)index;
	return codec;
}

uint32_t index_key_hash(struct arena *arena, const char *key, const char *data)
{
	return (uint32_t)hash_text(codec_homeless(arena, key, data));
}

bool index_find(struct arena *arena, const struct index *index, struct bytes table,
		const uint32_t *hash, struct table *found)
{
	const uint32_t *buckets = (const void *)table.data;
	const size_t count = table.size / sizeof(*buckets);
	const size_t first = hash && count ? *hash % count : 0, end = hash ? first + 1 : count;

	if (!count)
		return false;
	for (size_t number = first; number < end; number++) {
		const struct bytes bucket = index_record(arena, index, le32toh(buckets[number]));
		const struct table_item *items = (const void *)bucket.data;

		if (!items)
			return false;
		for (size_t i = 0; i < bucket.size / sizeof(*items); i++)
			if (!hash || le32toh(items[i].hash) == *hash)
				vec_push(arena, found,
					 (struct table_item){ le32toh(items[i].hash),
							      le32toh(items[i].order),
							      le32toh(items[i].place) });
	}
	return true;
}

void indexes_add(struct arena *arena, struct indexes *indexes, const char *path)
{
	const struct bytes head = index_head();
	char *start = arena_raw(arena, head.size);
	struct index index = { file_open(arena, path), .data = indexes->data };
	struct index_tail tail;

	if (index.fd < 0 || !read_at(&index, 0, start, head.size) ||
	    memcmp(start, head.data, head.size) != 0)
		return;
	index.size = (uint64_t)lseek(index.fd, 0, SEEK_END);
	if (index.size > UINT32_MAX ||
	    !read_at(&index, index.size - sizeof(tail), &tail, sizeof(tail)))
		return;
	index.identity = le64toh(tail.identity);
	index.entries = index_record(arena, &index, le64toh(tail.entries));
	if (index.entries.data)
		vec_push(arena, indexes, index);
}

static void code_stamp(struct codec *codec, struct stamp *stamp)
{
	code_text(codec, &stamp->path);
	code_number(codec, stamp->use, FILE_READ);
	code_number(codec, stamp->status, UINT64_MAX);
	code_number(codec, stamp->content, UINT64_MAX);
}

static void code_message(struct codec *codec, struct message *message)
{
	code_optional(codec, &message->loc.file);
	code_number(codec, message->loc.line, UINT32_MAX);
	code_number(codec, message->severity, SEVERITY_WARNING);
	code_number(codec, message->check, NR_CHECKS - 1);
	code_text(codec, &message->text);
}

void code_entry_head(struct codec *codec, struct entry_head *head)
{
	code_text(codec, &head->key);
	code_vec(codec, &head->stamps, code_stamp);
	code_vec(codec, &head->messages, code_message);
}

static bool take_entry(struct ctx *ctx, const struct index *index, uint32_t place,
		       const struct cached *cached)
{
	struct codec codec = index_reader(ctx->arena, index, place);
	struct entry_head head = {};

	code_entry_head(&codec, &head);
	if (codec.failed || strcmp(head.key, cached->key) != 0)
		return false;
	vec_each(stamp, &head.stamps)
		if (!stamp_holds(stamp))
			return false;
	cached->code(&codec, cached->result);
	if (codec.failed)
		return false;
	vec_each(message, &head.messages)
		diag_emit(ctx->diag, message);
	return true;
}

int index_get(struct ctx *ctx, const struct indexes *indexes, const struct cached *cached)
{
	const uint32_t hash = index_key_hash(ctx->arena, cached->key, indexes->data);

	vec_each(index, indexes) {
		struct table found = {};

		index_find(ctx->arena, index, index->entries, &hash, &found);
		vec_each(item, &found)
			if (take_entry(ctx, index, item->place, cached))
				return 0;
	}
	if (indexes->misses)
		++*indexes->misses;
	if (indexes->writer)
		return index_make_entry(ctx, indexes->writer, cached);
	return cached->make(ctx, cached->recipe);
}
