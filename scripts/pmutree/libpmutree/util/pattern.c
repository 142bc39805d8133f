// SPDX-License-Identifier: LGPL-2.1-only
#include "util/pattern.h"

#include <errno.h>
#include <regex.h>

#include "util/text.h"

#define PATTERN_FLAGS (REG_EXTENDED | REG_ICASE)
#define PATTERN_SPECIALS "\\^$.[]()|*+?{}"
#define REPEATS "*?{+"

/* Whether a '|' may stand outside all parentheses. */
static bool has_outer_choice(const char *pattern)
{
	bool in_bracket = false;
	int depth = 0;

	if (!strchr(pattern, '|'))
		return false;
	for (const char *c = strpbrk(pattern, "\\[(|)"); *c; c++) {
		in_bracket |= *c == '[';
		/* After a backslash or a bracket, a parenthesis may be a plain character. */
		if (*c == '\\' || (in_bracket && *c == '('))
			return strchr(c, '|');
		depth += (*c == '(') - (*c == ')');
		if (*c == '|' && depth <= 0)
			return true;
	}
	return false;
}

static bool is_repeated(const char *after)
{
	return *after && strchr(REPEATS, *after);
}

/* The length of "(3C|45)" or "[ABC]" at the start of the text, or 0. */
static size_t choices_length(const char *text)
{
	const bool group = *text == '(';
	size_t inside;

	if (!group && *text != '[')
		return 0;
	inside = strspn(text + 1, group ? ALNUM "|" : ALNUM);
	if (!inside || text[1 + inside] != (group ? ')' : ']') || is_repeated(text + inside + 2))
		return 0;
	return inside + 2;
}

/* Steps through the choices of a group such as (a|b). *@choice starts as NULL. */
static bool next_choice(const char *choices, const char **choice, size_t *length)
{
	const bool group = *choices == '(';
	const char *after = *choice ? *choice + *length : choices;

	*choice = after + (group || !*choice);
	if (*after == ')' || **choice == ']')
		return false;
	*length = group ? strcspn(*choice, "|)") : 1;
	return true;
}

static size_t plain_length(const char *text)
{
	const size_t length = strcspn(text, PATTERN_SPECIALS);

	return length - (length && is_repeated(text + length));
}

size_t pattern_plain_length(const char *pattern)
{
	return has_outer_choice(pattern) ? 0 : plain_length(pattern);
}

static bool is_plain(const char *pattern)
{
	while (*(pattern += strcspn(pattern, PATTERN_SPECIALS))) {
		if (!choices_length(pattern))
			return false;
		pattern += choices_length(pattern);
	}
	return true;
}

struct strings pattern_variants(struct arena *arena, const char *pattern)
{
	const char *choices = pattern + pattern_plain_length(pattern), *choice = NULL;
	const char *rest = choices + choices_length(choices);
	struct strings variants = {};
	size_t length;

	while (rest != choices && next_choice(choices, &choice, &length))
		vec_push(arena, &variants,
			 arena_printf(arena, "%.*s%.*s%s", (int)(choices - pattern), pattern,
				      (int)length, choice, rest));
	if (!variants.n)
		vec_push(arena, &variants, pattern);
	return variants;
}

/* regcomp() copies what is repeated, so nested repeats multiply its time and memory. */
static bool repeats_too_much(const char *pattern)
{
	uint64_t copies = 1;

	for (const char *c = pattern; *c && copies <= LIMIT_PATTERN_REPEATS; c++) {
		uint64_t count = *c == '+' || *c == '*' || *c == '?' ? 2 : 1;

		while (*c == '{' ||
		       (count > 0 && *c == ',' && c > pattern && strchr("{" DIGITS, c[-1]))) {
			char *end;
			const uint64_t bound = strtoull(c + 1, &end, 10);

			if (bound > LIMIT_PATTERN_REPEATS)
				return true;
			count = bound > count ? bound : count + 1;
			c = end;
		}
		copies *= count;
		if (!*c)
			break;
	}
	return copies > LIMIT_PATTERN_REPEATS;
}

static int compile(regex_t *regex, const char *pattern)
{
	int code;

	errno = 0;
	code = regcomp(regex, pattern, PATTERN_FLAGS);
	/* glibc has no one code for this, and may even go on without what it could not allocate. */
	if (errno != ENOMEM)
		return code;
	if (!code)
		regfree(regex);
	out_of_memory();
}

