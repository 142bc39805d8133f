// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "review/check.h"
#include "ui/print.h"
#include "util/file.h"
#include "util/memfile.h"
#include "util/text.h"

enum side {
	OLD,
	NEW,
	NR_SIDES
};
enum kind {
	ADDED,
	REMOVED,
	CHANGED,
	NR_KINDS
};

static const struct {
	const char *name, *mark;
	enum style style;
} kinds[NR_KINDS] = {
	[ADDED] = { "added", "+ ", STYLE_GREEN },
	[REMOVED] = { "removed", "- ", STYLE_RED },
	[CHANGED] = { "changed", "~ ", STYLE_YELLOW },
};

struct comparison {
	/* With both sources, to find models in; and with one each, to read from. */
	struct db both, sides[NR_SIDES];
	/* For JSON, each kind is gathered over all models before any is printed. */
	bool json;
	struct memfile files[NR_KINDS];
	struct json_writer arrays[NR_KINDS];
	size_t counts[NR_KINDS];
	bool many_models, all_keys;
};

static void difference_json(struct json_writer *out, const struct difference *difference,
			    const char *model)
{
	json_open_object(out, NULL, JSON_LINES);
	json_put_text(out, "model", model);
	json_put_text(out, "kind", difference->kind);
	json_put_text(out, "pmu", difference->pmu);
	json_put_text(out, "name", difference->name);
	json_put_text(out, "terms", difference->new ? difference->new : difference->old);
	json_put_text(out, "file", difference->loc.file);
	json_put_number(out, "line", difference->loc.line);
	if (difference->cpuids.n)
		json_put_texts(out, "cpuids", &difference->cpuids);
	if (difference->old && difference->new) {
		json_put_text(out, "old_terms", difference->old);
		changes_json(out, &difference->changes);
	}
	json_close(out);
}

static void begin_json(struct comparison *comparison)
{
	for (enum kind kind = ADDED; kind < NR_KINDS; kind++) {
		struct json_writer *array = &comparison->arrays[kind];

		*array = json_results();
		array->out = memfile_open(&comparison->files[kind]);
		/* It will stand inside one object. */
		array->depth = 1;
		json_open_array(array, NULL, JSON_INLINE);
	}
}

static void end_json(struct arena *arena, struct comparison *comparison, bool print)
{
	struct json_writer out = json_results();
	const char *arrays[NR_KINDS];

	for (enum kind kind = ADDED; kind < NR_KINDS; kind++) {
		json_close(&comparison->arrays[kind]);
		arrays[kind] = memfile_close(arena, &comparison->files[kind]).data;
	}
	if (!print)
		return;
	json_open_object(&out, NULL, JSON_LINES);
	for (enum kind kind = ADDED; kind < NR_KINDS; kind++)
		json_put_raw(&out, kinds[kind].name, arrays[kind]);
	json_close(&out);
}

static const char *title_of(struct arena *arena, const struct difference *difference)
{
	const size_t ids = difference->cpuids.n;

	if (!strcmp(difference->kind, "event"))
		return arena_printf(arena, "%s/%s", difference->pmu, difference->name);
	if (!strcmp(difference->kind, "counters"))
		return arena_printf(arena, "counters of %s", difference->pmu);
	if (text_starts(difference->pmu, CORE_PMU "_"))
		return arena_printf(arena, "%s %s/%s", difference->kind, difference->pmu,
				    difference->name);
	return arena_printf(arena, "%s %s%s", difference->kind, difference->name,
			    ids > 1 ? arena_printf(arena, " and %zu more", ids - 1) : "");
}

static void report(struct arena *arena, struct comparison *comparison, const char *model,
		   const struct differences *differences)
{
	if (differences->n && model && comparison->many_models && !comparison->json)
		printf("%s:\n", styled(arena, STYLE_BOLD, model));
	vec_each(difference, differences) {
		const enum kind kind = !difference->old ? ADDED :
				       !difference->new ? REMOVED :
							  CHANGED;
		const char *text = kind == CHANGED ? changes_text(arena, &difference->changes) :
				   kind == ADDED   ? difference->new :
						     difference->old;

		comparison->counts[kind]++;
		if (comparison->json)
			difference_json(&comparison->arrays[kind], difference,
					model		? model :
					difference->new ? difference->new :
							  difference->old);
		else
			printf("%s  %s\n",
			       styled(arena, kinds[kind].style,
				      arena_printf(arena, "%s%s", kinds[kind].mark,
						   title_of(arena, difference))),
			       text_visible(arena, text));
	}
}

/*
 * Vendors spell and name metrics in their own ways, and some formats hold none. So metrics are
 * compared between lists of one format, and for a model that one side lacks.
 */
static bool have_one_format(const struct list *old, const struct list *new)
{
	vec_each(a, &old->files)
		vec_each(b, &new->files)
			if (a->format == b->format)
				return true;
	return !old->files.n || !new->files.n;
}

static int find_differences(struct ctx *ctx, const struct selection *sides, bool all_keys,
			    struct differences *found)
{
	const struct list *old = &sides[OLD].loaded.list, *new = &sides[NEW].loaded.list;
	struct metric_table tables[NR_SIDES];

	if (old->catalog && new->catalog)
		diff_catalogs(ctx->arena, old->catalog, new->catalog, all_keys, found);
	diff_events(ctx->arena, &sides[OLD].tree, &sides[NEW].tree, all_keys, found);
	if (!have_one_format(old, new))
		return 0;
	for (enum side side = OLD; side < NR_SIDES; side++)
		if (selection_metrics(ctx, &sides[side], true, &tables[side]))
			return -1;
	diff_metrics(&tables[OLD], &tables[NEW], all_keys, found);
	if (all_keys)
		diff_counters(ctx->arena, old, new, found);
	return 0;
}

