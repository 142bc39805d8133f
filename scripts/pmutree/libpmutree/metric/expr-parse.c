// SPDX-License-Identifier: LGPL-2.1-only
/* Recursive descent, with no separate pass for tokens. */
#include <ctype.h>
#include <math.h>

#include "metric/expr.h"
#include "util/text.h"

#define QUOTED_BYTES 24

struct parser {
	struct arena *arena;
	const char *text, *at;
	uint32_t nesting;
	const char *fault;
};

/* From the loosest to the tightest. */
static const char *const operators[] = { "|", "^", "&", "<>", "+-", "*/%" };

static const struct function {
	const char *name;
	enum expr_kind kind;
} functions[] = {
	{ "min", EXPR_MIN },
	{ "max", EXPR_MAX },
	{ "d_ratio", EXPR_RATIO },
	{ "source_count", EXPR_SOURCE_COUNT },
	{ "aggr_nr", EXPR_AGGR_NR },
	{ "has_event", EXPR_HAS_EVENT },
	{ "strcmp_cpuid_str", EXPR_CPUID_IS },
};

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.' || c == ':' || c == '@' ||
	       c == '?';
}

static struct expr *fail(struct parser *parser, const char *cause)
{
	const size_t quoted = text_utf8_length(parser->at, strnlen(parser->at, QUOTED_BYTES));

	if (!parser->fault && !*parser->at)
		parser->fault = arena_printf(parser->arena, "%s at its end", cause);
	else if (!parser->fault)
		parser->fault =
			arena_printf(parser->arena, "%s at character %td, before \"%.*s\"", cause,
				     parser->at - parser->text + 1, (int)quoted, parser->at);
	return NULL;
}

static struct expr *too_deep(struct parser *parser)
{
	return fail(parser, arena_printf(parser->arena, "it nests deeper than the limit of %d",
					 LIMIT_FORMULA_DEPTH));
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool expect(struct parser *parser, char c)
{
	if (peek(parser) != c)
		return fail(parser, arena_printf(parser->arena, "expected '%c'", c));
	parser->at++;
	return true;
}

/* Between the two '@', jevents.py adds the backslash that a list leaves out before '=' and ','. */
size_t expr_name_length(const char *text)
{
	bool in_terms = false;
	size_t length = 0;

	for (;;) {
		const char c = text[length];

		in_terms ^= c == '@';
		if (is_name_character(c) || (in_terms && (c == '=' || c == ',')))
			length++;
		else if (c == '\\' && text[length + 1] && strchr("-,=", text[length + 1]))
			length += 2;
		else
			return length;
	}
}

static bool take_word(struct parser *parser, const char *word)
{
	if (peek(parser) != *word || !text_starts(parser->at, word) ||
	    expr_name_length(parser->at) != strlen(word))
		return false;
	parser->at += strlen(word);
	return true;
}

static struct expr *new_node(struct parser *parser, struct expr node)
{
	for (size_t i = 0; i < ARRAY_SIZE(node.operands); i++)
		if (node.operands[i] && node.operands[i]->depth >= node.depth)
			node.depth = node.operands[i]->depth + 1;
	if (parser->fault)
		return NULL;
	return node.depth > LIMIT_FORMULA_DEPTH ? too_deep(parser) :
						  arena_copy(parser->arena, &node, sizeof(node));
}

static struct expr *parse_name(struct parser *parser, enum expr_kind kind)
{
	const size_t length = expr_name_length(parser->at);
	char *name = arena_raw(parser->arena, length + 1), *end = name;

	if (!length)
		return fail(parser, kind == EXPR_NAME ? "expected a number, a name or '('" :
							"expected a name");
	for (size_t i = 0; i < length; i++)
		if (parser->at[i] != '\\')
			*end++ = parser->at[i];
	*end = '\0';
	parser->at += length;
	return new_node(parser, (struct expr){ .kind = kind, .name = name });
}

static struct expr *parse_conditional(struct parser *parser);

static struct expr *parse_call(struct parser *parser, enum expr_kind kind)
{
	struct expr call = { .kind = kind }, *node;

