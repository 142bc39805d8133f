// SPDX-License-Identifier: LGPL-2.1-only
#include "imc/edit.h"

#include <endian.h>

#include "util/text.h"

/* A unit's events by event-name, exactly and in lower case, and by the names of their nodes. */
struct unit_index {
	struct map exact, lower, names;
};

static size_t *users_of(struct imc_editor *editor, const struct dt_node *list)
{
	return map_need(editor->arena, &editor->users, map_key_of(editor->arena, list), size_t);
}

struct imc_editor imc_edit(struct arena *arena, struct dt_node *root)
{
	struct imc_editor editor = { .arena = arena,
				     .root = root,
				     .names = dt_children(arena, root) };
	struct dt_nodes nodes = {};

	dt_flatten(arena, root, &nodes);
	vec_each(node, &nodes)
		if ((*node)->events)
			++*users_of(&editor, (*node)->events);
	return editor;
}

/* A node that has been renamed since no longer holds its old name. */
static bool is_taken(const struct map *names, const char *name)
{
	const struct dt_node *holder = map_get(names, name);

	return holder && !strcmp(holder->name, name);
}

static void give_name(struct arena *arena, struct map *names, struct dt_node *node,
		      const char *base, const char *address)
{
	const char *wanted = arena_printf(arena, "%s%s", base, address), *name = wanted;

	node->name = "";
	/* No node's name has a '/', so the count of namesakes can share the map. */
	while (is_taken(names, name))
		name = arena_printf(
			arena, "%s-%zu%s", base,
			++*map_need(arena, names, arena_printf(arena, "/%s", wanted), size_t) + 1,
			address);
	node->name = name;
	*map_slot(arena, names, name) = node;
}

static void index_event(struct arena *arena, struct unit_index *index, struct dt_node *node)
{
	const char *name = dt_string(node, "event-name");
	void **first;

	*map_slot(arena, &index->names, node->name) = node;
	if (!name)
		return;
	*map_slot(arena, &index->exact, name) = node;
	first = map_slot(arena, &index->lower, text_lower(arena, name));
	if (!*first)
		*first = node;
}

static struct unit_index *index_of(struct imc_editor *editor, const struct dt_node *unit)
{
	void **slot = map_slot(editor->arena, &editor->units, map_key_of(editor->arena, unit));

	if (*slot)
		return *slot;
	*slot = arena_new(editor->arena, struct unit_index);
	for (size_t i = 0; unit->events && i < unit->events->children.n; i++)
		index_event(editor->arena, *slot, unit->events->children.v[i]);
	return *slot;
}

static void forget_index(struct imc_editor *editor, const struct dt_node *unit)
{
	*map_slot(editor->arena, &editor->units, map_key_of(editor->arena, unit)) = NULL;
}

static void attach_list(struct imc_editor *editor, struct dt_node *unit, struct dt_node *list)
{
	struct arena *arena = editor->arena;

	give_name(arena, &editor->names, list,
		  arena_printf(arena, "%.150s-events", dt_base_name(arena, unit)), "");
	vec_push(arena, &editor->root->children, list);
	dt_unset(unit, "events");
	unit->events = list;
	*users_of(editor, list) = 1;
	forget_index(editor, unit);
}

/* A list that is shared is copied first. */
static struct dt_node *own_list(struct imc_editor *editor, struct dt_node *unit)
{
	struct arena *arena = editor->arena;

	if (!unit->events) {
		attach_list(editor, unit, dt_add_node(arena, NULL, "", unit->loc));
		dt_set_u32(arena, unit->events, "#address-cells", 1);
		dt_set_u32(arena, unit->events, "#size-cells", 1);
	} else if (*users_of(editor, unit->events) > 1) {
		--*users_of(editor, unit->events);
		attach_list(editor, unit, dt_copy(arena, unit->events));
	}
	return unit->events;
}

static const char *prefix_of(const struct dt_node *unit)
{
	const char *prefix = dt_string(unit, "events-prefix");

	return prefix ? prefix : "";
}

struct dt_node *imc_find_event(struct imc_editor *editor, const struct dt_node *unit,
			       const char *alias)
{
	const size_t length = strlen(prefix_of(unit));
	const struct unit_index *index = index_of(editor, unit);
	struct dt_node *found;

	if (strncasecmp(alias, prefix_of(unit), length) != 0)
		return NULL;
	found = map_get(&index->exact, alias + length);
	return found ? found : map_get(&index->lower, text_lower(editor->arena, alias + length));
}

