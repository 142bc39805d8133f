// SPDX-License-Identifier: GPL-2.0-only
#include "ui/stat.h"

#include "cmd/cmd.h"
#include "os/child.h"
#include "os/workdir.h"
#include "stat/job.h"

static int check_options(struct ctx *ctx, const struct args *args)
{
	const char *pids = arg(args, OPT_PID), *interval = arg(args, OPT_INTERVAL);
	uint64_t number;

	if (pids && !text_only(pids, DIGITS ","))
		return diag_error(ctx, NOWHERE,
				  "--pid needs process ids with commas between them, not \"%s\"",
				  pids);
	if (interval && (!text_only(interval, DIGITS) || !text_to_number(interval, &number) ||
			 !number || number > INT32_MAX))
		return diag_error(ctx, NOWHERE,
				  "--interval needs a number of milliseconds, not \"%s\"",
				  interval);
	if (pids && (arg(args, OPT_ALL_CPUS) || arg(args, OPT_PER_SOCKET)))
		return diag_error(
			ctx, NOWHERE,
			"--pid counts processes, so it cannot go with --all-cpus or --per-socket");
	if (!pids && !args->operands.n && !arg(args, OPT_ALL_CPUS) && !arg(args, OPT_PER_SOCKET) &&
	    !arg(args, OPT_DRY_RUN))
		return diag_error(ctx, NOWHERE,
				  "say what to count: a command after --, --pid or --all-cpus");
	return 0;
}

static enum status print_command(const struct stat_job *job, const struct args *args)
{
	struct strings perf = stat_perf_command(job);
	struct arena *arena = job->ctx->arena;
	bool any = false;

	if (args->operands.n)
		vec_push(arena, &perf, "--");
	vec_each(word, &args->operands)
		vec_push(arena, &perf, *word);
	vec_each(word, &perf)
		*word = text_shell_word(arena, *word);
	vec_each(line, &job->plan.lines)
		any |= (*line)->asked && !(*line)->unsupported;
	if (any)
		puts(text_join(arena, &perf, " "));
	return any ? STATUS_OK : STATUS_FINDINGS;
}

static void print_sample(void *output, struct arena *arena, const struct plan *plan,
			 const struct sample *sample)
{
	stat_print(arena, output, plan, sample);
}

static int count(struct stat_job *job, const struct args *args)
{
	const char *path = arg(args, OPT_OUTPUT);
	struct memfile file;
	struct stat_output output = { path ? memfile_open(&file) : stdout, arg(args, OPT_JSON) };
	struct bytes printed;
	int err;

	job->take = print_sample;
	job->data = &output;
	err = stat_count(job);
	job->data = NULL;
	stat_print_end(&output);
	if (!path)
		return err;
	printed = memfile_close(job->ctx->arena, &file);
	return err ? err : file_replace(job->ctx, path, printed);
}

static enum status stat_metrics(struct ctx *ctx, const struct args *args)
{
	struct launch launch = { ctx, args->operands };
	struct stat_job job = { .ctx = ctx,
				.request = select_request(args),
				.metrics = args->options[OPT_METRIC_NAMES],
				.pids = arg(args, OPT_PID),
				.interval = arg(args, OPT_INTERVAL),
				.all_cpus = arg(args, OPT_ALL_CPUS),
				.per_socket = arg(args, OPT_PER_SOCKET),
				.dry_run = arg(args, OPT_DRY_RUN),
				.strict = arg(args, OPT_STRICT) };
	int err = check_options(ctx, args);

	if (!err && !job.dry_run && args->operands.n)
		err = session_hold(ctx, &job.session, launch_command, &launch);
	if (!err)
		err = stat_prepare(&job) ||
		      select_has_findings(ctx, args, &job.selection.tree.tally);
	if (!err && job.dry_run)
		return print_command(&job, args);
	if (!err)
		err = count(&job, args);
	session_abandon(&job.session);
	if (err)
		return STATUS_RUN_FAILED;
	return job.session.ended ? (enum status)child_mimic(job.session.status) : STATUS_OK;
}

const struct command cmd_stat = {
	.name = "stat",
	.usage = "[OPTION...] -M METRIC,... [-- COMMAND...]",
	.summary = "Measure metrics: perf counts their events, and pmutree computes them",
	.examples = "  pmutree stat -M TopdownL2 -- ./app\n"
		    "  sudo pmutree stat -M memory_bandwidth_total -a -I 1000 --per-socket\n"
		    "  pmutree stat --model graniterapids --dry-run -M TopdownL1 -- ./app\n",
	.options = BIT(OPT_SOURCE) | BIT(OPT_ADD) | BIT(OPT_MODEL) | BIT(OPT_CPUID) |
		   BIT(OPT_SYSFS) | BIT(OPT_AS_LISTED) | BIT(OPT_STRICT) | BIT(OPT_METRIC_NAMES) |
		   BIT(OPT_ALL_CPUS) | BIT(OPT_PID) | BIT(OPT_INTERVAL) | BIT(OPT_PER_SOCKET) |
		   BIT(OPT_DRY_RUN) | BIT(OPT_OUTPUT) | BIT(OPT_JSON) | BIT(OPT_QUIET),
	.required = BIT(OPT_METRIC_NAMES),
	.max_operands = SIZE_MAX,
	.takes_command = true,
	.run = stat_metrics,
};
