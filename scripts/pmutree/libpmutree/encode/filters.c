// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Intel's uncore drivers pass a filter on only for the events that they know to use it. For any
 * other event they clear it without an error, and the count is then not the one that was asked for.
 */
#include "encode/encode.h"
#include "pmu/cpuid.h"
#include "util/text.h"

static const struct field *filter_field(const struct encoding *encoding, const struct term *term)
{
	const struct field *field = format_find(encoding->group->pmus.v[0]->format, term->name);

	return field && field->word == 1 ? field : NULL;
}

static uint64_t bits_of(const struct field *field, const struct term *term)
{
	return term->parameter ? field->mask : field_spread(field, term->value);
}

static uint64_t wanted_bits(const struct encoding *encoding)
{
	uint64_t bits = 0;

	if (!encoding->encoded || encoding->group->pmus.v[0]->core ||
	    !text_starts(encoding->group->name, UNCORE_PREFIX))
		return 0;
	if (!terms_parameter(&encoding->terms))
		return encoding->config[1];
	vec_each(term, &encoding->terms)
		if (filter_field(encoding, term))
			bits |= bits_of(filter_field(encoding, term), term);
	return bits;
}

/* Returns false if no rule is for the alias's PMU. */
static bool kept_by_rules(const struct rules *rules, const char *cpuid,
			  const struct encoding *encoding, uint64_t *kept)
{
	bool found = false;

	*kept = 0;
	vec_each(rule, &rules->filters) {
		if (!cpuid || !pmu_name_matches(rule->pmu, encoding->group->pmus.v[0]->name) ||
		    !cpuid_matches(cpuid_arch(cpuid), rule->cpus, cpuid))
			continue;
		found = true;
		vec_each(config, &rule->configs)
			if ((encoding->config[0] & rule->mask) == *config)
				*kept |= rule->keeps;
	}
	return found;
}

uint64_t encode_dropped_bits(const struct rules *rules, const char *cpuid,
			     const struct encoding *encoding)
{
	const uint64_t wanted = wanted_bits(encoding);
	uint64_t kept;

	if (!wanted)
		return 0;
	if (kept_by_rules(rules, cpuid, encoding, &kept))
		return wanted & ~kept;
	/* A driver can keep no more than the bits that it has terms for. */
	vec_each(field, encoding->group->pmus.v[0]->format)
		kept |= field->word == 1 ? field->mask : 0;
	return wanted & ~kept;
}

void encode_filters(struct arena *arena, const struct rules *rules, const char *cpuid,
		    struct encoding *encoding)
{
	struct strings dropped = {};
	uint64_t kept;

	if (!wanted_bits(encoding) || !kept_by_rules(rules, cpuid, encoding, &kept))
		return;
	vec_each(term, &encoding->terms) {
		const struct field *field = filter_field(encoding, term);

		if (field && bits_of(field, term) & ~kept)
			vec_push(arena, &dropped, term->name);
	}
	if (!dropped.n)
		return;
	encoding->left_out = REASON_KNOWN_WRONG;
	encoding->why = arena_printf(
		arena, "The driver cannot set %s for this event, and would count without it.",
		text_join(arena, &dropped, " or "));
}
