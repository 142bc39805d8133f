// SPDX-License-Identifier: LGPL-2.1-only
#include <math.h>
#include <strings.h>

#include "metric/expr.h"

/* Past this a double is no longer an exact integer. */
#define LARGEST_INTEGER 9007199254740992.0

static bool is_true(double value)
{
	return !isnan(value) && value != 0;
}

static double remainder_of(double a, double b)
{
	if (fabs(a) > LARGEST_INTEGER || fabs(b) > LARGEST_INTEGER || !(int64_t)b)
		return NAN;
	return (double)((int64_t)a % (int64_t)b);
}

static double operate(char sign, double a, double b)
{
	/* One operand can settle '|' and '&', even if the other is NaN. */
	if (sign == '|' && (is_true(a) || is_true(b)))
		return 1;
	if (sign == '&' && (a == 0 || b == 0))
		return 0;
	if (isnan(a) || isnan(b))
		return NAN;
	switch (sign) {
	case '|':
		return 0;
	case '&':
		return 1;
	case '^':
		return is_true(a) != is_true(b);
	case '<':
		return a < b;
	case '>':
		return a > b;
	case '+':
		return a + b;
	case '-':
		return a - b;
	case '*':
		return a * b;
	case '/':
		return b == 0 ? NAN : a / b;
	default:
		return remainder_of(a, b);
	}
}

static double choose(const struct expr *expr, expr_lookup *lookup, void *data)
{
	const double condition = expr_value(expr->operands[1], lookup, data);

	if (!isnan(condition))
		return expr_value(expr->operands[condition != 0 ? 0 : 2], lookup, data);
	expr_value(expr->operands[0], lookup, data);
	expr_value(expr->operands[2], lookup, data);
	return NAN;
}

double expr_value(const struct expr *expr, expr_lookup *lookup, void *data)
{
	double a, b;

	if (expr->kind == EXPR_NUMBER)
		return expr->number;
	if (expr->name)
		return lookup(data, expr);
	if (expr->kind == EXPR_IF)
		return choose(expr, lookup, data);
	a = expr_value(expr->operands[0], lookup, data);
	if (expr->kind == EXPR_NEGATE)
		return -a;
	vec_each(step, &expr->steps)
		a = operate(step->sign, a, expr_value(step->operand, lookup, data));
	if (expr->kind == EXPR_CHAIN)
		return a;
	b = expr_value(expr->operands[1], lookup, data);
	/* perf's max(NaN, 0) is 0, which would show an event that was not counted as a result. */
	if (isnan(a) || isnan(b))
		return NAN;
	if (expr->kind == EXPR_RATIO)
		return b == 0 ? 0 : a / b;
	return (a < b) == (expr->kind == EXPR_MIN) ? a : b;
}

const struct expr *expr_bind(struct arena *arena, const struct expr *expr,
			     const struct binding *(*bind)(void *data, const struct expr *node),
			     void *data)
{
	struct expr *copy = arena_new(arena, struct expr);

	*copy = (struct expr){ .kind = expr->kind, .number = expr->number, .name = expr->name };
	if (expr->name)
		copy->binding = bind(data, expr);
	for (size_t i = 0; i < ARRAY_SIZE(expr->operands) && expr->operands[i]; i++)
		copy->operands[i] = expr_bind(arena, expr->operands[i], bind, data);
	vec_each(step, &expr->steps) {
		const struct expr_step bound = { step->sign,
						 expr_bind(arena, step->operand, bind, data) };

		vec_push(arena, &copy->steps, bound);
	}
	return copy;
}

bool expr_same(const struct expr *a, const struct expr *b)
{
	if (!a || !b)
		return a == b;
	if (a->kind != b->kind || a->steps.n != b->steps.n ||
	    (a->number != b->number && !(isnan(a->number) && isnan(b->number))) ||
	    (a->name && strcasecmp(a->name, b->name) != 0))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(a->operands); i++)
		if (!expr_same(a->operands[i], b->operands[i]))
			return false;
	for (size_t i = 0; i < a->steps.n; i++)
		if (a->steps.v[i].sign != b->steps.v[i].sign ||
		    !expr_same(a->steps.v[i].operand, b->steps.v[i].operand))
			return false;
	return true;
}
