// SPDX-License-Identifier: GPL-2.0-only
#include "stat/repeat.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Notes a descriptor that the command will inherit, if it is one to read from. */
static void add_input(struct repeats *repeats, const struct dir_entry *entry)
{
	struct inherited input = { (int)strtol(entry->name, NULL, 10) };
	const int mode = fcntl(input.fd, F_GETFL) & O_ACCMODE;
	struct stat st;

	if (fcntl(input.fd, F_GETFD) || fstat(input.fd, &st) ||
	    (mode != O_RDONLY && input.fd != STDIN_FILENO))
		return;
	input.offset = mode == O_RDONLY ? lseek(input.fd, 0, SEEK_CUR) : -1;
	input.is_stream = S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode);
	if (input.is_stream && repeats->watch < 0)
		repeats->watch = inotify_init1(IN_CLOEXEC);
	if (input.is_stream)
		inotify_add_watch(repeats->watch, entry->path, IN_ACCESS);
	vec_push(repeats->job->ctx->arena, &repeats->inputs, input);
}

struct repeats repeats_begin(struct stat_job *job)
{
	struct repeats repeats = { job, .watch = -1 };
	struct dir_entries descriptors = {};

	if (job->options.repeats > 1 || job->options.drills)
		dir_list_names(MUTED(job->ctx->arena), "/proc/self/fd", &descriptors);
	vec_each(entry, &descriptors)
		add_input(&repeats, entry);
	return repeats;
}

static int bytes_waiting(int fd)
{
	int count = 0;

	ioctl(fd, FIONREAD, &count);
	return count;
}

void repeats_rewind(struct repeats *repeats)
{
	vec_each(input, &repeats->inputs) {
		if (input->offset >= 0)
			lseek(input->fd, input->offset, SEEK_SET);
		input->waiting = input->is_stream ? bytes_waiting(input->fd) : 0;
	}
}

/* Both tests are needed: inotify misses recv(), and a count misses bytes that came and went. */
static bool has_lost_input(const struct repeats *repeats)
{
	vec_each(input, &repeats->inputs)
		if (input->is_stream &&
		    (bytes_waiting(repeats->watch) || bytes_waiting(input->fd) < input->waiting))
			return true;
	return false;
}

static const char *ending_text(struct arena *arena, int status)
{
	return WIFEXITED(status) ? arena_printf(arena, "with status %d", WEXITSTATUS(status)) :
				   arena_printf(arena, "by signal %d", WTERMSIG(status));
}

/* How the run differs from the first, or NULL. */
static const char *difference(const struct repeats *repeats, int status)
{
	struct arena *arena = repeats->job->ctx->arena;
	const char *ending = ending_text(arena, status),
		   *first = ending_text(arena, repeats->first_status);

	if (strcmp(ending, first) != 0)
		return arena_printf(arena, "ended %s, and the first %s", ending, first);
	return has_lost_input(repeats) ? "read from a pipe, and the first did not" : NULL;
}

bool repeats_keep(struct repeats *repeats, int status, const char *cut_by)
{
	struct ctx *ctx = repeats->job->ctx;
	const char *fault = NULL;

	if (cut_by && (repeats->kept || repeats->job->options.repeats > 1))
		fault = arena_printf(ctx->arena, "was cut short by %s", cut_by);
	else if (repeats->kept)
		fault = difference(repeats, status);
	if (fault) {
		diag_warning(ctx, NOWHERE,
			     "run %" PRIu32 " %s, so it is left out and no more are made",
			     repeats->kept + 1, fault);
		repeats->has_dropped_one = true;
		return false;
	}
	if (!repeats->kept++)
		repeats->first_status = status;
	return true;
}

bool repeats_go_on(struct repeats *repeats)
{
	struct stat_job *job = repeats->job;
	const bool is_level_over =
		!job->options.repeats || repeats->kept % job->options.repeats == 0;

	if (repeats->has_dropped_one || (is_level_over && !job->options.drills))
		return false;
	if (has_lost_input(repeats)) {
		diag_warning(
			job->ctx, NOWHERE,
			"the command has read from a pipe, and a second run would not get the same input; give the input as a file");
		return false;
	}
	return !is_level_over || job->again(job);
}
