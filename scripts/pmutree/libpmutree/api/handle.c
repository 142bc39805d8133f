// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Opens and closes handles, and keeps each call's failures and settings from reaching the caller.
 */
#include "api/handle.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "util/text.h"

#define ERROR_BYTES 2048

static _Thread_local char last_error[ERROR_BYTES];

const char *pmutree_error(void)
{
	return last_error;
}

int handle_refuse(int code, const char *cause)
{
	snprintf(last_error, sizeof(last_error), "%s", cause);
	return -code;
}

void handle_copy_out(void *to, const void *from, size_t size)
{
	const size_t theirs = *(size_t *)to;

	memset(to, 0, theirs);
	memcpy(to, from, theirs < size ? theirs : size);
	*(size_t *)to = theirs;
}

/* Of several errors the first is kept, since the others often follow from it. */
static void take_message(const struct diag *diag, const struct message *message)
{
	struct pmutree *db = (struct pmutree *)((char *)diag - offsetof(struct pmutree, diag));
	struct arena *arena = &db->state.scratch;
	const char *line = message->text;

	if (message->severity != SEVERITY_ERROR) {
		if (db->options.log)
			vec_push(arena, &db->state.warnings, message_line(arena, diag, message));
		return;
	}
	if (db->has_error)
		return;
	if (message->loc.file)
		line = message_line(arena, diag, message);
	else if (db->subject && *db->subject)
		line = arena_printf(arena, "%.*s: %s", LIMIT_NAME, db->subject, line);
	handle_refuse(0, text_visible(arena, line));
	db->has_error = true;
}

/* Callers number the instances of a PMU, so uncore_cha_2 comes before uncore_cha_10. */
static void sort_pmus(struct arena *arena, UNUSED const void *data, struct machine *machine)
{
	pmus_sort(arena, &machine->pmus);
}

static int load(struct pmutree *db)
{
	const struct pmutree_options *given = &db->options;
	const enum correcting correcting =
		given->flags & PMUTREE_AS_LISTED ? CORRECT_MARKS_ONLY : CORRECT_ALL;
	const struct context_options options = {
		.lists = { db->places, correcting, .with_metrics = db->counts },
		.model = given->model,
		.cpuid = given->cpuid,
		.without_list = given->sysfs,
		.sysfs = given->sysfs,
		.depth = SYSFS_TO_MATCH,
		.adjust = sort_pmus,
		.on_demand = true,
		.to_open = true,
	};
	struct state *state = &db->state;

	state->ctx = (struct ctx){ &state->arena, &db->diag };
	if (context_open(&state->ctx, &options, &state->context))
		return -1;
	state->is_loaded = true;
	return 0;
}

static void unload(struct pmutree *db)
{
	pool_free(&db->work);
	db->state = (struct state){};
}

struct call {
	int (*body)(struct ctx *ctx, struct lookup *lookup, void *data);
	void *data;
};

static int run(struct pmutree *db, void *data)
{
	const struct call *call = data;
	struct state *state = &db->state;
	const struct arena last = state->scratch;
	int err;

	/* The caller may pass a text that the last call gave it. */
	state->scratch = state->last_scratch;
	state->last_scratch = last;
	arena_empty(&state->scratch);
	state->warnings = (struct strings){};
	err = state->is_loaded ? 0 : load(db);
	if (err || !call->body)
		return err;
	return call->body(&(struct ctx){ &state->scratch, &db->diag }, &state->context.lookup,
			  call->data);
}

static int run_in_pool(struct pmutree *db, struct pool *pool,
		       int (*work)(struct pmutree *db, void *data), void *data)
{
	int result;

	if (setjmp(pool->escape))
		return handle_refuse(ENOMEM, "out of memory");
	pool_enter(pool);
	result = work(db, data);
	if (result >= 0)
		return result;
	return db->diag.cause ? -db->diag.cause : -EIO;
}

static int guarded(struct pmutree *db, struct pool *pool,
		   int (*work)(struct pmutree *db, void *data), void *data)
{
	const locale_t callers = uselocale(db->locale);
	int result;

	db->has_error = false;
	db->diag.cause = 0;
	result = run_in_pool(db, pool, work, data);
	pool_enter(NULL);
	uselocale(callers);
	return result;
}

