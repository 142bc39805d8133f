// SPDX-License-Identifier: LGPL-2.1-only
/* Proves that an event's terms exist on its PMU and fit their bits, and puts them in order. */
#include "encode/encode.h"
#include "util/text.h"

static const struct field *find_field(const struct rules *rules, const struct format *format,
				      struct term *term)
{
	const struct field *field = format_find(format, term->name);

	for (size_t i = 0; !field && i < rules->terms.n; i++) {
		const struct term_rule *rule = &rules->terms.v[i];

		if (strcmp(rule->term, term->name) != 0 ||
		    term->value >> rule->shift << rule->shift != term->value)
			continue;
		field = format_find(format, rule->other);
		if (field)
			term->value >>= rule->shift;
	}
	if (field)
		term->name = field->name;
	return field;
}

static void place_term(struct arena *arena, struct encoding *encoding, const struct field *field,
		       const struct term *term)
{
	if (encoding->left_out)
		return;
	if (!field) {
		encoding->left_out = REASON_NO_TERM;
		encoding->why =
			arena_printf(arena, "%s has no term %s", encoding->group->name, term->name);
	} else if (!field_holds(field, term->value)) {
		encoding->left_out = REASON_TOO_WIDE;
		encoding->why = arena_printf(
			arena,
			"%s=%#" PRIx64 " is too wide for the %" PRIu32 " bit%s that it has on %s",
			term->name, term->value, field_width(field),
			text_plural(field_width(field)), encoding->group->name);
	} else {
		encoding->config[field->word] |= field_spread(field, term->value);
	}
}

static const struct term *rival_of(const struct format *format, const struct terms *terms,
				   const struct term *term)
{
	const struct field *field = format_find(format, term->name);

	vec_each(other, terms) {
		const struct field *theirs = format_find(format, other->name);

		if (other != term && theirs->word == field->word &&
		    field_spread(theirs, other->value) & field->mask &
			    ~field_spread(field, term->value))
			return other;
	}
	return NULL;
}

/* perf would join the bits of two terms into a value that neither asked for. */
static void refuse_shared_bits(struct arena *arena, const struct format *format,
			       struct encoding *encoding)
{
	vec_each(term, &encoding->terms) {
		/*
		 * Lists use a whole word for bits that have no term, so it claims only its set
		 * bits.
		 */
		const struct field *field = format_find(format, term->name);
		const bool claims =
			term->value && strcmp(field->name, field_of_word(field->word)->name) != 0;
		const struct term *rival = claims ? rival_of(format, &encoding->terms, term) : NULL;

		if (!rival)
			continue;
		encoding->left_out = REASON_SHARED_BITS;
		encoding->why = arena_printf(
			arena, "%s=%#" PRIx64 " and %s=%#" PRIx64 " are the same bits on %s",
			term->name, term->value, rival->name, rival->value, encoding->group->name);
		return;
	}
}

/* Terms with no field keep the list's order, after the others. */
static bool goes_before(const struct format *format, const struct term *a, const struct term *b)
{
	const struct field *first = format_find(format, a->name),
			   *second = format_find(format, b->name);

	return first && (!second || field_compare(first, second) < 0);
}

static void sort_terms(const struct format *format, struct terms *terms)
{
	const struct term *code = terms_code(terms);
	const char *code_name = code ? code->name : NULL;

	for (size_t i = 1; i < terms->n; i++) {
		const struct term moved = terms->v[i];
		size_t at = i;

		for (; at && terms->v[at - 1].name != code_name &&
		       (moved.name == code_name || goes_before(format, &moved, &terms->v[at - 1]));
		     at--)
			terms->v[at] = terms->v[at - 1];
		terms->v[at] = moved;
	}
}

void encode_terms(struct arena *arena, const struct rules *rules, bool period,
		  struct encoding *encoding)
{
	static const struct format no_format;
	const struct terms *listed = &encoding->event->terms;
	const struct term *code = terms_code(listed);
	const bool has_pmu = encoding->group->pmus.n;
	const struct format *format = has_pmu ? encoding->group->pmus.v[0]->format : &no_format;
	uint64_t claimed[NR_CONFIG_WORDS] = {}, overlap = 0;

	vec_each(given, listed) {
		const struct field *field;
		struct term term = *given;

		/* An alias cannot be empty, so one term stays even when all are zero. */
		if (!term.value && !term.parameter && given != code &&
		    (code || encoding->terms.n || given != listed->v + listed->n - 1))
			continue;
		field = has_pmu ? find_field(rules, format, &term) : NULL;
		if (has_pmu)
			place_term(arena, encoding, field, &term);
		if (field) {
			overlap |= claimed[field->word] & field->mask;
			claimed[field->word] |= field->mask;
		}
		/* A rule may have given two terms one name. */
		if (!term.value || terms_value(&encoding->terms, term.name) != term.value)
			vec_push(arena, &encoding->terms, term);
	}
	if (overlap && !encoding->left_out)
		refuse_shared_bits(arena, format, encoding);
	encoding->encoded = has_pmu && !encoding->left_out;
	sort_terms(format, &encoding->terms);
	if (period && encoding->event->period)
		terms_set(arena, &encoding->terms, "period", encoding->event->period);
	encoding->text = terms_text(arena, &encoding->terms);
}

uint32_t encode_whole_words(struct arena *arena, struct encoding *encoding)
{
	struct terms terms = {};
	uint32_t used = 0;

	for (uint32_t word = 0; word < NR_CONFIG_WORDS; word++) {
		if (word && !encoding->config[word])
			continue;
		terms_set(arena, &terms, field_of_word(word)->name, encoding->config[word]);
		used = word + 1;
	}
	if (terms_find(&encoding->terms, "period"))
		terms_set(arena, &terms, "period", terms_value(&encoding->terms, "period"));
	encoding->terms = terms;
	encoding->text = terms_text(arena, &terms);
	return used;
}
