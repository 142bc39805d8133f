// SPDX-License-Identifier: LGPL-2.1-only
/* Checks an IMC catalog and adds it to a list, whichever format it came in. */
#include "imc/catalog.h"
#include "read/formats.h"

/* Names go into DTS unquoted, and into paths. */
static int check_names(struct ctx *ctx, const struct dt_node *node)
{
	struct arena scratch = {};
	struct map properties = {}, children = {};
	int err = 0;

	if (!dt_node_name_valid(node->name))
		return diag_error(ctx, node->loc, "\"%s\" is not a valid name for a node",
				  node->name);
	vec_each(property, &node->properties) {
		if (!dt_property_name_valid(property->name))
			err = diag_error(ctx, node->loc,
					 "%s: \"%s\" is not a valid name for a property",
					 node->name, property->name);
		else if (!map_add(&scratch, &properties, property->name))
			err = diag_error(ctx, node->loc, "%s has two properties named %s",
					 node->name, property->name);
	}
	vec_each(child, &node->children)
		if (!map_add(&scratch, &children, (*child)->name))
			err = diag_error(ctx, (*child)->loc, "%s has two nodes named %s",
					 node->name, (*child)->name);
	arena_free(&scratch);
	return err;
}

/* Units share lists, so a small file can stand for a great many events. */
static int check_size(struct ctx *ctx, const struct dt_node *root, const struct dt_nodes *nodes)
{
	size_t units = 0, events = 0;

	vec_each(node, nodes) {
		units += dt_compatible(*node, IMC_UNIT_COMPATIBLE);
		events += (*node)->events ? (*node)->events->children.n : 0;
	}
	if (units <= LIMIT_PMUS && events <= LIMIT_EVENTS)
		return 0;
	return diag_error(ctx, root->loc, "past the limit of %d units or %d events", LIMIT_PMUS,
			  LIMIT_EVENTS);
}

static int check_lists_inside(struct ctx *ctx, const struct dt_node *root,
			      const struct dt_nodes *nodes)
{
	const struct map children = dt_children(ctx->arena, root);

	vec_each(node, nodes) {
		const struct dt_node *list = (*node)->events;

		if (list && map_get(&children, list->name) != list)
			return diag_error(
				ctx, (*node)->loc,
				"the events of %s are in \"%s\", which is not a child of the catalog's node",
				(*node)->name, list->name);
	}
	return 0;
}

int imc_accept(struct reader *reader, struct dt_node *root)
{
	struct ctx *ctx = reader->ctx;
	struct dt_nodes nodes = {};

	dt_flatten(ctx->arena, root, &nodes);
	vec_each(node, &nodes)
		if (check_names(ctx, *node))
			return -1;
	if (check_size(ctx, root, &nodes) || check_lists_inside(ctx, root, &nodes))
		return -1;
	vec_push(ctx->arena, &reader->list->catalogs,
		 (struct source_catalog){ root, reader->list->priority });
	return 0;
}
