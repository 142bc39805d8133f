// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "cmd/print.h"
#include "query/query.h"
#include "util/jobs.h"
#include "util/text.h"

/* One model of one path, or the path's mapfiles. Paths are not layered. */
struct piece {
	const struct registry *registry;
	struct model model;
	bool mapfiles;
	size_t events;
};

struct pieces {
	struct piece *v;
	size_t n, cap;
};

static void help(void)
{
	puts("\nChecks:");
	for (enum check_id id = CHECK_NONE + 1; id < NR_CHECKS; id++)
		printf("  %-22s%-9s%s\n", checks[id].name, severity_name(checks[id].severity),
		       checks[id].summary);
}

static int switch_check(struct ctx *ctx, const char *word)
{
	const bool off = text_starts(word, "no-") && strcmp(word, checks[CHECK_NO_PMU].name) != 0;
	const char *name = off ? word + strlen("no-") : word;
	struct strings names = {};
	bool known = false;

	for (enum check_id id = CHECK_NONE + 1; id < NR_CHECKS; id++) {
		vec_push(ctx->arena, &names, checks[id].name);
		if (strcmp(name, "all") != 0 && strcasecmp(name, checks[id].name) != 0)
			continue;
		known = true;
		ctx->diag->severity[id] = off		      ? SEVERITY_OFF :
					  checks[id].severity ? checks[id].severity :
								SEVERITY_WARNING;
	}
	return known ? 0 :
		       diag_error(ctx, NOWHERE, "unknown check \"%s\"; did you mean %s?", name,
				  text_nearest(ctx->arena, name, &names, 1).v[0]);
}

static int add_pieces(struct ctx *ctx, const struct args *args, const char *path,
		      struct pieces *pieces)
{
	struct registry *registry = arena_new(ctx->arena, struct registry);
	struct loaded loaded = {};
	struct models models;

	if (registry_open(ctx, &(struct strings){ &path, 1, 1 }, &(struct strings){}, registry))
		return -1;
	if (registry->sources.v[0].lone || arg(args, OPT_MODEL) || arg(args, OPT_CPUID)) {
		if (load_choose(ctx, registry, arg(args, OPT_MODEL), arg(args, OPT_CPUID), NULL,
				&loaded))
			return -1;
		vec_push(ctx->arena, pieces,
			 (struct piece){ .registry = registry, .model = loaded.model });
		return 0;
	}
	vec_push(ctx->arena, pieces,
		 (struct piece){ .registry = registry, .model.name = path, .mapfiles = true });
	models = models_all(ctx->arena, registry);
	vec_each(model, &models)
		vec_push(ctx->arena, pieces,
			 (struct piece){ .registry = registry, .model = *model });
	return 0;
}

static int check_piece(struct ctx *ctx, size_t index, void *data)
{
	struct piece *piece = &((struct pieces *)data)->v[index];
	const struct source *source = piece->registry->sources.v;
	struct loaded loaded = { .model = piece->model };
	struct tree tree;

	if (piece->mapfiles) {
		check_rows(ctx, &source->rows);
		return 0;
	}
	/* What could be read is still worth checking. Failures are in the counts. */
	load_model(ctx, piece->registry, &loaded);
	fit(ctx->arena, &piece->registry->rules, &loaded.list, &loaded.machine,
	    &(struct fit_options){}, &tree);
	fit_report(ctx, &tree.aliases);
	check_tree(ctx, &tree);
	piece->events = loaded.list.events.n;
	if (!loaded.machine.pmus.n && loaded.machine.origin == MACHINE_UNKNOWN && piece->events)
		diag_note(ctx, IN_FILE(source->path),
			  "terms are not checked against a PMU, as %s%s",
			  piece->model.name ? "there is no description of " :
					      "nothing names the model; give --model",
			  piece->model.name ? piece->model.name : "");
	return 0;
}

static const char *piece_name(size_t index, void *data)
{
	const struct piece *piece = &((const struct pieces *)data)->v[index];

	return piece->model.name ? piece->model.name : piece->registry->sources.v[0].path;
}

static void print_findings(struct arena *arena, const struct diag *diag)
{
	cJSON *array;

	json_build_in(arena);
	array = cJSON_CreateArray();
	vec_each(message, &diag->held) {
		cJSON *object = cJSON_CreateObject();

		json_add_text(arena, object, "file", message->loc.file);
		cJSON_AddNumberToObject(object, "line", message->loc.line);
		json_add_text(arena, object, "severity", severity_name(message->severity));
		json_add_text(arena, object, "check", checks[message->check].name);
		json_add_text(arena, object, "message", message->text);
		if (message->check)
			cJSON_AddItemToArray(array, object);
		else
			diag_print(diag, message);
	}
	print_json(array);
}

static enum status check(struct ctx *ctx, const struct args *args)
{
	struct pieces pieces = {};
	struct jobs jobs = { .run = check_piece, .name = piece_name, .data = &pieces };
	struct diag *diag = ctx->diag;
	size_t events = 0;

	diag_begin_checking(diag);
	vec_each(word, &args->options[OPT_WARN])
		if (switch_check(ctx, *word))
			return STATUS_TROUBLE;
	if (args_jobs(ctx, args, &jobs.threads))
		return STATUS_TROUBLE;
	diag->holding = arg(args, OPT_JSON);
	vec_each(path, &args->operands)
		add_pieces(ctx, args, *path, &pieces);
	jobs.count = pieces.n;
	jobs_run(ctx, &jobs);
	vec_each(piece, &pieces)
		events += piece->events;
	if (diag->holding)
		print_findings(ctx->arena, diag);
	else if (!diag->quiet && (diag->errors || diag->faults || diag->warnings))
		fprintf(stderr,
			"pmutree: %" PRIu32 " error%s and %" PRIu32 " warning%s in %zu event%s\n",
			diag->errors + diag->faults, text_plural(diag->errors + diag->faults),
			diag->warnings, text_plural(diag->warnings), events, text_plural(events));
	diag->holding = false;
	if (diag->errors)
		return STATUS_TROUBLE;
	return diag->faults || (diag->warnings && arg(args, OPT_STRICT)) ? STATUS_FINDINGS :
									   STATUS_OK;
}

const struct command cmd_check = {
	.name = "check",
	.usage = "[OPTION...] PATH...",
	.summary = "Find faults in lists, mapfiles and IMC catalogs",
	.examples = "  pmutree check linux/tools/perf/pmu-events/arch/s390\n"
		    "  pmutree check --model haswell -W no-all -W too-wide linux\n",
	.options = BIT(OPT_MODEL) | BIT(OPT_CPUID) | BIT(OPT_WARN) | BIT(OPT_STRICT) |
		   BIT(OPT_JOBS) | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.more_help = help,
	.run = check,
};
