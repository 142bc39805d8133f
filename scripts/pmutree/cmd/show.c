// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/show.h"
#include "query/search.h"
#include "query/usage.h"

#include "ui/print.h"

#define SUGGESTIONS 5

static void print_pictures(struct arena *arena, const struct encoding *alias)
{
	for (uint32_t word = 0; alias->encoded && word < NR_CONFIG_WORDS; word++)
		if (!word || alias->config[word])
			print_word(arena, alias->group->pmus.v[0]->format, &alias->terms, word,
				   alias->config[word], 0);
}

static struct strings users_of(struct metric_table *table, const struct encoding *alias)
{
	const struct formulas users = metrics_using(table, alias);
	struct strings names = {};

	vec_each(formula, &users)
		if (!text_among(&names, (*formula)->name))
			vec_push(table->arena, &names, (*formula)->name);
	return names;
}

static void print_usage(struct metric_table *table, const struct encoding *alias)
{
	const struct usage usage = usage_of(alias->event);
	const struct strings users = users_of(table, alias);
	struct arena *arena = table->arena;

	print_item(arena, "counters", usage.counters);
	print_item(arena, "alone", usage.alone ? ALONE_TEXT : NULL);
	print_item(arena, "precise", usage_precision(arena, &usage));
	print_item(arena, "errata", usage.errata);
	print_item(arena, "record", record_command(table, alias));
	print_prose(arena, "metrics", users.n ? text_join(arena, &users, ", ") : NULL);
}

static void usage_json(struct metric_table *table, struct json_writer *out,
		       const struct encoding *alias)
{
	const struct usage usage = usage_of(alias->event);
	const struct strings users = users_of(table, alias);

	json_put_text(out, "counters", usage.counters);
	json_put_bool(out, "precise", usage.precise);
	json_put_bool(out, "data_address", usage.data_address);
	json_put_bool(out, "alone", usage.alone);
	json_put_text(out, "errata", usage.errata);
	if (alias->event->period)
		json_put_number(out, "period", alias->event->period);
	json_put_text(out, "record", record_command(table, alias));
	json_put_texts(out, "metrics", &users);
}

static void print_alias(struct metric_table *table, const struct encoding *alias)
{
	struct arena *arena = table->arena;
	const struct event *event = alias->event;
	const size_t instances = alias->group->pmus.n;

	print_styled(arena, STYLE_BOLD,
		     arena_printf(arena, "%s/%s/", alias->group->name, alias->name));
	print_marks(arena, event);
	putchar('\n');
	print_wrapped(arena, event->brief);
	if (!text_same(event->brief, event->description))
		print_wrapped(arena, event->description);
	print_item(arena, "source", place_text(arena, event->loc));
	if (instances > 1)
		print_item(arena, "PMUs",
			   arena_printf(arena, "%zu, such as %s", instances,
					alias->group->pmus.v[0]->name));
	print_prose(arena, "basis", alias->basis);
	print_item(arena, "perf", perf_spelling(arena, alias));
	print_item(arena, "raw", raw_spelling(arena, alias));
	print_item(arena, "listed", listed_spelling(arena, event));
	if (event->fault && !event->unusable)
		print_prose(arena, event->listed ? "fault" : "wrong",
			    fault_text(arena, event->fault));
	if (event->caveat)
		print_prose(arena, "caveat", fault_text(arena, event->caveat));
	print_item(arena, "scale", event->scale);
	print_item(arena, "unit", event->unit);
	print_item(arena, "per-pkg", event->per_pkg ? "yes" : NULL);
	print_item(arena, "period",
		   event->period ? arena_printf(arena, "%" PRIu64, event->period) : NULL);
	print_usage(table, alias);
	print_prose(arena, "left out", encoding_left_out(alias));
	print_pictures(arena, alias);
}

static void details_json(struct metric_table *table, struct json_writer *out,
			 const struct encoding *alias)
{
	struct arena *arena = table->arena;

	alias_json_open(arena, out, alias);
	json_open_object(out, "fields", JSON_LINES);
	vec_each(term, &alias->terms) {
		const struct field *field =
			alias->encoded ? format_find(alias->group->pmus.v[0]->format, term->name) :
					 NULL;

		json_put_text(out, term->name, field ? field->text : NULL);
	}
	json_close(out);
	json_put_text(out, "long_description", alias->event->description);
	json_put_text(out, "perf", perf_spelling(arena, alias));
	json_put_text(out, "raw", raw_spelling(arena, alias));
	correction_json(arena, out, alias->event->fault, listed_spelling(arena, alias->event));
	usage_json(table, out, alias);
	json_put_text(out, "basis", alias->basis);
	json_put_text(out, "left_out", encoding_left_out(alias));
	json_close(out);
}

