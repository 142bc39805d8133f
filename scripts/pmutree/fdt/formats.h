/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FDT_FORMATS_H
#define PMUTREE_FDT_FORMATS_H

#include "model/dt.h"
#include "read/formats.h"

/* The formats of an IMC catalog, for the table in formats/formats.c. */

bool is_imc_json(const struct input *input);
int read_imc_json(struct reader *reader, const struct input *input);
int write_imc_json(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);

/*
 * A DTS or DTB has the catalog as its root, as firmware takes it. An overlay creates /imc-counters.
 */
bool is_dts(const struct input *input);
bool is_dtso(const struct input *input);
int read_dts(struct reader *reader, const struct input *input);
int write_dts(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);
int write_dtso(struct ctx *ctx, struct dt_node *catalog, struct bytes *text);

bool is_dtb(const struct input *input);
bool is_dtbo(const struct input *input);
int read_dtb(struct reader *reader, const struct input *input);
int write_dtb(struct ctx *ctx, struct dt_node *catalog, struct bytes *blob);
int write_overlay(struct ctx *ctx, struct dt_node *catalog, struct bytes *blob);

bool is_dt_dir(const struct input *input);
int read_dt_dir(struct reader *reader, const struct input *input);

bool is_partition(const struct input *input);
int read_partition(struct reader *reader, const struct input *input);
int partition_rows(struct ctx *ctx, const struct input *input, struct rows *rows);
int write_partition(struct ctx *ctx, const struct chip_catalogs *catalogs, struct bytes *image);

/* What those share. */

int dtb_check(struct ctx *ctx, const char *path, struct bytes blob);
/* @lines holds the line of each node, parents first, or is NULL. */
int dtb_unflatten(struct reader *reader, const char *path, struct bytes blob,
		  const struct loc *lines, size_t nr_lines);
int dt_dir_blob(struct ctx *ctx, const char *path, struct bytes *blob);
/* Adds a catalog to the list. Its events appear when imc_join() has made one catalog of all. */
int imc_accept(struct reader *reader, struct dt_node *root);
/* Takes out what firmware adds by itself, and fails for what would make it abort. */
int imc_prepare_for_firmware(struct ctx *ctx, struct dt_node *root);
/* The row for the CPUs that firmware would give the catalog of this PVR to. */
struct row imc_pvr_row(struct arena *arena, const char *path, const char *model, uint64_t pvr);
/* A machine's device tree with the catalog in place of its own. @base has been checked. */
int write_merged(struct ctx *ctx, struct dt_node *catalog, struct bytes base, struct bytes *blob);

#endif
