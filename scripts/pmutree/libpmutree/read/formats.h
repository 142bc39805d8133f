/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_READ_FORMATS_H
#define PMUTREE_READ_FORMATS_H

#include "alias/entries.h"
#include "alias/owned.h"
#include "alias/tree.h"
#include "db/source.h"
#include "fdt/partition.h"
#include "read/reader.h"

/* The one table of file formats: how each is recognised, read and written. */

/* What a format's probe and reader are given. Formats are tried in this order. */
enum shape {
	SHAPE_FOLDER,
	SHAPE_BYTES,
	SHAPE_JSON,
	SHAPE_TEXT,
};

/* A list on its way to a file, or to a folder of @entries. */
struct conversion {
	const struct rules *rules;
	struct encodings aliases;
	/*
	 * For a format that can hold them: the metrics, and the entries that came from Linux's
	 * JSON.
	 */
	struct metrics metrics;
	struct listings listings;
	/* The writer adds what it wrote, and what the format could not hold. */
	struct tally tally;
	struct bytes content;
	struct entries entries;
};

struct file_format {
	/* As --to takes it. NULL for a format that is not written. */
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
	/* A format has at most one writer. */
	void (*write_list)(struct ctx *ctx, struct conversion *conversion);
	int (*write_catalog)(struct ctx *ctx, struct dt_node *catalog, struct bytes *content);
	int (*write_catalogs)(struct ctx *ctx, const struct chip_catalogs *catalogs,
			      struct bytes *content);
};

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
const struct file_format *formats_by_name(struct ctx *ctx, const char *name);

/* The rows of the table. Each has a file of its own. */

bool is_linux_json(const struct input *input);
int read_linux_json(struct reader *reader, const struct input *input);
void write_linux_json(struct ctx *ctx, struct conversion *conversion);
/* The same as a kernel's folder. */
struct topics {
	/* The kernel's list that says where each entry goes, and its events, encoded. */
	const struct list *frame;
	const struct tree *tree;
	/* It is one of the sources, not an installed list. */
	bool is_source;
};

struct named_files write_linux_topics(struct ctx *ctx, struct conversion *conversion,
				      const struct topics *topics);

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
void write_legacy(struct ctx *ctx, struct conversion *conversion);
bool is_pmus_json(const struct input *input);
int read_pmus_json(struct reader *reader, const struct input *input);

#endif
