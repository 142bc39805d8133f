// SPDX-License-Identifier: LGPL-2.1-only
/* Reads pmutree's own JSON for an IMC catalog, as fdt/catalog.md defines it. */
#include "imc/catalog.h"
#include "read/formats.h"
#include "util/text.h"

#define VERSION_KEY "pmutree-imc"

enum imc_key {
	/* The keys of any node. */
	PROPERTIES,
	NODES,
	NODE,
	/* The keys at the top of the file. */
	VERSION,
	VERSION_ID,
	DEFAULTS,
	LISTS,
	UNITS,
	/* The keys of units and events. */
	NAME,
	TYPE,
	EVENTS,
	PREFIX,
	REG,
	SCALE,
	UNIT,
	SIZE,
	OFFSET,
	CB_OFFSET,
	DESC,
	NR_KEYS,
};

static const struct json_key keys[NR_KEYS] = {
	[PROPERTIES] = JSON_KEY("properties"),
	[NODES] = JSON_KEY("nodes"),
	[NODE] = JSON_KEY("node"),
	[VERSION] = JSON_KEY(VERSION_KEY),
	[VERSION_ID] = JSON_KEY("version-id"),
	[DEFAULTS] = JSON_KEY("defaults"),
	[LISTS] = JSON_KEY("lists"),
	[UNITS] = JSON_KEY("units"),
	[NAME] = JSON_KEY("name"),
	[TYPE] = JSON_KEY("type"),
	[EVENTS] = JSON_KEY("events"),
	[PREFIX] = JSON_KEY("events-prefix"),
	[REG] = JSON_KEY("reg"),
	[SCALE] = JSON_KEY("scale"),
	[UNIT] = JSON_KEY("unit"),
	[SIZE] = JSON_KEY("size"),
	[OFFSET] = JSON_KEY("offset"),
	[CB_OFFSET] = JSON_KEY("cb_offset"),
	[DESC] = JSON_KEY("desc"),
};

#define EXTRA_KEYS (BIT(PROPERTIES) | BIT(NODES))
#define FILE_KEYS \
	(EXTRA_KEYS | BIT(VERSION) | BIT(VERSION_ID) | BIT(DEFAULTS) | BIT(LISTS) | BIT(UNITS))
#define DEFAULT_KEYS \
	(BIT(PREFIX) | BIT(SCALE) | BIT(UNIT) | BIT(SIZE) | BIT(OFFSET) | BIT(CB_OFFSET))
#define NAMED_KEYS (EXTRA_KEYS | BIT(NODE) | BIT(NAME) | BIT(REG))
#define UNIT_KEYS (NAMED_KEYS | DEFAULT_KEYS | BIT(TYPE) | BIT(EVENTS))
#define EVENT_KEYS (NAMED_KEYS | BIT(SCALE) | BIT(UNIT) | BIT(DESC))

struct catalog_builder {
	const struct json *json;
	struct ctx *ctx;
	struct dt_node *root;
	struct map lists;
};

bool is_imc_json(const struct input *input)
{
	const cJSON *root = input->json.root;

	return cJSON_IsObject(root) && cJSON_HasObjectItem(root, VERSION_KEY);
}

static int fields(struct catalog_builder *b, const cJSON *object, uint32_t allowed,
		  const cJSON **found)
{
	if (json_fields(b->json, object, keys, NR_KEYS, found, NULL, NULL))
		return -1;
	for (enum imc_key key = 0; key < NR_KEYS; key++)
		if (found[key] && !(allowed & BIT(key)))
			return diag_error(b->ctx, json_loc(b->json, found[key]),
					  "\"%s\" does not belong here", found[key]->string);
	return 0;
}

static int set_string(struct catalog_builder *b, struct dt_node *node, const char *name,
		      const cJSON *item)
{
	const char *text = NULL;

	if (json_text(b->json, item, &text))
		return -1;
	/* A description is not trimmed, so that it survives a round trip. */
	if (item && (!strcmp(name, "desc") || !*text))
		text = arena_strdup(b->ctx->arena, item->valuestring);
	if (text)
		dt_set_string(b->ctx->arena, node, name, text);
	return 0;
}

