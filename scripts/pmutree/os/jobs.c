// SPDX-License-Identifier: GPL-2.0-only
#include "os/jobs.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "util/map.h"
#include "util/text.h"

#define ERASE_LINE "\r\033[K"

struct piece {
	struct diag diag;
	bool done;
};

struct pool {
	const struct jobs *jobs;
	struct ctx *ctx;
	struct piece *pieces;
	bool progress;
	/* Guards what follows, and ctx. */
	pthread_mutex_t lock;
	size_t started, flushed;
	struct map said;
	int err;
};

static void flush(struct pool *pool)
{
	struct arena *arena = pool->ctx->arena;
	const struct jobs *jobs = pool->jobs;

	if (pool->progress)
		fputs(ERASE_LINE, stderr);
	for (; pool->flushed < jobs->count && pool->pieces[pool->flushed].done; pool->flushed++) {
		struct diag *diag = &pool->pieces[pool->flushed].diag;

		vec_each(message, &diag->held)
			if (map_add(arena, &pool->said,
				    arena_printf(arena, "%s:%" PRIu32 ":%s",
						 message->loc.file ? message->loc.file : "",
						 message->loc.line, message->text)))
				diag_emit(pool->ctx->diag, message);
		arena_free(&diag->arena);
	}
	if (pool->progress && pool->flushed < jobs->count)
		fprintf(stderr, "[%zu/%zu] %.60s", pool->flushed + 1, jobs->count,
			text_visible(arena, jobs->name(pool->flushed, jobs->data)));
}

static void *work(void *data)
{
	struct pool *pool = data;

	pthread_mutex_lock(&pool->lock);
	while (pool->started < pool->jobs->count) {
		const size_t index = pool->started++;
		struct piece *piece = &pool->pieces[index];
		struct arena arena = {};
		int err;

		piece->diag = diag_holder(pool->ctx->diag);
		pthread_mutex_unlock(&pool->lock);
		err = pool->jobs->run(&(struct ctx){ &arena, &piece->diag }, index,
				      pool->jobs->data);
		arena_free(&arena);
		pthread_mutex_lock(&pool->lock);
		pool->err |= err;
		piece->done = true;
		flush(pool);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static size_t usable_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : (size_t)CPU_COUNT(&cpus);
}

int jobs_run(struct ctx *ctx, const struct jobs *jobs)
{
	const size_t wanted = jobs->threads ? jobs->threads : usable_cpus();
	struct pool pool = { .jobs = jobs,
			     .ctx = ctx,
			     .pieces = arena_zeroed(ctx->arena, jobs->count * sizeof(*pool.pieces)),
			     .progress = jobs->name && jobs->count > 1 && isatty(STDERR_FILENO) &&
					 !text_same(getenv("TERM"), "dumb") };
	pthread_t *helpers = arena_zeroed(ctx->arena, jobs->count * sizeof(*helpers));
	size_t started = 0;

	pthread_mutex_init(&pool.lock, NULL);
	/* This thread works too, so a helper that cannot start only costs time. */
	while (started + 1 < wanted && started + 1 < jobs->count &&
	       !pthread_create(&helpers[started], NULL, work, &pool))
		started++;
	work(&pool);
	while (started)
		pthread_join(helpers[--started], NULL);
	pthread_mutex_destroy(&pool.lock);
	return pool.err;
}
