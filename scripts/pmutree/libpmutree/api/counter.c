// SPDX-License-Identifier: LGPL-2.1-only
/* The calls that count. A counter has a handle of its own, whose memory holds its descriptors. */
#include <errno.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "api/handle.h"
#include "count/counting.h"
#include "util/text.h"

struct pmutree_counter {
	struct pmutree *db;
	struct metric_table table;
	struct access access;
	struct plan plan;
	/* The kernel takes the id 0 for the calling thread, which was @opener. */
	struct task caller;
	int64_t opener;
	struct target target;
	struct counting counting;
	bool is_started;
};

struct counter_request {
	struct pmutree_counter *counter;
	const char *events, *metrics;
	uint64_t flags;
};

static int make_plan(struct ctx *ctx, struct lookup *lookup, const struct counter_request *request)
{
	const bool is_machine = request->flags & PMUTREE_COUNT_MACHINE;
	struct pmutree_counter *counter = request->counter;
	struct metric_table *table = &counter->table;
	struct asked asked = {};
	int err = plan_ask(ctx, lookup, request->events, request->metrics, table, &asked);

	if (!err)
		err = access_find(ctx, table, is_machine, &counter->access);
	if (err)
		return err;
	metric_table_cover(
		table,
		(struct coverage){ is_machine ? COVER_CPUS : COVER_TASKS, .split = LEVEL_NONE },
		&counter->access.prober);
	plan_make(table, &asked, &counter->plan);
	return plan_check(ctx, &counter->plan);
}

static int open_counters(UNUSED struct ctx *scratch, struct lookup *lookup, void *data)
{
	const struct counter_request *request = data;
	struct pmutree_counter *counter = request->counter;
	struct ctx *ctx = &counter->db->state.ctx;
	const int err = make_plan(ctx, lookup, request);

	if (err)
		return err;
	counter->opener = syscall(SYS_gettid);
	if (!(request->flags & PMUTREE_COUNT_MACHINE))
		counter->target =
			(struct target){ .tasks = { &counter->caller, 1 },
					 .inherit = request->flags & PMUTREE_COUNT_CHILDREN };
	return counting_open(ctx, &counter->plan, &counter->access, &counter->target,
			     &counter->counting);
}

int pmutree_counter_open(struct pmutree_counter **counter, const struct pmutree_options *options,
			 const char *events, const char *metrics, uint64_t flags)
{
	int err;

	if (!counter)
		return handle_refuse(EINVAL, "there is no place for the counter");
	*counter = NULL;
	if (!events && !metrics)
		return handle_refuse(EINVAL, "give events or metrics");
	if (flags & ~(uint64_t)(PMUTREE_COUNT_CHILDREN | PMUTREE_COUNT_MACHINE))
		return handle_refuse(EINVAL, "a flag is unknown");
	*counter = calloc(1, sizeof(**counter));
	if (!*counter)
		return handle_refuse(ENOMEM, "out of memory");
	err = handle_open(&(*counter)->db, options, true);
	if (!err)
		err = handle_call((*counter)->db, NULL, open_counters,
				  &(struct counter_request){ *counter, events, metrics, flags });
	if (err) {
		pmutree_counter_close(*counter);
		*counter = NULL;
	}
	return err;
}

void pmutree_counter_close(struct pmutree_counter *counter)
{
	if (counter)
		pmutree_close(counter->db);
	free(counter);
}

/* A handle that has run out of memory lets go of all that it holds. */
static int check(const struct pmutree_counter *counter)
{
	if (!counter)
		return handle_refuse(EINVAL, "the counter is NULL");
	return counter->db->state.is_loaded ?
		       0 :
		       handle_refuse(EBADF, "an earlier failure has closed the counters");
}

/* Another thread is counted only if it has inherited the counters, and then their clocks run. */
static bool counts_caller(const struct pmutree_counter *counter)
{
	if (!counter->target.tasks.n || syscall(SYS_gettid) == counter->opener)
		return true;
	return counter->target.inherit && counting_is_running(&counter->counting);
}

static int read_counters(struct ctx *ctx, UNUSED struct lookup *lookup, void *data)
{
	struct pmutree_counter *counter = data;
	int err = 0;

	if (!counter->target.tasks.n)
		err = counting_follow(ctx, &counter->counting, counter->is_started, true);
	if (!err)
		err = counting_pass(ctx, &counter->counting, counter->is_started);
	if (!counts_caller(counter))
		counter->counting.lost =
			"not counted; it was started or stopped by a thread or a process that it does not count";
	counter->is_started ^= !err;
	return err;
}

int pmutree_counter_start(struct pmutree_counter *counter)
{
	const int err = check(counter);

	if (err || counter->is_started)
		return err ? err : handle_refuse(EINVAL, "the counter has been started already");
	return handle_call(counter->db, NULL, read_counters, counter);
}

int pmutree_counter_stop(struct pmutree_counter *counter)
{
	const int err = check(counter);

	if (err || !counter->is_started)
		return err ? err : handle_refuse(EINVAL, "the counter has not been started");
	return handle_call(counter->db, NULL, read_counters, counter);
}

int pmutree_counter_reset(struct pmutree_counter *counter)
{
	const int err = check(counter);

	if (err)
		return err;
	counting_clear(&counter->counting);
	counter->counting.lost = NULL;
	counter->is_started = false;
	return 0;
}

struct question {
	const struct pmutree_counter *counter;
	size_t index;
	struct pmutree_value *value;
};

static int answer(struct ctx *ctx, UNUSED struct lookup *lookup, void *data)
{
	const struct question *question = data;
	const struct plan *plan = &question->counter->plan;
	struct lines asked = {};
	struct pmutree_value value;
	struct samples samples;
	struct result result;

	vec_each(line, &plan->shown)
		if ((*line)->asked)
			vec_push(ctx->arena, &asked, *line);
	if (question->index >= asked.n)
		return diag_refuse(ctx, ERANGE, "there %s %zu value%s, and so none numbered %zu",
				   asked.n == 1 ? "is" : "are", asked.n, text_plural(asked.n),
				   question->index);
	samples = counting_samples(ctx->arena, &question->counter->counting, NAN);
	result = result_of(ctx->arena, plan, samples.v, asked.v[question->index]);
	value = (struct pmutree_value){ 0,
					result.line->name,
					result.line->pmu,
					result.line->formula->unit,
					result.cause,
					result_note(ctx->arena, &result),
					result.value,
					result.counted,
					result.user_only,
					result.flagged == 1 };
	handle_copy_out(question->value, &value, sizeof(value));
	return (int)asked.n;
}

int pmutree_counter_value(struct pmutree_counter *counter, size_t index,
			  struct pmutree_value *value)
{
	const int err = check(counter);

	if (err)
		return err;
	if (!value || value->size < sizeof(value->size) || value->size > LARGEST_STRUCT)
		return handle_refuse(EINVAL, "the size of the struct pmutree_value is not set");
	return handle_call(counter->db, NULL, answer, &(struct question){ counter, index, value });
}
