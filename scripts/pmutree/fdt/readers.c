// SPDX-License-Identifier: GPL-2.0-only
#include "fdt/formats.h"

const struct device_tree_readers device_tree_readers = { {
	[TREE_FOLDER] = read_dt_dir,
	[TREE_BLOB] = read_dtb,
	[TREE_SOURCE] = read_dts,
	[TREE_PARTITION] = read_partition,
} };
