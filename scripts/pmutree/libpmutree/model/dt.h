/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_MODEL_DT_H
#define PMUTREE_MODEL_DT_H

#include "util/diag.h"
#include "util/map.h"

/* A device tree in memory. An IMC catalog is kept as a tree, so that no format loses anything. */

struct dt_property {
	const char *name;
	/* As in a blob: big-endian cells, or strings with their NULs. */
	const char *data;
	size_t size;
};

struct dt_nodes {
	struct dt_node **v;
	size_t n, cap;
};

struct dt_node {
	/* The name includes the unit address. */
	const char *name;
	VEC(struct dt_property) properties;
	struct dt_nodes children;
	/*
	 * Where the "events" phandle leads. Neither it nor "phandle" is among the properties, as
	 * each writer numbers the lists afresh. One that leads nowhere stays a property.
	 */
	struct dt_node *events;
	struct loc loc;
	/* It is an event from a list, not from a catalog. */
	bool is_addition;
};

/* Names and data are borrowed. @parent may be NULL. */
struct dt_node *dt_add_node(struct arena *arena, struct dt_node *parent, const char *name,
			    struct loc loc);
struct dt_node *dt_copy(struct arena *arena, const struct dt_node *node);
struct dt_node *dt_child(const struct dt_node *parent, const char *name);
/* The node's children by name, for a caller that searches many times. */
struct map dt_children(struct arena *arena, const struct dt_node *parent);
void dt_remove_child(struct dt_node *parent, const struct dt_node *child);
/* Every node from @root down, parents first. */
void dt_flatten(struct arena *arena, struct dt_node *root, struct dt_nodes *nodes);
/* The name without its unit address. */
const char *dt_base_name(struct arena *arena, const struct dt_node *node);
bool dt_node_name_valid(const char *name);
bool dt_property_name_valid(const char *name);

const struct dt_property *dt_property(const struct dt_node *node, const char *name);
/* The first string or cell, as the kernel reads them. NULL or false when there is none. */
const char *dt_string(const struct dt_node *node, const char *name);
bool dt_u32(const struct dt_node *node, const char *name, uint32_t *value);
uint32_t dt_cell(const struct dt_property *property, size_t index);
/* One string of UTF-8, and not cells that happen to look like one. */
bool dt_is_text(const struct dt_property *property);
bool dt_compatible(const struct dt_node *node, const char *with);

void dt_set(struct arena *arena, struct dt_node *node, const char *name, const void *data,
	    size_t size);
void dt_set_string(struct arena *arena, struct dt_node *node, const char *name, const char *text);
void dt_set_cells(struct arena *arena, struct dt_node *node, const char *name,
		  const uint32_t *cells, size_t count);
void dt_set_u32(struct arena *arena, struct dt_node *node, const char *name, uint32_t value);
void dt_unset(struct dt_node *node, const char *name);

#endif
