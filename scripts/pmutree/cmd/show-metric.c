// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/show.h"
#include "metric/plan.h"
#include "pmu/sysfs.h"
#include "ui/print.h"
#include "util/text.h"

/* What is worked out about one metric. */
struct account {
	struct formula *formula;
	struct walk walk;
	/* NULL when it cannot be counted. */
	const char *perf;
	/* Why it has no value on the machine that it was encoded to, or on this one. */
	struct strings reasons;
};

static const char *perf_command(struct metric_table *table, struct formula *formula)
{
	struct arena *arena = table->arena;
	struct strings events;
	struct plan plan;

	plan_make_bare(table, formula, &plan);
	events = plan_events(&plan, false);
	vec_each(event, &events)
		*event = text_shell_word(arena, *event);
	return events.n ? arena_printf(arena, "perf stat%s -e %s -- COMMAND",
				       plan_uncore_line(&plan) ? " -a" : "",
				       text_join(arena, &events, " -e ")) :
			  NULL;
}

static struct strings reasons_against(struct metric_table *table, struct formula *formula)
{
	struct walk walk = walk_of(table, formula);
	struct strings reasons = {};

	walk_formula(&walk, formula, &formula->value);
	vec_each(reference, &walk.references)
		if ((*reference)->unsupported)
			vec_push(table->arena, &reasons,
				 arena_printf(table->arena, "%s: %s", (*reference)->name,
					      (*reference)->unsupported));
	if (!reasons.n && walk_unsupported(&walk))
		vec_push(table->arena, &reasons, walk_unsupported(&walk));
	return reasons;
}

static const char *spelling_of(struct arena *arena, const struct reference *reference)
{
	return reference->kind == COUNT_EVENT && !reference->unsupported ?
		       reference_spelling(arena, reference, NULL, NULL) :
		       NULL;
}

static struct strings names_of(struct arena *arena, const struct formulas *formulas)
{
	struct strings names = {};

	vec_each(formula, formulas)
		vec_push(arena, &names, (*formula)->name);
	return names;
}

static const char *listed(struct arena *arena, struct strings texts)
{
	return texts.n ? text_join(arena, &texts, ", ") : NULL;
}

static void print_account(struct metric_table *table, const struct account *account)
{
	const struct formula *formula = account->formula;
	const struct metric *metric = formula->metric;
	const char *brief = formula_brief(formula);
	const char *description = formula_description(table, formula);
	const struct sample_events samples = formula_sample_events(table, formula);
	struct arena *arena = table->arena;

	printf("%s  [metric%s]\n", styled(arena, STYLE_BOLD, formula->name),
	       text_starts(metric->pmu, CORE_PMU "_") ?
		       text_visible(arena, arena_printf(arena, " of %s", metric->pmu)) :
		       "");
	/* Long descriptions often repeat the short one. */
	print_wrapped(arena, description && text_starts(description, brief) ? NULL : brief);
	print_wrapped(arena, description);
	print_item(arena, "source", place_text(arena, metric->loc));
	print_prose(arena, "groups", listed(arena, formula->groups));
	print_prose(arena, "formula", metric_text(metric, "MetricExpr"));
	print_prose(arena, "listed", metric->listed);
	if (metric->fault)
		print_prose(arena, metric->listed ? "fault" : "wrong",
			    fault_text(arena, metric->fault));
	print_item(arena, "scale",
		   formula->scale != 1 ? arena_printf(arena, "%g", formula->scale) : NULL);
	print_item(arena, "unit", *formula->unit ? formula->unit : NULL);
	print_prose(arena, "high if", metric_text(metric, "MetricThreshold"));
	print_prose(arena, "metrics", listed(arena, names_of(arena, &account->walk.formulas)));
	vec_each(item, &account->walk.references) {
		const char *spelling = spelling_of(arena, *item);

		print_item(arena, item == account->walk.references.v ? "events" : "",
			   spelling && strcmp(spelling, (*item)->name) != 0 ?
				   arena_printf(arena, "%s  %s", (*item)->name, spelling) :
				   (*item)->name);
	}
	vec_each(reason, &account->reasons)
		print_item(arena, reason == account->reasons.v ? "lacks" : "", *reason);
	print_item(arena, "perf", account->perf);
	vec_each(event, &samples)
		print_item(arena, event == samples.v ? "sample" : "",
			   arena_printf(arena, "%s%s", event->encoding->name,
					event->precise ? "  (precise)" : ""));
}

static void account_json(struct metric_table *table, struct json_writer *out,
			 const struct account *account)
{
	const struct strings metrics = names_of(table->arena, &account->walk.formulas);
	const struct sample_events samples = formula_sample_events(table, account->formula);
	const struct metric *metric = account->formula->metric;

	formula_json_open(out, account->formula);
	json_put_text(out, "long_description", formula_description(table, account->formula));
	json_open_array(out, "sample_with", JSON_INLINE);
	vec_each(event, &samples) {
		json_open_object(out, NULL, JSON_LINES);
		json_put_text(out, "name", event->encoding->name);
		json_put_bool(out, "precise", event->precise);
		json_close(out);
	}
	json_close(out);
	correction_json(table->arena, out, metric->fault, metric->listed);
	json_put_texts(out, "metrics", &metrics);
	json_open_array(out, "events", JSON_INLINE);
	vec_each(reference, &account->walk.references) {
		json_open_object(out, NULL, JSON_LINES);
		json_put_text(out, "name", (*reference)->name);
		json_put_text(out, "perf", spelling_of(table->arena, *reference));
		json_close(out);
	}
	json_close(out);
	json_put_texts(out, "lacks", &account->reasons);
	json_put_text(out, "perf", account->perf);
	json_close(out);
}

/* The metrics of this machine's CPU, encoded for the PMUs that it really has. NULL if that fails.
 */
static struct metric_table *table_of_host(struct arena *arena, struct request request)
{
	struct selection *selection = arena_new(arena, struct selection);
	struct metric_table *table = arena_new(arena, struct metric_table);
	struct ctx *ctx = MUTED(arena);

	request.sysfs = REAL_SYSFS;
	if (request_run(ctx, &request, selection) ||
	    selection_metrics(ctx, selection, false, table))
		table = NULL;
	return table;
}

void show_metrics(struct showing *showing, const struct request *request,
		  const struct formulas *formulas)
{
	struct metric_table *table = &showing->table;
	struct metric_table *host = showing->selection.loaded.is_host && !request->sysfs ?
					    table_of_host(table->arena, *request) :
					    NULL;

	vec_each(formula, formulas) {
		const struct formulas there =
			host ? metrics_named(host, (*formula)->name) : (struct formulas){};
		struct account account = { *formula, walk_of(table, *formula),
					   perf_command(table, *formula),
					   reasons_against(table, *formula) };

		walk_formula(&account.walk, *formula, &(*formula)->value);
		vec_each(twin, &there)
			if (!strcmp((*twin)->metric->pmu, (*formula)->metric->pmu))
				account.reasons = reasons_against(host, *twin);
		show_next(showing);
		if (showing->json)
			account_json(table, showing->json, &account);
		else
			print_account(table, &account);
	}
}
