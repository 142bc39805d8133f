// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks that no table of perf's has a name twice, and that each entry is complete once its
 * ArchStdEvent is applied.
 */
#include "review/kernel.h"

/* Records @name for the entry. Returns an earlier entry with the same name, or NULL. */
static const struct kernel_entry *claim(struct arena *arena, struct map *names,
					const struct kernel_entry *entry, const char *name)
{
	void **slot =
		map_slot(arena, names, *entry->pmu ? path_join(arena, entry->pmu, name) : name);
	const struct kernel_entry *first = *slot;

	if (!first)
		*slot = (void *)entry;
	return first;
}

struct table_names {
	struct map events, metrics;
};

static void check_formula(struct ctx *ctx, const struct kernel_entry *entry, const char *metric,
			  bool inherits_one)
{
	if (metric && !entry->has_formula && !inherits_one)
		diag_finding(ctx, CHECK_PERF_BUILD, entry->loc,
			     "jevents.py stops at %s, which has no MetricExpr", metric);
	if (!metric && entry->has_formula)
		diag_finding(ctx, CHECK_JEVENTS, entry->loc,
			     "jevents.py drops a formula that has no MetricName");
}

static void check_entry(struct ctx *ctx, const struct map *standards, struct table_names *names,
			const struct kernel_entry *entry)
{
	struct arena *arena = ctx->arena;
	const struct kernel_entry *first,
		*standard = entry->standard ?
				    map_get(standards, text_lower(arena, entry->standard)) :
				    NULL;
	const char *event = entry->event || !standard ? entry->event : standard->event;
	const char *metric = entry->metric || !standard ? entry->metric : standard->metric;

	if (entry->standard && !standard)
		diag_finding(
			ctx, CHECK_UNKNOWN_STD_EVENT, entry->loc,
			"jevents.py stops at ArchStdEvent \"%s\": no file at the top of the architecture defines it",
			entry->standard);
	else
		check_formula(ctx, entry, metric, standard && standard->has_formula);
	first = event ? claim(arena, &names->events, entry, text_lower(arena, event)) : NULL;
	if (first)
		diag_finding(ctx, CHECK_PERF_BUILD, entry->loc,
			     "jevents.py stops at a duplicate event: %s is also at %s:%" PRIu32,
			     event, first->loc.file, first->loc.line);
	first = metric ? claim(arena, &names->metrics, entry, metric) : NULL;
	if (first)
		diag_finding(ctx, CHECK_JEVENTS, entry->loc,
			     "jevents.py drops a duplicate metric: %s is also at %s:%" PRIu32,
			     metric, first->loc.file, first->loc.line);
}

static void add_standard(struct ctx *ctx, struct map *standards, const struct kernel_entry *entry,
			 const char *name)
{
	void **slot = map_slot(ctx->arena, standards, text_lower(ctx->arena, name));
	const struct kernel_entry *first = *slot;

	if (first && first != entry)
		diag_finding(
			ctx, CHECK_JEVENTS, entry->loc,
			"jevents.py keeps only one standard %s, and there is another at %s:%" PRIu32,
			name, first->loc.file, first->loc.line);
	*slot = (void *)entry;
}

void kernel_check_names(struct ctx *ctx, const struct kernel_arch *arch)
{
	struct ctx *of_standards = arch->is_whole ? ctx : MUTED(ctx->arena);
	struct map standards = {};

	vec_each(file, &arch->folders.v[0].files) {
		vec_each(entry, &(*file)->entries) {
			check_formula(of_standards, entry, entry->metric, false);
			if (entry->event)
				add_standard(of_standards, &standards, entry, entry->event);
			if (entry->metric)
				add_standard(of_standards, &standards, entry, entry->metric);
		}
	}
	for (size_t i = 1; i < arch->folders.n; i++) {
		struct table_names names = {};
		struct arena scratch = {};

		vec_each(file, &arch->folders.v[i].files)
			vec_each(entry, &(*file)->entries)
				check_entry(&(struct ctx){ &scratch, ctx->diag }, &standards,
					    &names, entry);
		arena_free(&scratch);
	}
}
