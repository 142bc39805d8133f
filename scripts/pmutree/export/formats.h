/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_EXPORT_FORMATS_H
#define PMUTREE_EXPORT_FORMATS_H

#include "fdt/formats.h"
#include "tree/owned.h"
#include "tree/tree.h"

/* The table of the formats that "convert" writes. */

/* A list on its way to a file, or to a folder of @entries. */
struct conversion {
	const struct rules *rules;
	struct encodings aliases;
	/* Only Linux's JSON can hold the metrics, and the entries that came from Linux's JSON. */
	struct metrics metrics;
	struct listings listings;
	/* The writer adds what it wrote, and what the format could not hold. */
	struct tally tally;
	struct bytes content;
	struct entries entries;
};

struct output_format {
	/* The name that --to takes. The reader of the same files has the same name. */
	const char *name;
	/* Each format sets one of these writers, except the page, which sets none. */
	void (*write_list)(struct ctx *ctx, struct conversion *conversion);
	int (*write_catalog)(struct ctx *ctx, struct dt_node *catalog, struct bytes *content);
	int (*write_catalogs)(struct ctx *ctx, const struct chip_catalogs *catalogs,
			      struct bytes *content);
};

const struct output_format *output_format_named(struct ctx *ctx, const char *name);

void write_legacy(struct ctx *ctx, struct conversion *conversion);
void write_linux_json(struct ctx *ctx, struct conversion *conversion);

/* What write_linux_topics() needs to lay a list out as the kernel's folder is. */
struct topics {
	/* The kernel's list that says where each entry goes, and its events, encoded. */
	const struct list *frame;
	const struct tree *tree;
	/* @frame is one of the sources, and not an installed list. */
	bool is_source;
};

struct named_files write_linux_topics(struct ctx *ctx, struct conversion *conversion,
				      const struct topics *topics);

#endif
