// SPDX-License-Identifier: GPL-2.0-only
#include "fdt/partition.h"

#include <endian.h>
#include <lzma.h>

#include "fdt/formats.h"
#include "util/text.h"

/* Enough for the dictionary of "xz -9". */
#define XZ_MEMORY (80 << 20)

struct partition_entries {
	struct partition_entry *v;
	size_t n, cap;
};

bool is_partition(const struct input *input)
{
	const struct bytes content = input->content;

	return content.size > strlen(PARTITION_MAGIC) &&
	       text_starts(content.data, PARTITION_MAGIC) && !content.data[strlen(PARTITION_MAGIC)];
}

/* In the host's byte order. Each lies within the image. */
static int partition_entries(struct ctx *ctx, const char *path, struct bytes image,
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
		return dtb_unflatten(reader, path, blob, NULL, 0);
	return diag_error(reader->ctx, IN_FILE(path), "the catalog for PVR 0x%08" PRIx32 " %s",
			  entry->pvr,
			  code == LZMA_BUF_ERROR ? "unpacks to more than firmware's 256 KiB" :
						   "is damaged, or not xz");
}

int read_partition(struct reader *reader, const struct input *input)
{
	const struct bytes image = input->content;
	const char *path = input->path;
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

/* Firmware compares the PVR less its chip type and its minor revision. */
struct row imc_pvr_row(struct arena *arena, const char *path, const char *model, uint64_t pvr)
{
	return (struct row){ .kind = ROW_IMC,
			     .pattern = arena_printf(arena, "0x%04" PRIx64 ".%" PRIx64 "..",
						     pvr >> 16, pvr >> 8 & 0xf),
			     .path = path,
			     .model = model,
			     .arch = "powerpc",
			     .loc = IN_FILE(path) };
}

int partition_rows(struct ctx *ctx, const struct input *input, struct rows *rows)
{
	struct partition_entries entries;

	if (partition_entries(ctx, input->path, input->content, &entries))
		return -1;
	vec_each(entry, &entries) {
		struct row row =
			imc_pvr_row(ctx->arena, input->path,
				    arena_printf(ctx->arena, "%06" PRIX32, entry->pvr), entry->pvr);

		row.pvr = entry->pvr;
		vec_push(ctx->arena, rows, row);
	}
	return 0;
}
