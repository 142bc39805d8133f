// SPDX-License-Identifier: GPL-2.0-only
#include "stat/repeat.h"

#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct repeats repeats_begin(bool may_run_again)
{
	struct repeats repeats = { .offset = -1, .watch = -1 };
	struct stat st;

	if (!may_run_again)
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
bool repeats_lost_input(const struct repeats *repeats)
{
	return repeats->is_stream &&
	       (bytes_waiting(repeats->watch) || bytes_waiting(STDIN_FILENO) < repeats->waiting);
}

static const char *ending_text(struct arena *arena, int status)
{
	return WIFEXITED(status) ? arena_printf(arena, "with status %d", WEXITSTATUS(status)) :
				   arena_printf(arena, "by signal %d", WTERMSIG(status));
}

const char *repeats_difference(struct arena *arena, const struct repeats *repeats, int status)
{
	const char *ending = ending_text(arena, status),
		   *first = ending_text(arena, repeats->first_status);

	if (!repeats->kept)
		return NULL;
	if (strcmp(ending, first) != 0)
		return arena_printf(arena, "ended %s, and the first %s", ending, first);
	return repeats_lost_input(repeats) ? "read from a pipe, and the first did not" : NULL;
}
