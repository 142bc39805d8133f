// SPDX-License-Identifier: GPL-2.0-only
#include "imc/join.h"

#include "imc/edit.h"
#include "util/file.h"
#include "util/text.h"

struct joiner {
	struct ctx *ctx;
	const struct pmus *kinds;
	struct dt_node *root;
	uint32_t layer;
	struct imc_units units;
	/* The aliases that were added or changed, as "pmu/name" in lower case, and by which event.
	 */
	struct map joined;
};

static void **joined_slot(struct joiner *joiner, const struct event *event)
{
	struct arena *arena = joiner->ctx->arena;

	return map_slot(arena, &joiner->joined,
			text_lower(arena, path_join(arena, event->pmu, event->name)));
}

static const struct imc_unit *unit_for(struct joiner *joiner, const struct event *event)
{
	struct arena *arena = joiner->ctx->arena;
	const struct imc_unit *unit = imc_unit_find(&joiner->units, event->pmu);
	const size_t length = strlen(event->pmu);

	vec_each(other, &joiner->units)
		if (!unit && !strcasecmp(other->pmu, event->pmu))
			return other->lost ? NULL : other;
	if (unit || !text_glob("nest_?*_imc", event->pmu) ||
	    !imc_add_nest_unit(
		    arena, joiner->root,
		    arena_copy(arena, event->pmu + strlen("nest_"), length - strlen("nest__imc")),
		    event->loc))
		return unit;
	diag_note(joiner->ctx, event->loc,
		  "the catalog gains a unit for %s, in the memory of its other nest units",
		  event->pmu);
	joiner->units = imc_units(arena, joiner->root);
	return imc_unit_find(&joiner->units, event->pmu);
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

/* Whether the catalog's own event of this name stands: it is the same, or from a later source. */
static bool is_settled(struct joiner *joiner, const struct imc_unit *unit,
		       const struct event *event, uint32_t value, const struct event *joined)
{
	const struct dt_node *node = imc_find_event(unit->node, event->name);
	struct event present;

	if (!node || !imc_event(joiner->ctx->arena, unit, node, &present))
		return false;
	return event->layer < (joined ? joined->layer : joiner->layer) ||
	       (terms_value(&present.terms, "event") == value &&
		text_same(present.scale, event->scale) &&
		text_same(present.measure, event->measure));
}

/* False when there is no unit for it, which fitting will report. */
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
		imc_put_event(ctx->arena, joiner->root, unit->node, event, value);
		*joined = event;
	}
	return true;
}

static int join_catalog(struct joiner *joiner, const struct layered_catalog *earlier)
{
	struct arena *arena = joiner->ctx->arena;
	const struct imc_units units = imc_units(arena, earlier->root);
	struct list published = { .layer = earlier->layer };
	struct map imported = {};

	vec_each(unit, &units) {
		if (unit->lost || imc_unit_find(&joiner->units, unit->pmu))
			continue;
		imc_import_unit(arena, joiner->root, unit->node);
		map_add(arena, &imported, unit->pmu);
	}
	joiner->units = imc_units(arena, joiner->root);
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
	const struct layered_catalog *last = &list->catalogs.v[list->catalogs.n - 1];
	struct joiner joiner = { .ctx = ctx,
				 .kinds = kinds,
				 .root = last->root,
				 .layer = last->layer,
				 .units = imc_units(ctx->arena, last->root) };
	size_t kept = 0;

	for (size_t i = list->catalogs.n - 1; i--;) {
		const struct layered_catalog *source = &list->catalogs.v[i];

		if (source->layer == source[1].layer)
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
	list->catalog = joiner.root;
	imc_check(ctx, joiner.root);
	return imc_publish(ctx, joiner.root, list);
}

void imc_follow_tree(struct arena *arena, struct dt_node *root, const struct tree *tree)
{
	const struct imc_units units = imc_units(arena, root);
	struct map names = {};

	vec_each(alias, &tree->aliases)
		if ((*alias)->event->catalog && (*alias)->group->pmus.n &&
		    (*alias)->left_out != REASON_CONFLICT)
			*map_slot(arena, &names,
				  path_join(arena, (*alias)->event->pmu, (*alias)->event->name)) =
				*alias;
	vec_each(unit, &units) {
		struct strings aliases = {};
		bool changed = false;

		if (!unit->node->events)
			continue;
		vec_each(node, &unit->node->events->children) {
			const struct alias *alias = NULL;
			struct event event;

			if (!unit->lost && imc_event(arena, unit, *node, &event))
				alias = map_get(&names, path_join(arena, event.pmu, event.name));
			changed |= !alias || strcmp(alias->name, event.name) != 0;
			vec_push(arena, &aliases, alias ? alias->name : NULL);
		}
		if (changed)
			imc_rename_events(arena, root, unit->node, aliases.v);
		/* The thread unit needs the core unit, if only as a name. */
		if (!unit->node->events && unit->type != IMC_CORE)
			dt_remove_child(root, unit->node);
	}
}
