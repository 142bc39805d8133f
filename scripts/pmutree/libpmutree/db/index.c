// SPDX-License-Identifier: LGPL-2.1-only
/* Finds entries in the indexes. */
#include "db/index.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "db/index-write.h"
#include "model/checks.h"
#include "util/text.h"

struct bytes index_head(void)
{
	static char head[] = "pmutree-index 2 " PMUTREE_VERSION " " PMUTREE_SOURCE_SUM "\n";

	return (struct bytes){ head, sizeof(head) };
}

struct bytes index_record(const struct index *index, uint64_t place)
{
	const size_t size = index->content.size;
	struct record_head head;
	char *data;

	if (place > size || size - place < sizeof(head))
		return (struct bytes){};
	memcpy(&head, index->content.data + place, sizeof(head));
	head = (struct record_head){ le64toh(head.size), le64toh(head.checksum) };
	data = index->content.data + place + sizeof(head);
	if (head.size > size - place - sizeof(head) ||
	    hash_bytes(data, (size_t)head.size) != head.checksum)
		return (struct bytes){};
	return (struct bytes){ data, (size_t)head.size };
}

struct codec index_reader(struct arena *arena, const struct index *index, uint64_t place)
{
	struct codec codec = codec_reader(arena, index_record(index, place), index->data);

	codec.owner = (void *)index;
	return codec;
}

uint32_t index_key_hash(struct arena *arena, const char *key, const char *data)
{
	return (uint32_t)hash_text(codec_homeless(arena, key, data));
}

struct table_item table_item(struct bytes table, size_t number)
{
	struct table_item item;

	memcpy(&item, table.data + number * sizeof(item), sizeof(item));
	return (struct table_item){ le32toh(item.hash), le32toh(item.order), le32toh(item.place) };
}

size_t table_search(struct bytes table, uint32_t hash)
{
	size_t low = 0, high = table_length(table);

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (table_item(table, middle).hash < hash)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void indexes_add_content(struct arena *arena, struct indexes *indexes, const char *path,
			 struct bytes content)
{
	const struct bytes head = index_head();
	struct index index = { path, indexes->data, content };
	uint32_t place;

	if (content.size < head.size + sizeof(place) ||
	    memcmp(content.data, head.data, head.size) != 0)
		return;
	memcpy(&place, content.data + content.size - sizeof(place), sizeof(place));
	index.entries = index_record(&index, le32toh(place));
	if (index.entries.data)
		vec_push(arena, indexes, index);
}

static void unmap(void *held)
{
	const struct bytes *mapping = held;

	if (mapping->data)
		munmap(mapping->data, mapping->size);
}

void indexes_add(struct arena *arena, struct indexes *indexes, const char *path)
{
	struct bytes *mapping = arena_holder(arena, sizeof(*mapping), unmap);
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *data = MAP_FAILED;
	struct stat st;

	if (fd < 0)
		return;
	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_size <= UINT32_MAX)
		data = mmap(NULL, (size_t)st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (data == MAP_FAILED)
		return;
	*mapping = (struct bytes){ data, (size_t)st.st_size };
	indexes_add_content(arena, indexes, path, *mapping);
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
		for (size_t i = table_search(index->entries, hash);
		     i < table_length(index->entries); i++) {
			const struct table_item item = table_item(index->entries, i);

			if (item.hash != hash)
				break;
			if (take_entry(ctx, index, item.place, cached))
				return 0;
		}
	}
	if (indexes->misses)
		++*indexes->misses;
	if (indexes->writer)
		return index_make_entry(ctx, indexes->writer, cached);
	return cached->make(ctx, cached->recipe);
}
