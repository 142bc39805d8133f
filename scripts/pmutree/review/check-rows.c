// SPDX-License-Identifier: GPL-2.0-only
#include "review/check.h"

static const struct row *earlier_match(const struct source *source, const struct row *row,
				       const char *id)
{
	struct arena scratch = {};
	const struct row_refs near = source_near_id(&scratch, source, id);
	const struct row *first = row;

	vec_each(item, &near) {
		const struct row *other = *item;

		if (other < first && other->kind == row->kind &&
		    text_same(other->root, row->root) &&
		    (row->kind == ROW_CORE || strcasecmp(other->pattern, row->pattern) != 0) &&
		    cpuid_matches(other->arch, other->pattern, id))
			first = other;
	}
	arena_free(&scratch);
	return first == row ? NULL : first;
}

/* Tries every model and stepping of the sample's family. */
static bool some_x86_reaches(struct arena *arena, const struct source *source,
			     const struct row *row, const char *sample)
{
	const char *dash = strchr(sample, '-');
	const char *family_end = dash ? strchr(dash + 1, '-') : NULL;

	for (uint32_t cpu = 0; family_end && cpu < 0x1000; cpu++) {
		const char *id =
			arena_printf(arena, "%.*s-%" PRIX32 "-%" PRIX32, (int)(family_end - sample),
				     sample, cpu & 0xff, cpu >> 8);

		if (cpuid_matches(row->arch, row->pattern, id) && !earlier_match(source, row, id))
			return true;
	}
	return false;
}

static void check_shadowed(struct ctx *ctx, const struct source *source, const struct row *row)
{
	const char *last = pattern_sample(ctx->arena, row->pattern, true);
	const char *first = pattern_sample(ctx->arena, row->pattern, false);
	const struct row *shadow = first && last ? earlier_match(source, row, last) : NULL;

	if (!shadow || !earlier_match(source, row, first) ||
	    (text_same(row->arch, "x86") && strpbrk(row->pattern, "[(|*+?.") &&
	     some_x86_reaches(ctx->arena, source, row, first)))
		return;
	diag_finding(ctx, CHECK_MAPFILE_SHADOWED, row->loc,
		     "no CPU reaches this row for %s: line %" PRIu32 " (%s) matches first",
		     row->model, shadow->loc.line, shadow->pattern);
}

void check_rows(struct ctx *ctx, const struct corrections *corrections, const struct source *source)
{
	vec_each(id, &corrections->ids) {
		const struct row *row = correction_row(ctx->arena, id, source);

		if (row)
			diag_finding(ctx, CHECK_KNOWN_FAULT, row->loc, "%s %s", id->kind->why,
				     correction_row_advice(ctx->arena, id));
	}
	vec_each(row, &source->rows) {
		if (!row->type || row->kind >= ROW_METRICS)
			continue;
		if (row->loc.line == 1 && row->kind == ROW_CORE)
			diag_finding(ctx, CHECK_JEVENTS, row->loc,
				     "jevents.py takes the first row for a heading, and skips it");
		if (row->pattern)
			check_shadowed(ctx, source, row);
		row_require(ctx, row);
	}
}
