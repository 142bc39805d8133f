// SPDX-License-Identifier: GPL-2.0-only

#include <endian.h>
#include <lzma.h>

#include "fdt/formats.h"

static size_t aligned(size_t size)
{
	return (size + PARTITION_BLOCK - 1) / PARTITION_BLOCK * PARTITION_BLOCK;
}

/* Firmware's decoder knows CRC32 alone. A dictionary larger than a catalog only costs memory. */
static int compress(struct ctx *ctx, struct bytes blob, struct bytes *image, size_t room)
{
	lzma_options_lzma options;
	lzma_filter filters[] = { { LZMA_FILTER_LZMA2, &options }, { LZMA_VLI_UNKNOWN, NULL } };

	lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
	options.dict_size = PARTITION_CATALOG_BYTES;
	if (lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC32, NULL, (const uint8_t *)blob.data,
				      blob.size, (uint8_t *)image->data, &image->size,
				      room) != LZMA_OK)
		return diag_error(ctx, NOWHERE, "liblzma cannot compress the catalog");
	return 0;
}

int write_partition(struct ctx *ctx, const struct chip_catalogs *catalogs, struct bytes *image)
{
	const size_t count = catalogs->n;
	struct partition_header header = { .magic = { 'I', 'M', 'C', 'C' },
					   .version = htobe32(PARTITION_VERSION) };
	const size_t room = PARTITION_BLOCK +
			    count * aligned(lzma_stream_buffer_bound(PARTITION_CATALOG_BYTES));

	if (count >= ARRAY_SIZE(header.entries))
		return diag_error(ctx, NOWHERE, "a partition holds at most %zu catalogs",
				  ARRAY_SIZE(header.entries) - 1);
	*image = (struct bytes){ arena_zeroed(ctx->arena, room), PARTITION_BLOCK };
	for (size_t i = 0; i < count; i++) {
		const uint32_t pvr = catalogs->v[i].pvr & PARTITION_PVR_MASK;
		const size_t offset = image->size;
		struct dt_node *root = catalogs->v[i].root;
		struct bytes blob;

		for (size_t j = 0; j < i; j++)
			if (be32toh(header.entries[j].pvr) == pvr)
				return diag_error(ctx, root->loc,
						  "this and %s are both for PVR 0x%08" PRIx32,
						  catalogs->v[j].root->loc.file, pvr);
		if (imc_prepare_for_firmware(ctx, root) || write_dtb(ctx, root, &blob))
			return -1;
		if (blob.size > PARTITION_CATALOG_BYTES)
			return diag_error(
				ctx, root->loc,
				"the catalog takes %zu bytes, and firmware has room for %d",
				blob.size, PARTITION_CATALOG_BYTES);
		if (compress(ctx, blob, image, room))
			return -1;
		header.entries[i] =
			(struct partition_entry){ htobe32(pvr), htobe32((uint32_t)offset),
						  htobe32((uint32_t)(image->size - offset)) };
		image->size = aligned(image->size);
	}
	memcpy(image->data, &header, sizeof(header));
	return 0;
}
