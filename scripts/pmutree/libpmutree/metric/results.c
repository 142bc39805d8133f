// SPDX-License-Identifier: GPL-2.0-only
/* A line's value, from the counts of its own group's events. */
#include "metric/results.h"

#include <math.h>

struct computation {
	const struct plan *plan;
	const struct sample *sample;
	struct result result;
};

static double missing(struct computation *computation, const struct reference *reference,
		      const char *why)
{
	if (!computation->result.cause)
		computation->result.cause = arena_printf(computation->plan->table->arena, "%s: %s",
							 reference->name, why);
	return NAN;
}

static double count_of(void *data, const struct reference *reference)
{
	struct computation *computation = data;
	const struct line *line = computation->result.line;
	const struct reading *reading = NULL;

	if (reference->kind != COUNT_EVENT)
		return isnan(computation->sample->times[reference->kind]) ?
			       missing(computation, reference,
				       "it is known only for a whole run of a command") :
			       computation->sample->times[reference->kind];
	for (size_t i = 0; !reading && i < line->references.n; i++)
		if (line->references.v[i] == reference && line->members[i])
			reading = &computation->sample->readings[line->members[i]->number];
	if (!reading || reading->state == READING_ABSENT)
		return missing(computation, reference, "perf printed no count");
	if (reading->state == READING_REFUSED)
		return missing(computation, reference,
			       "not supported; the kernel would not count it");
	/* An event that was never enabled had its counter for all of no time. */
	if (reading->state == READING_NOT_COUNTED)
		return missing(
			computation, reference,
			reading->counted > 0 ?
				"not counted; the task did not run, or another event of its group was refused" :
				"not counted; it never got a counter, or the task never ran on its kind of core");
	if (reading->counted < computation->result.counted)
		computation->result.counted = reading->counted;
	return reading->value;
}

static struct walk walk_for(struct computation *computation)
{
	struct walk walk = plan_walk(computation->plan, computation->result.line);

	if (computation->sample->socket)
		walk.topology = topology_of_package(&walk.topology);
	walk.count = count_of;
	walk.data = computation;
	return walk;
}

static const char *remark_of(const struct walk *walk)
{
	struct arena *arena = walk->table->arena;

	vec_each(reference, &walk->references) {
		const struct event *event =
			(*reference)->own_encoding ? (*reference)->own_encoding->event : NULL;

		if (event && event->caveat)
			return arena_printf(arena, "%s: %s", event->name,
					    fault_text(arena, event->caveat));
		if ((*reference)->kind == COUNT_LATENCY)
			return "It uses the list's mean latency, which was not measured here.";
	}
	return NULL;
}

/* Not scaled, as thresholds take it. */
static double compute(struct computation *computation)
{
	struct result *result = &computation->result;
	struct formula *formula = result->line->formula;
	struct walk walk = walk_for(computation);
	double value;

	result->cause = result->line->unsupported;
	value = result->cause ? NAN : walk_formula(&walk, formula, &formula->value);
	if (isfinite(value)) {
		result->cause = NULL;
		result->remark = remark_of(&walk);
		return value;
	}
	if (!result->cause)
		result->cause = isnan(value) ? "its formula divides by zero on these counts" :
					       "its value is too large";
	return NAN;
}

static double value_of_other(void *data, struct formula *formula)
{
	const struct computation *user = data;
	struct computation other = { user->plan,
				     user->sample,
				     { plan_line(user->plan, user->result.line, formula) } };

	return other.result.line ? compute(&other) : NAN;
}

struct result result_of(const struct plan *plan, const struct sample *sample,
			const struct line *line)
{
	struct computation computation = { plan,
					   sample,
					   { .line = line, .counted = 1, .flagged = NAN } };
	struct formula *formula = line->formula;
	struct result result;
	struct walk walk;

	computation.result.value = compute(&computation) * formula->scale;
	result = computation.result;
	if (result.cause || !formula->threshold.key)
		return result;
	walk = walk_for(&computation);
	walk.metric = value_of_other;
	result.flagged = walk_formula(&walk, formula, &formula->threshold);
	if (!isnan(result.flagged))
		result.flagged = result.flagged != 0;
	return result;
}
