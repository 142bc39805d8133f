// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Intel's descriptions of metrics name the events to sample with. The names come from a sheet that
 * is shared by many CPUs, so some are another generation's, and some end in a flag.
 */
#include "metric/metrics.h"
#include "util/text.h"

#define PRECISE_SUFFIX "_PS"

static const struct encoding *usable_event(struct metric_table *table,
					   const struct formula *formula, const char *name)
{
	const struct encodings encodings = metric_events_named(table, name);

	for (size_t i = 0; i < encodings.n; i++)
		if (encoding_is_usable(encodings.v[i]) &&
		    (!strcmp(encodings.v[i]->event->pmu, formula->metric->pmu) ||
		     !strcmp(formula->metric->pmu, CORE_PMU)))
			return encodings.v[i];
	return NULL;
}

static const struct encoding *event_meant(struct metric_table *table, const struct formula *formula,
					  const char *name)
{
	const struct encoding *encoding = usable_event(table, formula, name);

	vec_each(rule, &table->metric_rules->tables[RULES_SAMPLES]) {
		const char *at = strstr(name, rule->glob);

		if (!encoding && at)
			encoding = usable_event(table, formula,
						arena_printf(table->arena, "%.*s%s%s",
							     (int)(at - name), name, rule->means,
							     at + strlen(rule->glob)));
	}
	return encoding;
}

/* The names that follow SAMPLE_WITH in the text, up to the end of that sentence. */
static struct strings names_in(struct arena *arena, const char *start, const char **rest)
{
	const char *end = strstr(start, ". ");

	*rest = end ? end + 2 : "";
	end = end ? end : start + strlen(start) - text_ends(start, ".");
	return text_split(arena, arena_copy(arena, start, (size_t)(end - start)), ";");
}

struct sample_events sample_events_named(struct metric_table *table, const struct formula *formula,
					 struct strings names)
{
	struct sample_events events = {};
	struct map seen = {};

	vec_each(name, &names) {
		const size_t length = strcspn(*name, ":");
		char *bare = arena_copy(table->arena, *name, length);
		struct sample_event event = { usable_event(table, formula, bare),
					      text_starts(*name + length, ":p") };

		if (!event.encoding && text_ends(bare, PRECISE_SUFFIX)) {
			bare[length - strlen(PRECISE_SUFFIX)] = '\0';
			event.precise = true;
		}
		event.encoding = event_meant(table, formula, bare);
		if (event.encoding && map_add(table->arena, &seen, event.encoding->name))
			vec_push(table->arena, &events, event);
	}
	return events;
}

struct sample_events formula_sample_events(struct metric_table *table,
					   const struct formula *formula)
{
	const char *text = metric_text(formula->metric, "PublicDescription"), *rest;
	const char *start = text ? strstr(text, SAMPLE_WITH) : NULL;

	if (!start)
		return (struct sample_events){};
	return sample_events_named(table, formula,
				   names_in(table->arena, start + strlen(SAMPLE_WITH), &rest));
}

const char *formula_description(struct metric_table *table, const struct formula *formula)
{
	const char *text = metric_text(formula->metric, "PublicDescription"), *rest;
	const char *start = text ? strstr(text, SAMPLE_WITH) : NULL;
	const struct sample_events events = formula_sample_events(table, formula);
	struct arena *arena = table->arena;
	struct strings names = {};

	if (!start || table->corrector->how != CORRECT_ALL)
		return text;
	names_in(arena, start + strlen(SAMPLE_WITH), &rest);
	vec_each(event, &events)
		vec_push(arena, &names, event->encoding->event->name);
	if (names.n)
		rest = arena_printf(arena, SAMPLE_WITH "%s. %s", text_join(arena, &names, ";"),
				    rest);
	return text_trim(arena_printf(arena, "%.*s%s", (int)(start - text), text, rest));
}
