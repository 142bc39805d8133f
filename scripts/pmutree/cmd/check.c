// SPDX-License-Identifier: GPL-2.0-only
#include "review/check.h"
#include "cmd/cmd.h"
#include "os/jobs.h"
#include "os/report.h"
#include "ui/print.h"
#include "util/file.h"
#include "util/text.h"

/* One model of one path, or the path's mapfiles. One path does not override another. */
struct piece {
	const struct db *db;
	struct model model;
	/* For a piece that is encoded for a sysfs, which chooses its own model. Else NULL. */
	const struct request *request;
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

/* The sysfs that the path is, or is a PMU or a PMU's events of. Else NULL. */
static const char *sysfs_around(struct arena *arena, const char *path)
{
	const char *dir = path_real(arena, path);

	if (path_is_dir(path_join(arena, path, PMU_DEVICES)))
		return path;
	if (dir && !strcmp(path_base(dir), "events"))
		dir = path_dir(arena, dir);
	if (!dir || !path_exists(path_join(arena, dir, "type")))
		return NULL;
	while (strcmp(dir, "/") != 0 && !path_is_dir(path_join(arena, dir, PMU_DEVICES)))
		dir = path_dir(arena, dir);
	return strcmp(dir, "/") != 0 ? dir : NULL;
}

static int add_pieces(struct ctx *ctx, const struct args *args, const char *const *path,
		      struct pieces *pieces)
{
	struct db *db = arena_new(ctx->arena, struct db);
	const struct registry *registry = &db->registry;
	struct request request = select_request(args);
	struct loaded loaded = {};
	struct models models;

