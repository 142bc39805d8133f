// SPDX-License-Identifier: LGPL-2.1-only
#include "index/write.h"

#include <endian.h>
#include <sys/stat.h>

#include "model/checks.h"
#include "util/text.h"

/* How many items a bucket of a table has, on average. */
#define BUCKET_ITEMS 16

struct written_record {
	struct bytes bytes;
	uint64_t hash;
	uint32_t place;
};

uint32_t index_add_record(struct index_writer *writer, struct bytes bytes)
{
	const uint64_t hash = hash_bytes(bytes.data, bytes.size);
	const uint64_t chain[] = { htole64(writer->identity), htole64(hash) };
	void **slot = map_slot(writer->arena, &writer->known,
			       arena_printf(writer->arena, "%" PRIx64, hash));
	struct written_record *record = *slot;

	if (record && bytes_same(record->bytes, bytes))
		return record->place;
	*slot = record = arena_new(writer->arena, struct written_record);
	bytes.data = arena_copy(writer->arena, bytes.data, bytes.size);
	*record = (struct written_record){ bytes, hash,
					   (uint32_t)(index_head().size + writer->size) };
	vec_push(writer->arena, &writer->records, record);
	writer->size += sizeof(struct record_head) + bytes.size;
	writer->identity = hash_bytes(chain, sizeof(chain));
	return record->place;
}

uint32_t index_add_table(struct index_writer *writer, const struct table *table)
{
	const size_t count = table->n / BUCKET_ITEMS + 1;
	struct arena scratch = {};
	struct table *buckets = arena_zeroed(&scratch, count * sizeof(*buckets));
	uint32_t *places = arena_raw(&scratch, count * sizeof(*places)), place;

	vec_each(item, table)
		vec_push(&scratch, &buckets[item->hash % count],
			 (struct table_item){ htole32(item->hash), htole32(item->order),
					      htole32(item->place) });
	for (size_t i = 0; i < count; i++) {
		const size_t size = buckets[i].n * sizeof(struct table_item);
		const struct bytes items = { arena_copy(&scratch, buckets[i].v, size), size };

		places[i] = htole32(index_add_record(writer, items));
	}
	place = index_add_record(writer, (struct bytes){ (char *)places, count * sizeof(*places) });
	arena_free(&scratch);
	return place;
}

struct bytes index_finish(struct index_writer *writer)
{
	const uint32_t entries = index_add_table(writer, &writer->entries);
	const struct index_tail tail = { htole64(writer->identity), htole64(entries) };
	const struct bytes start = index_head();
	const size_t size = start.size + writer->size + sizeof(tail);
	char *data = arena_raw(writer->arena, size), *end = mempcpy(data, start.data, start.size);

	vec_each(record, &writer->records) {
		const struct bytes bytes = (*record)->bytes;
		const struct record_head head = { htole64(bytes.size),
						  htole64((*record)->hash ^ writer->identity) };

		end = mempcpy(mempcpy(end, &head, sizeof(head)), bytes.data, bytes.size);
	}
	memcpy(end, &tail, sizeof(tail));
	return (struct bytes){ data, size };
}

struct stamp_collector {
	struct file_watcher watcher;
	struct arena *arena;
	/* The stamps by path, and the same stamps in the order of their first use. */
	struct map by_path;
	VEC(struct stamp *) stamps;
};

static void notice(void *data, const char *path, enum file_use use)
{
	struct stamp_collector *collector = data;
	struct stamp *stamp = map_get(&collector->by_path, path);

	if (stamp && stamp->use >= use)
		return;
	path = arena_strdup(collector->arena, path);
	if (!stamp) {
		stamp = map_need(collector->arena, &collector->by_path, path, struct stamp);
		vec_push(collector->arena, &collector->stamps, stamp);
	}
	file_watch(NULL);
	*stamp = stamp_of(path, use);
	file_watch(&collector->watcher);
}

/* A probe needs no stamp if its directory was listed, unless the probed path is a link. */
static bool is_implied(const struct stamp_collector *collector, const struct stamp *stamp)
{
	const char *path = stamp->path, *dir = path_dir(collector->arena, path);
	const struct stamp *listed;
	struct stat st;

	/* What lies below an absent directory is absent too. */
	while (lstat(dir, &st) && strlen(dir) > 1) {
		path = dir;
		dir = path_dir(collector->arena, path);
	}
	listed = map_get(&collector->by_path, dir);
	if (stamp->use != FILE_PROBED || !listed || listed->use != FILE_LISTED)
		return false;
	return lstat(path, &st) || !S_ISLNK(st.st_mode);
}

static void add_entry(struct index_writer *writer, const struct stamp_collector *collector,
		      const struct diag *said, const struct cached *cached)
{
	struct entry_head head = { cached->key, .messages = said->held };
	struct codec codec = codec_writer(collector->arena, writer->data);
	uint32_t place;

	vec_each(stamp, &collector->stamps)
		if (!is_implied(collector, *stamp))
			vec_push(collector->arena, &head.stamps,
				 writer->for_shipping ? stamp_shipped(*stamp) : **stamp);
	codec.owner = writer;
	code_entry_head(&codec, &head);
	cached->code(&codec, cached->result);
	if (codec.failed)
		return;
	place = index_add_record(writer, codec_end(&codec));
	vec_push(writer->arena, &writer->entries,
		 (struct table_item){ index_key_hash(collector->arena, cached->key, writer->data),
				      (uint32_t)writer->entries.n, place });
}

int index_make_entry(struct ctx *ctx, struct index_writer *writer, const struct cached *cached)
{
	struct arena scratch = {};
	struct stamp_collector collector = { { notice, &collector }, &scratch };
	struct diag said;
	int err;

	if (!map_add(writer->arena, &writer->keys, arena_strdup(writer->arena, cached->key)))
		return cached->is_optional ? 0 : cached->make(ctx, cached->recipe);
	diag_init(&said, checks, NR_CHECKS);
	said.holding = true;
	file_watch(&collector.watcher);
	err = cached->make(&(struct ctx){ ctx->arena, &said }, cached->recipe);
	file_watch(NULL);
	if (!err)
		add_entry(writer, &collector, &said, cached);
	vec_each(message, &said.held)
		diag_emit(ctx->diag, message);
	arena_free(&said.arena);
	arena_free(&scratch);
	return err;
}
