// SPDX-License-Identifier: GPL-2.0-only
#include "types/imc.h"

static void missing(struct ctx *ctx, const struct dt_node *node, const char *property,
		    const char *consequence)
{
	diag_finding(ctx, CHECK_IMC_MISSING_PROPERTY, node->loc, "%s has no %s, so %s", node->name,
		     property, consequence);
}

static void check_list(struct ctx *ctx, const struct dt_node *list)
{
	size_t usable = 0;
	uint32_t offset;

	vec_each(node, &list->children) {
		if (!dt_u32(*node, "reg", &offset))
			missing(ctx, *node, "reg", "the kernel skips it");
		else if (!dt_string(*node, "event-name"))
			missing(ctx, *node, "event-name", "the kernel skips it");
		else
			usable++;
	}
	if (!usable)
		diag_finding(ctx, CHECK_IMC_EMPTY_LIST, list->loc,
			     "%s has no events, and the kernel reads the first without looking",
			     list->name);
}

static void check_unit(struct ctx *ctx, const struct imc_unit *unit)
{
	const struct dt_node *node = unit->node;
	uint32_t value;

	if (unit->lost)
		diag_finding(ctx, unit->lost_check, node->loc, "the kernel would lose unit %s: %s",
			     node->name, unit->lost);
	if (!node->events && dt_property(node, "events"))
		diag_finding(ctx, CHECK_IMC_DANGLING_EVENTS, node->loc,
			     "the events phandle of %s leads nowhere, so its PMU has no aliases",
			     node->name);
	else if (!node->events)
		missing(ctx, node, "events", "its PMU has no aliases");
	if (!dt_string(node, "events-prefix"))
		missing(ctx, node, "events-prefix", "its PMU has no aliases");
	if (!dt_u32(node, "reg", &value))
		missing(ctx, node, "reg", "the kernel adds an undefined base to its events");
	if (unit->type == IMC_NEST && !dt_u32(node, "offset", &value))
		missing(ctx, node, "offset", "the kernel cannot find its counters");
}

void imc_check(struct ctx *ctx, struct dt_node *root)
{
	const struct imc_units units = imc_units(ctx->arena, root);
	struct map checked = {};

	vec_each(unit, &units) {
		const struct dt_node *list = unit->node->events;

		check_unit(ctx, unit);
		if (list && map_add(ctx->arena, &checked,
				    arena_printf(ctx->arena, "%p", (const void *)list)))
			check_list(ctx, list);
	}
}
