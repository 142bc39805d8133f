/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_WRITE_H
#define PMUTREE_WRITE_H

#include "types/dt.h"
#include "types/tree.h"
#include "util/stage.h"

/* Fills @root, which stands for /sys. @model and @cpuid may be NULL. */
int write_tree(struct ctx *ctx, const struct outdir *root, const struct tree *tree,
	       const char *model, const char *cpuid);
/* Marks a directory as pmutree's to replace. */
int write_marker(struct ctx *ctx, const struct outdir *root, const char *model, const char *cpuid);

/* The files of one alias: itself, and its .scale, .unit, .per-pkg and .snapshot. */
void alias_files(struct arena *arena, const struct alias *alias, struct attributes *files);

/* An overlay that creates /imc-counters. */
int write_overlay(struct ctx *ctx, struct dt_node *catalog, struct bytes *blob);
int write_dtso(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
/* A machine's tree with the catalog in place of its own. @base has been checked. */
int write_merged(struct ctx *ctx, struct dt_node *catalog, struct bytes base, struct bytes *blob);
/* The catalog as the root, which is how firmware takes it. */
int write_dtb(struct ctx *ctx, struct dt_node *catalog, struct bytes *blob);
int write_dts(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_imc_json(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);

struct chip_catalog {
	uint32_t pvr;
	struct dt_node *root;
};

int write_partition(struct ctx *ctx, const struct chip_catalog *catalogs, size_t count,
		    struct bytes *image);

#endif
