// SPDX-License-Identifier: GPL-2.0-only
#include "stat/session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alias/perf.h"
#include "os/child.h"

#define SILENCE_MS 30
#define LINE_BYTES 4096
#define NO_PERF 127

enum {
	READ,
	WRITE
};
enum {
	LOG,
	READY,
	SIGNALS,
	NR_WATCHED
};

struct running {
	struct session *session;
	pid_t perf;
	int perf_status;
	/* cat's input. Closing it ends the count. */
	int gate;
	struct pollfd watched[NR_WATCHED];
	char line[LINE_BYTES];
	size_t length;
	bool printed;
};

static void close_once(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

int session_hold(struct ctx *ctx, struct session *session, int (*start)(void *data), void *data)
{
	int ends[2];
	char byte;

	fflush(NULL);
	if (pipe2(ends, O_CLOEXEC) || (session->command = fork()) < 0)
		return diag_errno(ctx, NULL, "start a process");
	if (!session->command) {
		close(ends[WRITE]);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(read(ends[READ], &byte, 1) == 1 ? start(data) : 0);
	}
	close(ends[READ]);
	session->release = ends[WRITE];
	return 0;
}

void session_abandon(struct session *session)
{
	if (session->command <= 0 || session->ended)
		return;
	close_once(&session->release);
	waitpid(session->command, NULL, 0);
}

static _Noreturn void become_perf(struct ctx *ctx, const struct strings *perf, const char *sysfs,
				  const int *fds)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A terminal's interrupt is for the command. perf must count until that has ended. */
	if (fds[STDIN_FILENO] >= 0) {
		setpgid(0, 0);
		signal(SIGTTOU, SIG_IGN);
	}
	for (int fd = 0; fd <= SESSION_LOG_FD; fd++)
		if (fds[fd] >= 0 && (dup2(fds[fd], fd) < 0 || fcntl(fd, F_SETFD, 0)))
			_exit(NO_PERF);
	setenv("LC_ALL", "C", true);
	setenv("PERF_CPUID", NO_PERF_CPUID, true);
	if (sysfs)
		setenv("SYSFS_PATH", sysfs, true);
	execvp(perf->v[0], (char *const *)perf->v);
	diag_error(ctx, NOWHERE, "cannot run perf, which does the counting: %s", strerror(errno));
	_exit(NO_PERF);
}

static int start_perf(struct ctx *ctx, struct running *running, struct strings perf,
		      const char *sysfs)
{
	int log[2], gate[2] = { -1, -1 }, ready[2] = { -1, -1 };

	if (running->session->command) {
		vec_push(ctx->arena, &perf, "--");
		vec_push(ctx->arena, &perf, "cat");
	}
	vec_push(ctx->arena, &perf, NULL);
	/* cat sends the byte back once perf has started it. */
	if (pipe2(log, O_CLOEXEC) ||
	    (running->session->command && (pipe2(gate, O_CLOEXEC) || pipe2(ready, O_CLOEXEC) ||
					   write(gate[WRITE], "\n", 1) != 1)) ||
	    (running->perf = fork()) < 0)
		return diag_errno(ctx, NULL, "start a process");
	if (!running->perf)
		become_perf(ctx, &perf, sysfs,
			    (const int[]){ gate[READ], ready[WRITE], -1, log[WRITE] });
	close_once(&log[WRITE]);
	close_once(&gate[READ]);
	close_once(&ready[WRITE]);
	running->gate = gate[WRITE];
	running->watched[LOG] = (struct pollfd){ log[READ], POLLIN };
	running->watched[READY] = (struct pollfd){ ready[READ], POLLIN };
	return 0;
}

static void read_log(struct running *running)
{
	char block[LINE_BYTES];
	const ssize_t size = read(running->watched[LOG].fd, block, sizeof(block));

	if (size <= 0)
		close_once(&running->watched[LOG].fd);
	for (ssize_t i = 0; i < size; i++) {
		if (block[i] != '\n' && running->length < LINE_BYTES - 1)
			running->line[running->length++] = block[i];
		if (block[i] != '\n')
			continue;
		running->line[running->length] = '\0';
		running->length = 0;
		running->printed |= !!strstr(running->line, "duration_time");
		running->session->read_line(running->session->data, running->line);
	}
}

static void release_command(struct running *running)
{
	char byte;

	if (read(running->watched[READY].fd, &byte, 1) != 1 || running->session->ended ||
	    write(running->session->release, &byte, 1) != 1)
		close_once(&running->gate);
	close_once(&running->watched[READY].fd);
	close_once(&running->session->release);
}

static void take_signal(struct running *running)
{
	struct session *session = running->session;
	struct signalfd_siginfo info;

	if (read(running->watched[SIGNALS].fd, &info, sizeof(info)) != sizeof(info))
		return;
	/* A terminal has signalled the command itself. perf prints its counts on SIGINT. */
	if (info.ssi_signo != SIGCHLD && info.ssi_code != SI_KERNEL && session->command &&
	    !session->ended)
		kill(session->command, (int)info.ssi_signo);
	if (info.ssi_signo != SIGCHLD && !session->command && running->perf)
		kill(running->perf, SIGINT);
	if (session->command && !session->ended &&
	    wait4(session->command, &session->status, WNOHANG, &session->usage) > 0) {
		session->ended = true;
		close_once(&running->gate);
	}
	if (running->perf && waitpid(running->perf, &running->perf_status, WNOHANG) > 0)
		running->perf = 0;
}

static int watch(struct ctx *ctx, struct running *running)
{
	struct session *session = running->session;

	while (running->perf || running->watched[LOG].fd >= 0 ||
	       (session->command && !session->ended)) {
		const int ready = poll(running->watched, NR_WATCHED, SILENCE_MS);

		if (ready < 0 && errno != EINTR)
			return diag_errno(ctx, NULL, "wait for perf");
		if (!ready)
			session->read_line(session->data, NULL);
		if (ready > 0 && running->watched[LOG].revents)
			read_log(running);
		if (ready > 0 && running->watched[READY].revents)
			release_command(running);
		if (ready > 0 && running->watched[SIGNALS].revents)
			take_signal(running);
	}
	return 0;
}

int session_run(struct ctx *ctx, struct session *session, struct strings perf, const char *sysfs)
{
	struct running running = { .session = session };
	const sigset_t signals = child_signals();

	fflush(NULL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	running.watched[SIGNALS] = (struct pollfd){ signalfd(-1, &signals, SFD_CLOEXEC), POLLIN };
	if (running.watched[SIGNALS].fd < 0)
		return diag_errno(ctx, NULL, "wait for perf");
	if (start_perf(ctx, &running, perf, sysfs) || watch(ctx, &running))
		return -1;
	if (running.printed)
		return 0;
	if (WIFEXITED(running.perf_status) && WEXITSTATUS(running.perf_status) == NO_PERF)
		return -1;
	return diag_error(
		ctx, NOWHERE,
		"perf counted nothing; --dry-run prints its command, and 'pmutree status' what this machine lacks");
}
