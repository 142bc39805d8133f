// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts. Each run holds the command, opens the counters, releases the command, and reads the
 * counters at the end of the delay, of each interval and of the run.
 */
#include <math.h>
#include <time.h>

#include "stat/audit.h"
#include "stat/repeat.h"
#include "stat/targets.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NEVER UINT64_MAX
#define OPEN_TRIES 8
/* We look for new CPUs and cgroups this many times in a measurement, within these limits. */
#define LOOKS 30
#define SHORTEST_LOOK_NS (20 * NS_PER_MS)
#define LONGEST_LOOK_NS (100 * NS_PER_MS)

struct live {
	struct stat_job *job;
	const struct session *session;
	struct targets targets;
	struct repeats repeats;
	/* No further run is to be made. */
	bool is_done;

	/* The rest is for one run. */
	struct arena arena;
	struct target target;
	struct audit audit;
	struct counting counting;
	/* It is emptied after each interval, since -I may run for days. */
	struct arena scratch;
};

static bool is_over(const struct live *live)
{
	if (targets_have_ended(&live->targets))
		return true;
	return live->job->options.command.n ? !live->session->command : live->session->stopped_by;
}

/* Waits for less if a signal comes or a target ends. */
static void doze(struct live *live, uint64_t ns)
{
	const struct timespec timeout = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };

	if (session_poll(live->targets.ends.v, live->targets.ends.n,
			 ns == NEVER ? NULL : &timeout) > 0)
		targets_take_ends(&live->targets);
}

static uint64_t time_to_next_look(const struct live *live, uint64_t now)
{
	const uint64_t interval = live->job->options.interval_ms * NS_PER_MS;
	const uint64_t length = interval ? interval : now - live->counting.last.ns;

	if (!live->counting.sentinels.n && !live->targets.target.cgroups.n)
		return NEVER;
	if (length / LOOKS > LONGEST_LOOK_NS)
		return LONGEST_LOOK_NS;
	return length / LOOKS > SHORTEST_LOOK_NS ? length / LOOKS : SHORTEST_LOOK_NS;
}

/* Waits until the deadline or the end of the run, and follows the machine meanwhile. */
static int wait_until(struct live *live, uint64_t deadline, bool counts)
{
	for (uint64_t now = instant_now().ns; !is_over(live);) {
		const uint64_t look = time_to_next_look(live, now);
		const uint64_t left =
			deadline == NEVER ? NEVER : deadline - (now < deadline ? now : deadline);

		doze(live, look < left ? look : left);
		now = instant_now().ns;
		if (now >= deadline || is_over(live))
			break;
		if (counting_follow(live->job->ctx, &live->counting, counts, false))
			return -1;
	}
	return 0;
}

static int pass(struct live *live, bool counts)
{
	if (counting_follow(live->job->ctx, &live->counting, counts, true))
		return -1;
	return counting_pass(live->job->ctx, &live->counting, counts);
}

/* Why the run that has just ended cannot stand beside others, or NULL. */
static const char *fault_of_run(struct live *live)
{
	if (live->job->options.repeats <= 1 && !live->repeats.kept)
		return NULL;
	if (live->session->stopped_by)
		return "was cut short by a signal";
	if (targets_have_ended(&live->targets))
		return "was cut short, as what it counted has ended";
	return repeats_difference(&live->arena, &live->repeats, live->session->status);
}

/* Gives whether the run that has just ended is to be kept. */
static bool judge_run(struct live *live)
{
	const char *fault = fault_of_run(live);

	if (fault) {
		diag_warning(live->job->ctx, NOWHERE,
			     "run %" PRIu32 " %s, so it is left out and no more are made",
			     live->repeats.kept + 1, fault);
		live->is_done = true;
		return false;
	}
	if (!live->repeats.kept++)
		live->repeats.first_status = live->session->status;
	return true;
}

static int report(struct live *live, uint64_t start)
{
	struct stat_job *job = live->job;
	const struct stat_options *options = &job->options;
	const struct rusage *usage = &live->session->usage;
	struct counting *counting = &live->counting;
	const bool is_whole_command = options->command.n && !options->interval_ms &&
				      !options->delay_ms && !options->pids && !options->tids;
	struct samples samples;
	int err;

	if (pass(live, true))
		return -1;
	if (!options->interval_ms && !judge_run(live))
		return 0;
	counting->lost = audit_check(&live->audit, live->session);
	samples = counting_samples(
		&live->scratch, counting,
		options->interval_ms ? (double)(counting->last.ns - start) / 1e9 : NAN);
	for (size_t i = 0; is_whole_command && i < samples.n; i++) {
		samples.v[i].times[COUNT_USER_TIME] = session_seconds(usage->ru_utime);
		samples.v[i].times[COUNT_SYSTEM_TIME] = session_seconds(usage->ru_stime);
	}
	err = job->take(job, &live->scratch, &samples);
	counting_clear(counting);
	arena_empty(&live->scratch);
	return err;
}

