// SPDX-License-Identifier: GPL-2.0-only
/* Checks an event's counters, the filter bits that its driver drops, and its known faults. */
#include "review/check.h"
#include "tree/tree.h"

#define MOST_COUNTERS 64
#define FIXED_PREFIX "fixed counter"

void check_faults(struct ctx *ctx, const struct fault *fault, const char *name, struct loc loc)
{
	for (; fault; fault = fault->next)
		diag_finding(ctx, CHECK_KNOWN_FAULT, loc, "%s: %s (%s)", name, fault->kind->why,
			     fault->kind->name);
}

void check_encoding(struct ctx *ctx, const struct metric_table *table, const struct encoding *alias,
		    const char *name, struct loc loc)
{
	const struct fault *fault = alias->event->fault;
	const uint64_t lost = encode_dropped_bits(table->rules, table->cpuid, alias);

	check_faults(ctx, fault, name, loc);
	if (lost && !(fault && ctx->diag->severity[CHECK_KNOWN_FAULT]))
		diag_finding(ctx, CHECK_MASKED_FILTER, loc,
			     "%s: for this event the driver of %s drops the bits %#" PRIx64
			     " of config1",
			     name, alias->group->name, lost);
}

/*
 * Sets *@highest to the highest programmable counter in the text, or to -1. Returns false if the
 * text is malformed.
 */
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
	vec_each(alias, table->events) {
		const struct event *event = (*alias)->event;

		check_counter(ctx, &counts, event);
		check_encoding(ctx, table, *alias, event->name, event->loc);
	}
}