	request.sources = (struct strings){ (const char **)path, 1, 1 };
	request.correcting = CORRECT_MARKS_ONLY;
	request.with_metrics = true;
	request.sysfs = request.sysfs ? request.sysfs : sysfs_around(ctx->arena, *path);
	/* The sound rows of a faulty mapfile are still worth checking. */
	if (request_open(ctx, &request, db) && !registry->sources.n)
		return -1;
	if (request.sysfs) {
		vec_push(ctx->arena, pieces,
			 (struct piece){
				 .db = db,
				 .request = arena_copy(ctx->arena, &request, sizeof(request)) });
		return 0;
	}
	if (registry->sources.v[0].lone || arg(args, OPT_MODEL) || arg(args, OPT_CPUID)) {
		if (load_choose(ctx, registry, arg(args, OPT_MODEL), arg(args, OPT_CPUID), NULL,
				&loaded))
			return -1;
		vec_push(ctx->arena, pieces, (struct piece){ .db = db, .model = loaded.model });
		return 0;
	}
	vec_push(ctx->arena, pieces,
		 (struct piece){ .db = db, .model.name = *path, .mapfiles = true });
	models = models_all(ctx->arena, registry);
	vec_each(model, &models)
		vec_push(ctx->arena, pieces, (struct piece){ .db = db, .model = *model });
	return 0;
}

static int check_piece(struct ctx *ctx, size_t index, void *data)
{
	struct piece *piece = &((struct pieces *)data)->v[index];
	const struct source *source = piece->db->registry.sources.v;
	struct selection selection;
	const struct machine *machine = &selection.loaded.machine;
	/* One file of a model's folder. */
	const bool is_part = source->lone && source->rows.n && source->rows.v[0].type &&
			     !path_is_dir(source->path);
	struct metric_table table;

	if (piece->mapfiles) {
		check_rows(ctx, &piece->db->corrections, source);
		return 0;
	}
	/* What could be read is still worth checking. Failures are in the counts. */
	if (piece->request)
		request_run(ctx, piece->request, &selection);
	else
		selection_of_model(ctx, piece->db, &piece->model, &(struct tree_options){},
				   &selection);
	if (!selection.tree.machine || selection_metrics(ctx, &selection, true, &table))
		return -1;
	aliases_report(ctx, &selection.tree.aliases);
	check_tree(ctx, &selection.tree);
	check_events(ctx, &table, &selection.loaded.list);
	check_metrics(ctx, &table, !is_part);
	if (is_part && table.formulas.n)
		diag_note(ctx, IN_FILE(source->path),
			  "the names in formulas are checked only in a whole folder");
	piece->events = selection.loaded.list.events.n;
	if (!machine->pmus.n && machine->origin == MACHINE_UNKNOWN && piece->events)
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

	return piece->model.name ? piece->model.name : piece->db->registry.sources.v[0].path;
}

static void print_findings(const struct diag *diag)
{
	struct json_writer out = json_results();

	vec_each(message, &diag->held)
		if (!message->check)
			diag_print(diag, message);
	json_open_array(&out, NULL, JSON_INLINE);
	vec_each(message, &diag->held) {
		if (!message->check)
			continue;
		json_open_object(&out, NULL, JSON_LINES);
		json_put_text(&out, "file", message->loc.file);
		json_put_number(&out, "line", message->loc.line);
		json_put_text(&out, "severity", severity_name(message->severity));
		json_put_text(&out, "check", checks[message->check].name);
		json_put_text(&out, "message", message->text);
		json_close(&out);
	}
	json_close(&out);
}

/* Gives the number of events. */
static size_t check_paths(struct ctx *ctx, const struct args *args, const struct strings *paths,
			  size_t threads)
{
	struct pieces pieces = {};
	size_t events = 0;

	vec_each(path, paths)
		add_pieces(ctx, args, path, &pieces);
	jobs_run(ctx, &(struct jobs){ pieces.n, threads, check_piece, piece_name, &pieces });
	vec_each(piece, &pieces)
		events += piece->events;
	return events;
}

static size_t check_against_baseline(struct ctx *ctx, const struct args *args, size_t threads)
{
	struct diag old = diag_holder(ctx->diag), new = diag_holder(ctx->diag);
	size_t events = 0;

	old.itemizing = new.itemizing = true;
	if (args->operands.n > 1) {
		diag_error(ctx, NOWHERE, "--baseline compares one path with another");
	} else if (!path_exists(arg(args, OPT_BASELINE))) {
		diag_report_errno(ctx, arg(args, OPT_BASELINE), "read");
	} else {
		check_paths(&(struct ctx){ ctx->arena, &old }, args, &args->options[OPT_BASELINE],
			    threads);
		events = check_paths(&(struct ctx){ ctx->arena, &new }, args, &args->operands,
				     threads);
		baseline_subtract(ctx, (struct findings){ &old, arg(args, OPT_BASELINE) },
				  (struct findings){ &new, args->operands.v[0] });
	}
	arena_free(&old.arena);
	arena_free(&new.arena);
	return events;
}

static enum status check(struct ctx *ctx, const struct args *args)
{
	struct diag *diag = ctx->diag;
	size_t events, threads;

	diag_begin_checking(diag);
	vec_each(word, &args->options[OPT_WARN])
		if (switch_check(ctx, *word))
			return STATUS_TROUBLE;
	if (args_jobs(ctx, args, &threads))
		return STATUS_TROUBLE;
	diag->holding = arg(args, OPT_JSON);
	events = arg(args, OPT_BASELINE) ? check_against_baseline(ctx, args, threads) :
					   check_paths(ctx, args, &args->operands, threads);
	if (diag->holding)
		print_findings(diag);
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
	.summary = "Find faults in lists, metrics, mapfiles, sysfs trees and IMC catalogs",
	.examples = "  pmutree check linux/tools/perf/pmu-events/arch/s390\n"
		    "  pmutree check --model haswell -W no-all -W too-wide linux\n"
		    "  pmutree check --strict --model haswell --baseline linux linux\n",
	.options = BIT(OPT_MODEL) | BIT(OPT_CPUID) | BIT(OPT_SYSFS) | BIT(OPT_BASELINE) |
		   BIT(OPT_WARN) | BIT(OPT_STRICT) | BIT(OPT_JOBS) | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.more_help = help,
	.run = check,
};
