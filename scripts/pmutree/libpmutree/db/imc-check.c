// SPDX-License-Identifier: LGPL-2.1-only
#include "db/imc-check.h"
#include "read/partition.h"
#include "util/text.h"

/* A blob's header, its empty list of reserved memory, its end, and "events" and "phandle". */
#define BLOB_OVERHEAD (40 + 16 + 4 + 15)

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

struct counter {
	const struct imc_unit *unit;
	struct event event;
};

struct counters {
	/* The latest at each place, by memory and offset. */
	struct map places;
	/* The pairs of units that have been reported. */
	struct map overlaps;
};

static void report_shared(struct ctx *ctx, struct counters *counters, const struct counter *first,
			  const struct counter *second, uint64_t offset)
{
	const struct event *a = &first->event, *b = &second->event;

	/* Units show a counter that they have in common under one name. */
	if (first->unit != second->unit &&
	    (!strcmp(a->name, b->name) ||
	     !map_add(ctx->arena, &counters->overlaps,
		      arena_printf(ctx->arena, "%s/%s", a->pmu, b->pmu))))
		return;
	if (first->unit == second->unit)
		diag_finding(ctx, CHECK_IMC_SHARED_OFFSET, b->loc,
			     "%s and %s of %s are both at offset %#" PRIx64, a->name, b->name,
			     b->pmu, offset);
	else
		diag_finding(ctx, CHECK_IMC_OVERLAP, b->loc,
			     "%s overlaps %s: %s and %s are both at offset %#" PRIx64, b->pmu,
			     a->pmu, b->name, a->name, offset);
}

static void check_offsets(struct ctx *ctx, const struct imc_unit *unit, struct counters *counters)
{
	struct arena *arena = ctx->arena;
	const char *memory = unit->pmu;
	uint32_t size = 0, start;

	/* A trace event's number is a configuration, not a place. */
	if (unit->lost || unit->type == IMC_TRACE || !unit->node->events)
		return;
	dt_u32(unit->node, "size", &size);
	/* Nest units share their memory; others do not. */
	if (unit->type == IMC_NEST && dt_u32(unit->node, "offset", &start))
		memory = arena_printf(arena, "%" PRIx32, start);
	vec_each(node, &unit->node->events->children) {
		struct counter counter = { .unit = unit };
		uint64_t offset;
		void **earlier;

		if (!imc_event(arena, unit, *node, &counter.event))
			continue;
		offset = terms_value(&counter.event.terms, "event");
		if (offset + IMC_COUNTER_BYTES > size)
			diag_finding(ctx, CHECK_IMC_OUTSIDE_MEMORY, (*node)->loc,
				     "%s of %s is at offset %#" PRIx64
				     ", outside the unit's %#" PRIx32 " bytes",
				     counter.event.name, unit->pmu, offset, size);
		earlier = map_slot(arena, &counters->places,
				   arena_printf(arena, "%s/%" PRIx64, memory, offset));
		if (*earlier)
			report_shared(ctx, counters, *earlier, &counter, offset);
		*earlier = arena_copy(arena, &counter, sizeof(counter));
	}
}

static size_t in_cells(size_t bytes)
{
	return (bytes + 3) / 4 * 4;
}

/* By the layout of a blob: 4 bytes to open and close a node, and 12 before a property. */
static void check_size(struct ctx *ctx, struct dt_node *root, size_t lists)
{
	size_t size = BLOB_OVERHEAD + 16 * lists;
	struct dt_nodes nodes = {};
	struct map names = {};

	dt_flatten(ctx->arena, root, &nodes);
	vec_each(node, &nodes) {
		size += 8 + in_cells(*node == root ? 1 : strlen((*node)->name) + 1) +
			((*node)->events ? 16 : 0);
		vec_each(property, &(*node)->properties)
			size += 12 + in_cells(property->size) +
				(map_add(ctx->arena, &names, property->name) ?
					 strlen(property->name) + 1 :
					 0);
	}
	if (size > PARTITION_CATALOG_BYTES)
		diag_finding(ctx, CHECK_IMC_TOO_LARGE, root->loc,
			     "the catalog takes %zu KiB as a blob, and firmware has room for %d",
			     (size + 1023) >> 10, PARTITION_CATALOG_BYTES >> 10);
}

void imc_check(struct ctx *ctx, struct dt_node *root)
{
	const struct imc_units units = imc_units(ctx->arena, root);
	struct counters counters = {};
	struct map checked = {};

	vec_each(unit, &units) {
		const struct dt_node *list = unit->node->events;

		check_unit(ctx, unit);
		if (list && map_add(ctx->arena, &checked, list->name))
			check_list(ctx, list);
		check_offsets(ctx, unit, &counters);
	}
	check_size(ctx, root, checked.n);
}
