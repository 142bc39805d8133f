// SPDX-License-Identifier: GPL-2.0-only
#include "stat/session.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/child.h"
#include "os/outdir.h"
#include "os/relay.h"

/* How long a reader may keep us from ending, once a signal has asked us to. */
#define READER_MS 1000

static struct session session;

static struct {
	bool has_begun;
	/* What we were started with, and so what the command starts with. */
	sigset_t mask, ignored;
	struct rlimit files;
	/* The signals that have our handler, and the mask that lets them in. */
	sigset_t handled, listening;
	/* The socket at which the command waits, and what we are writing results to. Or -1. */
	int gate, writing_to;
} process = { .gate = -1, .writing_to = -1 };

static void take_signal(int number, siginfo_t *info, UNUSED void *context)
{
	const int saved_errno = errno;

	/* A command may well take the user's own signals in its stride, as dd does. */
	if (number != SIGCHLD && !(session.command && (number == SIGUSR1 || number == SIGUSR2)))
		session.stopped_by = number;
	if (number != SIGCHLD && session.command)
		relay_pass_on(session.command, info);
	if (session.command && wait4(session.command, &session.status, WNOHANG, &session.usage) > 0)
		session.command = 0;
	if (session.stopped_by && !session.command && process.writing_to >= 0 &&
	    !poll(&(struct pollfd){ process.writing_to, POLLOUT }, 1, READER_MS))
		child_mimic(session.stopped_by);
	errno = saved_errno;
}

const struct session *session_begin(void)
{
	struct sigaction ours = { .sa_sigaction = take_signal,
				  .sa_mask = relay_signals(),
				  .sa_flags = SA_SIGINFO | SA_RESTART };

	process.handled = ours.sa_mask;
	sigaddset(&ours.sa_mask, SIGPIPE);
	sigprocmask(SIG_BLOCK, &ours.sa_mask, &process.mask);
	process.listening = process.mask;
	sigaddset(&process.listening, SIGPIPE);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction before;

		if (sigismember(&process.handled, number) != 1 || sigaction(number, &ours, &before))
			continue;
		if (before.sa_handler == SIG_IGN)
			sigaddset(&process.ignored, number);
		sigdelset(&process.listening, number);
	}
	/* Under nohup a hangup is not to end the count. */
	if (sigismember(&process.ignored, SIGHUP))
		signal(SIGHUP, SIG_IGN);
	getrlimit(RLIMIT_NOFILE, &process.files);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ process.files.rlim_max, process.files.rlim_max });
	process.has_begun = true;
	return &session;
}

/* A byte through the gate starts the command. It sends one back only if it could not start. */
static _Noreturn void wait_at_gate(int gate, int (*start)(void *data), void *data)
{
	char byte;
	int status;

	setrlimit(RLIMIT_NOFILE, &process.files);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&process.handled, number) == 1)
			signal(number, sigismember(&process.ignored, number) ? SIG_IGN : SIG_DFL);
	if (read(gate, &byte, 1) != 1)
		_exit(0);
	sigprocmask(SIG_SETMASK, &process.mask, NULL);
	status = start(data);
	send(gate, &byte, 1, MSG_NOSIGNAL);
	_exit(status);
}

int session_hold(struct ctx *ctx, int (*start)(void *data), void *data)
{
	int ends[2];
	pid_t child;

	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (child = fork()) < 0)
		return diag_errno(ctx, NULL, "start a process");
	close(ends[!child]);
	if (!child)
		wait_at_gate(ends[0], start, data);
	session.command = child;
	process.gate = ends[1];
	return 0;
}

static void close_gate(void)
{
	if (process.gate >= 0)
		close(process.gate);
	process.gate = -1;
}

bool session_release(void)
{
	char byte = 0;
	bool started;

	/* A signal that came before the command's process was made has not reached it. */
	session_poll(NULL, 0, &(struct timespec){});
	started = !session.stopped_by && write(process.gate, &byte, 1) == 1 &&
		  !read(process.gate, &byte, 1);
	close_gate();
	if (!started)
		session_wait();
	if (!started && session.stopped_by)
		session.status = session.stopped_by;
	return started;
}

int session_poll(struct pollfd *fds, size_t count, const struct timespec *timeout)
{
	return ppoll(fds, count, timeout, &process.listening);
}

int session_write(int fd, struct bytes piece)
{
	sigset_t blocked;
	int err;

	if (!process.has_begun)
		return write_all(fd, piece.data, piece.size);
	process.writing_to = fd;
	sigprocmask(SIG_SETMASK, &process.listening, &blocked);
	err = write_all(fd, piece.data, piece.size);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	process.writing_to = -1;
	return err;
}

void session_wait(void)
{
	close_gate();
	while (session.command)
		session_poll(NULL, 0, NULL);
}
