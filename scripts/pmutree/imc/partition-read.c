// SPDX-License-Identifier: GPL-2.0-only
#include "imc/partition.h"

#include <endian.h>
#include <lzma.h>

#include "formats/reader.h"
#include "util/text.h"

/* Enough for the dictionary of "xz -9". */
#define XZ_MEMORY (80 << 20)

bool is_partition(struct bytes content)
{
	return content.size > strlen(PARTITION_MAGIC) &&
	       text_starts(content.data, PARTITION_MAGIC) && !content.data[strlen(PARTITION_MAGIC)];
}

int partition_entries(struct ctx *ctx, const char *path, struct bytes image,
		      struct partition_entries *entries)
{
	struct partition_header header;

	*entries = (struct partition_entries){};
	if (image.size < PARTITION_BLOCK)
		return diag_error(ctx, IN_FILE(path), "the partition ends inside its header");
	memcpy(&header, image.data, sizeof(header));
	if (be32toh(header.version) != PARTITION_VERSION)
		return diag_error(ctx, IN_FILE(path), "partition version %" PRIu32 " is unknown",
				  be32toh(header.version));
	for (size_t i = 0; i < ARRAY_SIZE(header.entries); i++) {
		const struct partition_entry entry = { be32toh(header.entries[i].pvr),
						       be32toh(header.entries[i].offset),
						       be32toh(header.entries[i].size) };

		if (!entry.pvr && !entry.offset && !entry.size)
			break;
		if (!entry.pvr || entry.offset < PARTITION_BLOCK ||
		    (uint64_t)entry.offset + entry.size > image.size)
			return diag_error(ctx, IN_FILE(path),
					  "the catalog for PVR 0x%08" PRIx32
					  " lies outside the partition",
					  entry.pvr);
		vec_each(earlier, entries)
			if (earlier->pvr == entry.pvr)
				return diag_error(ctx, IN_FILE(path),
						  "two catalogs for PVR 0x%08" PRIx32, entry.pvr);
		vec_push(ctx->arena, entries, entry);
	}
	return entries->n ? 0 : diag_error(ctx, IN_FILE(path), "the partition has no catalogs");
}

static int read_entry(struct reader *reader, const char *path, struct bytes image,
		      const struct partition_entry *entry)
{
	struct bytes blob = { arena_raw(reader->ctx->arena, PARTITION_CATALOG_BYTES), 0 };
	uint64_t memory = XZ_MEMORY;
	size_t used = 0;
	const lzma_ret code = lzma_stream_buffer_decode(
		&memory, 0, NULL, (const uint8_t *)image.data + entry->offset, &used, entry->size,
		(uint8_t *)blob.data, &blob.size, PARTITION_CATALOG_BYTES);

	if (code == LZMA_OK)
		return read_dtb(reader, path, blob, NULL, 0);
	return diag_error(reader->ctx, IN_FILE(path), "the catalog for PVR 0x%08" PRIx32 " %s",
			  entry->pvr,
			  code == LZMA_BUF_ERROR ? "unpacks to more than firmware's 256 KiB" :
						   "is damaged, or not xz");
}

int read_partition(struct reader *reader, const char *path, struct bytes image)
{
	struct partition_entries entries;

	if (partition_entries(reader->ctx, path, image, &entries))
		return -1;
	vec_each(entry, &entries)
		if (entry->pvr == reader->pvr || entries.n == 1)
			return read_entry(reader, path, image, entry);
	return diag_error(
		reader->ctx, IN_FILE(path),
		"the partition has %zu catalogs; name it as a source of its own, and choose with --cpuid",
		entries.n);
}
