// SPDX-License-Identifier: GPL-2.0-only
#include "tree/tree.h"

static const enum check_id check_of_reason[NR_REASONS] = {
	[REASON_CONFLICT] = CHECK_NAME_CONFLICT,  [REASON_NAME] = CHECK_PERF_NAME,
	[REASON_NO_DRIVER] = CHECK_NO_PMU,	  [REASON_NO_DESCRIPTION] = CHECK_NO_PMU,
	[REASON_NO_PMU] = CHECK_NO_PMU,		  [REASON_WHICH_CORE] = CHECK_NO_PMU,
	[REASON_NO_TERM] = CHECK_UNKNOWN_TERM,	  [REASON_TOO_WIDE] = CHECK_TOO_WIDE,
	[REASON_SHARED_BITS] = CHECK_SHARED_BITS, [REASON_NO_NODE] = CHECK_NO_PMU,
};

static const char *and_others(struct arena *arena, size_t count)
{
	return count > 1 ? arena_printf(arena, " and %zu other event%s", count - 1,
					text_plural(count - 1)) :
			   "";
}

static int by_place(const void *left, const void *right)
{
	const struct encoding *a = *(struct encoding *const *)left,
			      *b = *(struct encoding *const *)right;
	int order = strcmp(a->event->loc.file, b->event->loc.file);

	if (!order && a->event->loc.line != b->event->loc.line)
		order = a->event->loc.line < b->event->loc.line ? -1 : 1;
	if (!order)
		order = strcmp(a->group->name, b->group->name);
	return order ? order : strcmp(a->name, b->name);
}

/* A list's known faults are not the user's, so each gets a note, which --strict ignores. */
static void report_known_wrong(struct ctx *ctx, const struct encodings *aliases)
{
	VEC(struct encodings *) causes = {};
	struct map by_cause = {};

	vec_each(alias, aliases) {
		struct encodings *alike;

		if ((*alias)->left_out != REASON_KNOWN_WRONG)
			continue;
		alike = map_need(ctx->arena, &by_cause, (*alias)->why, struct encodings);
		if (!alike->n)
			vec_push(ctx->arena, &causes, alike);
		vec_push(ctx->arena, alike, *alias);
	}
	vec_each(cause, &causes) {
		const struct encoding *first = (*cause)->v[0];

		diag_note(ctx, first->event->loc, "%s%s left out: %s", first->event->name,
			  and_others(ctx->arena, (*cause)->n), first->why);
	}
}

void aliases_report(struct ctx *ctx, const struct encodings *aliases)
{
	struct encodings left_out = {};
	struct map counts = {};

	vec_each(alias, aliases) {
		if (!(*alias)->why || !check_of_reason[(*alias)->left_out])
			continue;
		vec_push(ctx->arena, &left_out, *alias);
		if (((*alias)->group->pmus.n && (*alias)->left_out != REASON_NO_NODE) ||
		    ctx->diag->itemizing)
			continue;
		++*map_need(ctx->arena, &counts, (*alias)->why, size_t);
	}
	report_known_wrong(ctx, aliases);
	vec_sort(&left_out, by_place);
	vec_each(item, &left_out) {
		const struct encoding *alias = *item;
		size_t *count = map_get(&counts, alias->why);
		const char *others = "";

		if (count && !*count)
			continue;
		if (count) {
			others = and_others(ctx->arena, *count);
			*count = 0;
		}
		diag_finding(ctx, check_of_reason[alias->left_out], alias->event->loc,
			     "%s%s left out: %s", alias->event->name, others, alias->why);
	}
}

void alias_report_caveat(struct ctx *ctx, const struct encoding *alias)
{
	if (alias->event->caveat && !alias->left_out)
		diag_warning(ctx, alias->event->loc, "%s: %s", alias->event->name,
			     fault_text(ctx->arena, alias->event->caveat));
}
