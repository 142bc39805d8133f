// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts. Each run holds the command, opens the counters, releases the command, and reads the
 * counters at the end of the delay, of each interval and of the run.
 */
#include <math.h>
#include <time.h>

#include "stat/session.h"
#include "stat/targets.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NEVER UINT64_MAX
/* How often we look for new CPUs and cgroups. One change then costs a thirtieth of a measurement.
 */
#define LOOKS 30
#define SHORTEST_LOOK_NS (20 * NS_PER_MS)

struct live {
	struct stat_job *job;
	const struct session *session;
	struct targets targets;
	/* The ends of the targets that are still running. */
	VEC(struct pollfd) watched;
	struct counting counting;
	/* It is emptied after each interval, since -I may run for days. */
	struct arena scratch;
};

static bool is_over(const struct live *live)
{
	if (live->targets.ends.n && !live->watched.n)
		return true;
	return live->job->options.command.n ? !live->session->command : live->session->stopped_by;
}

/* Waits for less if a signal comes or a target ends. */
static void doze(struct live *live, uint64_t ns)
{
	const struct timespec timeout = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };

	if (session_poll(live->watched.v, live->watched.n, ns == NEVER ? NULL : &timeout) <= 0)
		return;
	for (size_t i = live->watched.n; i--;)
		if (live->watched.v[i].revents)
			live->watched.v[i] = live->watched.v[--live->watched.n];
}

static uint64_t time_to_next_look(const struct live *live, uint64_t now)
{
	const uint64_t interval = live->job->options.interval_ms * NS_PER_MS;
	const uint64_t length = interval ? interval : now - live->counting.last.ns;

	if (!live->counting.sentinels.n && !live->targets.target.cgroups.n)
		return NEVER;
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

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int report(struct live *live, uint64_t start)
{
	struct stat_job *job = live->job;
	const struct stat_options *options = &job->options;
	struct counting *counting = &live->counting;
	const bool is_whole_command = options->command.n && !live->session->command &&
				      !options->interval_ms && !options->delay_ms &&
				      !live->targets.ends.n;
	struct samples samples;
	int err;

	if (pass(live, true))
		return -1;
	samples = counting_samples(
		&live->scratch, counting,
		options->interval_ms ? (double)(counting->last.ns - start) / 1e9 : NAN);
	for (size_t i = 0; is_whole_command && i < samples.n; i++) {
		samples.v[i].times[COUNT_USER_TIME] = seconds_of(live->session->usage.ru_utime);
		samples.v[i].times[COUNT_SYSTEM_TIME] = seconds_of(live->session->usage.ru_stime);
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
	if (live->session->command && !session_release())
		return 0;
	if (options->delay_ms) {
		if (wait_until(live, counting->last.ns + options->delay_ms * NS_PER_MS, false))
			return -1;
		if (is_over(live)) {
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

static int run_once(struct live *live, int (*start)(void *data), void *data)
{
	struct stat_job *job = live->job;
	struct target target = live->targets.target;
	struct task command = {};
	int err;

	if (job->options.command.n && session_hold(job->ctx, start, data))
		return -1;
	if (job->table.coverage.kind == COVER_TASKS && !target.tasks.n) {
		command.thread = live->session->command;
		target = (struct target){ .tasks = { &command, 1 },
					  .inherit = true,
					  .on_exec = true };
	}
	err = counting_open(job->ctx, &job->plan, &job->access, &target, &live->counting) ||
	      measure(live);
	counting_close(&live->counting);
	session_wait();
	if (!job->status)
		job->status = live->session->status;
	return err ? -1 : 0;
}

int stat_count(struct stat_job *job, int (*start)(void *data), void *data)
{
	struct arena *arena = job->ctx->arena;
	struct live live = { job, session_begin(job->options.command.n) };
	const uint32_t repeats = job->options.repeats ? job->options.repeats : 1;
	uint32_t runs = 0;
	int err;

	if (targets_find(job, &live.targets))
		return -1;
	vec_each(end, &live.targets.ends)
		vec_push(arena, &live.watched, *end);
	do
		err = run_once(&live, start, data);
	while (!err && !live.session->stopped_by && (!live.targets.ends.n || live.watched.n) &&
	       (++runs % repeats || job->again(job)));
	session_end();
	arena_free(&live.scratch);
	return err;
}
