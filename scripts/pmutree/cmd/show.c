// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/show.h"
#include "cmd/cmd.h"
#include "cmd/print.h"
#include "query/search.h"
#include "query/usage.h"
#include "util/text.h"

#define SUGGESTIONS 5

static void print_pictures(struct arena *arena, const struct alias *alias)
{
	for (uint32_t word = 0; alias->encoded && word < NR_CONFIG_WORDS; word++)
		if (!word || alias->config[word])
			print_word(arena, alias->group->pmus.v[0]->format, &alias->terms, word,
				   alias->config[word], 0);
}

static void print_alias(struct arena *arena, const struct alias *alias)
{
	const struct event *event = alias->event;
	const size_t instances = alias->group->pmus.n;

	print_styled(arena, STYLE_BOLD,
		     arena_printf(arena, "%s/%s/", alias->group->name, alias->name));
	print_marks(arena, event);
	putchar('\n');
	print_wrapped(arena, event->brief);
	if (!text_same(event->brief, event->description))
		print_wrapped(arena, event->description);
	print_item(arena, "source",
		   event->loc.line ?
			   arena_printf(arena, "%s:%" PRIu32, event->loc.file, event->loc.line) :
			   event->loc.file);
	if (instances > 1)
		print_item(arena, "PMUs",
			   arena_printf(arena, "%zu, such as %s", instances,
					alias->group->pmus.v[0]->name));
	print_item(arena, "perf", perf_spelling(arena, alias));
	print_item(arena, "raw", raw_spelling(arena, alias));
	print_item(arena, "scale", event->scale);
	print_item(arena, "unit", event->measure);
	print_item(arena, "per-pkg", event->per_pkg ? "yes" : NULL);
	print_item(arena, "period",
		   event->period ? arena_printf(arena, "%" PRIu64, event->period) : NULL);
	print_item(arena, "left out", alias_left_out(alias));
	print_pictures(arena, alias);
}

static cJSON *details_json(struct arena *arena, const struct alias *alias)
{
	cJSON *object = alias_json(arena, alias),
	      *fields = cJSON_AddObjectToObject(object, "fields");

	json_add_text(arena, object, "long_description", alias->event->description);
	json_add_text(arena, object, "perf", perf_spelling(arena, alias));
	json_add_text(arena, object, "raw", raw_spelling(arena, alias));
	json_add_text(arena, object, "left_out", alias_left_out(alias));
	vec_each(term, &alias->terms) {
		const struct field *field =
			alias->encoded ? format_find(alias->group->pmus.v[0]->format, term->name) :
					 NULL;

		json_add_text(arena, fields, term->name, field ? field->text : NULL);
	}
	return object;
}

static void suggest(struct ctx *ctx, const struct tree *tree, const char *wanted)
{
	const char *slash = strchr(wanted, '/');
	const char *name =
		slash ? arena_copy(ctx->arena, slash + 1, strcspn(slash + 1, "/")) : wanted;
	struct strings names = {};

	vec_each(alias, &tree->aliases)
		vec_push(ctx->arena, &names, (*alias)->name);
	names = text_nearest(ctx->arena, name, &names, SUGGESTIONS);
	diag_error(ctx, NOWHERE, "no event is named \"%s\"%s%s%s", wanted,
		   names.n ? "; did you mean " : "", text_join(ctx->arena, &names, ", "),
		   names.n ? "?" : "");
}

void show_next(struct showing *showing)
{
	if (showing->shown++ && !showing->json)
		putchar('\n');
}

static enum status show(struct ctx *ctx, const struct args *args)
{
	struct selection selection;
	size_t shown = 0;
	cJSON *array;

	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	json_build_in(ctx->arena);
	array = cJSON_CreateArray();
	vec_each(alias, &selection.tree.aliases) {
		if (!fit_selects(ctx->arena, &args->operands, *alias))
			continue;
		if (shown++ && !arg(args, OPT_JSON))
			putchar('\n');
		if (arg(args, OPT_JSON))
			cJSON_AddItemToArray(array, details_json(ctx->arena, *alias));
		else
			print_alias(ctx->arena, *alias);
	}
	if (arg(args, OPT_JSON))
		print_cjson(array);
	if (!shown)
		suggest(ctx, &selection.tree, args->operands.v[0]);
	return !shown || select_has_findings(ctx, args, &selection.tree.tally) ? STATUS_FINDINGS :
										 STATUS_OK;
}

const struct command cmd_show = {
	.name = "show",
	.usage = "[OPTION...] [PMU/]NAME",
	.summary = "Explain one event, down to its bits",
	.examples = "  pmutree show --model sandybridge arith.fpu_div_act\n"
		    "  pmutree show --model meteorlake --json cpu_atom/inst_retired.any\n",
	.options = SELECT_OPTIONS | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.min_operands = 1,
	.max_operands = 1,
	.run = show,
};