static void suggest(struct ctx *ctx, const struct metric_table *table, const char *wanted)
{
	const char *slash = strchr(wanted, '/');
	const char *name =
		slash ? arena_copy(ctx->arena, slash + 1, strcspn(slash + 1, "/")) : wanted;
	struct strings names = {};

	vec_each(alias, table->events)
		vec_push(ctx->arena, &names, (*alias)->name);
	vec_each(formula, &table->formulas)
		vec_push(ctx->arena, &names, (*formula)->name);
	names = text_near(ctx->arena, name, &names, SUGGESTIONS);
	diag_error(ctx, NOWHERE, "no event or metric is named \"%s\"%s%s%s", wanted,
		   names.n ? "; did you mean " : "", text_join(ctx->arena, &names, ", "),
		   names.n ? "?" : "");
}

void show_next(struct showing *showing)
{
	if (showing->shown++ && !showing->json)
		putchar('\n');
}

static void show_events(struct showing *showing, const struct strings *globs)
{
	vec_each(alias, &showing->selection.tree.aliases) {
		if ((*alias)->left_out == REASON_REPEATED ||
		    !alias_is_selected(showing->ctx->arena, globs, *alias))
			continue;
		show_next(showing);
		if (showing->json)
			details_json(&showing->table, showing->json, *alias);
		else
			print_alias(&showing->table, *alias);
	}
}

/* NAME, PMU/NAME or a group. Beside events, only a metric of that very name is shown. */
static struct formulas metrics_meant(const struct showing *showing, const char *word)
{
	const struct metric_table *table = &showing->table;
	const struct strings parts = text_split(table->arena, word, "/");
	struct formulas named, found = {};

	if (!parts.n || (showing->shown && showing->json))
		return found;
	named = (showing->shown ? metrics_named : metrics_chosen)(table, parts.v[parts.n - 1]);
	vec_each(formula, &named)
		if (parts.n == 1 || !strcasecmp(parts.v[0], (*formula)->metric->pmu))
			vec_push(table->arena, &found, *formula);
	return found;
}

static bool is_just_an_event(struct ctx *ctx, const struct selection *selection, void *data)
{
	struct metric_table *table = data;

	return selection->tree.aliases.n && !selection_metrics(ctx, selection, false, table) &&
	       !metrics_named(table, selection->tree.aliases.v[0]->name).n;
}

/* Where the word is the name of an event and of nothing else, only that event need be loaded. */
static int load(struct showing *showing, const struct request *request, const char *word,
		bool metrics_only)
{
	struct ctx *ctx = showing->ctx;
	const char *name = text_lower(ctx->arena, word);
	struct request by_name = *request;

	by_name.wanted = (struct strings){ &name, 1, 1 };
	if (!metrics_only && text_is_name(name) &&
	    request_try(ctx, &by_name, &showing->selection, is_just_an_event, &showing->table))
		return 0;
	if (request_run(ctx, request, &showing->selection))
		return -1;
	return selection_metrics(ctx, &showing->selection, false, &showing->table);
}

static enum status show(struct ctx *ctx, const struct args *args)
{
	struct json_writer out = json_results();
	struct showing showing = { .ctx = ctx, .json = arg(args, OPT_JSON) ? &out : NULL };
	struct request request = select_request(args);
	struct formulas metrics;

	request.with_metrics = true;
	if (load(&showing, &request, args->operands.v[0], arg(args, OPT_METRICS)))
		return STATUS_TROUBLE;
	if (showing.json)
		json_open_array(&out, NULL, JSON_INLINE);
	if (!arg(args, OPT_METRICS))
		show_events(&showing, &args->operands);
	if (!showing.shown && !arg(args, OPT_METRICS))
		show_units(&showing, args->operands.v[0]);
	metrics = metrics_meant(&showing, args->operands.v[0]);
	if (!showing.shown && !metrics.n)
		metrics = metrics_found(&showing.table, &(struct search_terms){ args->operands });
	if (metrics.n)
		show_metrics(&showing, &request, &metrics);
	if (showing.json)
		json_close(&out);
	if (!showing.shown)
		suggest(ctx, &showing.table, args->operands.v[0]);
	return !showing.shown || select_has_findings(ctx, args, &showing.selection.tree.tally) ?
		       STATUS_FINDINGS :
		       STATUS_OK;
}

const struct command cmd_show = {
	.name = "show",
	.usage = "[OPTION...] [PMU/]NAME",
	.summary = "Explain an event down to its bits, a metric or an IMC unit",
	.examples = "  pmutree show --model sandybridge arith.fpu_div_act\n"
		    "  pmutree show --model sapphirerapids memory_bandwidth_read\n"
		    "  pmutree show --model power9 nest_nvlink1_imc\n"
		    "  pmutree show --model meteorlake --json cpu_atom/inst_retired.any\n",
	.options = SELECT_OPTIONS | BIT(OPT_METRICS) | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.min_operands = 1,
	.max_operands = 1,
	.run = show,
};
