// SPDX-License-Identifier: LGPL-2.1-only
#include "db/index-write.h"

#include <endian.h>
#include <sys/stat.h>

#include "model/checks.h"
#include "util/text.h"

struct known_record {
	struct bytes bytes;
	uint32_t place;
};

uint32_t index_add_record(struct index_writer *writer, struct bytes bytes)
{
	const struct record_head head = { htole64(bytes.size),
					  htole64(hash_bytes(bytes.data, bytes.size)) };
	struct known_record *known = map_need(
		writer->arena, &writer->known,
		arena_printf(writer->arena, "%" PRIx64, head.checksum), struct known_record);
	struct bytes record = { NULL, sizeof(head) + bytes.size };

	if (known->place && bytes_same(known->bytes, bytes))
		return known->place;
	record.data = arena_raw(writer->arena, record.size);
	*known = (struct known_record){ { mempcpy(record.data, &head, sizeof(head)), bytes.size },
					(uint32_t)(index_head().size + writer->size) };
	memcpy(known->bytes.data, bytes.data, bytes.size);
	vec_push(writer->arena, &writer->records, record);
	writer->size += record.size;
	return known->place;
}

static int by_hash(const void *left, const void *right)
{
	const struct table_item *a = left, *b = right;

	if (a->hash != b->hash)
		return a->hash < b->hash ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

uint32_t index_add_table(struct index_writer *writer, struct table *table)
{
	static char none[1];

	vec_sort(table, by_hash);
	for (size_t i = 0; i < table->n; i++) {
		const struct table_item item = table->v[i];

		table->v[i] = (struct table_item){ htole32(item.hash), htole32(item.order),
						   htole32(item.place) };
	}
	return index_add_record(writer, (struct bytes){ table->n ? (char *)table->v : none,
							table->n * sizeof(*table->v) });
}

struct bytes index_finish(struct index_writer *writer)
{
	const uint32_t place = htole32(index_add_table(writer, &writer->entries));
	const struct bytes head = index_head();
	const size_t size = head.size + writer->size + sizeof(place);
	char *data = arena_raw(writer->arena, size), *end = mempcpy(data, head.data, head.size);

	vec_each(record, &writer->records)
		end = mempcpy(end, record->data, record->size);
	memcpy(end, &place, sizeof(place));
	return (struct bytes){ data, size };
}

struct watch {
	struct file_watcher watcher;
	struct arena *arena;
	/* From a path to its struct stamp, and those in the order of their first use. */
	struct map by_path;
	VEC(struct stamp *) stamps;
};

static void notice(void *data, const char *path, enum file_use use)
{
	struct watch *watch = data;
	struct stamp *stamp = map_get(&watch->by_path, path);

	if (stamp && stamp->use >= use)
		return;
	path = arena_strdup(watch->arena, path);
	if (!stamp) {
		stamp = map_need(watch->arena, &watch->by_path, path, struct stamp);
		vec_push(watch->arena, &watch->stamps, stamp);
	}
	file_watch(NULL);
	*stamp = stamp_of(path, use);
	file_watch(&watch->watcher);
}

/* The stamp of a directory that was listed shows what is in it, but not where a link leads. */
static bool is_implied(const struct watch *watch, const struct stamp *stamp)
{
	const char *path = stamp->path, *dir = path_dir(watch->arena, path);
	const struct stamp *listed;
	struct stat st;

	/* What lies below an absent directory is absent too. */
	while (lstat(dir, &st) && strlen(dir) > 1) {
		path = dir;
		dir = path_dir(watch->arena, path);
	}
	listed = map_get(&watch->by_path, dir);
	if (stamp->use != FILE_PROBED || !listed || listed->use != FILE_LISTED)
		return false;
	return lstat(path, &st) || !S_ISLNK(st.st_mode);
}

static void add_entry(struct index_writer *writer, const struct watch *watch,
		      const struct diag *said, const struct cached *cached)
{
	struct entry_head head = { cached->key, .messages = said->held };
	struct codec codec = codec_writer(watch->arena, writer->data);
	uint32_t place;

	vec_each(stamp, &watch->stamps)
		if (!is_implied(watch, *stamp))
			vec_push(watch->arena, &head.stamps,
				 writer->for_shipping ? stamp_shipped(*stamp) : **stamp);
	codec.owner = writer;
	code_entry_head(&codec, &head);
	cached->code(&codec, cached->result);
	if (codec.failed)
		return;
	place = index_add_record(writer, codec_end(&codec));
	vec_push(writer->arena, &writer->entries,
		 (struct table_item){ index_key_hash(watch->arena, cached->key, writer->data),
				      (uint32_t)writer->entries.n, place });
}

int index_make_entry(struct ctx *ctx, struct index_writer *writer, const struct cached *cached)
{
	struct arena scratch = {};
	struct watch watch = { { notice, &watch }, &scratch };
	struct diag said;
	int err;

	if (!map_add(writer->arena, &writer->keys, arena_strdup(writer->arena, cached->key)) &&
	    cached->is_optional)
		return 0;
	diag_init(&said, checks, NR_CHECKS);
	said.holding = true;
	file_watch(&watch.watcher);
	err = cached->make(&(struct ctx){ ctx->arena, &said }, cached->recipe);
	file_watch(NULL);
	if (!err)
		add_entry(writer, &watch, &said, cached);
	vec_each(message, &said.held)
		diag_emit(ctx->diag, message);
	arena_free(&said.arena);
	arena_free(&scratch);
	return err;
}
