// SPDX-License-Identifier: GPL-2.0-only
#include "stat/repeat.h"

#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct repeats repeats_begin(struct stat_job *job)
{
	struct repeats repeats = { job, .offset = -1, .watch = -1 };
	struct stat st;

	if (job->options.repeats <= 1 && !job->options.drills)
		return repeats;
	repeats.offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	repeats.is_stream =
		!fstat(STDIN_FILENO, &st) && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
	if (repeats.is_stream) {
		repeats.watch = inotify_init1(IN_CLOEXEC);
		inotify_add_watch(repeats.watch, "/proc/self/fd/0", IN_ACCESS);
	}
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
	if (repeats->offset >= 0)
		lseek(STDIN_FILENO, repeats->offset, SEEK_SET);
	if (repeats->is_stream)
		repeats->waiting = bytes_waiting(STDIN_FILENO);
}

/* inotify misses recv(), and the number of bytes misses those that came and went during the run. */
static bool has_lost_input(const struct repeats *repeats)
{
	return repeats->is_stream &&
	       (bytes_waiting(repeats->watch) || bytes_waiting(STDIN_FILENO) < repeats->waiting);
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
