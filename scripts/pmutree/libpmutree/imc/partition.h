/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_IMC_PARTITION_H
#define PMUTREE_IMC_PARTITION_H

#include "read/formats.h"

/* The firmware partition IMA_CATALOG: a header, then one xz-compressed blob for each PVR. */

#define PARTITION_VERSION 1
#define PARTITION_BLOCK 4096
/* Firmware unpacks a catalog into a buffer of this size. */
#define PARTITION_CATALOG_BYTES (256 << 10)
/* Firmware ignores the chip type and the minor revision. */
#define PARTITION_PVR_MASK (~UINT32_C(0xf0ff))

/* All numbers are big-endian. An entry of zeros ends the table. */
struct partition_entry {
	uint32_t pvr, offset, size;
};

struct partition_header {
	char magic[4];
	uint32_t version;
	struct partition_entry entries[(PARTITION_BLOCK - 8) / sizeof(struct partition_entry)];
};

struct partition_entries {
	struct partition_entry *v;
	size_t n, cap;
};

/* Reads an image's table into the host's byte order, and checks that each entry is in bounds. */
int partition_entries(struct ctx *ctx, const char *path, struct bytes image,
		      struct partition_entries *entries);

#endif