	if (!expect(parser, '('))
		return NULL;
	if (kind < EXPR_IF) {
		peek(parser);
		node = parse_name(parser, kind);
	} else {
		call.operands[0] = parse_conditional(parser);
		call.operands[1] =
			call.operands[0] && expect(parser, ',') ? parse_conditional(parser) : NULL;
		node = new_node(parser, call);
	}
	return node && expect(parser, ')') ? node : NULL;
}

static struct expr *parse_number(struct parser *parser, size_t length)
{
	const double number = strtod(arena_copy(parser->arena, parser->at, length), NULL);

	if (!isfinite(number))
		return fail(parser, "the number is too large");
	parser->at += length;
	return new_node(parser, (struct expr){ .kind = EXPR_NUMBER, .number = number });
}

static struct expr *parse_primary(struct parser *parser)
{
	const char first = peek(parser);
	const size_t digits = first == '+' ? 0 : text_decimal_length(parser->at);
	const char *start = parser->at;
	struct expr *inner;

	if (first == '(') {
		parser->at++;
		inner = parse_conditional(parser);
		return inner && expect(parser, ')') ? inner : NULL;
	}
	if (first == '#') {
		parser->at++;
		return parse_name(parser, EXPR_LITERAL);
	}
	if (digits && digits >= expr_name_length(parser->at))
		return parse_number(parser, digits);
	if (take_word(parser, "NaN"))
		return new_node(parser, (struct expr){ .kind = EXPR_NUMBER, .number = NAN });
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (take_word(parser, functions[i].name))
			return parse_call(parser, functions[i].kind);
	if (take_word(parser, "if") || take_word(parser, "else")) {
		parser->at = start;
		return fail(parser, "expected a number, a name or '('");
	}
	return parse_name(parser, EXPR_NAME);
}

static struct expr *parse_signed(struct parser *parser)
{
	bool negative = false;
	struct expr *node;

	for (; peek(parser) == '-'; parser->at++)
		negative = !negative;
	node = parse_primary(parser);
	return negative ? new_node(parser,
				   (struct expr){ .kind = EXPR_NEGATE, .operands = { node } }) :
			  node;
}

static struct expr *add_step(struct parser *parser, struct expr *left, struct expr_step step)
{
	struct expr *chain =
		left->kind == EXPR_CHAIN ?
			left :
			new_node(parser, (struct expr){ .kind = EXPR_CHAIN, .operands = { left } });

	if (!chain || !step.operand)
		return NULL;
	vec_push(parser->arena, &chain->steps, step);
	if (step.operand->depth >= chain->depth)
		chain->depth = step.operand->depth + 1;
	return chain->depth > LIMIT_FORMULA_DEPTH ? too_deep(parser) : chain;
}

static struct expr *parse_operators(struct parser *parser, size_t level)
{
	struct expr *left;

	if (level == ARRAY_SIZE(operators))
		return parse_signed(parser);
	left = parse_operators(parser, level + 1);
	while (left && peek(parser) && strchr(operators[level], *parser->at)) {
		const char sign = *parser->at++;

		left = add_step(parser, left,
				(struct expr_step){ sign, parse_operators(parser, level + 1) });
	}
	return left;
}

static struct expr *parse_conditional(struct parser *parser)
{
	struct expr choice = { .kind = EXPR_IF }, *node;

	if (++parser->nesting > LIMIT_FORMULA_DEPTH)
		return too_deep(parser);
	node = parse_operators(parser, 0);
	if (node && take_word(parser, "if")) {
		choice.operands[0] = node;
		choice.operands[1] = parse_operators(parser, 0);
		if (!choice.operands[1] || !take_word(parser, "else"))
			return fail(parser, "expected \"else\"");
		choice.operands[2] = parse_conditional(parser);
		node = new_node(parser, choice);
	}
	parser->nesting--;
	return node;
}

const struct expr *expr_parse(struct arena *arena, const char *text, const char **fault)
{
	struct parser parser = { .arena = arena, .text = text, .at = text };
	const struct expr *expr;

	if (strlen(text) > LIMIT_FORMULA_BYTES) {
		*fault = arena_printf(arena, "it is longer than the limit of %d bytes",
				      LIMIT_FORMULA_BYTES);
		return NULL;
	}
	expr = parse_conditional(&parser);
	if (expr && peek(&parser))
		expr = fail(&parser, "expected an operator");
	*fault = parser.fault;
	return expr;
}
