// SPDX-License-Identifier: GPL-2.0-only
#include "stat/sink.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/workdir.h"
#include "stat/session.h"

/* A path such as /dev/stdout may lead to a file that the command writes too. */
static bool names_descriptor(const char *path)
{
	return !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
	       ((text_starts(path, "/dev/fd/") || text_starts(path, "/proc/self/fd/")) &&
		text_only(path_base(path), DIGITS));
}

static int open_descriptor(const char *path)
{
	const char *name = path_base(path);
	long fd = text_only(name, DIGITS) ? strtol(name, NULL, 10) : -1;

	if (fd < 0)
		fd = !strcmp(name, "stdout") ? STDOUT_FILENO : STDERR_FILENO;
	return fcntl((int)fd, F_DUPFD_CLOEXEC, 0);
}

int sink_open(struct ctx *ctx, const char *path, struct sink *sink)
{
	struct workdir work;
	struct stat st;

	*sink = (struct sink){ .fd = STDOUT_FILENO };
	if (!path || !strcmp(path, "-"))
		return 0;
	sink->path = path;
	if (names_descriptor(path) || (!stat(path, &st) && !S_ISREG(st.st_mode))) {
		sink->fd = names_descriptor(path) ? open_descriptor(path) :
						    open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
		return sink->fd < 0 ? diag_errno(ctx, path, "write") : 0;
	}
	*sink = (struct sink){ path, -1, .is_file = true };
	if (!lstat(path, &st) && S_ISLNK(st.st_mode))
		return diag_error(ctx, IN_FILE(path),
				  "not writing through a link; name the file itself");
	if (text_ends(path, "/"))
		return diag_error(ctx, IN_FILE(path), "a file's name cannot end with '/'");
	if (access(path, W_OK) && errno != ENOENT)
		return diag_errno(ctx, path, "write");
	if (workdir_open(ctx, path_dir(ctx->arena, path), path_base(path), path, &work))
		return -1;
	workdir_close(ctx, &work);
	return 0;
}

static int put(struct ctx *ctx, struct sink *sink, struct bytes piece, bool replaces)
{
	if (sink->is_file && (replaces || sink->fd < 0)) {
		if (file_replace(ctx, sink->path, piece))
			return -1;
		if (!replaces)
			sink->fd = open(sink->path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
		return !replaces && sink->fd < 0 ? diag_errno(ctx, sink->path, "write") : 0;
	}
	if (!session_write(sink->fd, piece))
		return 0;
	sink->is_closed = errno == EPIPE || (errno == EBADF && sink->fd == STDERR_FILENO);
	return sink->is_closed ?
		       0 :
		       diag_errno(ctx, sink->path, sink->path ? "write" : "write the results");
}

int sink_write(struct ctx *ctx, struct sink *sink, struct bytes piece, bool replaces)
{
	if (!sink->is_closed && put(ctx, sink, piece, replaces))
		sink->is_closed = sink->has_failed = true;
	return sink->is_closed ? -1 : 0;
}
