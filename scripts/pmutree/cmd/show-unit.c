// SPDX-License-Identifier: GPL-2.0-only
/* An IMC unit: where its counters lie in memory, and which of them other units also claim. */
#include "cmd/show.h"
#include "model/imc.h"
#include "ui/print.h"
#include "util/text.h"

#define MAP_CELLS 64

struct counter {
	const struct imc_unit *unit;
	const char *name;
	uint64_t offset;
};

struct counters {
	struct counter *v;
	size_t n, cap;
};

struct layout {
	struct arena *arena;
	const struct imc_unit *unit;
	/* By offset: the unit's own, and those of all the units in its memory. */
	struct counters own, all;
};

static int by_offset(const void *left, const void *right)
{
	const struct counter *a = left, *b = right;

	return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : strcmp(a->name, b->name);
}

static uint32_t cell_of(const struct imc_unit *unit, const char *property)
{
	uint32_t value = 0;

	dt_u32(unit->node, property, &value);
	return value;
}

static struct layout layout_of(struct arena *arena, const struct imc_units *units,
			       const struct imc_unit *unit)
{
	struct layout layout = { arena, unit };

	vec_each(other, units) {
		/*
		 * Nest units with one offset share their memory. A trace event's number is no
		 * place.
		 */
		if (!other->node->events || other->type == IMC_TRACE ||
		    (other != unit &&
		     (other->lost || unit->type != IMC_NEST || other->type != IMC_NEST ||
		      cell_of(other, "offset") != cell_of(unit, "offset"))))
			continue;
		vec_each(node, &other->node->events->children) {
			struct counter counter = { other };
			struct event event;

			if (!imc_event(arena, other, *node, &event))
				continue;
			counter.name = event.name;
			counter.offset = terms_value(&event.terms, "event");
			vec_push(arena, &layout.all, counter);
			if (other == unit)
				vec_push(arena, &layout.own, counter);
		}
	}
	vec_sort(&layout.own, by_offset);
	vec_sort(&layout.all, by_offset);
	return layout;
}

/* Units show a counter that they have in common under one name, and that is no overlap. */
static bool overlap(const struct counter *a, const struct counter *b)
{
	return a->offset < b->offset + IMC_COUNTER_BYTES &&
	       b->offset < a->offset + IMC_COUNTER_BYTES && strcmp(a->name, b->name) != 0;
}

static struct strings rivals_of(const struct layout *layout, const struct counter *counter)
{
	struct strings rivals = {};

	vec_each(other, &layout->all)
		if (overlap(counter, other))
			vec_push(layout->arena, &rivals,
				 arena_printf(layout->arena, "%s/%s", other->unit->pmu,
					      other->name));
	return rivals;
}

/* One row of the map: '#' for a unit's counters, and 'X' for those that overlap. */
static void print_strip(const struct layout *layout, const struct imc_unit *unit, uint64_t step)
{
	const uint64_t first = layout->own.v[0].offset;
	const size_t cells = (size_t)((layout->own.v[layout->own.n - 1].offset - first) / step) + 1;
	char *strip = memset(arena_zeroed(layout->arena, cells + 1), '.', cells);

	vec_each(counter, &layout->all) {
		const uint64_t cell = (counter->offset - first) / step;

		if (counter->unit != unit || counter->offset < first || cell >= cells ||
		    strip[cell] == 'X')
			continue;
		strip[cell] = '#';
		vec_each(other, &layout->all)
			if ((unit == layout->unit || other->unit == layout->unit) &&
			    overlap(counter, other))
				strip[cell] = 'X';
	}
	if (strspn(strip, ".") < cells)
		printf("  |%s|  %s\n", strip, text_visible(layout->arena, unit->pmu));
}

static void print_map(const struct layout *layout, const struct imc_units *units)
{
	const uint64_t first = layout->own.v[0].offset,
		       last = layout->own.v[layout->own.n - 1].offset;
	const uint64_t step =
		((last - first) / IMC_COUNTER_BYTES / MAP_CELLS + 1) * IMC_COUNTER_BYTES;

	printf("\n  From %#" PRIx64 " to %#" PRIx64 ", %" PRIu64
	       " bytes to a cell; # is a counter, X an overlap:\n",
	       first, last + IMC_COUNTER_BYTES, step);
	print_strip(layout, layout->unit, step);
	vec_each(unit, units)
		if (unit != layout->unit)
			print_strip(layout, unit, step);
	putchar('\n');
	vec_each(counter, &layout->own) {
		const struct strings rivals = rivals_of(layout, counter);
		struct arena *arena = layout->arena;

		printf("  0x%05" PRIx64 "  %s", counter->offset,
		       text_visible(arena, counter->name));
		if (rivals.n)
			print_styled(arena, STYLE_RED,
				     arena_printf(arena, "  overlaps %s",
						  text_join(arena, &rivals, ", ")));
		putchar('\n');
	}
}

static void print_unit(const struct layout *layout, const struct imc_units *units)
{
	const struct imc_unit *unit = layout->unit;
	struct arena *arena = layout->arena;

	printf("%s  [IMC unit]\n", styled(arena, STYLE_BOLD, unit->pmu));
	print_item(arena, "source", place_text(arena, unit->node->loc));
	print_item(arena, "type", imc_type_name(unit->type));
	print_item(
		arena, "memory",
		arena_printf(arena, "%#" PRIx32 " bytes%s", cell_of(unit, "size"),
			     unit->type == IMC_NEST ?
				     arena_printf(arena,
						  ", at %#" PRIx32 " from each chip's HOMER base",
						  cell_of(unit, "offset")) :
				     ""));
	print_prose(arena, "lost", unit->lost);
	if (layout->own.n)
		print_map(layout, units);
}

static void unit_json(struct json_writer *out, const struct layout *layout)
{
	const struct imc_unit *unit = layout->unit;

	json_open_object(out, NULL, JSON_LINES);
	json_put_text(out, "pmu", unit->pmu);
	json_put_text(out, "name", dt_base_name(layout->arena, unit->node));
	json_put_text(out, "type", imc_type_name(unit->type));
	json_put_hex(out, "offset", cell_of(unit, "offset"));
	json_put_hex(out, "size", cell_of(unit, "size"));
	json_open_array(out, "counters", JSON_INLINE);
	vec_each(counter, &layout->own) {
		const struct strings rivals = rivals_of(layout, counter);

		json_open_object(out, NULL, JSON_LINES);
		json_put_text(out, "name", counter->name);
		json_put_hex(out, "offset", counter->offset);
		json_put_texts(out, "overlaps", &rivals);
		json_close(out);
	}
	json_close(out);
	json_close(out);
}

void show_units(struct showing *showing, const char *name)
{
	struct dt_node *catalog = showing->selection.loaded.list.catalog;
	struct arena *arena = showing->ctx->arena;
	const struct imc_units units = catalog ? imc_units(arena, catalog) : (struct imc_units){};

	vec_each(unit, &units) {
		struct layout layout;

		if (!unit->pmu || !(text_glob(name, unit->pmu) ||
				    text_glob(name, dt_base_name(arena, unit->node))))
			continue;
		layout = layout_of(arena, &units, unit);
		show_next(showing);
		if (showing->json)
			unit_json(showing->json, &layout);
		else
			print_unit(&layout, &units);
	}
}
