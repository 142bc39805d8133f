// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks formulas. A fault is reported in the formula that has it, and not in the formula's users.
 */
#include "review/check.h"

#include <math.h>

struct checker {
	struct ctx *ctx;
	struct metric_table *table;
	bool is_whole;
	/* Maps a formula's address to its struct vertex. */
	struct map vertices;
};

struct vertex {
	enum {
		UNSEEN,
		ON_PATH,
		DONE
	} state;
	/* The metrics that the formula refers to. */
	struct formulas next;
	/* The length of the longest chain of references that starts here. */
	uint32_t depth;
};

static struct vertex *vertex_of(struct checker *checker, const struct formula *formula)
{
	struct arena *arena = checker->ctx->arena;

	return map_need(arena, &checker->vertices, map_key_of(arena, formula), struct vertex);
}

static struct formulas check_text(struct checker *checker, struct formula *formula,
				  struct parsed *parsed)
{
	const struct walk walk = walk_shallow(checker->table, formula, parsed);
	const struct loc loc = parsed->key ? parsed->key->loc : formula->metric->loc;
	const char *part = parsed == &formula->threshold ? "the threshold of " : "";
	struct ctx *ctx = checker->ctx;

	if (walk.fault)
		diag_finding(ctx, walk.cycle ? CHECK_METRIC_CYCLE : CHECK_METRIC_SYNTAX, loc,
			     "%s%s: %s", part, formula->name, walk.fault);
	vec_each(item, &walk.references) {
		const struct reference *reference = *item;

		if (reference->undefined && checker->is_whole)
			diag_finding(ctx, CHECK_METRIC_UNKNOWN, loc, "%s%s uses %s: %s", part,
				     formula->name, reference->name, reference->unsupported);
		else if (reference->has_terms && reference->own_encoding)
			check_encoding(ctx, checker->table, reference->own_encoding,
				       arena_printf(ctx->arena, "%s in %s", reference->name,
						    formula->name),
				       loc);
	}
	return walk.formulas;
}

static void find_cycles(struct checker *checker, const struct formula *formula, uint32_t depth)
{
	struct vertex *vertex = vertex_of(checker, formula);

	vertex->state = ON_PATH;
	vec_each(next, &vertex->next) {
		const struct vertex *other = vertex_of(checker, *next);

		if (other->state == UNSEEN && depth <= LIMIT_METRIC_DEPTH)
			find_cycles(checker, *next, depth + 1);
		if (other->state == ON_PATH)
			diag_finding(checker->ctx, CHECK_METRIC_CYCLE, formula->value.key->loc,
				     "%s: it refers to itself, through %s", formula->name,
				     (*next)->name);
		else if (other->depth >= vertex->depth)
			vertex->depth = other->depth + 1;
	}
	if (vertex->depth == LIMIT_METRIC_DEPTH)
		diag_finding(checker->ctx, CHECK_METRIC_CYCLE, formula->value.key->loc,
			     "%s: metrics refer to each other deeper than the limit of %d",
			     formula->name, LIMIT_METRIC_DEPTH);
	vertex->state = DONE;
}

void check_metrics(struct ctx *ctx, struct metric_table *table, bool is_whole)
{
	struct checker checker = { ctx, table, is_whole };

	vec_each(item, &table->formulas) {
		struct formula *formula = *item;

		if (metric_is_borrowed(formula->metric))
			continue;
		vertex_of(&checker, formula)->next = check_text(&checker, formula, &formula->value);
		if (formula->threshold.key)
			check_text(&checker, formula, &formula->threshold);
		if (formula->metric->fault)
			check_faults(ctx, formula->metric->fault, formula->name,
				     formula->value.key->loc);
		if (formula->rival)
			diag_finding(ctx, CHECK_NAME_CONFLICT, formula->rival->metric->loc,
				     "%s has another formula or scale at %s:%" PRIu32,
				     formula->name, formula->metric->loc.file,
				     formula->metric->loc.line);
		if (isnan(formula->scale))
			diag_finding(ctx, CHECK_METRIC_SYNTAX,
				     metric_key(formula->metric, "ScaleUnit")->loc,
				     "%s: its ScaleUnit is not a decimal number followed by a unit",
				     formula->name);
	}
	vec_each(formula, &table->formulas)
		if (vertex_of(&checker, *formula)->state == UNSEEN)
			find_cycles(&checker, *formula, 0);
}