const char *pattern_fault(struct arena *arena, const char *pattern)
{
	char cause[100];
	regex_t regex;
	int code;

	if (strlen(pattern) > LIMIT_PATTERN)
		return arena_printf(arena, "is longer than the limit of %d bytes", LIMIT_PATTERN);
	if (is_plain(pattern))
		return NULL;
	if (repeats_too_much(pattern))
		return arena_printf(arena, "repeats more than the limit of %d times",
				    LIMIT_PATTERN_REPEATS);
	if (text_glob("*\\\\[1-9]*", pattern))
		return "has a back-reference";
	code = compile(&regex, pattern);
	if (!code) {
		regfree(&regex);
		return NULL;
	}
	regerror(code, &regex, cause, sizeof(cause));
	return arena_printf(arena, "is not a regular expression: %s", cause);
}

static bool regex_matches(const char *pattern, const char *text)
{
	regmatch_t match;
	regex_t regex;
	bool matches;

	if (compile(&regex, pattern))
		return false;
	matches = !regexec(&regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
	regfree(&regex);
	if (errno == ENOMEM)
		out_of_memory();
	return matches;
}

/* Most patterns are plain text and choices of it, and compiling one costs as much as 50 events. */
bool pattern_matches(const char *pattern, const char *text)
{
	const char *at = pattern + (*pattern == '^'), *rest = text;

	if (has_outer_choice(pattern))
		return regex_matches(pattern, text);
	for (;;) {
		const size_t plain = plain_length(at);
		const char *choice = NULL;
		size_t length, taken = 0, matching = 0;

		if (strncasecmp(at, rest, plain) != 0)
			return false;
		at += plain;
		rest += plain;
		if (!*at)
			return !*rest;
		if (!choices_length(at))
			break;
		while (next_choice(at, &choice, &length)) {
			if (!strncasecmp(choice, rest, length)) {
				taken = length;
				matching++;
			}
		}
		if (!matching)
			return false;
		if (matching > 1)
			break;
		at += choices_length(at);
		rest += taken;
	}
	return regex_matches(pattern, text);
}

struct sampler {
	const char *at;
	bool last;
	char text[LIMIT_PATTERN];
	size_t length;
};

static void put(struct sampler *sampler, char c)
{
	if (sampler->length < sizeof(sampler->text) - 1)
		sampler->text[sampler->length++] = c;
}

static void sample_bracket(struct sampler *sampler)
{
	const char *first = sampler->at, *end = first + (*first != '\0');

	while (*end && (*end != ']' || end[-1] == ':'))
		end++;
	if (*first != '[')
		put(sampler, *(sampler->last ? end - 1 : first));
	else if (!sampler->last)
		put(sampler, '0');
	else
		put(sampler, text_starts(first, "[:xdigit:") ? 'F' : '9');
	sampler->at = end + (*end != '\0');
}

static void sample_repeat(struct sampler *sampler, size_t start)
{
	const size_t end = sampler->length;
	size_t count = 1;

	if (*sampler->at == '{') {
		count = strtoul(sampler->at + 1, NULL, 10) % LIMIT_PATTERN;
		sampler->at += strcspn(sampler->at, "}");
	} else if (*sampler->at == '*' || *sampler->at == '?') {
		count = 0;
	} else if (*sampler->at == '+') {
		count += sampler->last;
	} else {
		return;
	}
	sampler->at += *sampler->at != '\0';
	if (!count)
		sampler->length = start;
	for (; count > 1; count--)
		for (size_t i = start; i < end; i++)
			put(sampler, sampler->text[i]);
}

static void sample_group(struct sampler *sampler)
{
	const size_t group = sampler->length;
	size_t first_end = SIZE_MAX;

	while (*sampler->at && *sampler->at != ')') {
		const size_t start = sampler->length;
		const char c = *sampler->at++;

		if (c == '|' && sampler->last)
			sampler->length = group;
		else if (c == '|')
			first_end = first_end < start ? first_end : start;
		else if (c == '(')
			sample_group(sampler);
		else if (c == '[')
			sample_bracket(sampler);
		else if (c == '\\' && *sampler->at)
			put(sampler, *sampler->at++);
		else if (c != '^' && c != '$')
			put(sampler, (char)(c == '.' ? '0' : c));
		sample_repeat(sampler, start);
	}
	sampler->at += *sampler->at != '\0';
	if (first_end < sampler->length)
		sampler->length = first_end;
}

const char *pattern_sample(struct arena *arena, const char *pattern, bool last)
{
	struct sampler sampler = { .at = pattern, .last = last };
	const char *id;

	sample_group(&sampler);
	id = arena_copy(arena, sampler.text, sampler.length);
	return pattern_matches(pattern, id) ? id : NULL;
}
