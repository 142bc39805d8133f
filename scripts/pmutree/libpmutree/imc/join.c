// SPDX-License-Identifier: LGPL-2.1-only
#include "imc/join.h"

#include "imc/check.h"
#include "imc/edit.h"
#include "util/file.h"
#include "util/text.h"

struct joiner {
	struct ctx *ctx;
	const struct pmus *kinds;
	struct imc_editor editor;
	uint32_t priority;
	/*
	 * The units by PMU name, exactly and in lower case. Of two with one name, the map has the
	 * unit that the kernel keeps.
	 */
	struct map units, lower_units;
	/* Any nest unit, provided that all nest units lie in the same memory. */
	const struct dt_node *nest;
	/* From "pmu/name" in lower case to the event that added or changed the alias. */
	struct map joined;
};

static void **joined_slot(struct joiner *joiner, const struct event *event)
{
	struct arena *arena = joiner->ctx->arena;

	return map_slot(arena, &joiner->joined,
			text_lower(arena, path_join(arena, event->pmu, event->name)));
}

static bool same_cell(const struct dt_node *a, const struct dt_node *b, const char *property)
{
	uint32_t one = 0, other = 0;

	return dt_u32(a, property, &one) == dt_u32(b, property, &other) && one == other;
}

static void index_unit(struct joiner *joiner, struct imc_unit *unit)
{
	struct arena *arena = joiner->ctx->arena;
	void **first = map_slot(arena, &joiner->lower_units, text_lower(arena, unit->pmu));

	if (!*first)
		*first = unit;
	if (!unit->lost)
		*map_slot(arena, &joiner->units, unit->pmu) = unit;
}

static void index_units(struct joiner *joiner)
{
	const struct imc_units units = imc_units(joiner->ctx->arena, joiner->editor.root);
	bool one_memory = true;

	joiner->units = joiner->lower_units = (struct map){};
	joiner->nest = NULL;
	vec_each(unit, &units) {
		index_unit(joiner, unit);
		if (unit->type != IMC_NEST || unit->lost)
			continue;
		if (joiner->nest)
			one_memory &= same_cell(joiner->nest, unit->node, "offset") &&
				      same_cell(joiner->nest, unit->node, "size");
		joiner->nest = unit->node;
	}
	if (!one_memory)
		joiner->nest = NULL;
}

static const struct imc_unit *add_unit(struct joiner *joiner, const struct event *event)
{
	struct arena *arena = joiner->ctx->arena;
	const char *name = arena_copy(arena, event->pmu + strlen("nest_"),
				      strlen(event->pmu) - strlen("nest__imc"));
	struct dt_node *node = imc_add_nest_unit(&joiner->editor, joiner->nest, name, event->loc);
	struct imc_unit *unit = arena_new(arena, struct imc_unit);

	if (!node)
		return NULL;
	diag_note(joiner->ctx, event->loc,
		  "the catalog gains a unit for %s, in the memory of its other nest units",
		  event->pmu);
	*unit = (struct imc_unit){ .node = node, .type = IMC_NEST, .pmu = event->pmu };
	index_unit(joiner, unit);
	return unit;
}

static const struct imc_unit *unit_for(struct joiner *joiner, const struct event *event)
{
	const struct imc_unit *unit = map_get(&joiner->units, event->pmu);

	if (!unit)
		unit = map_get(&joiner->lower_units, text_lower(joiner->ctx->arena, event->pmu));
	if (unit)
		return unit->lost ? NULL : unit;
	return joiner->nest && text_glob("nest_?*_imc", event->pmu) ? add_unit(joiner, event) :
								      NULL;
}

/* A catalog holds one 32-bit number for each event. Returns NULL, or why the event has none. */
static const char *value_of(struct joiner *joiner, const struct imc_unit *unit,
			    const struct event *event, uint32_t *value)
{
	const struct pmu *kind = pmus_find(joiner->kinds, imc_type_name(unit->type));
	struct arena *arena = joiner->ctx->arena;
	uint64_t config = 0;

	vec_each(term, &event->terms) {
		const struct field *field = kind ? format_find(kind->format, term->name) : NULL;

		if (!term->value && !term->parameter)
			continue;
		if (!field || field->word || term->parameter || !field_holds(field, term->value))
			return arena_printf(arena, "a catalog cannot hold its term %s", term->name);
		config |= field_spread(field, term->value);
	}
	*value = (uint32_t)config;
	return config > UINT32_MAX ?
		       arena_printf(arena, "%#" PRIx64 " is too wide for a catalog's 32 bits",
				    config) :
		       NULL;
}