/* The lists are freed after each model. */
static int compare(struct ctx *outer, struct comparison *comparison, const struct model *models)
{
	struct arena arena = {};
	struct ctx ctx = { &arena, outer->diag };
	struct differences differences = {};
	struct selection sides[NR_SIDES];
	int err = 0;

	for (enum side side = OLD; !err && side < NR_SIDES; side++)
		err = selection_of_model(&ctx, &comparison->sides[side], &models[side],
					 &(struct tree_options){}, &sides[side]);
	if (!err)
		err = find_differences(&ctx, sides, comparison->all_keys, &differences);
	report(&arena, comparison, models[NEW].name, &differences);
	arena_free(&arena);
	return err;
}

static void compare_cpus(struct arena *arena, struct comparison *comparison, const char *model)
{
	const struct source *sources = comparison->both.registry.sources.v;
	struct differences differences = {};

	diff_cpus(arena, &sources[OLD], &sources[NEW], model, &differences);
	report(arena, comparison, NULL, &differences);
}

/* Two collections: each model of the old one, and those that only the new one has. */
static int compare_all(struct ctx *ctx, struct comparison *comparison)
{
	comparison->many_models = true;
	compare_cpus(ctx->arena, comparison, NULL);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		const struct registry *other = &comparison->sides[!side].registry;
		struct models models;

		if (models_present(ctx, &comparison->sides[side].registry, &models))
			return -1;
		vec_each(model, &models) {
			/*
			 * A partial checkout has been warned of, and says nothing about what it
			 * lacks.
			 */
			if (model_has_lists(ctx->arena, other, model) &&
			    (side == NEW || !model_is_present(ctx->arena, other, model)))
				continue;
			if (compare(ctx, comparison, (const struct model[]){ *model, *model }))
				return -1;
		}
	}
	return 0;
}

/* A lone source is the model that it names, or else the one that the other side names. */
static int compare_one(struct ctx *ctx, const struct args *args, struct comparison *comparison)
{
	struct model models[NR_SIDES] = {};

	if (arg(args, OPT_MODEL) || arg(args, OPT_CPUID)) {
		if (arg(args, OPT_MODEL) ? model_by_name(ctx, &comparison->both.registry,
							 arg(args, OPT_MODEL), &models[OLD]) :
					   model_by_cpuid(ctx, &comparison->both.registry,
							  arg(args, OPT_CPUID), &models[OLD]))
			return -1;
	} else if (model_of_sources(ctx, &comparison->sides[OLD].registry, &models[OLD]) ||
		   model_of_sources(ctx, &comparison->sides[NEW].registry, &models[NEW])) {
		return -1;
	}
	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (!models[side].name)
			models[side] = models[!side];
		if (!model_has_lists(ctx->arena, &comparison->sides[side].registry, &models[side]))
			return diag_error(ctx, IN_FILE(args->operands.v[side]),
					  "no list for %s; name a model of both sides with --model",
					  models[side].name ? models[side].name : "the other side");
	}
	compare_cpus(ctx->arena, comparison,
		     arg(args, OPT_MODEL) || arg(args, OPT_CPUID) ? models[OLD].name : NULL);
	return compare(ctx, comparison, models);
}

static enum status diff(struct ctx *ctx, const struct args *args)
{
	struct comparison comparison = { .json = arg(args, OPT_JSON),
					 .all_keys = arg(args, OPT_ALL_KEYS) };
	const size_t *counts = comparison.counts;
	bool one = arg(args, OPT_MODEL) || arg(args, OPT_CPUID);
	int err;

	if (request_open(ctx,
			 &(struct request){ .sources = args->operands,
					    .correcting = CORRECT_NOTHING,
					    .with_metrics = true },
			 &comparison.both))
		return STATUS_TROUBLE;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		struct source *source = &comparison.both.registry.sources.v[side];

		comparison.sides[side] =
			db_part(&comparison.both, (struct sources){ source, 1, 1 });
		one |= source->lone;
	}
	/* A partition with one catalog is still a collection of them. */
	if (source_is_partition(comparison.both.registry.sources.v + OLD) &&
	    source_is_partition(comparison.both.registry.sources.v + NEW))
		one = arg(args, OPT_MODEL) || arg(args, OPT_CPUID);
	if (comparison.json)
		begin_json(&comparison);
	err = one ? compare_one(ctx, args, &comparison) : compare_all(ctx, &comparison);
	if (comparison.json)
		end_json(ctx->arena, &comparison, !err);
	if (err)
		return STATUS_TROUBLE;
	if (!counts[ADDED] && !counts[REMOVED] && !counts[CHANGED])
		return STATUS_OK;
	if (!arg(args, OPT_JSON))
		printf("%zu added, %zu removed, %zu changed\n", counts[ADDED], counts[REMOVED],
		       counts[CHANGED]);
	return STATUS_FINDINGS;
}

const struct command cmd_diff = {
	.name = "diff",
	.usage = "[OPTION...] OLD NEW",
	.summary = "Compare two sources by meaning, in any formats",
	.examples = "  pmutree diff linux/tools/perf/pmu-events/arch/x86/{skylakex,cascadelakex}\n"
		    "  pmutree diff --model broadwellx linux perfmon\n",
	.options = BIT(OPT_MODEL) | BIT(OPT_CPUID) | BIT(OPT_ALL_KEYS) | BIT(OPT_JSON) |
		   BIT(OPT_QUIET),
	.min_operands = 2,
	.max_operands = 2,
	.run = diff,
};
