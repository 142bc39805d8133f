/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CMD_PRINT_H
#define PMUTREE_CMD_PRINT_H

#include "metrics/metrics.h"
#include "query/query.h"
#include "util/json-writer.h"
#include "util/json.h"

/* What the commands that print results share. Text from lists goes through text_visible(). */

enum style {
	STYLE_BOLD = 1,
	STYLE_DIM = 2,
	STYLE_RED = 31,
	STYLE_GREEN = 32,
	STYLE_YELLOW = 33
};

/* Coloured only on a terminal, and never under NO_COLOR. */
void print_styled(struct arena *arena, enum style style, const char *text);
/* The terminal's width, or 0 when standard output is none. */
size_t print_columns(void);
/* "  [deprecated]  [experimental]", or those of them that apply. */
void print_marks(struct arena *arena, const struct event *event);
/* @stray has the bits of @value that lie in no field. */
void print_word(struct arena *arena, const struct format *format, const struct terms *terms,
		uint32_t word, uint64_t value, uint64_t stray);
/* "umask 0x1 -> 0x2, cmask none -> 0x1" */
const char *changes_text(struct arena *arena, const struct changes *changes);

/* These build in the arena that json_build_in() was given. A NULL @text adds nothing. */
void json_add_text(struct arena *arena, cJSON *object, const char *key, const char *text);
cJSON *json_texts(struct arena *arena, const struct strings *texts);
cJSON *alias_json(struct arena *arena, const struct alias *alias);
cJSON *changes_json(struct arena *arena, const struct changes *changes);
void print_json(const cJSON *root);

#endif