static int measure(struct live *live)
{
	const struct stat_options *options = &live->job->options;
	const uint64_t interval = options->interval_ms * NS_PER_MS;
	struct counting *counting = &live->counting;
	struct ctx *ctx = live->job->ctx;
	uint64_t start;
	bool is_last;

	if (counting_pass(ctx, counting, false))
		return -1;
	live->is_done = live->session->command && !session_release();
	if (live->is_done)
		return 0;
	audit_start(&live->audit);
	if (options->delay_ms) {
		if (wait_until(live, counting->last.ns + options->delay_ms * NS_PER_MS, false))
			return -1;
		live->is_done = is_over(live);
		if (live->is_done) {
			diag_warning(ctx, NOWHERE,
				     "it ended within the delay, so nothing was counted");
			return 0;
		}
		if (pass(live, false))
			return -1;
	}
	start = counting->last.ns;
	do {
		/* Intervals keep to their beat. One that we were too late for joins the next. */
		const uint64_t end =
			interval ? start + ((counting->last.ns - start) / interval + 1) * interval :
				   NEVER;

		if (wait_until(live, end, true))
			return -1;
		is_last = is_over(live);
		if (report(live, start))
			return -1;
	} while (!is_last);
	return 0;
}

static bool has_more_threads(const struct target *later, const struct target *earlier)
{
	size_t at = 0;

	vec_each(task, &later->tasks) {
		while (at < earlier->tasks.n && earlier->tasks.v[at].thread < task->thread)
			at++;
		if (at == earlier->tasks.n || earlier->tasks.v[at].thread != task->thread)
			return true;
	}
	return false;
}

/*
 * A new thread is counted if the thread that started it already was. Nothing tells whether that
 * holds for one that starts while the counters are being opened, so they are then opened afresh.
 */
static int open_on_targets(struct live *live)
{
	struct stat_job *job = live->job;
	struct target next = targets_list(&live->arena, &live->targets);

	for (int tries = 0; tries < OPEN_TRIES; tries++) {
		counting_close(&live->counting);
		live->target = next;
		if (counting_open(job->ctx, &job->plan, &job->access, &live->target,
				  &live->counting))
			return -1;
		if (!job->options.pids)
			return 0;
		next = targets_list(&live->arena, &live->targets);
		if (!has_more_threads(&next, &live->target))
			return 0;
	}
	live->counting.remark =
		"Threads that started while the counters were being opened may be left out.";
	return 0;
}

static int open_on_command(struct live *live)
{
	struct stat_job *job = live->job;

	live->target = (struct target){ .inherit = true, .on_exec = true };
	vec_push(&live->arena, &live->target.tasks, (struct task){ live->session->command });
	if (counting_open(job->ctx, &job->plan, &job->access, &live->target, &live->counting))
		return -1;
	live->audit = audit_open(&job->access, live->session->command);
	return 0;
}

static int run_once(struct live *live, int (*start)(void *data), void *data)
{
	struct stat_job *job = live->job;
	const struct stat_options *options = &job->options;
	const bool counts_command = job->table.coverage.kind == COVER_TASKS && !options->pids &&
				    !options->tids && !options->all_cpus;
	int err;

	if (options->command.n && session_hold(job->ctx, start, data))
		return -1;
	err = counts_command ? open_on_command(live) : open_on_targets(live);
	repeats_rewind(&live->repeats);
	if (!err)
		err = measure(live);
	audit_close(&live->audit);
	counting_close(&live->counting);
	arena_empty(&live->arena);
	session_wait();
	if (!job->status)
		job->status = live->session->status;
	return err;
}

static bool runs_again(struct live *live)
{
	struct stat_job *job = live->job;
	const uint32_t each = job->options.repeats ? job->options.repeats : 1;
	const bool is_level_over = live->repeats.kept % each == 0;

	if (live->is_done || live->session->stopped_by || targets_have_ended(&live->targets) ||
	    (is_level_over && !job->options.drills))
		return false;
	if (repeats_lost_input(&live->repeats)) {
		diag_warning(
			job->ctx, NOWHERE,
			"the command has read from a pipe, and a second run would not get the same input; give the input as a file");
		return false;
	}
	return !is_level_over || job->again(job);
}

int stat_count(struct stat_job *job, int (*start)(void *data), void *data)
{
	const struct stat_options *options = &job->options;
	struct live live = { job, session_begin(options->command.n), .audit.fd = -1 };
	int err = targets_find(job, &live.targets);

	live.repeats = repeats_begin(options->repeats > 1 || options->drills);
	if (!err) {
		do
			err = run_once(&live, start, data);
		while (!err && runs_again(&live));
	}
	session_end();
	arena_free(&live.arena);
	arena_free(&live.scratch);
	return err;
}