static int set_cells(struct catalog_builder *b, struct dt_node *node, const char *name,
		     const cJSON *item)
{
	VEC(uint32_t) cells = {};

	if (!item)
		return 0;
	for (const cJSON *cell = cJSON_IsArray(item) ? item->child : item; cell;
	     cell = cell == item ? NULL : cell->next) {
		uint64_t value;

		if (json_number(b->json, cell, UINT32_MAX, &value))
			return -1;
		vec_push(b->ctx->arena, &cells, (uint32_t)value);
	}
	if (!strcmp(name, "reg") && !cJSON_IsArray(item))
		vec_push(b->ctx->arena, &cells, IMC_COUNTER_BYTES);
	dt_set_cells(b->ctx->arena, node, name, cells.v, cells.n);
	return 0;
}

static int set_bytes(struct catalog_builder *b, struct dt_node *node, const char *name,
		     const cJSON *object)
{
	const char *hex = cJSON_GetStringValue(cJSON_GetObjectItem(object, "bytes"));
	char *data;

	if (!hex || object->child->next || !text_only(hex, HEX_DIGITS) || strlen(hex) % 2)
		return diag_error(
			b->ctx, json_loc(b->json, object),
			"%s must be text, an array of cells, or {\"bytes\": \"<pairs of hex digits>\"}",
			name);
	data = arena_raw(b->ctx->arena, strlen(hex) / 2);
	for (size_t i = 0; hex[2 * i]; i++)
		data[i] = (char)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
	dt_set(b->ctx->arena, node, name, data, strlen(hex) / 2);
	return 0;
}

static int set_property(struct catalog_builder *b, struct dt_node *node, const cJSON *item)
{
	struct arena *arena = b->ctx->arena;
	const char *name = arena_strdup(arena, item->string);

	if (!strcmp(name, "phandle") || !strcmp(name, "linux,phandle") || !strcmp(name, "name") ||
	    (!strcmp(name, "events") && node->events))
		return diag_error(b->ctx, json_loc(b->json, item), "\"%s\" is pmutree's to set",
				  name);
	if (cJSON_IsArray(item))
		return set_cells(b, node, name, item);
	if (cJSON_IsObject(item))
		return set_bytes(b, node, name, item);
	if (cJSON_IsNull(item))
		dt_unset(node, name);
	else
		dt_set_string(arena, node, name, arena_strdup(arena, item->valuestring));
	return 0;
}

static struct dt_node *add_node(struct catalog_builder *b, struct dt_node *parent, const char *name,
				const cJSON *item)
{
	return dt_add_node(b->ctx->arena, parent, arena_strdup(b->ctx->arena, name),
			   json_loc(b->json, item));
}

/* Adds the properties and nodes that have no key of their own. */
static int add_extras(struct catalog_builder *b, struct dt_node *node, const cJSON *const *found)
{
	if (json_expect(b->json, found[PROPERTIES], cJSON_Object) ||
	    json_expect(b->json, found[NODES], cJSON_Object))
		return -1;
	json_each(item, found[PROPERTIES])
		if (set_property(b, node, item))
			return -1;
	json_each(object, found[NODES]) {
		const cJSON *inner[NR_KEYS];

		if (fields(b, object, EXTRA_KEYS, inner) ||
		    add_extras(b, add_node(b, node, object->string, object), inner))
			return -1;
	}
	return 0;
}

static void set_cell_counts(struct catalog_builder *b, struct dt_node *node)
{
	dt_set_u32(b->ctx->arena, node, "#address-cells", 1);
	dt_set_u32(b->ctx->arena, node, "#size-cells", 1);
}

/* A node is called @base and its address, unless "node" says otherwise. */
static int name_node(struct catalog_builder *b, struct dt_node *node, const char *base,
		     const cJSON *const *found)
{
	uint32_t address;

	node->name = base;
	if (dt_u32(node, "reg", &address))
		node->name = arena_printf(b->ctx->arena, "%s@%" PRIx32, base, address);
	return json_text(b->json, found[NODE], &node->name);
}

static int add_event(struct catalog_builder *b, struct dt_node *list, const cJSON *object)
{
	struct dt_node *node = add_node(b, list, "", object);
	const cJSON *found[NR_KEYS];

	if (fields(b, object, EVENT_KEYS, found) ||
	    set_string(b, node, "event-name", found[NAME]) ||
	    set_cells(b, node, "reg", found[REG]) || set_string(b, node, "scale", found[SCALE]) ||
	    set_string(b, node, "unit", found[UNIT]) || set_string(b, node, "desc", found[DESC]) ||
	    name_node(b, node, "event", found))
		return -1;
	return add_extras(b, node, found);
}

