// SPDX-License-Identifier: LGPL-2.1-only
/*
 * An update's metric takes the place of an earlier one only if it makes nothing worse. It then
 * keeps the earlier one's name, groups and whatever else it says nothing of.
 */
#include <math.h>

#include "metric/metrics.h"
#include "util/text.h"

static bool is_vendors(const struct formula *formula)
{
	return formula->metric->given.n;
}

static bool has_value(struct metric_table *table, struct formula *formula)
{
	struct walk walk = walk_of(table, formula);

	walk_formula(&walk, formula, &formula->value);
	return !walk_unsupported(&walk) && !walk.unknown && !isnan(formula->scale);
}

static const char *plain_unit(const struct metric_table *table, const struct formula *formula)
{
	const struct metric_rule *rule =
		metric_rule(table->metric_rules, RULES_UNITS, formula->unit, NULL);

	return rule ? rule->means : formula->unit;
}

/* A threshold is written for the scale of its own source's formulas, so it cannot be handed on. */
static bool is_worse(struct metric_table *table, struct formula *newer, struct formula *older)
{
	const bool differs = strcasecmp(plain_unit(table, newer), plain_unit(table, older)) != 0 ||
			     (older->threshold.key && !newer->threshold.key);

	return ((is_vendors(newer) && differs) || !has_value(table, newer)) &&
	       has_value(table, older);
}

static void inherit(struct arena *arena, struct formula *newer, const struct formula *older)
{
	struct metric *metric = arena_copy(arena, newer->metric, sizeof(*metric));
	const struct keys theirs = metric_all_keys(arena, older->metric);
	const struct strings own_groups = newer->groups;
	struct keys kept = {};

	vec_each(key, &theirs)
		if (strcasecmp(key->name, "MetricThreshold") != 0 &&
		    strcasecmp(key->name, "ScaleUnit") != 0)
			vec_push(arena, &kept, *key);
	metric->keys = metric_all_keys(arena, metric);
	metric->keys = keys_merged(arena, &kept, &metric->keys);
	newer->metric = metric;
	if (!is_vendors(newer) && own_groups.n)
		return;
	/* The first group that names a parent gives the place in the top-down tree. */
	newer->groups = text_split(arena, text_join(arena, &older->groups, ";"), ";");
	vec_each(group, &own_groups)
		if (!formula_is_in(newer, *group))
			vec_push(arena, &newer->groups, *group);
	if (!is_vendors(newer))
		return;
	/* A vendor's file has no more than a part of this. */
	if (metric_text(older->metric, "PublicDescription"))
		keys_set(arena, &metric->keys, "PublicDescription",
			 metric_text(older->metric, "PublicDescription"));
	if (!strcasecmp(newer->unit, older->unit) || !*older->unit)
		return;
	newer->unit = older->unit;
	keys_set(arena, &metric->keys, "ScaleUnit",
		 arena_printf(arena, "%g%s", newer->scale, newer->unit));
}

void metrics_merge_updates(struct metric_table *table, const struct formulas *all)
{
	vec_each(item, all) {
		struct formula *newer = *item, *older = newer->earlier;

		while (older && older->yielded)
			older = older->earlier;
		if (!older || !newer->metric->updating)
			continue;
		if (!is_worse(table, newer, older)) {
			older->replaced = true;
			inherit(table->arena, newer, older);
			continue;
		}
		older->replaced = newer->replaced;
		newer->replaced = newer->yielded = true;
	}
}
