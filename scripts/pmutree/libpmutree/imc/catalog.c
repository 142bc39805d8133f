// SPDX-License-Identifier: LGPL-2.1-only
#include "imc/catalog.h"

#include "util/text.h"

static const struct {
	enum imc_type type;
	const char *name;
} types[] = {
	{ IMC_NEST, "nest" },
	{ IMC_CORE, "core" },
	{ IMC_THREAD, "thread" },
	{ IMC_TRACE, "trace" },
};

const char *imc_type_name(uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].type == type)
			return types[i].name;
	return NULL;
}

uint32_t imc_type_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcasecmp(types[i].name, name))
			return types[i].type;
	return 0;
}

static void lose(struct imc_unit *unit, enum check_id check, const char *why)
{
	if (unit->lost)
		return;
	unit->lost = why;
	unit->lost_check = check;
}

/* sysfs refuses a second file of one name, and the whole PMU's directory goes with it. */
static void lose_to_repeated_alias(struct arena *arena, struct imc_unit *unit)
{
	struct arena scratch = {};
	struct map names = {};

	vec_each(node, &unit->node->events->children) {
		const char *name = dt_string(*node, "event-name");
		const struct dt_node *first;
		void **slot;

		if (!name || !dt_property(*node, "reg"))
			continue;
		slot = map_slot(&scratch, &names, name);
		first = *slot;
		*slot = *node;
		if (first)
			lose(unit, CHECK_IMC_DUPLICATE_ALIAS,
			     arena_printf(arena, "%s and %s of %s are both named %s", first->name,
					  (*node)->name, unit->node->events->name, name));
	}
	arena_free(&scratch);
}

static struct imc_unit examine(struct arena *arena, struct dt_node *node)
{
	struct imc_unit unit = { .node = node };
	uint32_t size;

	if (!dt_u32(node, "type", &unit.type) || !imc_type_name(unit.type))
		lose(&unit, CHECK_IMC_MISSING_PROPERTY, "it has no type of 0x10, 4, 1 or 2");
	if (!dt_u32(node, "size", &size))
		lose(&unit, CHECK_IMC_MISSING_PROPERTY, "it has no size");
	if (unit.type != IMC_NEST && dt_property(node, "offset") && !dt_property(node, "chip-id"))
		lose(&unit, CHECK_IMC_MISSING_PROPERTY,
		     "it has an offset, which needs the chip-id that only nest units are given");
	unit.pmu = arena_printf(arena, "%s%s_imc", unit.type == IMC_NEST ? "nest_" : "",
				dt_base_name(arena, node));
	if (node->events && dt_string(node, "events-prefix"))
		lose_to_repeated_alias(arena, &unit);
	return unit;
}

static uint64_t unit_address(const struct imc_unit *unit)
{
	const char *at = strchr(unit->node->name, '@');

	return at ? strtoull(at + 1, NULL, 16) : 0;
}

/*
 * Firmware sorts nodes of one name by address, and the kernel adds PMUs to sysfs in the reverse
 * of the order it found them in. So the highest address keeps the name.
 */
static void lose_to_namesakes(struct arena *arena, struct imc_units *units)
{
	struct map winners = {};

	vec_each(unit, units) {
		void **winner = map_slot(arena, &winners, unit->pmu);

		if (!unit->lost && (!*winner || unit_address(unit) >= unit_address(*winner)))
			*winner = unit;
	}
	vec_each(unit, units) {
		const struct imc_unit *winner = map_get(&winners, unit->pmu);

		if (winner && winner != unit)
			lose(unit, CHECK_IMC_DUPLICATE_PMU,
			     arena_printf(arena, "%s is also named %s, and keeps the name",
					  winner->node->name, unit->pmu));
	}
}

struct imc_units imc_units(struct arena *arena, struct dt_node *root)
{
	struct imc_units units = {};
	struct dt_nodes nodes = {};
	bool has_core = false;

	dt_flatten(arena, root, &nodes);
	vec_each(node, &nodes)
		if (dt_compatible(*node, IMC_UNIT_COMPATIBLE))
			vec_push(arena, &units, examine(arena, *node));
	lose_to_namesakes(arena, &units);
	/* A core unit that only lacks its sysfs directory is still registered. */
	vec_each(unit, &units)
		has_core |=
			unit->type == IMC_CORE && unit->lost_check != CHECK_IMC_MISSING_PROPERTY;
	vec_each(unit, &units)
		if (unit->type == IMC_THREAD && !has_core)
			lose(unit, CHECK_IMC_MISSING_PROPERTY, "a thread unit needs a core unit");
	return units;
}

static const char *own_or_units(const struct imc_unit *unit, const struct dt_node *node,
				const char *property)
{
	const char *text = dt_string(node, property);

	return text ? text : dt_string(unit->node, property);
}

bool imc_event(struct arena *arena, const struct imc_unit *unit, const struct dt_node *node,
	       struct event *event)
{
	const char *prefix = dt_string(unit->node, "events-prefix");
	const char *name = dt_string(node, "event-name");
	uint32_t base, offset;

	if (!prefix || !name || !dt_u32(unit->node, "reg", &base) || !dt_u32(node, "reg", &offset))
		return false;
	*event = (struct event){
		.pmu = unit->pmu,
		.name = arena_printf(arena, "%s%s", prefix, name),
		.scale = own_or_units(unit, node, "scale"),
		.unit = own_or_units(unit, node, "unit"),
		.brief = dt_string(node, "desc"),
		.loc = node->loc,
	};
	/* The kernel adds them in 32 bits. */
	terms_set(arena, &event->terms, "event", (uint32_t)(base + offset));
	return true;
}

int imc_publish(struct ctx *ctx, struct dt_node *root, struct list *list)
{
	const struct imc_units units = imc_units(ctx->arena, root);
	int err = 0;

	vec_each(unit, &units) {
		if (!unit->node->events)
			continue;
		vec_each(node, &unit->node->events->children) {
			struct event event;

			if (unit->lost || !imc_event(ctx->arena, unit, *node, &event)) {
				list->tally.left_out[REASON_IMC_LOST]++;
				continue;
			}
			event.catalog = root;
			err |= list_add(ctx, list, &event);
			if (list->overflowed)
				return -1;
		}
	}
	return err;
}

/* Firmware compares the PVR less its chip type and its minor revision. */
struct row imc_pvr_row(struct arena *arena, const char *path, const char *model, uint64_t pvr)
{
	return (struct row){ .kind = ROW_IMC,
			     .pattern = arena_printf(arena, "0x%04" PRIx64 ".%" PRIx64 "..",
						     pvr >> 16, pvr >> 8 & 0xf),
			     .path = path,
			     .model = model,
			     .arch = "powerpc",
			     .loc = IN_FILE(path) };
}