static int add_list(struct catalog_builder *b, const cJSON *item)
{
	struct dt_node *list = add_node(b, b->root, item->string, item);
	const cJSON *found[NR_KEYS] = { [EVENTS] = item };

	*map_slot(b->ctx->arena, &b->lists, list->name) = list;
	set_cell_counts(b, list);
	if ((cJSON_IsObject(item) && fields(b, item, BIT(PROPERTIES) | BIT(EVENTS), found)) ||
	    json_expect(b->json, found[EVENTS], cJSON_Array))
		return -1;
	json_each(object, found[EVENTS])
		if (add_event(b, list, object))
			return -1;
	return add_extras(b, list, found);
}

static int set_type(struct catalog_builder *b, struct dt_node *node, const cJSON **found,
		    const cJSON *defaults)
{
	const cJSON *shared[NR_KEYS] = {};
	const char *name = NULL;

	if (json_text(b->json, found[TYPE], &name))
		return -1;
	if (!name)
		return 0;
	if (!imc_type_of(name))
		return diag_error(b->ctx, json_loc(b->json, found[TYPE]),
				  "type \"%s\" is none of nest, core, thread and trace", name);
	dt_set_u32(b->ctx->arena, node, "type", imc_type_of(name));
	defaults = cJSON_GetObjectItem(defaults, name);
	if (defaults && fields(b, defaults, DEFAULT_KEYS, shared))
		return -1;
	for (enum imc_key key = 0; key < NR_KEYS; key++)
		if (!found[key])
			found[key] = shared[key];
	return 0;
}

static int add_unit(struct catalog_builder *b, const cJSON *object, const cJSON *defaults)
{
	struct dt_node *node = add_node(b, b->root, "", object);
	const char *name = NULL, *list = NULL;
	const cJSON *found[NR_KEYS];

	dt_set_string(b->ctx->arena, node, "compatible", IMC_UNIT_COMPATIBLE);
	if (fields(b, object, UNIT_KEYS, found) ||
	    json_require(b->json, object, found[NAME], "name") ||
	    json_text(b->json, found[NAME], &name) || json_text(b->json, found[EVENTS], &list) ||
	    set_type(b, node, found, defaults) ||
	    set_string(b, node, "events-prefix", found[PREFIX]) ||
	    set_cells(b, node, "reg", found[REG]) || set_string(b, node, "scale", found[SCALE]) ||
	    set_string(b, node, "unit", found[UNIT]) || set_cells(b, node, "size", found[SIZE]) ||
	    set_cells(b, node, "offset", found[OFFSET]) ||
	    set_cells(b, node, "cb_offset", found[CB_OFFSET]) || name_node(b, node, name, found))
		return -1;
	node->events = list ? map_get(&b->lists, list) : NULL;
	if (list && !node->events)
		return diag_error(b->ctx, json_loc(b->json, found[EVENTS]),
				  "\"lists\" has no \"%s\"", list);
	return add_extras(b, node, found);
}

static int check_defaults(struct catalog_builder *b, const cJSON *defaults)
{
	const cJSON *found[NR_KEYS];

	if (json_expect(b->json, defaults, cJSON_Object))
		return -1;
	json_each(object, defaults) {
		if (!imc_type_of(object->string))
			return diag_error(b->ctx, json_loc(b->json, object),
					  "\"%s\" is none of nest, core, thread and trace",
					  object->string);
		if (fields(b, object, DEFAULT_KEYS, found))
			return -1;
	}
	return 0;
}

int read_imc_json(struct reader *reader, const struct input *input)
{
	const struct json *json = &input->json;
	struct catalog_builder b = { .json = json, .ctx = reader->ctx };
	const cJSON *found[NR_KEYS];

	b.root = add_node(&b, NULL, IMC_NODE, json->root);
	dt_set_string(b.ctx->arena, b.root, "compatible", IMC_COMPATIBLE);
	set_cell_counts(&b, b.root);
	if (json_version(json, cJSON_GetObjectItem(json->root, VERSION_KEY), 1) ||
	    fields(&b, json->root, FILE_KEYS, found) || check_defaults(&b, found[DEFAULTS]) ||
	    json_expect(json, found[LISTS], cJSON_Object) ||
	    json_expect(json, found[UNITS], cJSON_Array) ||
	    set_cells(&b, b.root, "version-id", found[VERSION_ID]))
		return -1;
	json_each(item, found[LISTS])
		if (add_list(&b, item))
			return -1;
	json_each(object, found[UNITS])
		if (add_unit(&b, object, found[DEFAULTS]))
			return -1;
	if (add_extras(&b, b.root, found))
		return -1;
	return imc_accept(reader, b.root);
}
