// SPDX-License-Identifier: GPL-2.0-only
#include "os/sandbox.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The slowest script is jevents.py, which takes about 7 seconds for x86 and writes 17 MB. */
#define SCRIPT_SECONDS "120"
#define OUTPUT_BYTES (128 << 20)
#define MEMORY_BYTES (1 << 30)
#define ERROR_BYTES_SHOWN 2048

/* timeout passes a SIGTERM on to its whole process group, which start() makes for it. */
#define SUPERVISOR "timeout 1h"

/* jevents.py has a pool of processes, and Python keeps the pool's semaphores in /dev/shm. */
#define BUBBLEWRAP                                                                 \
	"bwrap --unshare-all --cap-drop ALL --new-session --die-with-parent "      \
	"--clearenv --setenv PATH /usr/bin "                                       \
	"--ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 " \
	"--ro-bind . /lists --tmpfs /dev/shm --remount-ro / --chdir /lists"

static void add_words(struct arena *arena, struct strings *argv, struct strings words)
{
	vec_each(word, &words)
		vec_push(arena, argv, *word);
}

static struct strings command_of(struct arena *arena, const struct strings *driver)
{
	const char *seconds = getenv("PMUTREE_SCRIPT_SECONDS");
	struct strings argv = text_split(arena, SUPERVISOR, " ");

	add_words(arena, &argv, *driver);
	add_words(arena, &argv, text_split(arena, "timeout --foreground --", " "));
	vec_push(arena, &argv, seconds && *seconds ? seconds : SCRIPT_SECONDS);
	add_words(arena, &argv, text_split(arena, BUBBLEWRAP, " "));
	vec_push(arena, &argv, NULL);
	return argv;
}

static _Noreturn void start(const char *const *argv, const int *streams)
{
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(streams[fd], fd);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ OUTPUT_BYTES, OUTPUT_BYTES });
	setrlimit(RLIMIT_DATA, &(struct rlimit){ MEMORY_BYTES, MEMORY_BYTES });
	execvp(argv[0], (char *const *)argv);
	perror(argv[0]);
	_exit(127);
}

static void note_errors(struct ctx *ctx, int fd)
{
	char text[ERROR_BYTES_SHOWN + 1] = "";
	struct strings lines;

	if (pread(fd, text, ERROR_BYTES_SHOWN, 0) <= 0)
		return;
	lines = text_split(ctx->arena, text, "\n");
	vec_each(line, &lines)
		diag_note(ctx, NOWHERE, "%s", *line);
}

static char *run(struct ctx *ctx, const char *const *argv, const int *streams)
{
	const pid_t child = fork();
	struct bytes output;
	int status;

	if (!child)
		start(argv, streams);
	if (child < 0 || waitpid(child, &status, 0) < 0) {
		diag_report_errno(ctx, argv[0], "run");
		return NULL;
	}
	if (status) {
		note_errors(ctx, streams[STDERR_FILENO]);
		return NULL;
	}
	lseek(streams[STDOUT_FILENO], 0, SEEK_SET);
	if (file_read_fd(ctx, argv[0], streams[STDOUT_FILENO], 0, LIMIT_FILE_BYTES, &output))
		return NULL;
	return output.data;
}

char *sandbox_drive(struct ctx *ctx, const struct strings *driver)
{
	int streams[STDERR_FILENO + 1];
	char *output = NULL;
	size_t opened = 0;

	/* The streams are files, so nobody waits on a pipe and no script reaches the terminal. */
	for (; opened < ARRAY_SIZE(streams); opened++) {
		streams[opened] = memfd_create("sandbox", MFD_CLOEXEC);
		if (streams[opened] < 0)
			break;
	}
	if (opened < ARRAY_SIZE(streams))
		diag_report_errno(ctx, driver->v[0], "run");
	else
		output = run(ctx, command_of(ctx->arena, driver).v, streams);
	while (opened)
		close(streams[--opened]);
	return output;
}
