// SPDX-License-Identifier: LGPL-2.1-only
#include "metric/compile.h"

#include <math.h>

/* A formula that is still to be bound. */
struct pending {
	struct formula *formula;
	struct parsed *parsed;
	struct compiled *compiled;
};

struct compiler {
	struct arena *arena;
	const struct plan *plan;
	const struct line *line;
	struct walk walk;
	/* From a formula's text to its struct compiled. */
	struct map known;
	VEC(struct pending) pending;
};

/* Puts the work off, so that a long chain of metrics does not nest calls. */
static const struct compiled *compiled_of(struct compiler *compiler, struct formula *formula,
					  struct parsed *parsed)
{
	struct arena *arena = compiler->arena;
	void **slot = map_slot(arena, &compiler->known, map_key_of(arena, parsed));

	if (!*slot) {
		const struct pending pending = { formula, parsed,
						 arena_new(arena, struct compiled) };

		*slot = pending.compiled;
		pending.compiled->number = compiler->known.n - 1;
		vec_push(arena, &compiler->pending, pending);
	}
	return *slot;
}

static struct binding number(double value)
{
	return (struct binding){ .kind = BOUND_NUMBER, .number = value };
}

static struct binding bind_event(struct compiler *compiler, struct binding binding,
				 const char *name)
{
	const struct line *line = compiler->line;

	binding.reference = walk_reference(&compiler->walk, name);
	if (binding.reference->unsupported)
		return number(NAN);
	for (size_t i = 0; !binding.member && i < line->references.n; i++)
		if (line->references.v[i] == binding.reference)
			binding.member = line->members[i];
	return binding;
}

static struct binding bind_name(struct compiler *compiler, const char *name)
{
	struct formula *formula = walk_metric(&compiler->walk, name);

	if (!formula)
		return bind_event(compiler, (struct binding){ .kind = BOUND_COUNT }, name);
	if (compiler->walk.in_threshold && plan_known(compiler->plan, formula))
		return number(*plan_known(compiler->plan, formula));
	if (compiler->walk.in_threshold)
		return (struct binding){ .kind = BOUND_LINE,
					 .line = plan_line(compiler->plan, compiler->line,
							   formula) };
	return (struct binding){ .kind = BOUND_METRIC,
				 .metric = compiled_of(compiler, formula, &formula->value) };
}

static struct binding binding_of(struct compiler *compiler, const struct expr *node)
{
	struct walk *walk = &compiler->walk;

	switch (node->kind) {
	case EXPR_NAME:
		return bind_name(compiler, node->name);
	case EXPR_LITERAL:
		return (struct binding){ .kind = BOUND_LITERAL };
	case EXPR_CPUID_IS:
		return number(walk_is_cpu(walk, node->name));
	case EXPR_HAS_EVENT:
		return number(!walk_reference(walk, node->name)->unsupported);
	default:
		return bind_event(compiler, (struct binding){ .kind = BOUND_SOURCES }, node->name);
	}
}

static const struct binding *bind_node(void *data, const struct expr *node)
{
	struct compiler *compiler = data;
	const struct binding binding = binding_of(compiler, node);

	return arena_copy(compiler->arena, &binding, sizeof(binding));
}

static void compile_line(const struct plan *plan, struct line *line)
{
	struct compiler compiler = { plan->table->arena, plan, line, plan_walk(plan, line) };
	struct formula *formula = line->formula;

	line->value = compiled_of(&compiler, formula, &formula->value);
	if (formula->threshold.key && line->shown)
		line->threshold = compiled_of(&compiler, formula, &formula->threshold);
	while (compiler.pending.n) {
		const struct pending next = compiler.pending.v[--compiler.pending.n];
		const struct expr *expr = parsed_expr(compiler.arena, next.parsed);

		compiler.walk.current = next.formula;
		compiler.walk.in_threshold = next.parsed == &next.formula->threshold;
		if (expr && !formula_is_ambiguous(next.formula))
			next.compiled->expr = expr_bind(compiler.arena, expr, bind_node, &compiler);
	}
	line->formulas = compiler.known.n;
}

/* An event's line is compiled as a formula that has only the event's name. */
static void compile_event(struct arena *arena, struct line *line)
{
	const struct binding count = { BOUND_COUNT, .reference = line->references.v[0],
				       .member = line->members[0] };
	const struct expr name = { EXPR_NAME, .name = line->name,
				   .binding = arena_copy(arena, &count, sizeof(count)) };
	const struct compiled compiled = { arena_copy(arena, &name, sizeof(name)) };

	line->value = arena_copy(arena, &compiled, sizeof(compiled));
	line->formulas = 1;
}

void plan_compile(struct plan *plan)
{
	vec_each(line, &plan->lines) {
		if ((*line)->unsupported)
			continue;
		if ((*line)->is_event)
			compile_event(plan->table->arena, *line);
		else
			compile_line(plan, *line);
	}
}
