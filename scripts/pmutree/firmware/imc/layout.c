// SPDX-License-Identifier: GPL-2.0-only
#include "firmware/imc/layout.h"

#include <string.h>

static int by_offset(const void *left, const void *right)
{
	const struct imc_counter *a = left, *b = right;

	if (a->offset != b->offset)
		return (a->offset > b->offset) - (a->offset < b->offset);
	return strcmp(a->name, b->name);
}

uint32_t unit_cell(const struct imc_unit *unit, const char *property)
{
	uint32_t value = 0;

	dt_u32(unit->node, property, &value);
	return value;
}

struct imc_layout layout_of(struct arena *arena, const struct imc_units *units,
			    const struct imc_unit *unit)
{
	struct imc_layout layout = { arena, unit };

	vec_each(other, units) {
		/*
		 * Nest units with one offset share their memory. A trace event's number is no
		 * place.
		 */
		if (!other->node->events || other->type == IMC_TRACE ||
		    (other != unit &&
		     (other->lost || unit->type != IMC_NEST || other->type != IMC_NEST ||
		      unit_cell(other, "offset") != unit_cell(unit, "offset"))))
			continue;
		vec_each(node, &other->node->events->children) {
			struct imc_counter counter = { other };
			struct event event;

			if (!imc_event(arena, other, *node, &event))
				continue;
			counter.name = event.name;
			counter.offset = terms_value(&event.terms, "event");
			vec_push(arena, &layout.all, counter);
			if (other == unit)
				vec_push(arena, &layout.own, counter);
		}
	}
	vec_sort(&layout.own, by_offset);
	vec_sort(&layout.all, by_offset);
	return layout;
}

/* Units show a counter that they have in common under one name, which is no overlap. */
bool imc_counters_overlap(const struct imc_counter *a, const struct imc_counter *b)
{
	return a->offset < b->offset + IMC_COUNTER_BYTES &&
	       b->offset < a->offset + IMC_COUNTER_BYTES && strcmp(a->name, b->name) != 0;
}

struct strings layout_rivals(const struct imc_layout *layout, const struct imc_counter *counter)
{
	struct strings rivals = {};

	vec_each(other, &layout->all)
		if (imc_counters_overlap(counter, other))
			vec_push(layout->arena, &rivals,
				 arena_printf(layout->arena, "%s/%s", other->unit->pmu,
					      other->name));
	return rivals;
}
