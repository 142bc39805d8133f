// SPDX-License-Identifier: GPL-2.0-only
/* What only the driver or a correction can tell of an event. */
#include "query/query.h"

#include "core/checks.h"
#include "source/cpuid.h"
#include "util/text.h"

#define MOST_COUNTERS 64
#define FIXED_PREFIX "fixed counter"

static bool rule_is_for(const struct filter_rule *rule, const struct alias *alias)
{
	vec_each(term, &rule->terms)
		if (strcmp(term->name, "config1") != 0 &&
		    terms_value(&alias->terms, term->name) != term->value)
			return false;
	return true;
}

/*
 * The bits of config1 that reach the PMU. Without a rule, those are the bits that it has terms for.
 */
static uint64_t kept_bits(const struct metric_table *table, const struct alias *alias)
{
	const struct pmu *pmu = alias->group->pmus.v[0];
	const char *cpuid = table->cpuid;
	bool has_rules = false;
	uint64_t kept = 0;

	vec_each(rule, &table->rules->filters) {
		if (!cpuid || !pmu_name_matches(rule->pmu, pmu->name) ||
		    !cpuid_matches(cpuid_arch(cpuid), rule->cpus, cpuid))
			continue;
		has_rules = true;
		kept |= rule_is_for(rule, alias) ? terms_value(&rule->terms, "config1") : 0;
	}
	vec_each(field, pmu->format)
		kept |= !has_rules && field->word == 1 ? field->mask : 0;
	return kept;
}

void check_encoding(struct ctx *ctx, const struct metric_table *table, const struct alias *alias,
		    const char *name, struct loc loc)
{
	const struct fault *fault = alias->event->fault;
	const uint64_t lost = alias->encoded && alias->config[1] &&
					      text_starts(alias->group->name, UNCORE_PREFIX) ?
				      alias->config[1] & ~kept_bits(table, alias) :
				      0;

	if (fault)
		diag_finding(ctx, CHECK_KNOWN_FAULT, loc, "%s: %s (%s)", name, fault->kind->why,
			     fault->kind->name);
	if (lost && !(fault && ctx->diag->severity[CHECK_KNOWN_FAULT]))
		diag_finding(ctx, CHECK_MASKED_FILTER, loc,
			     "%s: for this event the driver of %s drops the bits %#" PRIx64
			     " of config1",
			     name, alias->group->name, lost);
}

/* The highest programmable counter that the text names, or -1. False if it is malformed. */
static bool parse_counters(const char *text, int64_t *highest)
{
	*highest = -1;
	if (!strncasecmp(text, FIXED_PREFIX, strlen(FIXED_PREFIX)))
		return text_only(text + strlen(FIXED_PREFIX), DIGITS " ");
	if (!strcasecmp(text, "fixed"))
		return true;
	for (const char *at = text;; at++) {
		char *end;
		const int64_t number = strtoll(at, &end, 10);

		if (end == at || number < 0 || number >= MOST_COUNTERS)
			return false;
		*highest = number > *highest ? number : *highest;
		at = end + strspn(end, " ");
		if (*at != ',')
			return !*at;
	}
}

/* @counts has counter.json's number of programmable counters for each PMU. */
static void check_counter(struct ctx *ctx, const struct map *counts, const struct event *event)
{
	const struct key *key = keys_find(&event->keys, "Counter");
	const char *count = map_get(counts, event->pmu);
	int64_t highest;
	uint64_t number;

	if (!key || !*key->text || (key->literal && !keys_text(&event->keys, key->name)))
		return;
	if (!parse_counters(text_trim(arena_strdup(ctx->arena, key->text)), &highest))
		diag_finding(
			ctx, CHECK_BAD_COUNTER, key->loc,
			"%s: Counter \"%s\" is neither a list of counters' numbers nor a fixed counter",
			event->name, key->text);
	else if (count && text_to_number(count, &number) && highest >= (int64_t)number &&
		 !text_ends(event->pmu, "_free_running"))
		diag_finding(ctx, CHECK_BAD_COUNTER, key->loc,
			     "%s: Counter names counter %" PRId64
			     ", and CountersNumGeneric gives %s only %s",
			     event->name, highest, event->pmu, count);
}

void check_events(struct ctx *ctx, const struct metric_table *table, const struct list *list)
{
	struct map counts = {};

	vec_each(listing, &list->listings)
		if (listing->kind == LISTING_COUNTERS)
			*map_slot(ctx->arena, &counts, listing->pmu) =
				(void *)keys_text(&listing->keys, "CountersNumGeneric");
	vec_each(alias, &table->tree->aliases) {
		const struct event *event = (*alias)->event;

		check_counter(ctx, &counts, event);
		check_encoding(ctx, table, *alias, event->name, event->loc);
	}
}
