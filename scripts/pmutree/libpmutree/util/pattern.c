// SPDX-License-Identifier: GPL-2.0-only
#include "util/pattern.h"

#include <regex.h>

#include "util/text.h"

#define PATTERN_FLAGS (REG_EXTENDED | REG_ICASE)
#define PATTERN_SPECIALS "\\^$.[]()|*+?{}"
#define MOST_STARTS 64

/* The choices of "(3C|45)" or "[ABC]" at the start of the text. Returns its length, or 0. */
static size_t plain_choices(struct arena *arena, const char *text, struct strings *choices)
{
	const bool group = *text == '(';
	const size_t inside =
		group || *text == '[' ? strspn(text + 1, group ? ALNUM "|" : ALNUM) : 0;

	if (!inside || text[1 + inside] != (group ? ')' : ']'))
		return 0;
	for (size_t at = 1, length; at <= inside + group; at += length + group) {
		length = group ? strcspn(text + at, "|)") : 1;
		vec_push(arena, choices, arena_copy(arena, text + at, length));
	}
	return inside + 2;
}

static bool has_outer_choice(const char *pattern)
{
	int depth = 0;

	/* In a bracket or after a backslash a parenthesis is none, so the depth is not known. */
	if (strchr(pattern, '\\') || text_glob("*[[]*[()]*]*", pattern))
		return strchr(pattern, '|');
	for (const char *c = pattern; *c; c++) {
		depth += (*c == '(') - (*c == ')');
		if (*c == '|' && depth <= 0)
			return true;
	}
	return false;
}

static const char *joined(struct arena *arena, const char *start, const char *end)
{
	char *text = arena_raw(arena, strlen(start) + strlen(end) + 1);

	memcpy(stpcpy(text, start), end, strlen(end) + 1);
	return text;
}

struct strings pattern_starts(struct arena *arena, const char *pattern, bool *exact)
{
	const char *rest = text_lower(arena, pattern + (*pattern == '^'));
	struct strings starts = {};

	vec_push(arena, &starts, "");
	while (*rest && !has_outer_choice(pattern)) {
		size_t length = strcspn(rest, PATTERN_SPECIALS);
		struct strings choices = {}, longer = {};

		/* A repeat applies to the last character alone. */
		if (length > 1 && rest[length] && strchr("*?{+", rest[length]))
			length--;
		if (length)
			vec_push(arena, &choices, arena_copy(arena, rest, length));
		else
			length = plain_choices(arena, rest, &choices);
		if (!length || (rest[length] && strchr("*?{+", rest[length])) ||
		    starts.n * choices.n > MOST_STARTS)
			break;
		vec_each(start, &starts)
			vec_each(choice, &choices)
				vec_push(arena, &longer, joined(arena, *start, *choice));
		starts = longer;
		rest += length;
	}
	*exact = !*rest;
	return starts;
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

const char *pattern_fault(struct arena *arena, const char *pattern)
{
	char cause[100];
	regex_t regex;
	bool exact;
	int code;

	if (strlen(pattern) > LIMIT_PATTERN)
		return arena_printf(arena, "is longer than the limit of %d bytes", LIMIT_PATTERN);
	pattern_starts(arena, pattern, &exact);
	if (exact)
		return NULL;
	if (repeats_too_much(pattern))
		return arena_printf(arena, "repeats more than the limit of %d times",
				    LIMIT_PATTERN_REPEATS);
	if (text_glob("*\\\\[1-9]*", pattern))
		return "has a back-reference";
	code = regcomp(&regex, pattern, PATTERN_FLAGS);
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

	if (regcomp(&regex, pattern, PATTERN_FLAGS))
		return false;
	matches = !regexec(&regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
	regfree(&regex);
	return matches;
}

bool pattern_matches(const char *pattern, const char *text)
{
	struct arena scratch = {};
	bool exact, found = false;
	struct strings starts;

	if (!pattern[strcspn(pattern, PATTERN_SPECIALS)])
		return !strcasecmp(pattern, text);
	starts = pattern_starts(&scratch, pattern, &exact);
	vec_each(start, &starts)
		found |= !strncasecmp(*start, text, strlen(*start) + exact);
	arena_free(&scratch);
	return found && (exact || regex_matches(pattern, text));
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
