// SPDX-License-Identifier: LGPL-2.1-only
/* Events that are asked for by themselves, as perf's -e takes them. Each becomes a line. */
#include <errno.h>

#include "metric/plan.h"
#include "util/text.h"

#define NANOSECONDS 1e9

struct asking {
	struct ctx *ctx;
	struct arena *arena;
	struct metric_table *table;
	struct resolver *resolver;
	struct asked *asked;
	size_t braces;
	/* As the user typed it. */
	const char *text;
};

static void add_line(struct asking *asking, const struct reference *reference, const char *name)
{
	const struct event *event = reference->opening.event;
	const struct pmu_group *group = reference->group;
	struct formula *formula = arena_new(asking->arena, struct formula);
	struct line *line = arena_new(asking->arena, struct line);

	*formula = (struct formula){ .name = name, .scale = 1, .unit = "" };
	if (event && event->scale)
		formula->scale = strtod(event->scale, NULL);
	if (event && event->unit)
		formula->unit = event->unit;
	if (reference->kind != COUNT_EVENT) {
		formula->scale = NANOSECONDS;
		formula->unit = "ns";
	} else if (reference_is_clock(reference)) {
		formula->scale = 1e-6;
		formula->unit = "msec";
	}
	*line = (struct line){ .formula = formula,
			       .name = name,
			       .pmu = group && group->name ? group->name : "",
			       .asked = true,
			       .shown = true,
			       .is_event = true,
			       .braces = asking->braces };
	if (reference->unsupported)
		line->unsupported = reference->unsupported;
	vec_push(asking->arena, &line->references, reference);
	vec_push(asking->arena, &asking->asked->events, line);
}

static const char *raw_terms(struct arena *arena, const struct opening *opening)
{
	const char *text = arena_printf(arena, "config=%#" PRIx64, opening->config[0]);

	for (uint32_t word = 1; word < NR_CONFIG_WORDS; word++)
		if (opening->config[word])
			text = arena_printf(arena, "%s,config%" PRIu32 "=%#" PRIx64, text, word,
					    opening->config[word]);
	return text;
}

/* A generic event on a machine with one kind of core names no PMU, and yet takes that one's
 * counters. */
static const struct pmu *pmu_of(const struct metric_table *table, const struct instance *instance,
				uint32_t type)
{
	if (instance->pmu ||
	    (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE && type != PERF_TYPE_RAW))
		return instance->pmu;
	return pmus_first_core(&table->machine->pmus);
}

static struct reference *new_reference(struct asking *asking, const struct resolved *resolved,
				       const struct instance *instance,
				       const struct opening *opening)
{
	const struct syntax *syntax = &resolved->syntax;
	const bool by_name = instance->origin == FROM_GENERIC;
	struct pmu_group *group = arena_new(asking->arena, struct pmu_group);
	struct reference reference = {
		.name = asking->text,
		.encoding = instance->listed,
		.group = group,
		.terms = by_name ? resolved->name : raw_terms(asking->arena, opening),
		.modifiers = syntax->modifiers.letters ? syntax->modifiers.letters : "",
		.has_terms = syntax->terms.n,
		.opening = *opening,
		.syntax = *syntax,
		.has_opening = true
	};

	if (instance->listed && !syntax->terms.n)
		reference.terms = instance->listed->text;
	if (syntax->kind == SYNTAX_BREAKPOINT) {
		reference.terms = asking->text;
		reference.modifiers = "";
	}
	reference.is_generic = by_name && (opening->type != PERF_TYPE_RAW ||
					   !pmu_of(asking->table, instance, opening->type));
	group->name = instance->pmu ? instance->pmu->name : NULL;
	return arena_copy(asking->arena, &reference, sizeof(reference));
}

/* The instances of one uncore PMU are added up. Each kind of core has a line of its own. */
static bool is_another_instance(struct arena *arena, const struct reference *last,
				const struct pmu *pmu, const struct opening *opening)
{
	const struct pmu *first = last ? reference_pmu(last, 0) : NULL;

	return first && pmu && !pmu->core &&
	       !strcmp(pmu_family(arena, first->name), pmu_family(arena, pmu->name)) &&
	       !memcmp(last->opening.config, opening->config, sizeof(opening->config));
}

static int add_instances(struct asking *asking, const struct resolved *resolved)
{
	VEC(struct reference *) found = {};

	vec_each(instance, &resolved->instances) {
		struct reference *last = found.n ? found.v[found.n - 1] : NULL;
		struct pmu_group *group;
		struct opening opening;
		const struct pmu *pmu;
		const int err = instance_encode(asking->ctx, asking->resolver, resolved, instance,
						&opening);

		if (err)
			return err;
		pmu = pmu_of(asking->table, instance, opening.type);
		if (pmu && resolver_prepare(asking->resolver, pmu))
			return -EIO;
		if (!is_another_instance(asking->arena, last, pmu, &opening)) {
			last = new_reference(asking, resolved, instance, &opening);
			vec_push(asking->arena, &found, last);
		}
		group = (struct pmu_group *)last->group;
		if (pmu)
			vec_push(asking->arena, &group->pmus, pmu);
		if (group->pmus.n == 2)
			group->name = pmu_family(asking->arena, group->name);
	}
	vec_each(reference, &found) {
		reference_finish(asking->table, *reference, resolved->name);
		add_line(asking, *reference,
			 resolved->syntax.label ? resolved->syntax.label : asking->text);
	}
	return 0;
}

/* A message says which event it is about. One that this machine cannot count still gets its line.
 */
static int ask_event(struct asking *asking, const char *text)
{
	struct ctx *ctx = asking->ctx;
	struct diag held = diag_holder(ctx->diag);
	struct resolved resolved;
	int err;

	if (reference_kind_of(text) != COUNT_EVENT) {
		add_line(asking, reference_of(asking->table, CORE_PMU, text), text);
		return 0;
	}
	asking->text = asking->asked->last_event = text;
	asking->ctx = &(struct ctx){ asking->arena, &held };
	err = resolve(asking->ctx, asking->resolver, text, &resolved);
	if (!err)
		err = add_instances(asking, &resolved);
	asking->ctx = ctx;
	vec_each(message, &held.held) {
		if (err == -EOPNOTSUPP)
			add_line(asking,
				 arena_copy(asking->arena,
					    &(struct reference){
						    .name = text,
						    .unsupported = arena_strdup(asking->arena,
										message->text) },
					    sizeof(struct reference)),
				 text);
		else
			diag_report(ctx, message->severity, message->check, message->loc,
				    "%.*s: %s", LIMIT_NAME, text, message->text);
	}
	arena_free(&held.arena);
	return err == -EOPNOTSUPP ? 0 : err;
}

int ask_events(struct ctx *ctx, struct metric_table *table, struct resolver *resolver,
	       const char *list, struct asked *asked)
{
	struct asking asking = { ctx, table->arena, table, resolver, asked };
	const struct scanned_list scanned = scan_events(table->arena, list);
	struct map seen = {};

	if (scanned.has_bad_group)
		return refuse(ctx, EINVAL, "%.*s: a group is {EVENT,...} or {EVENT,...}:MODIFIERS",
			      LIMIT_NAME, list);
	if (!scanned.events.n)
		return refuse(ctx, EINVAL, "the list of events names none");
	vec_each(event, &scanned.events) {
		int err;

		/* Only a repeat of the very same text in the same group adds nothing. */
		if (!map_add(table->arena, &seen,
			     arena_printf(table->arena, "%zu %s", event->group, event->text)))
			continue;
		asking.braces = event->group;
		err = ask_event(&asking, event->text);
		if (err)
			return err;
	}
	return 0;
}