/* Moves the prefix into the events' names, for an alias that does not start with it. */
static void spell_out_prefix(struct imc_editor *editor, struct dt_node *unit)
{
	struct arena *arena = editor->arena;

	forget_index(editor, unit);
	vec_each(node, &unit->events->children)
		if (dt_string(*node, "event-name"))
			dt_set_string(arena, *node, "event-name",
				      arena_printf(arena, "%s%s", prefix_of(unit),
						   dt_string(*node, "event-name")));
	dt_set_string(arena, unit, "events-prefix", "");
}

/* Sets the first cell of reg, and the unit address with it. */
static void move_node(struct arena *arena, struct map *names, struct dt_node *node,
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
	give_name(arena, names, node, base, arena_printf(arena, "@%" PRIx32, address));
}

/* Moves the unit's base into its events' offsets, for a counter that lies below it. */
static void spell_out_base(struct imc_editor *editor, struct dt_node *unit, uint32_t base)
{
	struct arena *arena = editor->arena;
	uint32_t offset;

	vec_each(node, &unit->events->children)
		if (dt_u32(*node, "reg", &offset))
			(*node)->name = dt_base_name(arena, *node);
	vec_each(node, &unit->events->children)
		if (dt_u32(*node, "reg", &offset))
			move_node(arena, &index_of(editor, unit)->names, *node, base + offset);
	move_node(arena, &editor->names, unit, 0);
}

/* What the unit already says need not be said again. */
static void set_own(struct arena *arena, const struct dt_node *unit, struct dt_node *node,
		    const char *property, const char *text)
{
	dt_unset(node, property);
	if (text && !text_same(text, dt_string(unit, property)))
		dt_set_string(arena, node, property, text);
}

void imc_put_event(struct imc_editor *editor, struct dt_node *unit, const struct event *event,
		   uint32_t value)
{
	struct arena *arena = editor->arena;
	struct dt_node *list = own_list(editor, unit),
		       *node = imc_find_event(editor, unit, event->name);
	const char *description = event_brief(event);
	uint32_t base = 0;

	if (!dt_u32(unit, "reg", &base) || value < base) {
		spell_out_base(editor, unit, base);
		base = 0;
	}
	if (!dt_string(unit, "events-prefix") ||
	    (!node &&
	     (!text_starts(event->name, prefix_of(unit)) || !strcmp(event->name, prefix_of(unit)))))
		spell_out_prefix(editor, unit);
	if (!node) {
		node = dt_add_node(arena, list, "event@", event->loc);
		dt_set_string(arena, node, "event-name", event->name + strlen(prefix_of(unit)));
		index_event(arena, index_of(editor, unit), node);
	}
	node->loc = event->loc;
	node->is_addition = !event->catalog;
	move_node(arena, &index_of(editor, unit)->names, node, value - base);
	set_own(arena, unit, node, "scale", event->scale);
	set_own(arena, unit, node, "unit", event->unit);
	if (description)
		dt_set_string(arena, node, "desc", description);
}

void imc_rename_events(struct imc_editor *editor, struct dt_node *unit, const char *const *aliases)
{
	struct arena *arena = editor->arena;
	struct dt_node *list = own_list(editor, unit);
	size_t kept = 0;

	for (size_t i = 0; i < list->children.n; i++)
		if (aliases[i] && !text_starts(aliases[i], prefix_of(unit)))
			spell_out_prefix(editor, unit);
	for (size_t i = 0; i < list->children.n; i++) {
		if (!aliases[i])
			continue;
		dt_set_string(arena, list->children.v[i], "event-name",
			      aliases[i] + strlen(prefix_of(unit)));
		list->children.v[kept++] = list->children.v[i];
	}
	list->children.n = kept;
	forget_index(editor, unit);
	if (kept)
		return;
	/* The kernel cannot take an empty list, and can take a unit with none. */
	dt_remove_child(editor->root, list);
	unit->events = NULL;
}

void imc_import_unit(struct imc_editor *editor, const struct dt_node *unit)
{
	struct arena *arena = editor->arena;
	struct dt_node *copy = dt_copy(arena, unit);

	give_name(arena, &editor->names, copy, dt_base_name(arena, unit),
		  unit->name + strcspn(unit->name, "@"));
	vec_push(arena, &editor->root->children, copy);
	if (unit->events)
		attach_list(editor, copy, dt_copy(arena, unit->events));
}

struct dt_node *imc_add_nest_unit(struct imc_editor *editor, const struct dt_node *like,
				  const char *name, struct loc loc)
{
	struct arena *arena = editor->arena;
	static const char *const shared[] = { "compatible", "type",    "size",	   "offset",
					      "cb_offset",  "chip-id", "base-addr" };
	struct dt_node *node;

	if (!dt_node_name_valid(name) || strchr(name, '@') || is_taken(&editor->names, name))
		return NULL;
	node = dt_add_node(arena, editor->root, name, loc);
	*map_slot(arena, &editor->names, name) = node;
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
