// SPDX-License-Identifier: GPL-2.0-only
/*
 * Intel's uncore drivers pass a filter on only for the events that they know to use it. For any
 * other event they clear it without an error, and the count is then not the one that was asked for.
 */
#include "alias/fit.h"
#include "pmu/cpuid.h"
#include "util/text.h"

static const struct field *filter_field(const struct alias *alias, const struct term *term)
{
	const struct field *field = format_find(alias->group->pmus.v[0]->format, term->name);

	return field && field->word == 1 ? field : NULL;
}

static uint64_t bits_of(const struct field *field, const struct term *term)
{
	return term->parameter ? field->mask : field_spread(field, term->value);
}

static uint64_t wanted_bits(const struct alias *alias)
{
	uint64_t bits = 0;

	if (!alias->encoded || alias->group->pmus.v[0]->core ||
	    !text_starts(alias->group->name, UNCORE_PREFIX))
		return 0;
	if (!terms_parameter(&alias->terms))
		return alias->config[1];
	vec_each(term, &alias->terms)
		if (filter_field(alias, term))
			bits |= bits_of(filter_field(alias, term), term);
	return bits;
}

/* Returns false if no rule is for the alias's PMU. */
static bool kept_by_rules(const struct rules *rules, const char *cpuid, const struct alias *alias,
			  uint64_t *kept)
{
	bool found = false;

	*kept = 0;
	vec_each(rule, &rules->filters) {
		if (!cpuid || !pmu_name_matches(rule->pmu, alias->group->pmus.v[0]->name) ||
		    !cpuid_matches(cpuid_arch(cpuid), rule->cpus, cpuid))
			continue;
		found = true;
		vec_each(config, &rule->configs)
			if ((alias->config[0] & rule->mask) == *config)
				*kept |= rule->keeps;
	}
	return found;
}

uint64_t fit_dropped_bits(const struct rules *rules, const char *cpuid, const struct alias *alias)
{
	const uint64_t wanted = wanted_bits(alias);
	uint64_t kept;

	if (!wanted)
		return 0;
	if (kept_by_rules(rules, cpuid, alias, &kept))
		return wanted & ~kept;
	/* A driver can keep no more than the bits that it has terms for. */
	vec_each(field, alias->group->pmus.v[0]->format)
		kept |= field->word == 1 ? field->mask : 0;
	return wanted & ~kept;
}

void fit_filters(struct arena *arena, const struct rules *rules, const char *cpuid,
		 struct alias *alias)
{
	struct strings dropped = {};
	uint64_t kept;

	if (!wanted_bits(alias) || !kept_by_rules(rules, cpuid, alias, &kept))
		return;
	vec_each(term, &alias->terms) {
		const struct field *field = filter_field(alias, term);

		if (field && bits_of(field, term) & ~kept)
			vec_push(arena, &dropped, term->name);
	}
	if (!dropped.n)
		return;
	alias->left_out = REASON_KNOWN_WRONG;
	alias->why = arena_printf(
		arena, "The driver cannot set %s for this event, and would count without it.",
		text_join(arena, &dropped, " or "));
}
