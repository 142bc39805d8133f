// SPDX-License-Identifier: GPL-2.0-only
/* Proves that an event's terms exist on its PMU and fit their bits, and puts them in order. */
#include "fit/fit.h"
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

static void place_term(struct arena *arena, struct alias *alias, const struct field *field,
		       const struct term *term)
{
	if (alias->left_out)
		return;
	if (!field) {
		alias->left_out = REASON_NO_TERM;
		alias->why =
			arena_printf(arena, "%s has no term %s", alias->group->name, term->name);
	} else if (!field_holds(field, term->value)) {
		alias->left_out = REASON_TOO_WIDE;
		alias->why = arena_printf(arena,
					  "%s=%#" PRIx64 " is too wide for the %" PRIu32
					  " bit%s that it has on %s",
					  term->name, term->value, field_width(field),
					  text_plural(field_width(field)), alias->group->name);
	} else {
		alias->config[field->word] |= field_spread(field, term->value);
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

void fit_terms(struct arena *arena, const struct rules *rules, bool period, struct alias *alias)
{
	static const struct format no_format;
	const struct terms *listed = &alias->event->terms;
	const struct term *code = terms_code(listed);
	const bool has_pmu = alias->group->pmus.n;
	const struct format *format = has_pmu ? alias->group->pmus.v[0]->format : &no_format;

	vec_each(given, listed) {
		struct term term = *given;

		/* An alias cannot be empty, so one term stays even when all are zero. */
		if (!term.value && !term.parameter && given != code &&
		    (code || alias->terms.n || given != listed->v + listed->n - 1))
			continue;
		if (has_pmu)
			place_term(arena, alias, find_field(rules, format, &term), &term);
		terms_merge(arena, &alias->terms, term);
	}
	alias->encoded = has_pmu && !alias->left_out;
	sort_terms(format, &alias->terms);
	if (period && alias->event->period)
		terms_set(arena, &alias->terms, "period", alias->event->period);
	alias->text = terms_text(arena, &alias->terms);
}
