// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "install/install.h"
#include "install/perf.h"
#include "util/child.h"
#include "util/text.h"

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

/* The installed lists have hundreds of events that this machine or this command has no use for. */
static void report(struct ctx *ctx, const struct args *args, const struct selection *selection,
		   const struct map *words)
{
	const bool everything = arg(args, OPT_STRICT) || arg(args, OPT_ONLY) ||
				selection->registry->sources.v != selection->registry->installed.v;
	struct aliases wanted = {};

	vec_each(alias, &selection->tree.aliases)
		if (everything || map_get(words, text_lower(ctx->arena, (*alias)->name)))
			vec_push(ctx->arena, &wanted, *alias);
	fit_report(ctx, &wanted);
}

static enum status run(struct ctx *ctx, const struct args *args)
{
	const char *sysfs = args_sysfs(args);
	struct fit_options options = select_fit_options(args);
	struct strings command = args->operands;
	struct selection selection;
	bool missing;

	options.spare_instances = true;
	options.named = words_of(ctx->arena, &command);
	if (select_lists(ctx, args, sysfs, SYSFS_TO_FIT, &selection))
		return STATUS_RUN_FAILED;
	select_fit(ctx, &options, &selection);
	report(ctx, args, &selection, &options.named);
	if (select_has_findings(ctx, args, &selection.tree.tally) ||
	    namespace_enter(ctx, &selection.tree, sysfs))
		return STATUS_RUN_FAILED;
	select_summary(ctx, args, selection.loaded.model.name, "added", "for the command",
		       &selection.tree.tally);
	vec_push(ctx->arena, &command, NULL);
	execvp(command.v[0], (char *const *)command.v);
	missing = errno == ENOENT;
	diag_errno(ctx, command.v[0], "run");
	return missing ? STATUS_NO_COMMAND : STATUS_CANNOT_EXECUTE;
}

const struct command cmd_run = {
	.name = "run",
	.usage = "[OPTION...] -- COMMAND...",
	.summary = "Run one command that sees the aliases in /sys",
	.examples = "  pmutree run -- perf stat -e mem_load_retired.l3_miss ./app\n"
		    "  pmutree run --sysfs snb -- ls /sys/bus/event_source/devices\n",
	.options = SELECT_OPTIONS | BIT(OPT_QUIET),
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.takes_command = true,
	.run = run,
};
