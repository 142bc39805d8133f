// SPDX-License-Identifier: GPL-2.0-only
/*
 * jevents.py wraps the names in a formula with a regular expression, and parses the result as
 * Python. This file finds the formulas that perf's own grammar accepts, but that jevents.py rejects
 * or misreads.
 */
#include <ctype.h>

#include "review/kernel.h"

/* The regular expression ends a name at any of these characters. */
#define DELIMITERS "-+/* (),"
#define BITWISE "&|^"

enum token {
	OPERATOR,
	NUMBER,
	OPERAND,
	FUNCTION,
};

struct scanner {
	const char *at;
	enum token last;
	uint32_t depth;
	/* For each depth of brackets, what the open operand has had so far. */
	struct operand {
		bool compares, has_bitwise;
		/* Whether the brackets belong to a function, and whether they hold a name. */
		bool is_call, has_name;
	} levels[LIMIT_FORMULA_DEPTH + 1];
};

static const char *scan_word(struct scanner *scanner)
{
	const char *at = scanner->at;

	for (; *at && !strchr(DELIMITERS, *at); at += *at == '\\' && at[1] ? 2 : 1)
		if (strchr("<>%\"\t\n\r" BITWISE, *at) && at[strspn(at, SPACES)])
			return "a name must be followed by a space, a bracket, a comma or one of + - * /";
	scanner->at = at;
	return *at == ',' && isalpha((uint8_t)at[1]) ?
		       "a comma between two names needs a space after it" :
		       NULL;
}

static const char *scan_number(struct scanner *scanner)
{
	const char *start = scanner->at, *word = start + strspn(start, DIGITS ".");
	const size_t length = (size_t)(word - start);

	scanner->at = word;
	scanner->last = NUMBER;
	if (!isalpha((uint8_t)*word))
		return *start == '0' && strspn(start, DIGITS) == length &&
				       strspn(start, "0") < length ?
			       "a decimal number cannot start with 0" :
			       NULL;
	if (!(*word == 'e' && word[-1] != '.') && !(length == 1 && !strncasecmp(start, "0x", 2)))
		return "an exponent needs a small e after a digit, and a name cannot start with a digit";
	/* The script keeps a hexadecimal number as a name. */
	scanner->levels[scanner->depth].has_name |= *word != 'e';
	return scan_word(scanner);
}

static const char *scan_name(struct scanner *scanner)
{
	const char *start = scanner->at, *fault = scan_word(scanner);
	const size_t length = (size_t)(scanner->at - start);
	struct operand *level = &scanner->levels[scanner->depth];

	scanner->last = OPERAND;
	if ((length == 2 && text_starts(start, "if")) ||
	    (length == 4 && text_starts(start, "else"))) {
		level->compares = level->has_bitwise = false;
		scanner->last = OPERATOR;
	} else if (scanner->at[strspn(scanner->at, SPACES)] == '(') {
		scanner->last = FUNCTION;
	} else {
		level->has_name = true;
	}
	/* A literal such as #slots needs no space after its comma. */
	return *start == '#' && *scanner->at == ',' ? NULL : fault;
}

static const char *scan_sign(struct scanner *scanner)
{
	struct operand *level = &scanner->levels[scanner->depth];
	const char sign = *scanner->at++, next = scanner->at[strspn(scanner->at, SPACES)];
	const enum token last = scanner->last;

	scanner->last = sign == ')' ? OPERAND : OPERATOR;
	if (!strchr(DELIMITERS BITWISE "<>%", sign))
		return "a name must start with a letter";
	if (sign == '-' && last == OPERATOR && !isdigit((uint8_t)next) && next != '.')
		return "only a number can be negated; write 0 - x";
	if (strchr("%^", sign) && last == NUMBER && !isdigit((uint8_t)next))
		return "a number cannot stand before % or ^";
	if (strchr(BITWISE, sign) && last == NUMBER && strchr(DIGITS ".-", next))
		return "& | and ^ cannot stand between two numbers";
	if (strchr("<>", sign) ? level->compares || level->has_bitwise :
				 strchr(BITWISE, sign) && level->compares)
		return "a comparison beside another, or beside & | ^, needs brackets";
	level->compares |= sign == '<' || sign == '>';
	level->has_bitwise |= strchr(BITWISE, sign) != NULL;
	if (sign == ',')
		level->compares = level->has_bitwise = false;
	if (sign == '(' && scanner->depth < LIMIT_FORMULA_DEPTH)
		scanner->levels[++scanner->depth] = (struct operand){ .is_call = last == FUNCTION };
	if (sign != ')' || !scanner->depth)
		return NULL;
	scanner->levels[--scanner->depth].has_name |= level->has_name;
	return level->is_call && !level->has_name ? "a function cannot have only numbers" : NULL;
}

static const char *scan(struct scanner *scanner)
{
	const char *at = scanner->at;

	if (strchr("\n\r", *at) && !scanner->depth && at[strspn(at, SPACES)])
		return "a line can end only inside brackets";
	if (strchr(SPACES, *at)) {
		scanner->at++;
		return NULL;
	}
	if (isdigit((uint8_t)*at) || *at == '.')
		return scan_number(scanner);
	if (isalpha((uint8_t)at[*at == '#']))
		return scan_name(scanner);
	return scan_sign(scanner);
}

void kernel_check_formula(struct ctx *ctx, struct loc loc, const char *text)
{
	struct scanner scanner = { text + strspn(text, SPACES) };
	const char *fault = NULL, *token = text;

	while (*scanner.at && !fault) {
		token = scanner.at;
		fault = scan(&scanner);
	}
	if (fault)
		diag_finding(ctx, CHECK_PERF_BUILD, loc,
			     "jevents.py cannot read this formula: %s, before \"%.30s\"", fault,
			     token);
}
