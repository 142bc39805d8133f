// SPDX-License-Identifier: LGPL-2.1-only
/* Reads the table at the start of a firmware partition. The program unpacks the catalogs. */
#include "imc/partition.h"

#include <endian.h>

#include "imc/catalog.h"
#include "read/formats.h"
#include "util/text.h"

bool is_partition(const struct input *input)
{
	const struct bytes content = input->content;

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