/* Whether the catalog's event of this name stays, as it is equal or from a later source. */
static bool is_settled(struct joiner *joiner, const struct imc_unit *unit,
		       const struct event *event, uint32_t value, const struct event *joined)
{
	const struct dt_node *node = imc_find_event(&joiner->editor, unit->node, event->name);
	struct event present;

	if (!node || !imc_event(joiner->ctx->arena, unit, node, &present))
		return false;
	return event->priority < (joined ? joined->priority : joiner->priority) ||
	       (terms_value(&present.terms, "event") == value &&
		text_same(present.scale, event->scale) && text_same(present.unit, event->unit));
}

/* Returns false if no unit can take the event. Encoding reports the event later. */
static bool join_event(struct joiner *joiner, struct event *event)
{
	const struct imc_unit *unit = event->unusable ? NULL : unit_for(joiner, event);
	struct ctx *ctx = joiner->ctx;
	const char *fault;
	uint32_t value = 0;
	void **joined;

	if (!unit)
		return false;
	fault = value_of(joiner, unit, event, &value);
	if (fault) {
		diag_finding(ctx, CHECK_TOO_WIDE, event->loc, "%s left out: %s", event->name,
			     fault);
		event->unusable = REASON_TOO_WIDE;
		return false;
	}
	if (event->per_pkg || event->snapshot)
		diag_warning(ctx, event->loc, "%s: an IMC catalog has no per-pkg or snapshot",
			     event->name);
	joined = joined_slot(joiner, event);
	if (!is_settled(joiner, unit, event, value, *joined)) {
		imc_put_event(&joiner->editor, unit->node, event, value);
		*joined = event;
	}
	return true;
}

static int join_catalog(struct joiner *joiner, const struct source_catalog *earlier)
{
	struct arena *arena = joiner->ctx->arena;
	const struct imc_units units = imc_units(arena, earlier->root);
	struct list published = { .priority = earlier->priority };
	struct map imported = {};

	vec_each(unit, &units) {
		if (unit->lost || map_get(&joiner->units, unit->pmu))
			continue;
		imc_import_unit(&joiner->editor, unit->node);
		map_add(arena, &imported, unit->pmu);
	}
	index_units(joiner);
	if (imc_publish(joiner->ctx, earlier->root, &published))
		return -1;
	vec_each(event, &published.events) {
		if (map_get(&imported, (*event)->pmu))
			*joined_slot(joiner, *event) = *event;
		else
			join_event(joiner, *event);
	}
	return 0;
}

int imc_join(struct ctx *ctx, const struct pmus *kinds, struct list *list)
{
	const struct source_catalog *last = &list->catalogs.v[list->catalogs.n - 1];
	struct joiner joiner = { .ctx = ctx,
				 .kinds = kinds,
				 .editor = imc_edit(ctx->arena, last->root),
				 .priority = last->priority };
	size_t kept = 0;

	index_units(&joiner);
	for (size_t i = list->catalogs.n - 1; i--;) {
		const struct source_catalog *source = &list->catalogs.v[i];

		if (source->priority == source[1].priority)
			return diag_error(
				ctx, source[1].root->loc,
				"a second IMC catalog in one source, after %s; name one of them",
				source->root->loc.file);
		if (join_catalog(&joiner, source))
			return -1;
	}
	vec_each(event, &list->events)
		if (!pmu_name_is_imc((*event)->pmu) || !join_event(&joiner, *event))
			list->events.v[kept++] = *event;
	list->events.n = kept;
	list->by_name = (struct map){};
	list->catalog = last->root;
	imc_check(ctx, last->root);
	return imc_publish(ctx, last->root, list);
}
