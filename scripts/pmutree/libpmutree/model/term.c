// SPDX-License-Identifier: LGPL-2.1-only
#include "model/term.h"

#include <ctype.h>

#include "util/text.h"

bool term_name_valid(const char *name)
{
	return (isalpha((uint8_t)*name) || *name == '_') && text_is_name(name) &&
	       strlen(name) <= 64;
}

static int parse_term(struct ctx *ctx, struct loc loc, const char *prefix, char *text,
		      struct term *term)
{
	const char *name = text_trim(strsep(&text, "="));
	const char *value = text ? text_trim(text) : "1";

	*term = (struct term){ .name = text_lower(ctx->arena, name),
			       .parameter = !strcmp(value, "?") };
	if (!term_name_valid(name))
		return diag_invalid(ctx, CHECK_BAD_VALUE, loc, "%s\"%s\" is not the name of a term",
				    prefix, name);
	if (!term->parameter && !text_to_number(value, &term->value))
		return diag_invalid(ctx, CHECK_BAD_NUMBER, loc, "%s%s \"%s\" %s", prefix, name,
				    value, text_number_fault(value));
	return 0;
}

int terms_parse(struct ctx *ctx, struct loc loc, const char *prefix, const char *text,
		struct terms *terms)
{
	char *rest = arena_strdup(ctx->arena, text);

	for (char *item; (item = strsep(&rest, ","));) {
		const struct term *earlier;
		struct term term;

		if (!*text_trim(item))
			continue;
		if (parse_term(ctx, loc, prefix, item, &term))
			return -1;
		earlier = terms_find(terms, term.name);
		if (earlier &&
		    (earlier->value != term.value || earlier->parameter != term.parameter))
			return diag_invalid(ctx, CHECK_BAD_VALUE, loc,
					    "%s%s is given twice, with two values", prefix,
					    term.name);
		terms_merge(ctx->arena, terms, term);
		if (terms->n > LIMIT_TERMS)
			return diag_invalid(ctx, CHECK_BAD_VALUE, loc,
					    "%smore terms than the limit of %d", prefix,
					    LIMIT_TERMS);
	}
	return terms->n ? 0 :
			  diag_invalid(ctx, CHECK_BAD_VALUE, loc, "%sthere are no terms", prefix);
}

struct term *terms_find(const struct terms *terms, const char *name)
{
	vec_each(term, terms)
		if (*term->name == *name && !strcmp(term->name, name))
			return term;
	return NULL;
}

uint64_t terms_value(const struct terms *terms, const char *name)
{
	const struct term *term = terms_find(terms, name);

	return term ? term->value : 0;
}

void terms_set(struct arena *arena, struct terms *terms, const char *name, uint64_t value)
{
	struct term *term = terms_find(terms, name);

	if (term)
		*term = (struct term){ .name = name, .value = value };
	else
		vec_push(arena, terms, (struct term){ .name = name, .value = value });
}

void terms_merge(struct arena *arena, struct terms *terms, struct term term)
{
	struct term *earlier = terms_find(terms, term.name);

	if (earlier) {
		earlier->value |= term.value;
		earlier->parameter |= term.parameter;
	} else {
		vec_push(arena, terms, term);
	}
}

void terms_remove(struct terms *terms, const char *name)
{
	size_t kept = 0;

	vec_each(term, terms)
		if (strcmp(term->name, name) != 0)
			terms->v[kept++] = *term;
	terms->n = kept;
}

struct terms terms_copy(struct arena *arena, const struct terms *terms)
{
	return (struct terms){ arena_copy(arena, terms->v, terms->n * sizeof(*terms->v)), terms->n,
			       terms->n };
}

const struct term *terms_parameter(const struct terms *terms)
{
	vec_each(term, terms)
		if (term->parameter)
			return term;
	return NULL;
}

const struct term *terms_code(const struct terms *terms)
{
	static const char *const names[] = { "event", "eventid", "config" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct term *term = terms_find(terms, names[i]);

		if (term)
			return term;
	}
	return NULL;
}

static bool all_within(const struct terms *some, const struct terms *others)
{
	vec_each(term, some) {
		const struct term *other = terms_find(others, term->name);

		if (term->value != (other ? other->value : 0) ||
		    term->parameter != (other && other->parameter))
			return false;
	}
	return true;
}

bool terms_same(const struct terms *a, const struct terms *b)
{
	return all_within(a, b) && all_within(b, a);
}

/* sprintf() would be a twentieth of the time that a check takes. */
static char *put_hex(char *end, uint64_t value)
{
	for (int shift = value ? (63 - __builtin_clzll(value)) & ~3 : 0; shift >= 0; shift -= 4)
		*end++ = (HEX_DIGITS)[value >> shift & 0xf];
	return end;
}

char *terms_text(struct arena *arena, const struct terms *terms)
{
	size_t size = 1;
	char *text, *end;

	vec_each(term, terms)
		size += strlen(term->name) + sizeof(",=0x") + 16;
	text = end = arena_zeroed(arena, size);
	vec_each(term, terms) {
		end = stpcpy(stpcpy(end, end == text ? "" : ","), term->name);
		end = term->parameter ? stpcpy(end, "=?") :
					put_hex(stpcpy(end, "=0x"), term->value);
	}
	return text;
}
