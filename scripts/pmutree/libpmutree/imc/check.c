// SPDX-License-Identifier: LGPL-2.1-only
#include "imc/check.h"
#include "imc/partition.h"
#include "util/file.h"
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

struct imc_counter {
	const struct imc_unit *unit;
	struct event event;
	const char *memory;
	uint64_t offset;
	bool is_addition;
};

struct counter_map {
	/* The last counter that was seen at each place, by memory and offset. */
	struct map places;
	/* The pairs of units that have been reported. */
	struct map overlaps;
	VEC(const struct imc_counter *) misaligned;
};

static const char *place_of(struct arena *arena, const char *memory, uint64_t offset)
{
	return arena_printf(arena, "%s/%" PRIx64, memory, offset);
}

static void report_shared(struct ctx *ctx, struct counter_map *counters,
			  const struct imc_counter *one, const struct imc_counter *other)
{
	const struct imc_counter *first = one->is_addition ? other : one,
				 *second = one->is_addition ? one : other;
	const struct event *a = &first->event, *b = &second->event;
	const char *where =
		first->offset == second->offset ?
			arena_printf(ctx->arena, "are both at offset %#" PRIx64, first->offset) :
			arena_printf(ctx->arena,
				     "share bytes, at offsets %#" PRIx64 " and %#" PRIx64,
				     first->offset, second->offset);

	if (first->unit == second->unit) {
		diag_finding(ctx, CHECK_IMC_SHARED_OFFSET, b->loc, "%s and %s of %s %s", a->name,
			     b->name, b->pmu, where);
		return;
	}
	/* Units show a counter that they have in common under one name. */
	if (!strcmp(a->name, b->name) && first->offset == second->offset)
		return;
	/* Published catalogs have many overlaps, which matter only to a reviewer. */
	if (second->is_addition || ctx->diag->itemizing ||
	    (ctx->diag->checking &&
	     map_add(ctx->arena, &counters->overlaps, path_join(ctx->arena, a->pmu, b->pmu))))
		diag_finding(ctx, CHECK_IMC_OVERLAP, b->loc, "%s overlaps %s: %s and %s %s", b->pmu,
			     a->pmu, a->name, b->name, where);
}

static void add_counter(struct ctx *ctx, struct counter_map *counters,
			const struct imc_counter *counter)
{
	void **earlier = map_slot(ctx->arena, &counters->places,
				  place_of(ctx->arena, counter->memory, counter->offset));

	if (counter->offset % IMC_COUNTER_BYTES) {
		diag_finding(ctx, CHECK_IMC_MISALIGNED, counter->event.loc,
			     "%s of %s is at offset %#" PRIx64
			     ", which is no multiple of a counter's %d bytes",
			     counter->event.name, counter->unit->pmu, counter->offset,
			     IMC_COUNTER_BYTES);
		vec_push(ctx->arena, &counters->misaligned, counter);
	}
	if (*earlier)
		report_shared(ctx, counters, *earlier, counter);
	*earlier = (void *)counter;
}

static void check_offsets(struct ctx *ctx, const struct imc_unit *unit,
			  struct counter_map *counters)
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
		struct imc_counter counter = { .unit = unit,
					       .memory = memory,
					       .is_addition = (*node)->is_addition };

		if (!imc_event(arena, unit, *node, &counter.event))
			continue;
		counter.offset = terms_value(&counter.event.terms, "event");
		if (counter.offset + IMC_COUNTER_BYTES > size)
			diag_finding(ctx, CHECK_IMC_OUTSIDE_MEMORY, (*node)->loc,
				     "%s of %s is at offset %#" PRIx64
				     ", outside the unit's %#" PRIx32 " bytes",
				     counter.event.name, unit->pmu, counter.offset, size);
		add_counter(ctx, counters, arena_copy(arena, &counter, sizeof(counter)));
	}
}

/* Of two counters that share only some bytes, at least one is misaligned. */
static void check_neighbours(struct ctx *ctx, struct counter_map *counters,
			     const struct imc_counter *counter)
{
	const uint64_t reach = IMC_COUNTER_BYTES - 1;

	for (uint64_t offset = counter->offset > reach ? counter->offset - reach : 0;
	     offset <= counter->offset + reach; offset++) {
		const struct imc_counter *other =
			map_get(&counters->places, place_of(ctx->arena, counter->memory, offset));

		if (other && (offset < counter->offset || offset % IMC_COUNTER_BYTES == 0))
			report_shared(ctx, counters, other, counter);
	}
}

static size_t in_cells(size_t bytes)
{
	return (bytes + 3) / 4 * 4;
}

/* In a blob a node takes 4 bytes to open and 4 to close, and a property 12 before its value. */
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
	struct counter_map counters = {};
	struct map checked = {};

	vec_each(unit, &units) {
		const struct dt_node *list = unit->node->events;

		check_unit(ctx, unit);
		if (list && map_add(ctx->arena, &checked, list->name))
			check_list(ctx, list);
		check_offsets(ctx, unit, &counters);
	}
	vec_each(counter, &counters.misaligned)
		check_neighbours(ctx, &counters, *counter);
	check_size(ctx, root, checked.n);
}
