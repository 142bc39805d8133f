// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "cmd/print.h"
#include "query/query.h"
#include "util/text.h"

struct decoding {
	const struct pmu *pmu;
	uint64_t config[NR_CONFIG_WORDS], stray[NR_CONFIG_WORDS];
	struct terms terms;
	struct aliases found;
	bool exact;
};

static int parse_config(struct ctx *ctx, const struct strings *operands, uint64_t *config)
{
	for (size_t i = 1; i < operands->n; i++) {
		const char *text = operands->v[i], *fault;

		/* perf's raw spelling. */
		if (*text == 'r')
			text = text_starts(text, "r0x") ?
				       text + 1 :
				       arena_printf(ctx->arena, "0x%s", text + 1);
		fault = text_number(text, &config[i - 1]);
		if (fault)
			return diag_error(ctx, NOWHERE, "%s \"%s\" %s",
					  field_of_word((uint32_t)i - 1)->name, operands->v[i],
					  fault);
	}
	return 0;
}

static const struct pmu *find_pmu(struct ctx *ctx, const struct machine *machine,
				  const char *wanted)
{
	const char *name = text_lower(ctx->arena, wanted);
	const char *const spellings[] = { wanted, name,
					  arena_printf(ctx->arena, "uncore_%s", name) };
	const struct pmu *core = NULL;
	struct strings names = {};
	size_t cores = 0;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		vec_each(pmu, &machine->pmus)
			if (pmu_name_matches(spellings[i], pmu->name))
				return pmu;
	vec_each(pmu, &machine->pmus) {
		vec_push(ctx->arena, &names, pmu->name);
		core = pmu->core ? pmu : core;
		cores += pmu->core;
	}
	if (cores == 1 && !strcmp(name, CORE_PMU))
		return core;
	names = text_nearest(ctx->arena, wanted, &names, 4);
	diag_error(ctx, NOWHERE, "no PMU is named \"%s\"; the nearest: %s", wanted,
		   names.n ? text_join(ctx->arena, &names, ", ") : "none");
	return NULL;
}

static struct aliases candidates(struct arena *arena, const struct tree *tree,
				 const struct pmu *pmu)
{
	struct aliases found = {};

	vec_each(alias, &tree->aliases)
		vec_each(instance, &(*alias)->group->pmus)
			if (*instance == pmu && (*alias)->encoded)
				vec_push(arena, &found, *alias);
	return found;
}

/* From the event's terms to those of the config, both as decoded. */
static struct changes changes_of(struct arena *arena, const struct decoding *decoding,
				 const struct alias *alias)
{
	uint64_t stray[NR_CONFIG_WORDS];
	struct terms theirs = decode_terms(arena, decoding->pmu->format, alias->config, stray);
	struct terms ours = terms_copy(arena, &decoding->terms);

	for (uint32_t word = 0; word < NR_CONFIG_WORDS; word++) {
		const char *name =
			arena_printf(arena, "other bits of %s", field_of_word(word)->name);

		terms_set(arena, &theirs, name, stray[word]);
		terms_set(arena, &ours, name, decoding->stray[word]);
	}
	return terms_changes(arena, &theirs, &ours);
}

static void print_decoding(struct arena *arena, const struct decoding *decoding)
{
	print_styled(arena, STYLE_BOLD,
		     arena_printf(arena, "%s/%s/", decoding->pmu->name,
				  terms_text(arena, &decoding->terms)));
	putchar('\n');
	for (uint32_t word = 0; word < NR_CONFIG_WORDS; word++)
		if (!word || decoding->config[word])
			print_word(arena, decoding->pmu->format, &decoding->terms, word,
				   decoding->config[word], decoding->stray[word]);
	puts(decoding->exact   ? "\nEvents with this encoding:" :
	     decoding->found.n ? "\nNo event has this encoding. From the nearest to it:" :
				 "\nThe lists have no events for this PMU.");
	vec_each(alias, &decoding->found) {
		const struct changes changes = changes_of(arena, decoding, *alias);

		printf("  %s", (*alias)->name);
		if (changes.n)
			printf("  %s", text_visible(arena, changes_text(arena, &changes)));
		print_marks(arena, (*alias)->event);
		putchar('\n');
	}
}

static cJSON *decoding_json(struct arena *arena, const struct decoding *decoding)
{
	cJSON *root = cJSON_CreateObject(), *stray, *events, *nearest;

	json_add_text(arena, root, "pmu", decoding->pmu->name);
	json_add_text(arena, root, "terms", terms_text(arena, &decoding->terms));
	stray = cJSON_AddObjectToObject(root, "outside_fields");
	for (uint32_t word = 0; word < NR_CONFIG_WORDS; word++)
		if (decoding->stray[word])
			json_add_text(arena, stray, field_of_word(word)->name,
				      arena_printf(arena, "0x%" PRIx64, decoding->stray[word]));
	events = cJSON_AddArrayToObject(root, "events");
	nearest = cJSON_AddArrayToObject(root, "nearest");
	vec_each(alias, &decoding->found) {
		const struct changes changes = changes_of(arena, decoding, *alias);
		cJSON *object = alias_json(arena, *alias);

		if (!decoding->exact)
			cJSON_AddItemToObject(object, "changes", changes_cjson(arena, &changes));
		cJSON_AddItemToArray(decoding->exact ? events : nearest, object);
	}
	return root;
}

static enum status decode(struct ctx *ctx, const struct args *args)
{
	struct decoding decoding = {};
	struct selection selection;
	struct aliases aliases;

	if (parse_config(ctx, &args->operands, decoding.config) ||
	    select_tree(ctx, args, &selection) || select_require_machine(ctx, &selection.tree))
		return STATUS_TROUBLE;
	decoding.pmu = find_pmu(ctx, selection.tree.machine, args->operands.v[0]);
	if (!decoding.pmu)
		return STATUS_TROUBLE;
	aliases = candidates(ctx->arena, &selection.tree, decoding.pmu);
	decoding.terms =
		decode_terms(ctx->arena, decoding.pmu->format, decoding.config, decoding.stray);
	decoding.exact = decode_aliases(ctx->arena, &aliases, decoding.pmu->format, decoding.config,
					&decoding.found);
	json_build_in(ctx->arena);
	if (arg(args, OPT_JSON))
		print_json(decoding_json(ctx->arena, &decoding));
	else
		print_decoding(ctx->arena, &decoding);
	return !decoding.exact || select_has_findings(ctx, args, &selection.tree.tally) ?
		       STATUS_FINDINGS :
		       STATUS_OK;
}

const struct command cmd_decode = {
	.name = "decode",
	.usage = "[OPTION...] PMU CONFIG [CONFIG1 [CONFIG2]]",
	.summary = "Say what a raw config counts",
	.examples = "  pmutree decode --model sandybridge cpu 0x114\n"
		    "  pmutree decode --model skylake cpu r1b7 0x10001\n",
	.options = SELECT_OPTIONS | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.min_operands = 2,
	.max_operands = 1 + NR_CONFIG_WORDS,
	.run = decode,
};
