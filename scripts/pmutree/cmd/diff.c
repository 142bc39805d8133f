// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "cmd/print.h"
#include "query/query.h"
#include "util/file.h"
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
	struct registry both, sides[NR_SIDES];
	/* NULL unless the output is JSON. */
	cJSON *arrays[NR_KINDS];
	size_t counts[NR_KINDS];
	bool many_models;
};

static cJSON *difference_json(struct arena *arena, const struct alias_difference *difference,
			      const char *model)
{
	const struct alias *alias = difference->alias;
	cJSON *object = cJSON_CreateObject();

	json_add_text(arena, object, "model", model);
	json_add_text(arena, object, "pmu", alias->group->name);
	json_add_text(arena, object, "name", alias->name);
	json_add_text(arena, object, "terms", alias->text);
	json_add_text(arena, object, "file", alias->event->loc.file);
	cJSON_AddNumberToObject(object, "line", alias->event->loc.line);
	if (difference->old && difference->new) {
		json_add_text(arena, object, "old_terms", difference->old->text);
		cJSON_AddItemToObject(object, "changes",
				      changes_cjson(arena, &difference->changes));
	}
	return object;
}

static void print_difference(struct arena *arena, enum kind kind,
			     const struct alias_difference *difference)
{
	const struct alias *alias = difference->alias;

	print_styled(
		arena, kinds[kind].style,
		arena_printf(arena, "%s%s/%s", kinds[kind].mark, alias->group->name, alias->name));
	printf("  %s\n",
	       text_visible(arena, kind == CHANGED ? changes_text(arena, &difference->changes) :
						     alias->text));
}

static int load_side(struct ctx *ctx, const struct registry *registry, const struct model *model,
		     struct tree *tree)
{
	struct loaded *loaded = arena_new(ctx->arena, struct loaded);

	loaded->model = *model;
	if (load_model(ctx, registry, loaded))
		return -1;
	fit(ctx->arena, &registry->rules, &loaded->list, &loaded->machine, &(struct fit_options){},
	    tree);
	return 0;
}

/* What is printed lives in @outer; the lists are freed after each model. */
static int compare(struct ctx *outer, struct comparison *comparison, const struct model *models)
{
	struct arena arena = {};
	struct ctx ctx = { &arena, outer->diag };
	const char *model = models[NEW].name;
	struct alias_differences differences = {};
	struct tree trees[NR_SIDES];
	const int err = load_side(&ctx, &comparison->sides[OLD], &models[OLD], &trees[OLD]) ||
			load_side(&ctx, &comparison->sides[NEW], &models[NEW], &trees[NEW]);

	if (!err)
		differences = tree_differences(&arena, &trees[OLD], &trees[NEW]);
	if (differences.n && comparison->many_models && !comparison->arrays[0]) {
		print_styled(&arena, STYLE_BOLD, model);
		puts(":");
	}
	json_build_in(outer->arena);
	vec_each(difference, &differences) {
		const enum kind kind = !difference->old ? ADDED :
				       !difference->new ? REMOVED :
							  CHANGED;

		comparison->counts[kind]++;
		if (comparison->arrays[kind])
			cJSON_AddItemToArray(comparison->arrays[kind],
					     difference_json(&arena, difference, model));
		else
			print_difference(&arena, kind, difference);
	}
	arena_free(&arena);
	return err ? -1 : 0;
}

/* Two collections: each model of the old one, and those that only the new one has. */
static int compare_all(struct ctx *ctx, struct comparison *comparison)
{
	comparison->many_models = true;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		const struct registry *other = &comparison->sides[!side];
		struct models models;

		if (models_present(ctx, &comparison->sides[side], &models))
			return -1;
		vec_each(model, &models) {
			/* A partial checkout has been warned of, and says nothing about what it
			 * lacks. */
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
		if (arg(args, OPT_MODEL) ? model_by_name(ctx, &comparison->both,
							 arg(args, OPT_MODEL), &models[OLD]) :
					   model_by_cpuid(ctx, &comparison->both,
							  arg(args, OPT_CPUID), &models[OLD]))
			return -1;
	} else if (model_of_sources(ctx, &comparison->sides[OLD], &models[OLD]) ||
		   model_of_sources(ctx, &comparison->sides[NEW], &models[NEW])) {
		return -1;
	}
	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (!models[side].name)
			models[side] = models[!side];
		if (!model_has_lists(ctx->arena, &comparison->sides[side], &models[side]))
			return diag_error(ctx, IN_FILE(args->operands.v[side]),
					  "no list for %s; name a model of both sides with --model",
					  models[side].name ? models[side].name : "the other side");
	}
	return compare(ctx, comparison, models);
}

static enum status diff(struct ctx *ctx, const struct args *args)
{
	struct comparison comparison = {};
	const size_t *counts = comparison.counts;
	bool one = arg(args, OPT_MODEL) || arg(args, OPT_CPUID);
	cJSON *root;

	if (registry_open(ctx, &args->operands, &(struct strings){}, &comparison.both) ||
	    ctx->diag->errors)
		return STATUS_TROUBLE;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		comparison.sides[side] = comparison.both;
		comparison.sides[side].sources =
			(struct sources){ &comparison.both.sources.v[side], 1, 1 };
		one |= comparison.both.sources.v[side].lone;
	}
	json_build_in(ctx->arena);
	root = cJSON_CreateObject();
	for (enum kind kind = ADDED; arg(args, OPT_JSON) && kind < NR_KINDS; kind++)
		comparison.arrays[kind] = cJSON_AddArrayToObject(root, kinds[kind].name);
	if (one ? compare_one(ctx, args, &comparison) : compare_all(ctx, &comparison))
		return STATUS_TROUBLE;
	json_build_in(ctx->arena);
	if (arg(args, OPT_JSON))
		print_json(root);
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
	.options = BIT(OPT_MODEL) | BIT(OPT_CPUID) | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.min_operands = 2,
	.max_operands = 2,
	.run = diff,
};
