// SPDX-License-Identifier: GPL-2.0-only
#include "query/query.h"
#include "source/cpuid.h"
#include "util/file.h"
#include "util/text.h"

static const struct row *earlier_match(const struct rows *rows, const struct row *row,
				       const char *id)
{
	for (const struct row *other = rows->v; other < row; other++)
		if (other->kind == row->kind && other->pattern &&
		    text_same(other->root, row->root) &&
		    (row->kind == ROW_CORE || strcasecmp(other->pattern, row->pattern) != 0) &&
		    cpuid_matches(other->arch, other->pattern, id))
			return other;
	return NULL;
}

/* Tries every model and stepping of the sample's family. */
static bool some_x86_reaches(struct arena *arena, const struct rows *rows, const struct row *row,
			     const char *sample)
{
	const char *dash = strchr(sample, '-');
	const char *family_end = dash ? strchr(dash + 1, '-') : NULL;

	for (uint32_t cpu = 0; family_end && cpu < 0x1000; cpu++) {
		const char *id =
			arena_printf(arena, "%.*s-%" PRIX32 "-%" PRIX32, (int)(family_end - sample),
				     sample, cpu & 0xff, cpu >> 8);

		if (cpuid_matches(row->arch, row->pattern, id) && !earlier_match(rows, row, id))
			return true;
	}
	return false;
}

static void check_shadowed(struct ctx *ctx, const struct rows *rows, const struct row *row)
{
	const char *last = cpuid_sample(ctx->arena, row->pattern, true);
	const char *first = cpuid_sample(ctx->arena, row->pattern, false);
	const struct row *shadow = first && last ? earlier_match(rows, row, last) : NULL;

	if (!shadow || !earlier_match(rows, row, first) ||
	    (text_same(row->arch, "x86") && strpbrk(row->pattern, "[(|*+?.") &&
	     some_x86_reaches(ctx->arena, rows, row, first)))
		return;
	diag_finding(ctx, CHECK_MAPFILE_SHADOWED, row->loc,
		     "no CPU reaches this row for %s: line %" PRIu32 " (%s) matches first",
		     row->model, shadow->loc.line, shadow->pattern);
}

void check_rows(struct ctx *ctx, const struct rows *rows)
{
	vec_each(row, rows) {
		if (!row->type || row->kind == ROW_NO_EVENTS)
			continue;
		if (row->loc.line == 1 && row->kind == ROW_CORE)
			diag_finding(ctx, CHECK_JEVENTS, row->loc,
				     "jevents.py takes the first row for a heading, and skips it");
		if (row->pattern)
			check_shadowed(ctx, rows, row);
		row_exists(ctx, row);
	}
}
