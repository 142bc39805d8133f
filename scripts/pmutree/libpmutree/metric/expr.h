/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_METRIC_EXPR_H
#define PMUTREE_METRIC_EXPR_H

#include <stdio.h>

#include "util/arena.h"

/* The language of perf's metrics, as its util/expr.y defines it. */

enum expr_kind {
	EXPR_NUMBER,
	/* The next kinds have a @name. EXPR_NAME is an event or another metric. */
	EXPR_NAME,
	EXPR_LITERAL,
	EXPR_SOURCE_COUNT,
	EXPR_AGGR_NR,
	EXPR_HAS_EVENT,
	EXPR_CPUID_IS,
	/* The next kinds have @operands. EXPR_IF has them as they are written: a if b else c. */
	EXPR_IF,
	EXPR_NEGATE,
	/* Its operand, and then its @steps from left to right. So a long sum does not nest. */
	EXPR_CHAIN,
	EXPR_MIN,
	EXPR_MAX,
	EXPR_RATIO,
};

struct expr_step {
	char sign;
	const struct expr *operand;
};

struct expr {
	enum expr_kind kind;
	uint32_t depth;
	double number;
	/* Without backslashes, and without a literal's '#'. */
	const char *name;
	/* What the name stands for, in a copy that expr_bind() made. */
	const struct binding *binding;
	const struct expr *operands[3];
	VEC(struct expr_step) steps;
};

/* For text that is no formula, gives NULL and sets *@fault to the place and the cause. */
const struct expr *expr_parse(struct arena *arena, const char *text, const char **fault);

/* Gives the value of a node that has a name, or NaN when that is not known. */
typedef double expr_lookup(void *data, const struct expr *node);

/*
 * What depends on a NaN is NaN, and so is a division by zero. Under a condition that is NaN both
 * branches are looked up, so a @lookup that knows no counts learns every event that may be needed.
 */
double expr_value(const struct expr *expr, expr_lookup *lookup, void *data);

/* A copy in which each node that has a name, in whichever branch, has what @bind gives for it. */
const struct expr *expr_bind(struct arena *arena, const struct expr *expr,
			     const struct binding *(*bind)(void *data, const struct expr *node),
			     void *data);

/*
 * Writes the expression as text that parses back to it. @name gives the whole text of a node that
 * has a name.
 */
void expr_write(FILE *out, const struct expr *expr,
		const char *(*name)(void *data, const struct expr *node), void *data);

/* Names match in any letter case. */
bool expr_same(const struct expr *a, const struct expr *b);

/* How much of the text is a name, with its backslashes. */
size_t expr_name_length(const char *text);

#endif
