// SPDX-License-Identifier: GPL-2.0-only
#include "os/jobs.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "os/json-memory.h"

#define ERASE_LINE "\r\033[K"
/* As much as the first thread has. musl gives the others only 128 KiB. */
#define STACK_BYTES (8 << 20)

struct piece {
	struct diag diag;
	bool done;
};

struct crew {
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

static void flush(struct crew *crew)
{
	struct arena *arena = crew->ctx->arena;
	const struct jobs *jobs = crew->jobs;

	if (crew->progress)
		fputs(ERASE_LINE, stderr);
	for (; crew->flushed < jobs->count && crew->pieces[crew->flushed].done; crew->flushed++) {
		struct diag *diag = &crew->pieces[crew->flushed].diag;

		vec_each(message, &diag->held)
			diag_emit_once(crew->ctx, &crew->said, message);
		arena_free(&diag->arena);
	}
	if (crew->progress && crew->flushed < jobs->count)
		fprintf(stderr, "[%zu/%zu] %.60s", crew->flushed + 1, jobs->count,
			text_visible(arena, jobs->name(crew->flushed, jobs->data)));
}

static void work(struct crew *crew)
{
	struct arena arena = {};

	pthread_mutex_lock(&crew->lock);
	while (crew->started < crew->jobs->count) {
		const size_t index = crew->started++;
		struct piece *piece = &crew->pieces[index];
		int err;

		piece->diag = diag_holder(crew->ctx->diag);
		pthread_mutex_unlock(&crew->lock);
		err = crew->jobs->run(&(struct ctx){ &arena, &piece->diag }, index,
				      crew->jobs->data);
		arena_empty(&arena);
		pthread_mutex_lock(&crew->lock);
		crew->err |= err;
		piece->done = true;
		flush(crew);
	}
	pthread_mutex_unlock(&crew->lock);
	arena_free(&arena);
}

static void *help(void *data)
{
	work(data);
	json_free_arena();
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
	struct crew crew = { .jobs = jobs,
			     .ctx = ctx,
			     .pieces = arena_zeroed(ctx->arena, jobs->count * sizeof(*crew.pieces)),
			     .progress = jobs->name && jobs->count > 1 && isatty(STDERR_FILENO) &&
					 !text_same(getenv("TERM"), "dumb") };
	pthread_t *helpers = arena_zeroed(ctx->arena, jobs->count * sizeof(*helpers));
	pthread_attr_t attributes;
	size_t started = 0;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_mutex_init(&crew.lock, NULL);
	/* This thread works too, so a helper that cannot start only costs time. */
	while (started + 1 < wanted && started + 1 < jobs->count &&
	       !pthread_create(&helpers[started], &attributes, help, &crew))
		started++;
	pthread_attr_destroy(&attributes);
	work(&crew);
	while (started)
		pthread_join(helpers[--started], NULL);
	pthread_mutex_destroy(&crew.lock);
	return crew.err;
}
