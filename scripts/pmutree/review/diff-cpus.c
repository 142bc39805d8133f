// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the CPUs that a mapfile gives another list, and the catalogs that a partition gains or
 * loses.
 */
#include "review/diff.h"

#define X86_MODELS 0x100
#define X86_STEPPINGS 0x10

struct comparison {
	struct arena *arena;
	const struct source *old, *new;
	const char *model;
	/*
	 * @tried is the set of x86 families that are done. @places maps a pair of lists to the
	 * index of its difference in @found.
	 */
	struct map tried, places;
	struct differences *found;
};

/* The row that a CPU id matches on each side, or NULL. */
struct outcome {
	const struct row *old, *new;
};

static const char *list_of(const struct row *row)
{
	return row ? row->model : NULL;
}

static struct outcome outcome_of(const struct comparison *comparison, const struct row *like,
				 const char *id)
{
	struct arena scratch = {};
	const struct outcome outcome = {
		source_match(&scratch, comparison->old, like->kind, like->arch, id),
		source_match(&scratch, comparison->new, like->kind, like->arch, id)
	};

	arena_free(&scratch);
	return outcome;
}

static bool is_shown(const struct comparison *comparison, const char *list)
{
	return !comparison->model ||
	       (list && !strcasecmp(path_base(list), path_base(comparison->model)));
}

static bool has_list(struct arena *arena, const struct source *source, const char *name)
{
	const struct row_refs near = source_near_name(arena, source, name);

	vec_each(row, &near)
		if (!strcmp((*row)->model, name))
			return true;
	return false;
}

static void add(struct comparison *comparison, struct outcome outcome, const char *id)
{
	const char *old = list_of(outcome.old), *new = list_of(outcome.new);
	const struct row *row = new ? outcome.new : outcome.old;
	struct differences *found = comparison->found;
	struct arena *arena = comparison->arena;
	struct difference difference = { "cpu", MAPFILE, id, old, new };
	void **slot;

	if (text_same(old, new) || !(is_shown(comparison, old) || is_shown(comparison, new)))
		return;
	/* A list that is added or removed with its CPUs is reported through its events. */
	if (row->type && !(old && new) &&
	    !has_list(arena, new ? comparison->old : comparison->new, row->model))
		return;
	difference.loc = row->loc;
	/* A catalog is named for its file or its PVR, which makes no difference to firmware. */
	if (row->kind == ROW_IMC && !row->type) {
		difference.kind = "catalog";
		difference.pmu = "imc";
	}
	if (row->kind == ROW_IMC && old && new && !(outcome.old->type && outcome.new->type))
		return;
	slot = map_slot(arena, &comparison->places,
			arena_printf(arena, "%s %s", old ? old : "", new ? new : ""));
	if (!*slot) {
		*slot = arena_copy(arena, &found->n, sizeof(found->n));
		if (old && new)
			changes_note(arena, &difference.changes, "list", old, new);
		vec_push(arena, found, difference);
	}
	if (!text_among(&found->v[*(size_t *)*slot].cpuids, id))
		vec_push(arena, &found->v[*(size_t *)*slot].cpuids, id);
}

/* Reports a CPU id with its stepping only if the steppings have different lists. */
static void try_x86_model(struct comparison *comparison, const struct row *like, const char *model)
{
	struct outcome outcomes[X86_STEPPINGS];
	const char *ids[X86_STEPPINGS];
	bool alike = true;

	for (uint32_t i = 0; i < X86_STEPPINGS; i++) {
		ids[i] = arena_printf(comparison->arena, "%s-%" PRIX32, model, i);
		outcomes[i] = outcome_of(comparison, like, ids[i]);
		alike &= text_same(list_of(outcomes[i].old), list_of(outcomes[0].old)) &&
			 text_same(list_of(outcomes[i].new), list_of(outcomes[0].new));
	}
	for (uint32_t i = 0; i < (alike ? 1 : X86_STEPPINGS); i++)
		add(comparison, outcomes[i], alike ? model : ids[i]);
}

static void try_id(struct comparison *comparison, const struct row *like, const char *sample)
{
	struct arena *arena = comparison->arena;
	const char *id = sample ? cpuid_normal(arena, sample) : NULL, *family;
	const struct strings parts = text_split(arena, id, "-");

	if (!id)
		return;
	if (!text_same(like->arch, "x86") || parts.n < 3) {
		add(comparison, outcome_of(comparison, like, id), id);
		return;
	}
	family = arena_printf(arena, "%s-%s", parts.v[0], parts.v[1]);
	if (!map_add(arena, &comparison->tried, arena_printf(arena, "%d %s", like->kind, family)))
		return;
	for (uint32_t model = 0; model < X86_MODELS; model++)
		try_x86_model(comparison, like, arena_printf(arena, "%s-%" PRIX32, family, model));
}

static bool chooses_list(const struct row *row)
{
	return row->pattern &&
	       (row->kind == ROW_CORE || row->kind == ROW_HYBRID || row->kind == ROW_IMC);
}

static void try_rows(struct comparison *comparison, const struct source *source)
{
	struct arena *arena = comparison->arena;

	vec_each(row, &source->rows) {
		struct strings variants;

		if (!chooses_list(row))
			continue;
		if (row->kind == ROW_IMC) {
			try_id(comparison, row, pattern_sample(arena, row->pattern, false));
			continue;
		}
		variants = pattern_variants(arena, row->pattern);
		vec_each(variant, &variants) {
			try_id(comparison, row, pattern_sample(arena, *variant, false));
			try_id(comparison, row, pattern_sample(arena, *variant, true));
		}
	}
}

static bool same_rows(const struct rows *old, const struct rows *new)
{
	for (size_t i = 0; old->n == new->n &&i < old->n; i++)
		if (!text_same(old->v[i].pattern, new->v[i].pattern) ||
		    strcmp(old->v[i].model, new->v[i].model) != 0)
			return false;
	return old->n == new->n;
}

/* Two versions of one upstream's mapfile name lists alike. Intel's and Linux's do not. */
static bool share_a_name(struct arena *arena, const struct source *old, const struct source *new)
{
	struct map names = {};

	vec_each(row, &old->rows)
		if (row->type)
			map_add(arena, &names, row->model);
	vec_each(row, &new->rows)
		if (row->type && map_get(&names, row->model))
			return true;
	return false;
}

static bool holds_catalogs(const struct source *source)
{
	return source->rows.n && source->rows.v[0].kind == ROW_IMC &&
	       (source_is_partition(source) || !source->lone);
}

void diff_cpus(struct arena *arena, const struct source *old, const struct source *new,
	       const char *model, struct differences *found)
{
	struct comparison comparison = { arena, old, new, model, .found = found };

	if (same_rows(&old->rows, &new->rows) ||
	    !((holds_catalogs(old) && holds_catalogs(new)) ||
	      (!old->lone && !new->lone &&share_a_name(arena, old, new))))
		return;
	try_rows(&comparison, old);
	try_rows(&comparison, new);
}
