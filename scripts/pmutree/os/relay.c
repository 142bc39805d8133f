// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel does not say whether a signal was sent to one process or to many. So a second child,
 * the witness, stands where the command does: in our process group, session and cgroup. A signal
 * that reaches the witness has reached the command too.
 */
#include "os/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libpmutree/internal.h"

/* A service manager signals the processes of a cgroup one by one, and us first. */
#define SENDER_MS 50

struct sighting {
	int number;
	pid_t sender;
};

static struct {
	pid_t parent, pid;
	/* The witness writes a struct sighting to this pipe for each signal. */
	int pipe[2];
	/* Wakes poll() when we have another signal to pass on. */
	int more;
	/* For each signal, the last sighting that we have not yet matched with one of our own. */
	struct sighting unmatched[NSIG];
} witness;

sigset_t relay_signals(void)
{
	static const int passed_on[] = { SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
					 SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		sigaddset(&signals, passed_on[i]);
	return signals;
}

static void *report_signals(UNUSED void *data)
{
	const sigset_t signals = relay_signals();
	siginfo_t info;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (getppid() == witness.parent)
		if (sigwaitinfo(&signals, &info) > 0 &&
		    write(witness.pipe[1], &(struct sighting){ info.si_signo, info.si_pid },
			  sizeof(struct sighting)) < 0)
			break;
	_exit(0);
}

/*
 * pkill and pidof must not take the witness for pmutree, since they would not signal the command.
 * A process whose first thread has ended has no command line and no executable to be found by.
 */
static _Noreturn void become_witness(void)
{
	pthread_t thread;

	prctl(PR_SET_NAME, "signal-witness");
	if (!pthread_create(&thread, NULL, report_signals, NULL))
		syscall(SYS_exit, 0);
	_exit(0);
}

void relay_start(void)
{
	sigset_t signals = relay_signals(), before;

	witness.parent = getpid();
	if (pipe2(witness.pipe, O_CLOEXEC))
		return;
	sigprocmask(SIG_BLOCK, &signals, &before);
	witness.pid = fork();
	if (!witness.pid)
		become_witness();
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(witness.pipe[1]);
	sigdelset(&signals, SIGCHLD);
	witness.more = signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool is_match(const siginfo_t *info)
{
	const struct sighting *last = &witness.unmatched[info->si_signo];

	return last->number && last->sender == info->si_pid;
}

/*
 * Signals merge while they wait for us, so another one ends the wait for the sender. The witness is
 * then sent SIGCHLD, which it reports after any other signal that it has.
 */
static void collect_sightings(const siginfo_t *info)
{
	struct pollfd fds[] = { { witness.pipe[0], POLLIN }, { witness.more, POLLIN } };
	struct sighting next;
	bool has_asked = false;

	while (poll(fds, has_asked ? 1 : 2, is_match(info) && !has_asked ? 0 : SENDER_MS) > 0) {
		if (!fds[0].revents) {
			kill(witness.pid, SIGCHLD);
			has_asked = true;
			continue;
		}
		if (read(fds[0].fd, &next, sizeof(next)) != sizeof(next))
			return;
		witness.unmatched[next.number] = next;
		if (has_asked && next.number == SIGCHLD)
			return;
	}
}

static bool was_witnessed(const siginfo_t *info)
{
	if (witness.pid > 0)
		collect_sightings(info);
	if (!is_match(info))
		return false;
	witness.unmatched[info->si_signo].number = 0;
	return true;
}

void relay_pass_on(pid_t child, const siginfo_t *info)
{
	sigset_t same;

	if (!was_witnessed(info)) {
		kill(child, info->si_signo);
		return;
	}
	/* timeout signals us and then the group, which leaves us a second copy. */
	sigemptyset(&same);
	sigaddset(&same, info->si_signo);
	sigtimedwait(&same, NULL, &(struct timespec){});
	if (getpgid(child) != getpgrp())
		kill(child, info->si_signo);
}

void relay_stop(void)
{
	if (witness.pid > 0 && !kill(witness.pid, SIGKILL))
		waitpid(witness.pid, NULL, 0);
	if (witness.pid) {
		close(witness.pipe[0]);
		close(witness.more);
	}
	witness.pid = 0;
}
