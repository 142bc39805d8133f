// SPDX-License-Identifier: GPL-2.0-only
#include "imc/edit.h"

#include <endian.h>

#include "util/text.h"

static const char *free_name(struct arena *arena, const struct dt_node *parent, const char *base,
			     const char *address)
{
	const char *name = arena_printf(arena, "%s%s", base, address);

	for (uint32_t n = 2; dt_child(parent, name); n++)
		name = arena_printf(arena, "%s-%" PRIu32 "%s", base, n, address);
	return name;
}

static size_t users_of(struct arena *arena, struct dt_node *root, const struct dt_node *list)
{
	struct dt_nodes nodes = {};
	size_t users = 0;

	dt_flatten(arena, root, &nodes);
	vec_each(node, &nodes)
		users += (*node)->events == list;
	return users;
}

static void attach_list(struct arena *arena, struct dt_node *root, struct dt_node *unit,
			struct dt_node *list)
{
	list->name = free_name(arena, root,
			       arena_printf(arena, "%.150s-events", dt_base_name(arena, unit)), "");
	vec_push(arena, &root->children, list);
	dt_unset(unit, "events");
	unit->events = list;
}

/* A list that is shared is copied first. */
static struct dt_node *own_list(struct arena *arena, struct dt_node *root, struct dt_node *unit)
{
	struct arena scratch = {};

	if (!unit->events) {
		attach_list(arena, root, unit, dt_add_node(arena, NULL, "", unit->loc));
		dt_set_u32(arena, unit->events, "#address-cells", 1);
		dt_set_u32(arena, unit->events, "#size-cells", 1);
	} else if (users_of(&scratch, root, unit->events) > 1) {
		attach_list(arena, root, unit, dt_copy(arena, unit->events));
	}
	arena_free(&scratch);
	return unit->events;
}

static const char *prefix_of(const struct dt_node *unit)
{
	const char *prefix = dt_string(unit, "events-prefix");

	return prefix ? prefix : "";
}

struct dt_node *imc_find_event(const struct dt_node *unit, const char *alias)
{
	const size_t length = strlen(prefix_of(unit));
	struct dt_node *found = NULL;

	if (!unit->events || strncasecmp(alias, prefix_of(unit), length) != 0)
		return NULL;
	vec_each(node, &unit->events->children) {
		const char *name = dt_string(*node, "event-name");

		if (name &&
		    (found ? !strcmp(name, alias + length) : !strcasecmp(name, alias + length)))
			found = *node;
	}
	return found;
}

/* Moves the prefix into the events' names, for an alias that does not start with it. */
static void spell_out_prefix(struct arena *arena, struct dt_node *unit)
{
	vec_each(node, &unit->events->children)
		if (dt_string(*node, "event-name"))
			dt_set_string(arena, *node, "event-name",
				      arena_printf(arena, "%s%s", prefix_of(unit),
						   dt_string(*node, "event-name")));
	dt_set_string(arena, unit, "events-prefix", "");
}

/* Sets the first cell of reg, and the unit address with it. */
static void move_node(struct arena *arena, struct dt_node *parent, struct dt_node *node,
		      uint32_t address)
{
	const struct dt_property *reg = dt_property(node, "reg");
	const uint32_t cell = htobe32(address);
	const char *base = dt_base_name(arena, node);

	if (reg && reg->size >= sizeof(cell))
		dt_set(arena, node, "reg",
		       memcpy(arena_copy(arena, reg->data, reg->size), &cell, sizeof(cell)),
		       reg->size);
	else
		dt_set_cells(arena, node, "reg", (const uint32_t[]){ address, IMC_COUNTER_BYTES },
			     2);
	node->name = "";
	node->name = free_name(arena, parent, base, arena_printf(arena, "@%" PRIx32, address));
}

/* Moves the unit's base into its events' offsets, for a counter that lies below it. */
static void spell_out_base(struct arena *arena, struct dt_node *root, struct dt_node *unit,
			   uint32_t base)
{
	uint32_t offset;

	vec_each(node, &unit->events->children)
		if (dt_u32(*node, "reg", &offset))
			(*node)->name = dt_base_name(arena, *node);
	vec_each(node, &unit->events->children)
		if (dt_u32(*node, "reg", &offset))
			move_node(arena, unit->events, *node, base + offset);
	move_node(arena, root, unit, 0);
}

/* What the unit already says need not be said again. */
static void set_own(struct arena *arena, const struct dt_node *unit, struct dt_node *node,
		    const char *property, const char *text)
{
	dt_unset(node, property);
	if (text && !text_same(text, dt_string(unit, property)))
		dt_set_string(arena, node, property, text);
}

