// SPDX-License-Identifier: GPL-2.0-only
#include "alias/selection.h"

#include "fdt/formats.h"
#include "os/self.h"
#include "util/file.h"
#include "util/text.h"

int pipeline_open(struct ctx *ctx, const struct request *request, struct opened *opened)
{
	const enum correcting correcting = request->correcting;
	struct registry *registry = &opened->registry;
	const struct places places = { program_data(ctx), request->sources, request->added,
				       &device_tree_readers };

	*opened = (struct opened){ .correcting = correcting,
				   .with_metrics = request->with_metrics,
				   .keeps_listings = request->keeps_listings };
	if (!places.data || registry_open(ctx, &places, registry) ||
	    (request->with_metrics &&
	     metric_rules_read(ctx, registry->data, &opened->metric_rules)) ||
	    (correcting != CORRECT_NOTHING &&
	     corrections_read(ctx, path_join(ctx->arena, registry->data, "events/corrections"),
			      &opened->corrections)))
		return -1;
	for (size_t i = 0; correcting == CORRECT_ALL && i < registry->sources.n; i++)
		correct_rows(ctx->arena, &opened->corrections, &registry->sources.v[i]);
	return 0;
}

static void keep_wanted(struct arena *arena, struct list *list)
{
	struct events kept = {};

	vec_each(event, &list->events)
		if (text_among(&list->wanted, text_lower(arena, (*event)->name)))
			vec_push(arena, &kept, *event);
	list->events = kept;
	list->tally = (struct tally){};
}

static void build_tree(struct arena *arena, struct tree_options options,
		       struct selection *selection)
{
	const struct loaded *loaded = &selection->loaded;

	if (selection->opened->correcting == CORRECT_ALL)
		options.cpuid = loaded->model.cpuid;
	tree_build(arena, &selection->registry->rules, &loaded->list, &loaded->machine, &options,
		   &selection->tree);
}

/* The first fitting showed which PMUs the events go to. Only those need be read in full. */
static int fit_again(struct ctx *ctx, const struct request *request, struct selection *selection)
{
	struct loaded *loaded = &selection->loaded;
	struct map pmus = {};

	vec_each(alias, &selection->tree.aliases)
		vec_each(pmu, &(*alias)->group->pmus)
			map_add(ctx->arena, &pmus, (*pmu)->name);
	if (sysfs_complete(ctx, request->sysfs, &pmus, &loaded->machine))
		return -1;
	build_tree(ctx->arena, request->options, selection);
	return 0;
}

static int load_and_fit(struct ctx *ctx, const struct opened *opened,
			const struct tree_options *options, struct selection *selection)
{
	struct loaded *loaded = &selection->loaded;
	const int err = load_model(ctx, &opened->registry, loaded) ||
					load_shared_pmus(ctx, &opened->registry, loaded) ?
				-1 :
				0;

	rules_name_discovered(&opened->registry.rules, loaded->model.cpuid, &loaded->machine);
	correct_events(ctx->arena, &opened->corrections, loaded->model.cpuid, opened->correcting,
		       &loaded->list);
	correct_formulas(ctx->arena, &opened->corrections, opened->correcting, &loaded->list);
	if (loaded->list.wanted.n)
		keep_wanted(ctx->arena, &loaded->list);
	build_tree(ctx->arena, *options, selection);
	return err;
}

int pipeline_metrics(struct ctx *ctx, const struct selection *selection, bool every,
		     struct metric_table *table)
{
	const struct opened *opened = selection->opened;

	*table = (struct metric_table){ .arena = ctx->arena,
					.machine = selection->tree.machine,
					.events = &selection->tree.aliases,
					.rules = &opened->registry.rules,
					.corrections = &opened->corrections,
					.correcting = opened->correcting,
					.metric_rules = &opened->metric_rules,
					.cpuid = selection->loaded.model.cpuid };
	if (topology_read(ctx, selection->sysfs, selection->tree.machine, &table->topology))
		return -1;
	metric_table_fill(table, &selection->loaded.list, every);
	return 0;
}

