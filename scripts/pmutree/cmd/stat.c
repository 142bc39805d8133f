// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the metrics, plans their events, has perf count them, and prints each interval's values.
 */
#include "ui/stat.h"

#include "cmd/cmd.h"
#include "os/child.h"
#include "os/workdir.h"
#include "stat/perf-syntax.h"
#include "stat/session.h"
#include "util/file.h"
#include "util/memfile.h"
#include "util/text.h"

#define SUGGESTIONS 5

struct job {
	struct ctx *ctx;
	const struct args *args;
	struct selection selection;
	struct metric_table table;
	struct plan plan;
	struct session session;
	struct columns columns;
	/*
	 * The interval that is being read. Its arena is emptied after each, since -I may run for
	 * days.
	 */
	struct samples samples;
	struct arena interval;
	struct stat_output output;
	bool told_of_user_only;
};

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

static int refuse_name(struct ctx *ctx, const struct job *job, const char *word)
{
	const struct strings near = metrics_near(&job->table, word, SUGGESTIONS);

	if (map_get(&job->table.encodings, text_lower(ctx->arena, word)))
		return diag_error(
			ctx, NOWHERE,
			"%s is an event, not a metric; count it with 'pmutree run -- perf stat -e %s'",
			word, word);
	return diag_error(ctx, NOWHERE, "no metric or group is named \"%s\"; %s", word,
			  near.n ? arena_printf(ctx->arena, "did you mean %s?",
						text_join(ctx->arena, &near, ", ")) :
				   "'pmutree list --metrics' shows them");
}

/* Those of a kind of core that is switched off are kept only when there are no others. */
static struct formulas of_running_cores(const struct metric_table *table, struct formulas formulas)
{
	struct formulas running = {};

	vec_each(formula, &formulas)
		if (!pmu_is_off(pmus_find(&table->machine->pmus, (*formula)->metric->pmu)))
			vec_push(table->arena, &running, *formula);
	return running.n ? running : formulas;
}

static int choose(struct job *job, struct formulas *asked)
{
	struct ctx *ctx = job->ctx;
	const struct strings words = text_split(
		ctx->arena, text_join(ctx->arena, &job->args->options[OPT_METRIC_NAMES], ","), ",");

	vec_each(word, &words) {
		const struct formulas found =
			of_running_cores(&job->table, metrics_chosen(&job->table, *word));

		if (!found.n)
			return refuse_name(ctx, job, *word);
		vec_each(formula, &found)
			vec_push(ctx->arena, asked, *formula);
	}
	return asked->n ? 0 : diag_error(ctx, NOWHERE, "--metrics names no metric");
}

/* A fault in a formula is the list's, and stops the command as any bad input does. */
static int report_faults(struct job *job)
{
	struct map faulty = {};
	int err = 0;

	vec_each(line, &job->plan.lines) {
		struct walk walk = plan_walk(&job->plan, *line);
		struct formula *formula = (*line)->formula;

		walk_formula(&walk, formula, &formula->value);
		if ((*line)->asked && walk.fault &&
		    map_add(job->ctx->arena, &faulty, walk.faulty->name))
			err = diag_error(job->ctx, walk_fault_loc(&walk), "%s: %s",
					 walk.faulty->name, walk.fault);
		else if ((*line)->asked && formula->threshold.key &&
			 !parsed_expr(job->ctx->arena, &formula->threshold))
			diag_warning(job->ctx, formula->threshold.key->loc,
				     "the threshold of %s is not used: %s", formula->name,
				     formula->threshold.fault);
		if ((*line)->asked && !walk.fault && (*line)->unsupported &&
		    (arg(job->args, OPT_DRY_RUN) || arg(job->args, OPT_STRICT)))
			diag_warning(job->ctx, formula->metric->loc, "%s can have no value: %s",
				     (*line)->name, (*line)->unsupported);
	}
	return err;
}

static int make_plan(struct job *job)
{
	const struct args *args = job->args;
	struct request request = select_request(args);
	const bool described =
		arg(args, OPT_DRY_RUN) && (request.model || request.cpuid) && !request.sysfs;
	struct topology *topology = &job->table.topology;
	struct formulas asked = {};
	const struct line *uncore;

	request.sysfs = described ? NULL : args_sysfs(args);
	request.depth = SYSFS_TO_COPY;
	request.with_metrics = request.without_list = true;
	if (request_run(job->ctx, &request, &job->selection) ||
	    selection_metrics(job->ctx, &job->selection, false, &job->table) || choose(job, &asked))
		return -1;
	topology->system_wide = arg(args, OPT_ALL_CPUS) || arg(args, OPT_PER_SOCKET);
	plan_make(&job->table, &asked, &job->plan);
	uncore = topology->system_wide == 0 && !arg(args, OPT_PID) ? plan_uncore_line(&job->plan) :
								     NULL;
	if (uncore) {
		diag_note(job->ctx, NOWHERE,
			  "%s is counted for the whole machine, so every metric is, as with -a",
			  uncore->name);
		topology->system_wide = 1;
		plan_make(&job->table, &asked, &job->plan);
	}
	return report_faults(job);
}

