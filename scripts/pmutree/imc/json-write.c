// SPDX-License-Identifier: GPL-2.0-only
/* An IMC catalog in the JSON form of fdt/catalog.md, with one unit or event on a line. */
#include "imc/catalog.h"
#include "util/text.h"
#include "write/buffer.h"
#include "write/write.h"

static const char *const shared_keys[] = { "size", "offset", "cb_offset" };

/* A node being written. Each property that gets a key leaves @rest, and what remains is extra. */
struct object {
	struct buffer *out;
	struct dt_node *rest;
	const char *first, *separator;
	size_t members;
	/* Properties that a reader would supply and the node does not have. */
	struct strings absent;
};

static struct object open_object(struct buffer *out, const struct dt_node *node)
{
	struct dt_node *rest = dt_add_node(out->arena, NULL, node->name, node->loc);

	vec_each(property, &node->properties)
		vec_push(out->arena, &rest->properties, *property);
	rest->children = node->children;
	put(out, "{");
	return (struct object){ .out = out, .rest = rest, .first = "", .separator = ", " };
}

static void put_key(struct object *object, const char *key)
{
	put(object->out, "%s", object->members++ ? object->separator : object->first);
	put_json_string(object->out, key);
	put(object->out, ": ");
}

static void put_text(struct object *object, const char *key, const char *text)
{
	put_key(object, key);
	put_json_string(object->out, text);
}

static void take_text(struct object *object, const char *key, const char *name)
{
	const struct dt_property *property = dt_property(object->rest, name);

	/* The reader trims all but descriptions. */
	if (!property || !dt_is_text(property) ||
	    (strcmp(name, "desc") != 0 &&
	     strcmp(text_trim(arena_strdup(object->out->arena, property->data)), property->data) !=
		     0))
		return;
	put_text(object, key, property->data);
	dt_unset(object->rest, name);
}

/* A property of one cell, or a reg of one counter. */
static bool plain_cell(const struct dt_node *node, const char *name, uint32_t *value)
{
	const struct dt_property *property = dt_property(node, name);

	if (!dt_u32(node, name, value))
		return false;
	if (strcmp(name, "reg") != 0)
		return property->size == sizeof(*value);
	return property->size == 2 * sizeof(*value) && dt_cell(property, 1) == IMC_COUNTER_BYTES;
}

static void take_cell(struct object *object, const char *name)
{
	uint32_t value;

	if (!plain_cell(object->rest, name, &value))
		return;
	put_key(object, name);
	put(object->out, "\"0x%" PRIx32 "\"", value);
	dt_unset(object->rest, name);
}

static void take_implied(struct object *object, const char *name, const char *data, size_t size)
{
	const struct dt_property *property = dt_property(object->rest, name);

	if (!property)
		vec_push(object->out->arena, &object->absent, name);
	else if (property->size == size && !memcmp(property->data, data, size))
		dt_unset(object->rest, name);
}

static void take_cell_counts(struct object *object)
{
	take_implied(object, "#address-cells", "\0\0\0\1", sizeof(uint32_t));
	take_implied(object, "#size-cells", "\0\0\0\1", sizeof(uint32_t));
}

/* Call it before reg is taken, and after the name. */
static void take_node_name(struct object *object, const char *base)
{
	uint32_t address;

	if (plain_cell(object->rest, "reg", &address))
		base = arena_printf(object->out->arena, "%s@%" PRIx32, base, address);
	take_cell(object, "reg");
	if (strcmp(base, object->rest->name) != 0)
		put_text(object, "node", object->rest->name);
}

static void put_value(struct buffer *out, const struct dt_property *property)
{
	if (dt_is_text(property)) {
		put_json_string(out, property->data);
	} else if (property->size % sizeof(uint32_t)) {
		put(out, "{\"bytes\": \"");
		for (size_t i = 0; i < property->size; i++)
			put(out, "%02x", (uint8_t)property->data[i]);
		put(out, "\"}");
	} else {
		put(out, "[");
		for (size_t i = 0; i < property->size / sizeof(uint32_t); i++)
			put(out, "%s\"0x%" PRIx32 "\"", i ? ", " : "", dt_cell(property, i));
		put(out, "]");
	}
}

static void put_extras(struct object *object)
{
	struct object inner = { .out = object->out, .first = "{", .separator = ", " };

	if (object->rest->properties.n || object->absent.n) {
		put_key(object, "properties");
		vec_each(property, &object->rest->properties) {
			put_key(&inner, property->name);
			put_value(object->out, property);
		}
		vec_each(name, &object->absent) {
			put_key(&inner, *name);
			put(object->out, "null");
		}
		put(object->out, "}");
	}
	if (!object->rest->children.n)
		return;
	put_key(object, "nodes");
	inner.members = 0;
	vec_each(child, &object->rest->children) {
		struct object node;

		put_key(&inner, (*child)->name);
		node = open_object(object->out, *child);
		put_extras(&node);
		put(object->out, "}");
	}
	put(object->out, "}");
}

static void put_event(struct buffer *out, const struct dt_node *node)
{
	struct object event = open_object(out, node);

	take_text(&event, "name", "event-name");
	take_node_name(&event, "event");
	take_text(&event, "scale", "scale");
	take_text(&event, "unit", "unit");
	take_text(&event, "desc", "desc");
	put_extras(&event);
	put(out, "}");
}

