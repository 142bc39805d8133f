// SPDX-License-Identifier: GPL-2.0-only
/* Prints an IMC unit, with a map of its memory. */
#include "cmd/show.h"
#include "firmware/imc/layout.h"
#include "ui/print.h"

#define MAP_CELLS 64

/* One row of the map: '#' for a unit's counters, and 'X' for those that overlap. */
static void print_strip(const struct imc_layout *layout, const struct imc_unit *unit, uint64_t step)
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
			    imc_counters_overlap(counter, other))
				strip[cell] = 'X';
	}
	if (strspn(strip, ".") < cells)
		printf("  |%s|  %s\n", strip, text_visible(layout->arena, unit->pmu));
}

static void print_map(const struct imc_layout *layout, const struct imc_units *units)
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
		const struct strings rivals = layout_rivals(layout, counter);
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

static void print_unit(const struct imc_layout *layout, const struct imc_units *units)
{
	const struct imc_unit *unit = layout->unit;
	struct arena *arena = layout->arena;

	printf("%s  [IMC unit]\n", styled(arena, STYLE_BOLD, unit->pmu));
	print_item(arena, "source", place_text(arena, unit->node->loc));
	print_item(arena, "type", imc_type_name(unit->type));
	print_item(
		arena, "memory",
		arena_printf(arena, "%#" PRIx32 " bytes%s", unit_cell(unit, "size"),
			     unit->type == IMC_NEST ?
				     arena_printf(arena,
						  ", at %#" PRIx32 " from each chip's HOMER base",
						  unit_cell(unit, "offset")) :
				     ""));
	print_prose(arena, "lost", unit->lost);
	if (layout->own.n)
		print_map(layout, units);
}

static void unit_json(struct json_writer *out, const struct imc_layout *layout)
{
	const struct imc_unit *unit = layout->unit;

	json_open_object(out, NULL, JSON_LINES);
	json_put_text(out, "pmu", unit->pmu);
	json_put_text(out, "name", dt_base_name(layout->arena, unit->node));
	json_put_text(out, "type", imc_type_name(unit->type));
	json_put_hex(out, "offset", unit_cell(unit, "offset"));
	json_put_hex(out, "size", unit_cell(unit, "size"));
	json_open_array(out, "counters", JSON_INLINE);
	vec_each(counter, &layout->own) {
		const struct strings rivals = layout_rivals(layout, counter);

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
	struct dt_node *catalog = showing->selection.context->loaded.list.catalog;
	struct arena *arena = showing->ctx->arena;
	const struct imc_units units = catalog ? imc_units(arena, catalog) : (struct imc_units){};

	vec_each(unit, &units) {
		struct imc_layout layout;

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