void imc_put_event(struct arena *arena, struct dt_node *root, struct dt_node *unit,
		   const struct event *event, uint32_t value)
{
	struct dt_node *list = own_list(arena, root, unit),
		       *node = imc_find_event(unit, event->name);
	const char *description = event->brief ? event->brief : event->description;
	uint32_t base = 0;

	if (!dt_u32(unit, "reg", &base) || value < base) {
		spell_out_base(arena, root, unit, base);
		base = 0;
	}
	if (!dt_string(unit, "events-prefix") ||
	    (!node &&
	     (!text_starts(event->name, prefix_of(unit)) || !strcmp(event->name, prefix_of(unit)))))
		spell_out_prefix(arena, unit);
	if (!node) {
		node = dt_add_node(arena, list, "event", event->loc);
		dt_set_string(arena, node, "event-name", event->name + strlen(prefix_of(unit)));
	}
	node->loc = event->loc;
	move_node(arena, list, node, value - base);
	set_own(arena, unit, node, "scale", event->scale);
	set_own(arena, unit, node, "unit", event->measure);
	if (description)
		dt_set_string(arena, node, "desc", description);
}

void imc_rename_events(struct arena *arena, struct dt_node *root, struct dt_node *unit,
		       const char *const *aliases)
{
	struct dt_node *list = own_list(arena, root, unit);
	size_t kept = 0;

	for (size_t i = 0; i < list->children.n; i++)
		if (aliases[i] && !text_starts(aliases[i], prefix_of(unit)))
			spell_out_prefix(arena, unit);
	for (size_t i = 0; i < list->children.n; i++) {
		if (!aliases[i])
			continue;
		dt_set_string(arena, list->children.v[i], "event-name",
			      aliases[i] + strlen(prefix_of(unit)));
		list->children.v[kept++] = list->children.v[i];
	}
	list->children.n = kept;
	if (kept)
		return;
	/* The kernel cannot take an empty list, and can take a unit with none. */
	dt_remove_child(root, list);
	unit->events = NULL;
}

void imc_import_unit(struct arena *arena, struct dt_node *root, const struct dt_node *unit)
{
	struct dt_node *copy = dt_copy(arena, unit);

	copy->name = free_name(arena, root, dt_base_name(arena, unit),
			       unit->name + strcspn(unit->name, "@"));
	vec_push(arena, &root->children, copy);
	if (unit->events)
		attach_list(arena, root, copy, dt_copy(arena, unit->events));
}

static bool same_cell(const struct dt_node *a, const struct dt_node *b, const char *property)
{
	uint32_t one = 0, other = 0;

	return dt_u32(a, property, &one) == dt_u32(b, property, &other) && one == other;
}

struct dt_node *imc_add_nest_unit(struct arena *arena, struct dt_node *root, const char *name,
				  struct loc loc)
{
	static const char *const shared[] = { "compatible", "type",    "size",	   "offset",
					      "cb_offset",  "chip-id", "base-addr" };
	const struct imc_units units = imc_units(arena, root);
	const struct dt_node *like = NULL;
	struct dt_node *node;

	vec_each(unit, &units) {
		if (unit->type != IMC_NEST || unit->lost)
			continue;
		if (like && (!same_cell(like, unit->node, "offset") ||
			     !same_cell(like, unit->node, "size")))
			return NULL;
		like = unit->node;
	}
	if (!like || !dt_node_name_valid(name) || strchr(name, '@'))
		return NULL;
	node = dt_add_node(arena, root, name, loc);
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (dt_property(like, shared[i]))
			vec_push(arena, &node->properties, *dt_property(like, shared[i]));
	return node;
}

void imc_set_chips(struct arena *arena, struct dt_node *root, const struct imc_chips *chips)
{
	const struct imc_units units = imc_units(arena, root);
	VEC(uint32_t) ids = {}, addresses = {};

	vec_each(chip, chips) {
		vec_push(arena, &ids, chip->id);
		vec_push(arena, &addresses, (uint32_t)(chip->base >> 32));
		vec_push(arena, &addresses, (uint32_t)chip->base);
	}
	vec_each(unit, &units) {
		if (unit->type != IMC_NEST || !chips->n)
			continue;
		dt_set_cells(arena, unit->node, "chip-id", ids.v, ids.n);
		dt_set_cells(arena, unit->node, "base-addr", addresses.v, addresses.n);
	}
}
