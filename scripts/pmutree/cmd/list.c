// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/list.h"
#include "cmd/cmd.h"
#include "cmd/print.h"
#include "util/file.h"
#include "util/text.h"

/* A few very long names should not push every other row's terms off the screen. */
#define WIDEST_NAME_COLUMN 56
#define MODEL_COLUMN 22
#define INDENT "      "

static void print_heading(struct arena *arena, const struct pmu_group *group)
{
	const size_t count = group->pmus.n;

	print_styled(arena, STYLE_BOLD, group->name);
	if (count > 1)
		printf(" (%zu instances)", count);
	else if (count && strcmp(group->name, group->pmus.v[0]->name) != 0)
		printf(" (%s)", text_visible(arena, group->pmus.v[0]->name));
	puts(":");
}

static void print_row(struct arena *arena, const struct alias *alias, int width, bool describe)
{
	const char *brief = alias->event->brief ? alias->event->brief : alias->event->description;
	const size_t columns = print_columns();

	printf("  %-*s  %s", width, alias->name, text_visible(arena, alias->text));
	print_marks(arena, alias->event);
	putchar('\n');
	if (!describe || !brief)
		return;
	/* One line of it, where there is a screen to keep to. */
	if (columns > 2 * strlen(INDENT) && strlen(INDENT) + strlen(brief) >= columns)
		brief = arena_printf(arena, "%.*s...",
				     (int)text_utf8_length(brief, columns - strlen(INDENT "....")),
				     brief);
	fputs(INDENT, stdout);
	print_styled(arena, STYLE_DIM, brief);
	putchar('\n');
}

static void print_aliases(struct arena *arena, const struct aliases *aliases, bool describe)
{
	for (size_t first = 0, end; first < aliases->n; first = end) {
		const struct pmu_group *group = aliases->v[first]->group;
		size_t width = 0;

		for (end = first;
		     end < aliases->n && !strcmp(aliases->v[end]->group->name, group->name);
		     end++) {
			const size_t length = strlen(aliases->v[end]->name);

			if (length > width && length <= WIDEST_NAME_COLUMN)
				width = length;
		}
		if (first)
			putchar('\n');
		print_heading(arena, group);
		for (size_t i = first; i < end; i++)
			print_row(arena, aliases->v[i], (int)width, describe);
	}
}

static void print_aliases_json(struct arena *arena, const struct aliases *aliases)
{
	cJSON *array;

	json_build_in(arena);
	array = cJSON_CreateArray();
	vec_each(alias, aliases)
		cJSON_AddItemToArray(array, alias_json(arena, *alias));
	print_cjson(array);
}

/* The CPU id patterns that the sources give the model, each once. */
static struct strings patterns_of(struct arena *arena, const struct registry *registry,
				  const struct model *model)
{
	struct strings patterns = {};
	struct map seen = {};

	vec_each(source, &registry->sources)
		vec_each(row, &source->rows)
			if (row->pattern && row->kind < NR_LIST_KINDS &&
			    text_same(row->arch, model->arch) &&
			    !strcasecmp(row->model, model->name) &&
			    map_add(arena, &seen, row->pattern))
				vec_push(arena, &patterns, row->pattern);
	return patterns;
}

static enum status list_models(struct ctx *ctx, const struct args *args)
{
	struct arena *arena = ctx->arena;
	struct registry registry;
	struct models models;
	size_t shown = 0;
	cJSON *array;

