// SPDX-License-Identifier: LGPL-2.1-only
#include "encode/libpfm.h"

#include <errno.h>

#include "encode/generic.h"
#include "model/suffix.h"
#include "util/text.h"

#define MOST_PARTS 32

static const struct {
	const char *modifier, *core_term, *uncore_term;
} term_modifiers[] = {
	{ "c", "cmask", "thresh" },
	{ "e", "edge", "edge" },
	{ "i", "inv", "inv" },
	{ "t", "any", "thresh" },
	{ "ldlat", "ldlat", "ldlat" },
	{ "intx", "in_tx", "in_tx" },
	{ "intxcp", "in_tx_cp", "in_tx_cp" },
};

struct respelling {
	struct ctx *ctx;
	struct lookup *lookup;
	struct syntax *syntax;
	const struct event *event;
	/* perf's modifiers so far. */
	const char *letters;
	bool excludes_a_level, failed;
};

static const struct event *event_named(struct respelling *job, const char *name, const char *umask)
{
	struct arena *arena = job->ctx->arena;
	struct encodings found = {};

	if (umask)
		name = arena_printf(arena, "%s.%s", name, umask);
	job->failed = job->failed || lookup_name(job->lookup, arena, name, &found);
	return found.n ? found.v[0]->event : NULL;
}

static int set_term(struct respelling *job, const char *name, uint64_t value)
{
	const struct term *given = terms_find(&job->syntax->terms, name);
	const uint64_t before = given ? given->value : terms_value(&job->event->terms, name);

	if ((given || before) && before != value)
		return diag_refuse(job->ctx, EINVAL, "%s already has %s=%#" PRIx64,
				   job->event->name, name, before);
	terms_set(job->ctx->arena, &job->syntax->terms, name, value);
	return 0;
}

static void add_letters(struct respelling *job, const char *letters)
{
	job->letters = arena_printf(job->ctx->arena, "%s%s", job->letters, letters);
}

static bool take_intels(struct respelling *job, const char *part)
{
	struct arena *arena = job->ctx->arena;
	const char *suffix = text_lower(arena, part), *letters = suffix_modifiers(suffix);

	if (letters)
		add_letters(job, letters);
	return letters || suffix_terms(arena, job->event->name, suffix, &job->syntax->terms);
}

/* libpfm4's "c=2", or "e" for "e=1". */
static int take_modifier(struct respelling *job, const char *part)
{
	const size_t length = strcspn(part, "=");
	const char *key = text_lower(job->ctx->arena, arena_copy(job->ctx->arena, part, length));
	const bool is_perfs = text_only(part, EVENT_MODIFIERS "R") && !text_glob("[ei]", part);
	uint64_t value = 1;

	if (is_perfs) {
		add_letters(job, part);
		return 0;
	}
	if (part[length] && !text_to_number(part + length + 1, &value))
		key = "";
	for (size_t i = 0; i < ARRAY_SIZE(term_modifiers); i++)
		if (!strcmp(key, term_modifiers[i].modifier))
			return set_term(job,
					pmu_name_is_core(job->event->pmu) ?
						term_modifiers[i].core_term :
						term_modifiers[i].uncore_term,
					value);
	if (text_glob("[ukh]", key) && value <= 1) {
		add_letters(job, value ? key : "");
		job->excludes_a_level |= !value;
	} else if (!strcmp(key, "precise") && value <= strlen("ppp")) {
		add_letters(job, arena_copy(job->ctx->arena, "ppp", value));
	} else if (!strcmp(key, "period") && part[length]) {
		job->syntax->period = value;
	} else {
		return diag_refuse(job->ctx, EINVAL,
				   "\"%s\" is no unit mask of %s, and no modifier", part,
				   job->syntax->name);
	}
	return 0;
}

/* Finds the longest name that the first parts make, and gives how many they are. */
static size_t find_event(struct respelling *job, const struct strings *parts)
{
	size_t count = parts->n + 1;

	while (count && !job->event) {
		const struct strings first = { parts->v, --count };

		job->event = event_named(job, job->syntax->name,
					 count ? text_join(job->ctx->arena, &first, ".") : NULL);
	}
	return count;
}

/*
 * L2_LINES_IN:S looks like perf's modifier S, and means the modifier if there is an event
 * L2_LINES_IN.
 */
static bool is_for_perf(struct respelling *job)
{
	const struct syntax *syntax = job->syntax;
	struct generic generic;

	return syntax->dialect == DIALECT_FORMULA || !syntax->after_colon ||
	       *syntax->after_colon == ':' ||
	       (syntax->kind == SYNTAX_NAME && (generic_find(syntax->name, &generic) ||
						syntax_raw_config(syntax->name, &generic.config) ||
						event_named(job, syntax->name, NULL)));
}

int libpfm_respell(struct ctx *ctx, struct lookup *lookup, struct syntax *syntax)
{
	struct respelling job = { ctx, lookup, syntax, .letters = "" };
	struct strings parts;
	size_t in_name;

	if (is_for_perf(&job))
		return 0;
	parts = text_split(ctx->arena, syntax->after_colon, ":");
	if (parts.n > MOST_PARTS)
		return diag_refuse(ctx, EINVAL, "it has more parts than the limit of %d",
				   MOST_PARTS);
	in_name = find_event(&job, &parts);
	if (!job.event)
		return job.failed ? -1 : 0;
	for (size_t i = in_name; i < parts.n; i++) {
		/* libpfm4 knows the few masks whose union counts the sum. The lists do not. */
		if (in_name == 1 && event_named(&job, syntax->name, parts.v[i]))
			return diag_refuse(
				ctx, EINVAL,
				"two unit masks together may count something else; give each as an event of its own");
		if (!take_intels(&job, parts.v[i]) && take_modifier(&job, parts.v[i]))
			return -1;
	}
	if (job.excludes_a_level && !strpbrk(job.letters, "ukh"))
		return diag_refuse(ctx, EINVAL, "say at which level it counts, with u=1 or k=1");
	syntax->kind = SYNTAX_NAME;
	syntax->replaces = true;
	syntax->name = text_lower(ctx->arena, job.event->name);
	syntax->modifiers = (struct modifiers){};
	return job.failed ? -1 : syntax_modifiers(ctx, job.letters, syntax);
}