int handle_call(struct pmutree *db, const char *subject,
		int (*body)(struct ctx *ctx, struct lookup *lookup, void *data), void *data)
{
	int result;

	if (!db)
		return handle_refuse(EINVAL, "the handle is NULL");
	db->subject = subject;
	result = guarded(db, &db->work, run, &(struct call){ body, data });
	for (size_t i = 0; result != -ENOMEM && i < db->state.warnings.n; i++)
		db->options.log(db->options.log_data, db->state.warnings.v[i]);
	if (result == -ENOMEM || result == -EIO || !db->state.is_loaded)
		unload(db);
	return result;
}

/* Files are read as they are needed, and by then the caller may be in another directory. */
static const char *copy_path(struct ctx *ctx, const char *path)
{
	char cwd[PATH_MAX];

	if (!path || !*path || *path == '/' || !getcwd(cwd, sizeof(cwd)))
		return arena_strdup(ctx->arena, path);
	return path_join(ctx->arena, cwd, path);
}

static struct strings copy_paths(struct ctx *ctx, const char *const *paths)
{
	struct strings copies = {};

	for (; paths && *paths; paths++)
		vec_push(ctx->arena, &copies, copy_path(ctx, *paths));
	return copies;
}

static int copy_options(struct pmutree *db, UNUSED void *data)
{
	struct ctx *ctx = MUTED(&db->settings_arena);
	struct pmutree_options *options = &db->options;

	options->model = arena_strdup(ctx->arena, options->model);
	options->cpuid = arena_strdup(ctx->arena, options->cpuid);
	options->sysfs = copy_path(ctx, options->sysfs);
	if (!options->sysfs && (db->counts || (!options->model && !options->cpuid)))
		options->sysfs = REAL_SYSFS;
	db->places = (struct places){ options->data ? copy_path(ctx, options->data) :
						      installed_data(ctx),
				      copy_paths(ctx, options->sources),
				      copy_paths(ctx, options->added) };
	db->places.arch = load_arch(ctx->arena, options->model, options->cpuid, options->sysfs);
	if (db->places.data)
		return 0;
	db->diag.cause = ENOENT;
	return -1;
}

/* A caller that was built with a later header may have more options, as long as they are zero. */
static int take_options(const struct pmutree_options *given, struct pmutree_options *options)
{
	if (!given)
		return 0;
	if (given->size < sizeof(given->size) || given->size > LARGEST_STRUCT)
		return handle_refuse(EINVAL, "the options' size is not set");
	for (size_t i = sizeof(*options); i < given->size; i++)
		if (((const char *)given)[i])
			return handle_refuse(E2BIG, "an option is newer than this library");
	memcpy(options, given, given->size < sizeof(*options) ? given->size : sizeof(*options));
	if (options->flags & ~(uint64_t)PMUTREE_AS_LISTED)
		return handle_refuse(EINVAL, "a flag is unknown");
	if (options->model && options->cpuid)
		return handle_refuse(EINVAL, "give a model or a CPU id, not both");
	return 0;
}

static int start(struct pmutree *db, const struct pmutree_options *options)
{
	int err = take_options(options, &db->options);

	if (err)
		return err;
	diag_init(&db->diag, checks, NR_CHECKS);
	db->diag.print = take_message;
	db->locale = newlocale(LC_ALL_MASK, "C", NULL);
	if (!db->locale)
		return handle_refuse(ENOMEM, "out of memory");
	err = guarded(db, &db->settings, copy_options, NULL);
	return err ? err : handle_call(db, NULL, NULL, NULL);
}

int handle_open(struct pmutree **db, const struct pmutree_options *options, bool counts)
{
	int err;

	if (!db)
		return handle_refuse(EINVAL, "there is no place for the handle");
	*db = calloc(1, sizeof(**db));
	if (!*db)
		return handle_refuse(ENOMEM, "out of memory");
	(*db)->counts = counts;
	err = start(*db, options);
	if (err) {
		pmutree_close(*db);
		*db = NULL;
	}
	return err;
}

int pmutree_open(struct pmutree **db, const struct pmutree_options *options)
{
	return handle_open(db, options, false);
}

void pmutree_close(struct pmutree *db)
{
	if (!db)
		return;
	pool_free(&db->work);
	pool_free(&db->settings);
	if (db->locale)
		freelocale(db->locale);
	free(db);
}