static void add_option(struct arena *arena, struct strings *command, const char *option,
		       const char *value)
{
	vec_push(arena, command, option);
	if (value)
		vec_push(arena, command, value);
}

static struct strings perf_command_of(const struct job *job)
{
	const struct strings events = plan_events(&job->plan, true);
	struct arena *arena = job->ctx->arena;
	const struct args *args = job->args;
	struct strings perf = {};

	add_option(arena, &perf, "perf", "stat");
	add_option(arena, &perf, "-x", PERF_SEPARATOR);
	if (job->table.topology.system_wide != 0)
		add_option(arena, &perf, "-a", NULL);
	if (arg(args, OPT_PER_SOCKET))
		add_option(arena, &perf, "--per-socket", NULL);
	if (arg(args, OPT_PID))
		add_option(arena, &perf, "-p", arg(args, OPT_PID));
	if (arg(args, OPT_INTERVAL))
		add_option(arena, &perf, "-I", arg(args, OPT_INTERVAL));
	vec_each(event, &events)
		add_option(arena, &perf, "-e", *event);
	add_option(arena, &perf, "-e", "duration_time");
	return perf;
}

static enum status print_command(const struct job *job)
{
	struct strings perf = perf_command_of(job);
	struct arena *arena = job->ctx->arena;
	bool any = false;

	if (job->args->operands.n)
		vec_push(arena, &perf, "--");
	vec_each(word, &job->args->operands)
		vec_push(arena, &perf, *word);
	vec_each(word, &perf)
		*word = text_shell_word(arena, *word);
	vec_each(line, &job->plan.lines)
		any |= (*line)->asked && !(*line)->unsupported;
	if (any)
		puts(text_join(arena, &perf, " "));
	return any ? STATUS_OK : STATUS_FINDINGS;
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void print_interval(struct job *job)
{
	const struct session *session = &job->session;

	vec_each(sample, &job->samples) {
		if (session->ended && !sample->time && !arg(job->args, OPT_PID)) {
			sample->times[COUNT_USER_TIME] = seconds_of(session->usage.ru_utime);
			sample->times[COUNT_SYSTEM_TIME] = seconds_of(session->usage.ru_stime);
		}
		if (sample->user_only && !job->told_of_user_only)
			diag_note(
				job->ctx, NOWHERE,
				"perf_event_paranoid lets this user count only what runs in user space");
		job->told_of_user_only |= sample->user_only;
		stat_print(&job->interval, &job->output, &job->plan, sample);
	}
	job->samples = (struct samples){};
	arena_free(&job->interval);
	job->interval = (struct arena){};
}

static void read_line(void *data, const char *line)
{
	struct job *job = data;

	if (!line && job->columns.time &&
	    samples_are_whole(&job->plan, job->columns, &job->samples))
		print_interval(job);
	if (!line || samples_add(&job->interval, &job->plan, job->columns, line, &job->samples))
		return;
	print_interval(job);
	samples_add(&job->interval, &job->plan, job->columns, line, &job->samples);
}

static int count(struct job *job)
{
	struct ctx *ctx = job->ctx;
	const struct args *args = job->args;
	struct strings perf = perf_command_of(job);
	struct memfile file;
	struct bytes printed;
	int err;

	add_option(ctx->arena, &perf, "--log-fd", arena_printf(ctx->arena, "%d", SESSION_LOG_FD));
	if (job->table.topology.system_wide == 0 && !arg(args, OPT_PID))
		add_option(ctx->arena, &perf, "-p",
			   arena_printf(ctx->arena, "%d", (int)job->session.command));
	job->columns = (struct columns){ arg(args, OPT_INTERVAL), arg(args, OPT_PER_SOCKET) };
	job->output = (struct stat_output){ arg(args, OPT_OUTPUT) ? memfile_open(&file) : stdout,
					    arg(args, OPT_JSON) };
	job->session.read_line = read_line;
	job->session.data = job;
	err = session_run(
		ctx, &job->session, perf,
		job->table.topology.is_host ? NULL : path_real(ctx->arena, job->selection.sysfs));
	print_interval(job);
	stat_print_end(&job->output);
	if (!arg(args, OPT_OUTPUT))
		return err;
	printed = memfile_close(ctx->arena, &file);
	return err ? err : file_replace(ctx, arg(args, OPT_OUTPUT), printed);
}

static enum status stat_metrics(struct ctx *ctx, const struct args *args)
{
	struct launch launch = { ctx, args->operands };
	struct job job = { .ctx = ctx, .args = args };
	const bool dry = arg(args, OPT_DRY_RUN);
	int err = check_options(ctx, args);

	if (!err && !dry && args->operands.n)
		err = session_hold(ctx, &job.session, launch_command, &launch);
	if (!err)
		err = make_plan(&job) || select_has_findings(ctx, args, &job.selection.tree.tally);
	if (!err && dry)
		return print_command(&job);
	if (!err)
		err = count(&job);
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
