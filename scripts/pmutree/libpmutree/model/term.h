/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_MODEL_TERM_H
#define PMUTREE_MODEL_TERM_H

#include "model/checks.h"

struct term {
	const char *name;
	uint64_t value;
	/* "name=?": whoever uses the alias gives the value. */
	bool parameter;
};

/* No two terms have one name. */
struct terms {
	struct term *v;
	size_t n, cap;
};

/* Adds the terms of "event=0x3c, umask=1, edge". A message starts with @prefix. */
int terms_parse(struct ctx *ctx, struct loc loc, const char *prefix, const char *text,
		struct terms *terms);
bool term_name_valid(const char *name);

struct term *terms_find(const struct terms *terms, const char *name);
/* 0 for a term that is absent. */
uint64_t terms_value(const struct terms *terms, const char *name);
void terms_set(struct arena *arena, struct terms *terms, const char *name, uint64_t value);
/* Adds a term as perf does: the bits of a repeated one are joined. */
void terms_merge(struct arena *arena, struct terms *terms, struct term term);
void terms_remove(struct terms *terms, const char *name);
struct terms terms_copy(struct arena *arena, const struct terms *terms);

/* The first term whose value the user must give, or NULL. */
const struct term *terms_parameter(const struct terms *terms);
/* The term that holds the event code, or NULL. */
const struct term *terms_code(const struct terms *terms);
/* Equal but for their order and for terms that are zero. */
bool terms_same(const struct terms *a, const struct terms *b);
char *terms_text(struct arena *arena, const struct terms *terms);

#endif