static void put_list(struct buffer *out, const struct dt_node *node)
{
	struct buffer nowhere = { .arena = out->arena };
	struct object list = open_object(&nowhere, node);
	bool plain;

	list.out = out;
	list.rest->children.n = 0;
	take_cell_counts(&list);
	plain = !list.rest->properties.n && !list.absent.n;
	if (!plain) {
		put(out, "{");
		put_extras(&list);
		put_key(&list, "events");
	}
	put(out, "[");
	vec_each(event, &node->children) {
		put(out, "%s\n\t\t\t", event == node->children.v ? "" : ",");
		put_event(out, *event);
	}
	put(out, "\n\t\t]%s", plain ? "" : "}");
}

static const char *type_of(const struct dt_node *node)
{
	uint32_t type;

	return plain_cell(node, "type", &type) ? imc_type_name(type) : NULL;
}

/* Whether several nest units, and all of them, have one value for the key. */
static bool is_default(const struct dt_nodes *units, const char *key, uint32_t *shared)
{
	size_t count = 0;
	uint32_t value;

	vec_each(unit, units) {
		if (!text_same(type_of(*unit), "nest"))
			continue;
		if (!plain_cell(*unit, key, &value) || (count++ && value != *shared))
			return false;
		*shared = value;
	}
	return count > 1;
}

static uint32_t put_defaults(struct object *file, const struct dt_nodes *units)
{
	struct object nest = { .out = file->out, .first = "{\n\t\t\"nest\": {", .separator = ", " };
	uint32_t keys = 0, value = 0;

	for (uint32_t i = 0; i < ARRAY_SIZE(shared_keys); i++) {
		if (!is_default(units, shared_keys[i], &value))
			continue;
		if (!keys)
			put_key(file, "defaults");
		put_key(&nest, shared_keys[i]);
		put(file->out, "\"0x%" PRIx32 "\"", value);
		keys |= BIT(i);
	}
	if (keys)
		put(file->out, "}\n\t}");
	return keys;
}

static void put_unit(struct buffer *out, const struct dt_node *node, uint32_t defaults)
{
	const char *name = dt_base_name(out->arena, node), *type = type_of(node);
	struct object unit = open_object(out, node);

	take_implied(&unit, "compatible", IMC_UNIT_COMPATIBLE, sizeof(IMC_UNIT_COMPATIBLE));
	put_text(&unit, "name", name);
	if (type) {
		put_text(&unit, "type", type);
		dt_unset(unit.rest, "type");
	}
	if (node->events)
		put_text(&unit, "events", node->events->name);
	take_text(&unit, "events-prefix", "events-prefix");
	take_node_name(&unit, name);
	take_text(&unit, "scale", "scale");
	take_text(&unit, "unit", "unit");
	for (uint32_t i = 0; i < ARRAY_SIZE(shared_keys); i++) {
		if (defaults & BIT(i) && text_same(type, "nest"))
			dt_unset(unit.rest, shared_keys[i]);
		take_cell(&unit, shared_keys[i]);
	}
	put_extras(&unit);
	put(out, "}");
}

static bool is_list(const struct dt_nodes *units, const struct dt_node *node)
{
	vec_each(unit, units)
		if ((*unit)->events == node)
			return true;
	return node->children.n && dt_property(node->children.v[0], "event-name");
}

/* Only a child of the catalog's node can be a unit in this form. */
static int refuse_deep_references(struct ctx *ctx, struct dt_node *catalog)
{
	struct dt_nodes nodes = {};

	dt_flatten(ctx->arena, catalog, &nodes);
	vec_each(node, &nodes) {
		const struct dt_node *list = (*node)->events;

		if (list && (dt_child(catalog, (*node)->name) != *node || list->events ||
			     dt_compatible(list, IMC_UNIT_COMPATIBLE)))
			return diag_error(
				ctx, (*node)->loc,
				"the JSON form cannot hold %s: units and lists must be separate children of the catalog's node",
				(*node)->name);
	}
	return 0;
}

int write_imc_json(struct ctx *ctx, struct dt_node *catalog, struct bytes *text)
{
	struct buffer out = { .arena = ctx->arena };
	struct object file = open_object(&out, catalog);
	struct object lists = { .out = &out, .first = "\n\t\t", .separator = ",\n\t\t" };
	struct dt_nodes units = {};
	uint32_t defaults;

	if (refuse_deep_references(ctx, catalog))
		return -1;
	file.first = "\n\t";
	file.separator = ",\n\t";
	file.rest->children = (struct dt_nodes){};
	vec_each(child, &catalog->children)
		if ((*child)->events || dt_compatible(*child, IMC_UNIT_COMPATIBLE))
			vec_push(ctx->arena, &units, *child);
	put_key(&file, "pmutree-imc");
	put(&out, "1");
	take_implied(&file, "compatible", IMC_COMPATIBLE, sizeof(IMC_COMPATIBLE));
	take_cell_counts(&file);
	take_cell(&file, "version-id");
	defaults = put_defaults(&file, &units);
	put_key(&file, "units");
	put(&out, "[");
	vec_each(unit, &units) {
		put(&out, "%s\n\t\t", unit == units.v ? "" : ",");
		put_unit(&out, *unit, defaults);
	}
	put(&out, "\n\t]");
	put_key(&file, "lists");
	put(&out, "{");
	vec_each(child, &catalog->children) {
		if ((*child)->events || dt_compatible(*child, IMC_UNIT_COMPATIBLE))
			continue;
		if (is_list(&units, *child)) {
			put_key(&lists, (*child)->name);
			put_list(&out, *child);
		} else {
			vec_push(ctx->arena, &file.rest->children, *child);
		}
	}
	put(&out, "\n\t}");
	put_extras(&file);
	put(&out, "\n}\n");
	*text = buffer_bytes(&out);
	return 0;
}
