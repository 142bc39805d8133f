// SPDX-License-Identifier: GPL-2.0-only
#include "fdt/dtc.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/outdir.h"

#define NOT_STARTED 127

static void start(const int *streams, const char *const *argv)
{
	const struct rlimit output = { LIMIT_FILE_BYTES, LIMIT_FILE_BYTES };

	for (int fd = 0; fd < 3; fd++)
		dup2(streams[fd], fd);
	/* /include/ and /incbin/ may name a FIFO or an endless device. */
	signal(SIGALRM, SIG_DFL);
	alarm(LIMIT_DTC_SECONDS);
	setrlimit(RLIMIT_FSIZE, &output);
	setrlimit(RLIMIT_DATA, &(struct rlimit){ 1 << 30, 1 << 30 });
	execvp(argv[0], (char *const *)argv);
	_exit(NOT_STARTED);
}

static struct bytes collect(struct arena *arena, int fd)
{
	const off_t size = lseek(fd, 0, SEEK_END);
	char *data = arena_zeroed(arena, size > 0 ? (size_t)size + 1 : 1);
	const ssize_t got = size > 0 ? pread(fd, data, (size_t)size, 0) : 0;

	return (struct bytes){ data, got > 0 ? (size_t)got : 0 };
}

/* dtc prints "Error: FILE:12.3-4 syntax error" or "FILE:10.1-12.3: ERROR (check): /node: cause". */
static bool report_line(struct ctx *ctx, const char *path, char *line)
{
	static const char *const prefixes[] = { "Error: ", "Lexical error: " };
	struct loc loc = {};
	char *colon, *cause;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts(line, prefixes[i]))
			line += strlen(prefixes[i]);
	colon = strchr(line, ':');
	if (!colon || !text_glob(":[0-9]*.[0-9]* *", colon))
		return false;
	*colon = '\0';
	loc.file = strcmp(line, "<stdin>") != 0 ? line : path;
	loc.line = (uint32_t)strtoul(colon + 1, NULL, 10);
	cause = strchr(colon + 1, ' ') + 1;
	diag_error(ctx, loc, "dtc: %s",
		   text_starts(cause, "ERROR ") ? cause + strlen("ERROR ") : cause);
	return true;
}

static int report(struct ctx *ctx, const char *path, int status, char *messages)
{
	const char *last = "it failed and said nothing";
	bool reported = false;

	if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED)
		return diag_error(
			ctx, IN_FILE(path),
			"cannot run dtc, which reads this format; install device-tree-compiler");
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return diag_error(ctx, IN_FILE(path), "dtc ran past the limit of %d seconds",
				  LIMIT_DTC_SECONDS);
	if (WIFSIGNALED(status))
		last = strsignal(WTERMSIG(status));
	for (char *line; (line = strsep(&messages, "\n"));) {
		if (*line && !WIFSIGNALED(status))
			last = arena_strdup(ctx->arena, line);
		reported |= report_line(ctx, path, line);
	}
	if (reported)
		return -1;
	return diag_error(ctx, IN_FILE(path), "dtc: %s", last);
}

static int run(struct ctx *ctx, const char *path, const int *streams, const char *const *argv,
	       struct bytes *output)
{
	const pid_t child = fork();
	int status;

	if (!child)
		start(streams, argv);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return diag_errno(ctx, path, "run dtc");
	if (status)
		return report(ctx, path, status, collect(ctx->arena, streams[2]).data);
	*output = collect(ctx->arena, streams[1]);
	return 0;
}

int dtc_run(struct ctx *ctx, const char *path, const char *const *arguments, const char *input,
	    struct bytes *output)
{
	struct strings argv = {};
	int streams[3], err = 0;

	vec_push(ctx->arena, &argv, "dtc");
	vec_push(ctx->arena, &argv, "-q");
	do
		vec_push(ctx->arena, &argv, *arguments);
	while (*arguments++);
	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		streams[i] = memfd_create("dtc", MFD_CLOEXEC);
		err |= streams[i] < 0;
	}
	if (err || write_all(streams[0], input, strlen(input)) || lseek(streams[0], 0, SEEK_SET))
		err = diag_errno(ctx, path, "run dtc");
	else
		err = run(ctx, path, streams, argv.v, output);
	for (size_t i = 0; i < ARRAY_SIZE(streams); i++)
		if (streams[i] >= 0)
			close(streams[i]);
	return err;
}
