/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FORMATS_FORMATS_H
#define PMUTREE_FORMATS_FORMATS_H

#include "core/tree.h"
#include "formats/reader.h"
#include "imc/partition.h"
#include "source/source.h"
#include "write/entries.h"
#include "write/owned.h"

/* A list on its way to a file, or to a folder of @entries. */
struct conversion {
	const struct rules *rules;
	struct aliases aliases;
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
/* Parts of that: a file of metrics, and one of the typical retirement latencies of events. */
int read_intel_metrics(struct reader *reader, const struct json *json, const cJSON *metrics);
void read_intel_latencies(struct reader *reader, const struct json *json, const cJSON *latencies);
int arm_json_rows(struct ctx *ctx, const struct input *input, struct rows *rows);
bool is_arm_telemetry(const struct input *input);
bool is_arm_telemetry_of_no_core(const struct input *input);
int read_arm_telemetry(struct reader *reader, const struct input *input);
int arm_telemetry_rows(struct ctx *ctx, const struct input *input, struct rows *rows);
void write_legacy(struct ctx *ctx, struct conversion *conversion);

#endif
