// SPDX-License-Identifier: GPL-2.0-only
#include "source/cpuid.h"

#include <ctype.h>
#include <regex.h>

#include "util/text.h"

#define MIDR_VERSION UINT64_C(0x00f0000f)
#define PATTERN_FLAGS (REG_EXTENDED | REG_ICASE)
#define PATTERN_SPECIALS "\\^$.[]()|*+?{}"

bool arch_known(const char *name)
{
	static const char *const names[] = { "arm",	"arm64", "loongarch", "nds32",
					     "powerpc", "riscv", "s390",      "x86" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static bool hex_id(const char *id, uint64_t *value)
{
	return !strncasecmp(id, "0x", 2) && !text_number(id, value);
}

const char *cpuid_arch(const char *id)
{
	uint64_t value;

	/* The top byte of a MIDR names the implementer; that of a PVR is zero. */
	if (hex_id(id, &value))
		return value >> 24 ? "arm64" : value >> 16 ? "powerpc" : "nds32";
	if (text_glob("0x*-0x*-0x*", id))
		return "riscv";
	if (text_glob("IBM?[0-9]*", id))
		return "s390";
	return text_glob("[a-z]*-[0-9]*-*", id) ? "x86" : NULL;
}

const char *cpuid_normal(struct arena *arena, const char *id)
{
	uint64_t value;

	if (!hex_id(id, &value) || !(value >> 16))
		return id;
	return arena_printf(arena, "0x%0*" PRIx64, value >> 24 ? 16 : 8, value);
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
	int code;

	if (strlen(pattern) > LIMIT_PATTERN)
		return arena_printf(arena, "is longer than the limit of %d bytes", LIMIT_PATTERN);
	if (!pattern[strcspn(pattern, PATTERN_SPECIALS)])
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

/*
 * Compiling a pattern costs more than parsing many events, and most rows differ from an id early:
 * in their @plain first characters, or in a group of plain choices right after them.
 */
static bool may_match(const char *pattern, size_t plain, const char *text)
{
	const char *rest = pattern + plain, *end = rest + 1 + strspn(rest + 1, ALNUM "|");
	const bool has_choices = *rest == '(' && *end == ')' && !end[1];

	if (!has_choices)
		return !plain || strchr(pattern, '|') ||
		       !strncasecmp(pattern, text, plain - !!strchr("*?{", *rest));
	if (strncasecmp(pattern, text, plain) != 0)
		return false;
	for (size_t length; rest < end; rest += length + 1) {
		length = strcspn(rest + 1, "|)");
		if (length == strlen(text + plain) && !strncasecmp(rest + 1, text + plain, length))
			return true;
	}
	return false;
}

bool pattern_matches(const char *pattern, const char *text)
{
	const size_t plain = strcspn(pattern, PATTERN_SPECIALS);
	regmatch_t match;
	regex_t regex;
	bool matches;

	if (!pattern[plain])
		return !strcasecmp(pattern, text);
	if (!may_match(pattern, plain, text))
		return false;
	if (regcomp(&regex, pattern, PATTERN_FLAGS))
		return false;
	matches = !regexec(&regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
	regfree(&regex);
	return matches;
}

static bool x86_matches(const char *pattern, const char *id)
{
	char model[LIMIT_PATTERN];

	if (pattern_matches(pattern, id))
		return true;
	if (!text_glob("*-*-*-*", id))
		return false;
	snprintf(model, sizeof(model), "%.*s", (int)(strrchr(id, '-') - id), id);
	return pattern_matches(pattern, model);
}

bool cpuid_matches(const char *arch, const char *pattern, const char *id)
{
	const char *id_arch = cpuid_arch(id);
	uint64_t wanted, midr;

	/* 32-bit Arm has the same MIDR. */
	if (text_same(arch, "arm"))
		arch = "arm64";
	if (arch && id_arch && strcmp(arch, id_arch) != 0 && strcmp(arch, "loongarch") != 0)
		return false;
	if (text_same(arch, "arm64") && hex_id(pattern, &wanted))
		return hex_id(id, &midr) && !((midr ^ wanted) & ~MIDR_VERSION) &&
		       (midr & MIDR_VERSION) >= (wanted & MIDR_VERSION);
	return text_same(arch, "x86") ? x86_matches(pattern, id) : pattern_matches(pattern, id);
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

const char *cpuid_sample(struct arena *arena, const char *pattern, bool last)
{
	struct sampler sampler = { .at = pattern, .last = last };
	const char *id;

	sample_group(&sampler);
	id = arena_copy(arena, sampler.text, sampler.length);
	return pattern_matches(pattern, id) ? id : NULL;
}
