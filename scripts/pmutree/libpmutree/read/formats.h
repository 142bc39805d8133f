/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_READ_FORMATS_H
#define PMUTREE_READ_FORMATS_H

#include "model/row.h"
#include "read/reader.h"

/* The table of file formats: how each is recognised and read. */

/* The first bytes of POWER's firmware partition of IMC catalogs. */
#define PARTITION_MAGIC "IMCC"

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
	/* NULL for a format that is recognised only to be refused. @unread then has the message. */
	int (*read)(struct reader *reader, const struct input *input);
	const char *unread;
	/*
	 * Adds the rows of a file that names its own CPUs. A file without @mark is not parsed for
	 * them.
	 */
	int (*rows)(struct ctx *ctx, const struct input *input, struct rows *rows);
	const char *mark;
	/* The reader keeps all of such a file, so writing it again loses only its layout. */
	bool read_whole;
	/* The form that read_device_tree() should expect. */
	enum tree_form tree_form;
};

extern const struct file_format file_formats[];
extern const size_t nr_file_formats;

/* Reads the file and finds its format. Call input_close() on failure too. */
const struct file_format *input_open(struct ctx *ctx, const char *path, struct input *input);
void input_close(struct input *input);
/* The format that a whole folder is, or NULL for a folder of files. */
const struct file_format *formats_of_folder(const char *path);

enum cpu_naming {
	NAMES_CPUS,
	NAMES_NO_CPU,
	/* The file is in no supported format. */
	NAMES_NOTHING,
};

/* Adds the rows of a file that names its own CPUs. *@naming says whether its format does. */
int formats_rows(struct ctx *ctx, const char *path, struct rows *rows, enum cpu_naming *naming);

/* The probes and readers of the table's formats. */

bool is_linux_json(const struct input *input);
int read_linux_json(struct reader *reader, const struct input *input);

bool is_intel_json(const struct input *input);
int read_intel_json(struct reader *reader, const struct input *input);
/* Intel's reader calls these for a file of metrics, and for one of retirement latencies. */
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
/* Adds a catalog to the list. Its events appear once imc_join() has joined all the catalogs. */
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