	if (registry_open(ctx, &args->options[OPT_SOURCE], &(struct strings){}, &registry) ||
	    ctx->diag->errors || models_present(ctx, &registry, &models))
		return STATUS_TROUBLE;
	json_build_in(arena);
	array = cJSON_CreateArray();
	vec_each(model, &models) {
		const struct strings patterns = patterns_of(arena, &registry, model);
		const char *arch = model->arch ? model->arch : "unknown";
		cJSON *object = cJSON_CreateObject();

		if (args->operands.n && !text_any_glob(&args->operands, model->name) &&
		    !text_any_glob(&args->operands, path_join(arena, arch, model->name)))
			continue;
		json_add_text(arena, object, "arch", arch);
		json_add_text(arena, object, "name", model->name);
		cJSON_AddItemToObject(object, "cpuids", json_texts(arena, &patterns));
		cJSON_AddItemToArray(array, object);
		if (!arg(args, OPT_JSON))
			printf("%-8s %-*s%s%s\n", arch, patterns.n ? MODEL_COLUMN : 0, model->name,
			       patterns.n ? " " : "",
			       text_visible(arena, text_join(arena, &patterns, " ")));
		shown++;
	}
	if (arg(args, OPT_JSON))
		print_cjson(array);
	return shown ? STATUS_OK : STATUS_FINDINGS;
}

static void add_words(struct arena *arena, const char *text, struct strings *words)
{
	char *rest = arena_strdup(arena, text);

	for (const char *word; (word = strsep(&rest, SPACES));)
		if (*word)
			vec_push(arena, words, word);
}

static bool has_words(const struct alias *alias, const struct strings *words)
{
	const char *brief = alias->event->brief, *description = alias->event->description;

	vec_each(word, words)
		if (!strcasestr(alias->name, *word) && !(brief && strcasestr(brief, *word)) &&
		    !(description && strcasestr(description, *word)))
			return false;
	return true;
}

/* Operands with no wildcard that name no event are words to search for. */
static bool are_words(struct arena *arena, const struct strings *operands, const struct tree *tree)
{
	vec_each(operand, operands)
		if (strpbrk(*operand, "*?[/"))
			return false;
	vec_each(alias, &tree->aliases)
		if (fit_selects(arena, operands, *alias))
			return false;
	return true;
}

struct search_terms list_terms(struct arena *arena, const struct args *args)
{
	return (struct search_terms){
		args->operands,
		text_split(arena, text_join(arena, &args->options[OPT_SEARCH], " "), SPACES)
	};
}

static enum status list(struct ctx *ctx, const struct args *args)
{
	struct strings globs = args->operands, words = {};
	struct aliases matching = {}, usable = {};
	struct selection selection;

	if (arg(args, OPT_MODELS))
		return list_models(ctx, args);
	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	add_words(ctx->arena, text_join(ctx->arena, &args->options[OPT_SEARCH], " "), &words);
	if (are_words(ctx->arena, &globs, &selection.tree)) {
		add_words(ctx->arena, text_join(ctx->arena, &globs, " "), &words);
		globs.n = 0;
	}
	vec_each(alias, &selection.tree.aliases) {
		if (!fit_selects(ctx->arena, &globs, *alias) || !has_words(*alias, &words))
			continue;
		vec_push(ctx->arena, &matching, *alias);
		if (!(*alias)->left_out || (*alias)->left_out == REASON_KERNEL_HAS)
			vec_push(ctx->arena, &usable, *alias);
	}
	fit_report(ctx, &matching);
	if (arg(args, OPT_JSON))
		print_aliases_json(ctx->arena, &usable);
	else
		print_aliases(ctx->arena, &usable, words.n || print_columns());
	if (select_has_findings(ctx, args, &selection.tree.tally))
		return STATUS_FINDINGS;
	if (!matching.n)
		diag_note(ctx, NOWHERE, "no event matches");
	return usable.n ? STATUS_OK : STATUS_FINDINGS;
}

const struct command cmd_list = {
	.name = "list",
	.usage = "[OPTION...] [GLOB... | WORD...]",
	.summary = "List events with their terms, by PMU",
	.examples = "  pmutree list --models\n"
		    "  pmutree list --model sandybridge 'l2_rqsts.*'\n"
		    "  pmutree list --model skylake --search 'divider cycles'\n"
		    "  pmutree list --model power9 --json 'nest_mcs01_imc/*'\n",
	.options =
		SELECT_OPTIONS | BIT(OPT_MODELS) | BIT(OPT_SEARCH) | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.max_operands = SIZE_MAX,
	.run = list,
};
