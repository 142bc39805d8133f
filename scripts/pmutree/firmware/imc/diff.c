// SPDX-License-Identifier: GPL-2.0-only
/* Compares the versions and units of two IMC catalogs. diff.c compares their events. */
#include "review/diff.h"

/* These properties say where a unit's counters are. */
static const char *const unit_properties[] = { "type", "offset", "size", "reg", "cb_offset" };
/* Firmware adds these properties, so their absence from a catalog is no difference. */
static const char *const chip_properties[] = { "chip-id", "base-addr" };

static const char *value_of(struct arena *arena, const struct dt_node *node, const char *name)
{
	const struct dt_property *property = dt_property(node, name);
	struct strings cells = {};

	if (!property)
		return NULL;
	if (dt_is_text(property))
		return property->data;
	if (!strcmp(name, "type") && property->size == sizeof(uint32_t) &&
	    imc_type_name(dt_cell(property, 0)))
		return imc_type_name(dt_cell(property, 0));
	for (size_t i = 0; i < property->size / sizeof(uint32_t); i++)
		vec_push(arena, &cells, arena_printf(arena, "0x%" PRIx32, dt_cell(property, i)));
	for (size_t i = cells.n * sizeof(uint32_t); i < property->size; i++)
		vec_push(arena, &cells, arena_printf(arena, "%02x", (uint8_t)property->data[i]));
	return text_join(arena, &cells, " ");
}

static void compare(struct arena *arena, const struct dt_node *old, const struct dt_node *new,
		    const char *name, struct changes *changes)
{
	vec_each(change, changes)
		if (!strcmp(change->what, name))
			return;
	changes_note(arena, changes, name, value_of(arena, old, name), value_of(arena, new, name));
}

static void compare_all(struct arena *arena, const struct dt_node *old, const struct dt_node *new,
			struct changes *changes)
{
	vec_each(property, &old->properties)
		compare(arena, old, new, property->name, changes);
	vec_each(property, &new->properties)
		compare(arena, old, new, property->name, changes);
}

/* A PMU's name changes with its unit's type, so units are paired by the names of their nodes. */
static struct map by_name(struct arena *arena, const struct imc_units *units)
{
	struct map named = {};

	vec_each(unit, units) {
		const char *name = dt_base_name(arena, unit->node);

		if (!map_get(&named, name))
			*map_slot(arena, &named, name) = unit;
	}
	return named;
}

static void add_unit(struct arena *arena, const struct imc_unit *old, const struct imc_unit *new,
		     bool all_keys, struct differences *found)
{
	const struct imc_unit *shown = new ? new : old;
	const char *name = dt_base_name(arena, shown->node);
	struct changes changes = {};

	for (size_t i = 0; old && new &&i < ARRAY_SIZE(unit_properties); i++)
		compare(arena, old->node, new->node, unit_properties[i], &changes);
	for (size_t i = 0; old && new &&i < ARRAY_SIZE(chip_properties); i++)
		if (dt_property(old->node, chip_properties[i]) &&
		    dt_property(new->node, chip_properties[i]))
			compare(arena, old->node, new->node, chip_properties[i], &changes);
	if (old && new &&all_keys)
		compare_all(arena, old->node, new->node, &changes);
	/* An added or removed unit that has events is reported through its events. */
	if (changes.n || (!(old && new) && !shown->node->events))
		vec_push(arena, found,
			 (struct difference){ "unit", shown->pmu ? shown->pmu : name, name,
					      old ? old->node->name : NULL,
					      new ? new->node->name : NULL, shown->node->loc,
					      changes });
}

void diff_catalogs(struct arena *arena, struct dt_node *old, struct dt_node *new, bool all_keys,
		   struct differences *found)
{
	const struct imc_units before = imc_units(arena, old), after = imc_units(arena, new);
	const struct map olds = by_name(arena, &before), news = by_name(arena, &after);
	struct changes changes = {};

	compare(arena, old, new, "version-id", &changes);
	if (changes.n)
		vec_push(arena, found,
			 (struct difference){ "catalog", "imc", IMC_NODE, "", "", new->loc,
					      changes });
	vec_each(unit, &before)
		if (map_get(&olds, dt_base_name(arena, unit->node)) == unit)
			add_unit(arena, unit, map_get(&news, dt_base_name(arena, unit->node)),
				 all_keys, found);
	vec_each(unit, &after)
		if (!map_get(&olds, dt_base_name(arena, unit->node)))
			add_unit(arena, NULL, unit, all_keys, found);
}
