// SPDX-License-Identifier: LGPL-2.1-only
#include "model/dt.h"

#include <endian.h>

#include "util/text.h"

struct dt_node *dt_add_node(struct arena *arena, struct dt_node *parent, const char *name,
			    struct loc loc)
{
	struct dt_node *node = arena_new(arena, struct dt_node);

	node->name = name;
	node->loc = loc;
	if (parent)
		vec_push(arena, &parent->children, node);
	return node;
}

struct dt_node *dt_copy(struct arena *arena, const struct dt_node *node)
{
	struct dt_node *copy = dt_add_node(arena, NULL, node->name, node->loc);

	copy->events = node->events;
	copy->is_addition = node->is_addition;
	vec_each(property, &node->properties)
		vec_push(arena, &copy->properties, *property);
	vec_each(child, &node->children)
		vec_push(arena, &copy->children, dt_copy(arena, *child));
	return copy;
}

struct dt_node *dt_child(const struct dt_node *parent, const char *name)
{
	vec_each(child, &parent->children)
		if (!strcmp((*child)->name, name))
			return *child;
	return NULL;
}

struct map dt_children(struct arena *arena, const struct dt_node *parent)
{
	struct map children = {};

	vec_each(child, &parent->children)
		*map_slot(arena, &children, (*child)->name) = *child;
	return children;
}

void dt_remove_child(struct dt_node *parent, const struct dt_node *child)
{
	size_t kept = 0;

	vec_each(other, &parent->children)
		if (*other != child)
			parent->children.v[kept++] = *other;
	parent->children.n = kept;
}

void dt_flatten(struct arena *arena, struct dt_node *root, struct dt_nodes *nodes)
{
	vec_push(arena, nodes, root);
	vec_each(child, &root->children)
		dt_flatten(arena, *child, nodes);
}

const char *dt_base_name(struct arena *arena, const struct dt_node *node)
{
	return arena_copy(arena, node->name, strcspn(node->name, "@"));
}

bool dt_node_name_valid(const char *name)
{
	return text_only(name, ALNUM ",._+-@") && strchr(name, '@') == strrchr(name, '@') &&
	       *name != '@' && *name != '.' && strlen(name) <= LIMIT_NAME;
}

bool dt_property_name_valid(const char *name)
{
	return text_only(name, ALNUM ",._+*#?-") && strlen(name) <= LIMIT_NAME;
}

const struct dt_property *dt_property(const struct dt_node *node, const char *name)
{
	vec_each(property, &node->properties)
		if (!strcmp(property->name, name))
			return property;
	return NULL;
}

const char *dt_string(const struct dt_node *node, const char *name)
{
	const struct dt_property *property = dt_property(node, name);

	return property && property->size && memchr(property->data, 0, property->size) ?
		       property->data :
		       NULL;
}

uint32_t dt_cell(const struct dt_property *property, size_t index)
{
	uint32_t cell;

	memcpy(&cell, property->data + index * sizeof(cell), sizeof(cell));
	return be32toh(cell);
}

bool dt_u32(const struct dt_node *node, const char *name, uint32_t *value)
{
	const struct dt_property *property = dt_property(node, name);

	if (!property || property->size < sizeof(*value))
		return false;
	*value = dt_cell(property, 0);
	return true;
}

bool dt_is_text(const struct dt_property *property)
{
	return property->size && !property->data[property->size - 1] &&
	       text_utf8_length(property->data, property->size) == property->size - 1 &&
	       (property->size != sizeof(uint32_t) || !text_has_control(property->data));
}

bool dt_compatible(const struct dt_node *node, const char *with)
{
	const struct dt_property *property = dt_property(node, "compatible");

	for (size_t at = 0, length; property && at < property->size; at += length + 1) {
		length = strnlen(property->data + at, property->size - at);
		if (length == strlen(with) && !strncasecmp(property->data + at, with, length))
			return true;
	}
	return false;
}

void dt_set(struct arena *arena, struct dt_node *node, const char *name, const void *data,
	    size_t size)
{
	const struct dt_property value = { name, data, size };

	vec_each(property, &node->properties) {
		if (!strcmp(property->name, name)) {
			*property = value;
			return;
		}
	}
	vec_push(arena, &node->properties, value);
}

void dt_set_string(struct arena *arena, struct dt_node *node, const char *name, const char *text)
{
	dt_set(arena, node, name, text, strlen(text) + 1);
}

void dt_set_cells(struct arena *arena, struct dt_node *node, const char *name,
		  const uint32_t *cells, size_t count)
{
	uint32_t *data = arena_raw(arena, count * sizeof(*data));

	for (size_t i = 0; i < count; i++)
		data[i] = htobe32(cells[i]);
	dt_set(arena, node, name, data, count * sizeof(*data));
}

void dt_set_u32(struct arena *arena, struct dt_node *node, const char *name, uint32_t value)
{
	dt_set_cells(arena, node, name, &value, 1);
}

void dt_unset(struct dt_node *node, const char *name)
{
	size_t kept = 0;

	vec_each(property, &node->properties)
		if (strcmp(property->name, name) != 0)
			node->properties.v[kept++] = *property;
	node->properties.n = kept;
}
