/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_READ_FORMATS_H
#define PMUTREE_READ_FORMATS_H

#include "model/row.h"
#include "read/reader.h"

/* The table of file formats: how each is recognised and read. */

/* What a format's probe and reader are given. Formats are tried in this order. */
enum shape {
	SHAPE_FOLDER,
	SHAPE_BYTES,
	SHAPE_JSON,
	SHAPE_TEXT,
};

struct file_format {
	/* NULL for a format that the program does not write. */
	const char *name;
	enum shape shape;
	bool (*probe)(const struct input *input);
	/* NULL for a format that is recognised only to say so. @unread then says what it is. */
	int (*read)(struct reader *reader, const struct input *input);
	const char *unread;
	/*
	 * For files that name their own CPUs. Only one that contains @mark is worth parsing for it.
	 */
	int (*rows)(struct ctx *ctx, const struct input *input, struct rows *rows);
	const char *mark;
	/* The reader keeps all of such a file, so writing it again loses only its layout. */
	bool read_whole;
	/* For read_device_tree(). */
	enum tree_form tree_form;
};

extern const struct file_format file_formats[];
extern const size_t nr_file_formats;

/* Reads the file and finds its format. Call input_close() on failure too. */
const struct file_format *input_open(struct ctx *ctx, const char *path, struct input *input);
void input_close(struct input *input);
/* The format that a whole folder is, or NULL for a folder of files. */
const struct file_format *formats_of_folder(const char *path);

enum naming {
	NAMES_CPUS,
	NAMES_NO_CPU,
	/* It is in no format that we read. */
	NAMES_NOTHING,
};

/* Adds the rows of a file that names its own CPUs. *@naming says whether its format does. */
int formats_rows(struct ctx *ctx, const char *path, struct rows *rows, enum naming *naming);

/* The rows of the table. Each has a file of its own. */

bool is_linux_json(const struct input *input);
int read_linux_json(struct reader *reader, const struct input *input);

bool is_intel_json(const struct input *input);
int read_intel_json(struct reader *reader, const struct input *input);
/* Parts of that: a file of metrics, and one of the typical retirement latencies of events. */
int read_intel_metrics(struct reader *reader, const struct json *json, const cJSON *metrics);
void read_intel_latencies(struct reader *reader, const struct json *json, const cJSON *latencies);
bool is_arm_json(const struct input *input);
int read_arm_json(struct reader *reader, const struct input *input);
int arm_json_rows(struct ctx *ctx, const struct input *input, struct rows *rows);
bool is_arm_telemetry(const struct input *input);
bool is_arm_telemetry_of_no_core(const struct input *input);
int read_arm_telemetry(struct reader *reader, const struct input *input);
int arm_telemetry_rows(struct ctx *ctx, const struct input *input, struct rows *rows);
int read_legacy(struct reader *reader, const struct input *input);
bool is_pmus_json(const struct input *input);
int read_pmus_json(struct reader *reader, const struct input *input);

bool is_imc_json(const struct input *input);
int read_imc_json(struct reader *reader, const struct input *input);
/* Adds a catalog to the list. Its events appear when imc_join() has made one catalog of all. */
int imc_accept(struct reader *reader, struct dt_node *root);

bool is_dt_dir(const struct input *input);
bool is_dtb(const struct input *input);
bool is_dtbo(const struct input *input);
bool is_dts(const struct input *input);
bool is_dtso(const struct input *input);
bool is_partition(const struct input *input);
int partition_rows(struct ctx *ctx, const struct input *input, struct rows *rows);
int read_device_tree(struct reader *reader, const struct input *input);

#endif