/* Only a whole name can be a metric's, so that a glob selects the same events as ever. */
static bool may_name_metric(const struct strings *only)
{
	vec_each(word, only)
		if (text_is_name(*word))
			return true;
	return false;
}

static void select_events_of(struct metric_table *table, struct formula *formula,
			     struct strings *only)
{
	struct walk walk = walk_of(table, formula);

	walk_formula(&walk, formula, &formula->value);
	vec_each(reference, &walk.references)
		if ((*reference)->encoding)
			vec_push(table->arena, only,
				 arena_printf(table->arena, "%s/%s",
					      (*reference)->encoding->event->pmu,
					      (*reference)->encoding->event->name));
}

/* Fits the list again, with the events of the metrics that are selected by name. */
static int select_by_metrics(struct ctx *ctx, const struct request *request,
			     struct selection *selection)
{
	struct tree_options options = request->options;
	struct metric_table table;
	size_t metrics = 0;

	if (pipeline_metrics(ctx, selection, false, &table))
		return -1;
	options.only = (struct strings){};
	vec_each(word, &request->options.only) {
		const struct formulas named =
			map_get(&table.encodings, text_lower(ctx->arena, *word)) ?
				(struct formulas){} :
				metrics_named(&table, *word);

		vec_push(ctx->arena, &options.only, *word);
		vec_each(formula, &named)
			select_events_of(&table, *formula, &options.only);
		metrics += named.n;
	}
	build_tree(ctx->arena, options, selection);
	selection->tree.tally.selected += metrics;
	return 0;
}

static int run_request(struct ctx *ctx, const struct request *request, struct selection *selection)
{
	struct opened *opened = arena_new(ctx->arena, struct opened);
	struct machine *machine = &selection->loaded.machine;
	const bool sparing = request->wanted.n && request->sysfs;

	*selection = (struct selection){
		.opened = opened,
		.sysfs = request->sysfs,
		.registry = &opened->registry,
		.loaded = { .with_metrics = request->with_metrics,
			    .list = { .wanted = request->wanted,
				      .keeps_listings = request->keeps_listings } }
	};
	if (pipeline_open(ctx, request, opened) ||
	    (request->sysfs &&
	     sysfs_read(ctx, request->sysfs, sparing ? SYSFS_TO_MATCH : request->depth, machine)))
		return -1;
	opened->registry.lenient = request->without_list;
	if (request->sysfs && request->adjust)
		request->adjust(ctx->arena, request->adjust_data, machine);
	if (load_choose(ctx, &opened->registry, request->model, request->cpuid, request->sysfs,
			&selection->loaded))
		return -1;
	if (load_and_fit(ctx, opened, &request->options, selection))
		return -1;
	return sparing ? fit_again(ctx, request, selection) : 0;
}

int pipeline_run(struct ctx *ctx, const struct request *request, struct selection *selection)
{
	struct request whole = *request;

	if (!may_name_metric(&request->options.only))
		return run_request(ctx, request, selection);
	whole.with_metrics = true;
	whole.options.only.n = 0;
	return run_request(ctx, &whole, selection) ? -1 :
						     select_by_metrics(ctx, request, selection);
}

int pipeline_model(struct ctx *ctx, const struct opened *opened, const struct model *model,
		   const struct tree_options *options, struct selection *selection)
{
	*selection =
		(struct selection){ .opened = opened,
				    .registry = &opened->registry,
				    .loaded = { .model = *model,
						.with_metrics = opened->with_metrics,
						.list.keeps_listings = opened->keeps_listings } };
	return load_and_fit(ctx, opened, options, selection);
}

struct opened pipeline_part(const struct opened *opened, struct sources sources)
{
	struct opened part = *opened;

	part.registry.sources = sources;
	return part;
}
