// SPDX-License-Identifier: GPL-2.0-only
/* diff, for two results of stat. */
#include <math.h>

#include "cmd/stat.h"
#include "stat/compare.h"
#include "ui/print.h"
#include "ui/stat.h"

static bool is_comparable(const struct result_change *change)
{
	return change_verdict(change) != VERDICT_UNLIKE && !isnan(change->old.value);
}

static void side_json(struct json_writer *out, const char *key, const struct measured *side)
{
	if (!side->is_there)
		return;
	json_open_object(out, key, JSON_INLINE);
	json_put_real(out, "value", side->value);
	json_put_text(out, "unit", side->unit);
	if (!isnan(side->spread))
		json_put_real(out, "spread", side->spread);
	if (side->user_only)
		json_put_bool(out, "user_only", true);
	json_close(out);
}

static void print_json(const struct result_changes *changes)
{
	struct json_writer out = json_results();

	json_open_array(&out, NULL, JSON_INLINE);
	vec_each(item, changes) {
		const struct result_change *change = *item;
		const double step = change->new.value - change->old.value;

		json_open_object(&out, NULL, JSON_LINES);
		json_put_text(&out, "name", change->name);
		json_put_text(&out, "pmu", *change->pmu ? change->pmu : NULL);
		part_json(&out, &change->part);
		if (change->whole_machine)
			json_put_bool(&out, "whole_machine", true);
		side_json(&out, "old", &change->old);
		side_json(&out, "new", &change->new);
		if (is_comparable(change)) {
			json_put_real(&out, "change", step);
			json_put_real(&out, "percent", 100 * step / fabs(change->old.value));
		}
		if (is_comparable(change) && !isnan(change->old.spread + change->new.spread))
			json_put_bool(&out, "exceeds_spread",
				      change_verdict(change) == VERDICT_BEYOND);
		json_close(&out);
	}
	json_close(&out);
}

static const char *side_text(struct arena *arena, const struct measured *side)
{
	if (isnan(side->value))
		return side->is_there ? "no value" : "-";
	if (isnan(side->spread))
		return stat_number(arena, side->value, side->unit);
	return arena_printf(arena, "%s +- %s", stat_number(arena, side->value, side->unit),
			    stat_number(arena, side->spread, side->unit));
}

static const char *change_text(struct arena *arena, const struct result_change *change)
{
	static const char *const endings[] = { [VERDICT_WITHIN] = ", within the spread",
					       [VERDICT_BEYOND] = ", more than the spread",
					       [VERDICT_CHANGED] = "" };
	const struct measured *old = &change->old, *new = &change->new;
	const enum verdict verdict = change_verdict(change);
	const double step = new->value - old->value;

	if (verdict == VERDICT_SAME)
		return "the same";
	if (isnan(step))
		return "only one has a value";
	if (verdict == VERDICT_UNLIKE)
		return old->user_only != new->user_only ? "only one has counted the kernel" :
							  "their units differ";
	if (unit_is_percent(new->unit))
		return arena_printf(arena, "%+.1f points%s", step, endings[verdict]);
	if (old->value == 0)
		return arena_printf(arena, "%+.4g%s", step, endings[verdict]);
	return arena_printf(arena, "%+.1f%%%s", 100 * step / fabs(old->value), endings[verdict]);
}

enum {
	TITLE,
	OLD,
	NEW,
	UNIT,
	NR_COLUMNS
};

static void cells_of(struct arena *arena, const struct result_change *change, const char **cells)
{
	const char *part = part_text(arena, &change->part);
	const bool names_pmu = *change->pmu && strcmp(change->pmu, CORE_PMU) != 0;

	cells[TITLE] = text_visible(
		arena, arena_printf(arena, "%s%s%s%s%s", part, *part ? ": " : "", change->name,
				    names_pmu ? arena_printf(arena, " [%s]", change->pmu) : "",
				    change->whole_machine ? " (whole machine)" : ""));
	cells[OLD] = side_text(arena, &change->old);
	cells[NEW] = side_text(arena, &change->new);
	cells[UNIT] =
		text_visible(arena, change->new.is_there ? change->new.unit : change->old.unit);
}

static void print_text(struct arena *arena, const struct result_changes *changes)
{
	const char *cells[NR_COLUMNS];
	int widths[NR_COLUMNS] = {};

	vec_each(change, changes) {
		cells_of(arena, *change, cells);
		for (size_t i = 0; i < NR_COLUMNS; i++)
			widths[i] = (int)strlen(cells[i]) > widths[i] ? (int)strlen(cells[i]) :
									widths[i];
	}
	vec_each(change, changes) {
		cells_of(arena, *change, cells);
		printf("  %-*s  %*s -> %*s %-*s  %s\n", widths[TITLE], cells[TITLE], widths[OLD],
		       cells[OLD], widths[NEW], cells[NEW], widths[UNIT], cells[UNIT],
		       change_text(arena, *change));
	}
}

enum status diff_results(struct ctx *ctx, const struct args *args)
{
	struct result_changes changes;

	if (compare_results(ctx, args->operands.v[0], args->operands.v[1], &changes))
		return STATUS_TROUBLE;
	if (arg(args, OPT_JSON))
		print_json(&changes);
	else
		print_text(ctx->arena, &changes);
	vec_each(change, &changes)
		if (change_verdict(*change) > VERDICT_WITHIN)
			return STATUS_FINDINGS;
	return STATUS_OK;
}
