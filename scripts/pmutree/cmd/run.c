// SPDX-License-Identifier: GPL-2.0-only
#include "alias/install.h"
#include "alias/perf.h"
#include "cmd/cmd.h"
#include "os/child.h"
#include "util/file.h"
#include "util/text.h"

#define SUGGESTIONS 3

/* Whatever in the command could be an event's name, in lower case. */
static struct map words_of(struct arena *arena, const struct strings *command)
{
	struct map words = {};

	vec_each(argument, command) {
		for (const char *at = text_lower(arena, *argument); *at; at += *at != '\0') {
			const char *word = arena_copy(arena, at, strspn(at, NAME_CHARACTERS));

			map_add(arena, &words, word);
			/* As in -eNAME and -aeNAME. */
			if (*word == '-' && strchr(word, 'e'))
				map_add(arena, &words, strchr(word, 'e') + 1);
			at += strlen(word);
		}
	}
	return words;
}

/* The command may still know the name, so this is only a warning. */
static void suggest(struct ctx *ctx, const struct perf_command *perf, const struct tree *tree)
{
	struct strings names = {};
	struct map ours = {};

	vec_each(alias, &tree->aliases) {
		vec_push(ctx->arena, &names, (*alias)->name);
		map_add(ctx->arena, &ours, text_lower(ctx->arena, (*alias)->name));
	}
	vec_each(name, &perf->names) {
		const struct strings near =
			perf_name_is_unknown(tree, &ours, name) ?
				text_near(ctx->arena, name->name, &names, SUGGESTIONS) :
				(struct strings){};

		if (near.n)
			diag_warning(ctx, NOWHERE, "no event is named \"%s\"; did you mean %s?",
				     name->name, text_join(ctx->arena, &near, ", "));
	}
}

static void report_named(struct ctx *ctx, const struct encodings *named)
{
	aliases_report(ctx, named);
	vec_each(alias, named) {
		alias_report_caveat(ctx, *alias);
		/* Its reader has said why, perhaps among much else. */
		if ((*alias)->event->unusable)
			diag_warning(ctx, (*alias)->event->loc, "%s is left out, as an event %s",
				     (*alias)->event->name, reason_phrase((*alias)->left_out));
	}
}

/*
 * The default lists have hundreds of events that this machine or this command has no use for, so
 * they get no warning. --strict counts only those about the events that are named.
 */
static void report(struct ctx *ctx, const struct request *request,
		   const struct selection *selection, const struct perf_command *perf)
{
	const struct tree_options *options = &request->options;
	struct encodings named = {}, others = {};

	vec_each(alias, &selection->tree.aliases) {
		if (options->only.n ||
		    map_get(&options->named, text_lower(ctx->arena, (*alias)->name)) ||
		    (options->with.n && alias_is_selected(ctx->arena, &options->with, *alias)))
			vec_push(ctx->arena, &named, *alias);
		else if (!selection->registry->defaults || !(*alias)->event->collected)
			vec_push(ctx->arena, &others, *alias);
	}
	aliases_report(ctx, &others);
	ctx->diag->warnings = 0;
	report_named(ctx, &named);
	suggest(ctx, perf, &selection->tree);
}

/* Most perf commands name a few events, and then only those need be read. */
static bool select_named(struct ctx *ctx, struct request request, const struct perf_command *perf,
			 struct selection *selection)
{
	struct diag held = diag_holder(ctx->diag);
	struct map found = {};
	bool enough;

	vec_each(name, &perf->names) {
		if (strpbrk(name->name, "*?"))
			return false;
		vec_push(ctx->arena, &request.wanted, name->name);
	}
	if (!request.wanted.n || !perf->direct || request.with_metrics ||
	    request.options.plain_names || request.options.only.n || request.options.with.n)
		return false;
	request.depth = SYSFS_TO_MATCH;
	enough = !request_run(&(struct ctx){ ctx->arena, &held }, &request, selection);
	vec_each(alias, &selection->tree.aliases)
		map_add(ctx->arena, &found, text_lower(ctx->arena, (*alias)->name));
	vec_each(name, &perf->names)
		enough = enough && !perf_name_is_unknown(&selection->tree, &found, name);
	for (size_t i = 0; enough && i < held.held.n; i++)
		diag_emit(ctx->diag, &held.held.v[i]);
	arena_free(&held.arena);
	return enough;
}

static int refuse_wrong(struct ctx *ctx, const struct perf_command *perf,
			const struct selection *selection)
{
	struct metric_table table;

	if (perf_refuse_events(ctx, perf, &selection->tree))
		return -1;
	if (!perf->metrics.n)
		return 0;
	if (selection_metrics(ctx, selection, false, &table))
		return -1;
	return perf_refuse_metrics(ctx, perf, &table);
}

static void pass_on(struct arena *arena, const struct args *args, const char *data)
{
	const struct strings options = args_respelt(arena, args);
	struct strings words = {};

	vec_push(arena, &words, path_real(arena, "/proc/self/exe"));
	vec_push(arena, &words, "run");
	vec_push(arena, &words, "--quiet");
	vec_each(option, &options)
		vec_push(arena, &words, *option);
	vec_push(arena, &words, "--");
	perf_reach_descendants(arena, data, &words);
}

static enum status run(struct ctx *ctx, const struct args *args)
{
	struct launch launch = { ctx, args->operands };
	const struct perf_command perf = perf_parse(ctx->arena, &launch.command);
	struct request request = select_request(args);
	struct selection selection;
	struct tree *tree = &selection.tree;
	struct mirror mirror;
	int status;

	request.sysfs = args_sysfs(args);
	request.with_metrics = perf.metrics.n;
	request.options.spare_instances = true;
	request.options.named = words_of(ctx->arena, &launch.command);
	if (!select_named(ctx, request, &perf, &selection) &&
	    request_run(ctx, &request, &selection))
		return STATUS_RUN_FAILED;
	if (refuse_wrong(ctx, &perf, &selection))
		return STATUS_RUN_FAILED;
	report(ctx, &request, &selection, &perf);
	if (!perf.found)
		pass_on(ctx->arena, args, selection.registry->data);
	perf_prefer_aliases(ctx->arena, &perf, tree, &launch.command);
	if (select_has_findings(ctx, args, &tree->tally) ||
	    (perf.direct ? mirror_make(ctx, tree, request.sysfs, &mirror) :
			   namespace_enter(ctx, tree, request.sysfs)))
		return STATUS_RUN_FAILED;
	select_summary(ctx, args, selection.loaded.model.name, "added", "for the command",
		       &tree->tally);
	if (!perf.direct)
		return (enum status)launch_command(&launch);
	status = child_supervise(launch_command, &launch);
	if (status < 0)
		diag_errno(ctx, launch.command.v[0], "run");
	mirror_remove(ctx, &mirror);
	return status < 0 ? STATUS_RUN_FAILED : (enum status)child_mimic(status);
}

const struct command cmd_run = {
	.name = "run",
	.usage = "[OPTION...] -- COMMAND...",
	.summary = "Run one command that sees the aliases in /sys",
	.examples = "  pmutree run -- perf stat -e mem_load_retired.l3_miss ./app\n"
		    "  pmutree run --sysfs snb -- ls /sys/bus/event_source/devices\n",
	.options = SELECT_OPTIONS | BIT(OPT_WITH) | BIT(OPT_QUIET),
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.takes_command = true,
	.run = run,
};
