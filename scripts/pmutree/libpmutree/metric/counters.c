// SPDX-License-Identifier: LGPL-2.1-only
/* What can count at once on one PMU: its counters, and the registers that events share. */
#include "metric/plan.h"
#include "util/text.h"

#define NR_COUNTERS 64
#define FIRST_FIXED 32
#define INTEL_CYCLES 0x3c
#define SLOTS_CONFIG 0x400
#define FIRST_TOP_DOWN_CONFIG 0x8000
#define LAST_TOP_DOWN_CONFIG 0x8f00

/* Masks with a bit for each counter. Fixed counters have the upper half. */
struct counters {
	uint64_t general, of_cycles;
};

static uint64_t mask_of(struct arena *arena, const struct event *event)
{
	const char *text = keys_text(&event->keys, "Counter");
	const struct strings items = text_split(arena, text, ", ");
	const bool fixed = items.n && !strcasecmp(items.v[0], "fixed");
	uint64_t mask = 0, number;

	vec_each(item, &items)
		if (text_to_number(*item, &number) && number < (fixed ? FIRST_FIXED : NR_COUNTERS))
			mask |= BIT(number + (fixed ? FIRST_FIXED : 0));
	return fixed && !mask ? BIT(FIRST_FIXED) : mask;
}

/* A PMU has the counters that its events name. Where lists name none, a rule gives their number. */
static const struct counters *counters_of(struct plan *plan, const struct pmu *pmu)
{
	const struct metric_table *table = plan->table;
	void **slot = map_slot(table->arena, &plan->counters, pmu->name);
	struct counters *counters = *slot;
	const struct metric_rule *rule;
	uint64_t count;

	if (counters)
		return counters;
	*slot = counters = arena_new(table->arena, struct counters);
	rule = metric_rule(table->metric_rules, RULES_COUNTERS, pmu_family(table->arena, pmu->name),
			   table->cpuid);
	if (rule && text_to_number(rule->means, &count) && count < FIRST_FIXED) {
		counters->general = BIT(count) - 1;
		return counters;
	}
	vec_each(encoding, table->events) {
		uint64_t mask;

		if (!(*encoding)->encoded || !group_has((*encoding)->group, pmu))
			continue;
		mask = mask_of(table->arena, (*encoding)->event);
		counters->general |= mask & (BIT(FIRST_FIXED) - 1);
		if (mask >> FIRST_FIXED && (*encoding)->config[0] == INTEL_CYCLES)
			counters->of_cycles = mask;
	}
	return counters;
}

bool counters_are_known(struct plan *plan, const struct reference *reference)
{
	const struct pmu_group *group = reference->group;

	return group->pmus.n && counters_of(plan, group->pmus.v[0])->general;
}

enum role counters_role(const struct reference *reference)
{
	const struct encoding *own_encoding = reference->own_encoding;

	/* Only Intel's core PMUs have a term for the front end's register. */
	if (!own_encoding || !format_find(own_encoding->group->pmus.v[0]->format, "frontend"))
		return ROLE_PLAIN;
	if (own_encoding->config[0] == SLOTS_CONFIG)
		return ROLE_SLOTS;
	return own_encoding->config[0] >= FIRST_TOP_DOWN_CONFIG &&
			       own_encoding->config[0] <= LAST_TOP_DOWN_CONFIG &&
			       !(own_encoding->config[0] & 0xff) ?
		       ROLE_TOP_DOWN :
		       ROLE_PLAIN;
}

static uint64_t allowed(struct arena *arena, const struct counters *counters,
			const struct reference *reference)
{
	const struct event *event = reference->encoding ? reference->encoding->event : NULL;
	const uint64_t mask = event ? mask_of(arena, event) : 0;

	if (counters_role(reference) == ROLE_SLOTS)
		return BIT(NR_COUNTERS - 1);
	if (!mask)
		return counters->general;
	/* A core's fixed event that has a real code can count on any counter. */
	if (mask >> FIRST_FIXED && reference->group->pmus.v[0]->core &&
	    terms_value(&event->terms, "event"))
		return mask | counters->general;
	return mask;
}

struct matching {
	uint64_t masks[NR_COUNTERS + 1], tried;
	size_t count;
	/* For each counter, one more than the index of the event that has it. */
	size_t owners[NR_COUNTERS];
};

/* An event takes a free counter, or one whose owner can move to another. */
static bool assign_counter(struct matching *matching, size_t event)
{
	for (size_t counter = 0; counter < NR_COUNTERS; counter++) {
		if (!(matching->masks[event] & ~matching->tried & BIT(counter)))
			continue;
		matching->tried |= BIT(counter);
		if (!matching->owners[counter] ||
		    assign_counter(matching, matching->owners[counter] - 1)) {
			matching->owners[counter] = event + 1;
			return true;
		}
	}
	return false;
}

static bool add_assigned(struct matching *matching, uint64_t mask)
{
	matching->masks[matching->count] = mask;
	matching->tried = 0;
	return assign_counter(matching, matching->count++);
}

/* The term that has an event's config1, which is one register for the whole PMU. */
static const char *register_of(const struct encoding *own_encoding)
{
	const struct pmu *pmu = own_encoding ? own_encoding->group->pmus.v[0] : NULL;

	if (!pmu || !own_encoding->config[1])
		return NULL;
	vec_each(term, &own_encoding->terms)
		if (pmu->core && format_find(pmu->format, term->name)->word == 1)
			return term->name;
	return "config1";
}

static bool registers_hold(struct arena *arena, const struct references *events)
{
	vec_each(event, events) {
		const char *name = register_of((*event)->own_encoding);
		struct map values = {};

		for (size_t i = 0; name && i < events->n; i++)
			if (text_same(register_of(events->v[i]->own_encoding), name))
				map_add(arena, &values,
					arena_printf(arena, "%" PRIx64,
						     events->v[i]->own_encoding->config[1]));
		/* A core has two registers for offcore responses. */
		if (name && values.n > (text_starts(name, "off") ? 2 : 1))
			return false;
	}
	return true;
}

bool counters_hold(struct plan *plan, const struct references *events)
{
	const struct pmu *pmu = events->v[0]->group->pmus.v[0];
	const struct counters *counters = counters_of(plan, pmu);
	struct arena *arena = plan->table->arena;
	struct matching matching = {};
	size_t general = 0;
	bool alone = false;

	/* A group that needs the watchdog's counter opens, and then never counts. */
	if (pmu->core && plan->table->topology.watchdog)
		add_assigned(&matching, counters->of_cycles | counters->general);
	vec_each(event, events) {
		const uint64_t mask = allowed(arena, counters, *event);

		if (counters_role(*event) == ROLE_TOP_DOWN)
			continue;
		if (!add_assigned(&matching, mask))
			return false;
		general += !(mask >> FIRST_FIXED);
		alone |= (*event)->encoding &&
			 keys_flag(&(*event)->encoding->event->keys, "TakenAlone");
	}
	return !(alone && general > 1) && registers_hold(arena, events);
}
