// SPDX-License-Identifier: LGPL-2.1-only
/*
 * The first two levels of a top-down tree divide the slots among their shares, so one share that is
 * impossible discredits the others. Deeper metrics are estimates that may overlap.
 */
#include "metric/plan.h"
#include "util/text.h"

/* Retiring, bad speculation, the front end and the back end. */
#define FEWEST_SHARES 4

static bool is_first_level(const struct metric_table *table, const struct formula *formula)
{
	return formula->is_share && !formula->parent && formula_is_top_down(formula) &&
	       metric_rule(table->metric_rules, RULES_FIRST_LEVEL, formula->name, table->cpuid);
}

/* How many shares the first level of the PMU has: the standard one, or else the vendor's. */
static size_t first_level_size(const struct metric_table *table, const char *pmu, bool is_standard)
{
	size_t size = 0;

	vec_each(formula, &table->formulas)
		size += !!(*formula)->rank == is_standard &&
			!strcmp((*formula)->metric->pmu, pmu) && is_first_level(table, *formula);
	return size;
}

static bool makes_whole(const struct plan *plan, const struct line *line)
{
	const struct formula *formula = line->formula;
	const size_t size = first_level_size(plan->table, formula->metric->pmu, formula->rank);
	size_t lines = 0;

	vec_each(other, &plan->lines)
		lines += (*other)->level == line->level;
	/* AMD has a fifth share, for a core's other thread. A guest may not see that thread. */
	if (formula->rank && first_level_size(plan->table, formula->metric->pmu, false) > size)
		return false;
	return !formula->parent && lines == size && size >= FEWEST_SHARES;
}

void plan_levels(struct plan *plan)
{
	struct arena *arena = plan->table->arena;
	struct map numbers = {};

	vec_each(item, &plan->lines) {
		const struct formula *formula = (*item)->formula, *parent = formula->parent;
		uint64_t *number;

		if (!formula->is_share || !is_first_level(plan->table, parent ? parent : formula))
			continue;
		number = map_need(arena, &numbers,
				  arena_printf(arena, "%s %p %d %d", (*item)->pmu,
					       (const void *)parent, !!formula->rank,
					       (*item)->whole_machine),
				  uint64_t);
		if (!*number)
			*number = numbers.n;
		(*item)->level = *number;
	}
	vec_each(line, &plan->lines)
		(*line)->makes_whole = (*line)->level && makes_whole(plan, *line);
}
