/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_PMU_FORMAT_H
#define PMUTREE_PMU_FORMAT_H

#include "util/arena.h"

/* config, config1 and so on, of struct perf_event_attr. */
#define NR_CONFIG_WORDS 5

/* The bits that a term fills, from the lowest up: one file of a PMU's format/ directory. */
struct field {
	const char *name;
	/* As the driver spells it: "config:8-15,32-57". */
	const char *text;
	uint32_t word;
	uint64_t mask;
};

struct format {
	struct field *v;
	size_t n, cap;
};

/* Both strings are borrowed. For text that is no field, field_fault() says why. */
bool field_parse(const char *name, const char *text, struct field *field);
const char *field_fault(const char *text);
uint32_t field_width(const struct field *field);
bool field_holds(const struct field *field, uint64_t value);
/* From a value to the bits of its config word, and back. */
uint64_t field_spread(const struct field *field, uint64_t value);
uint64_t field_gather(const struct field *field, uint64_t word);
/* Bit order: by word, then by lowest bit, then the wider first. */
int field_compare(const struct field *a, const struct field *b);

/* The field that is a whole config word. Every PMU has these without listing them. */
const struct field *field_of_word(uint32_t word);
const struct field *format_find(const struct format *format, const char *name);
bool format_same(const struct format *a, const struct format *b);

#endif
