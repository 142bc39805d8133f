// SPDX-License-Identifier: GPL-2.0-only
#include "os/child.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/relay.h"

static sighandler_t inherited;

void child_init(void)
{
	inherited = signal(SIGCHLD, SIG_DFL);
}

void child_exec(const char *const *argv)
{
	signal(SIGCHLD, inherited);
	execvp(argv[0], (char *const *)argv);
}

static int wait_passing_signals(pid_t child, const sigset_t *signals)
{
	for (;;) {
		siginfo_t info;
		int status;
		const int number = sigwaitinfo(signals, &info);

		if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
			return status;
		if (number > 0 && number != SIGCHLD)
			relay_pass_on(child, &info);
	}
}

int child_supervise(int (*start)(void *data), void *data)
{
	const sigset_t signals = relay_signals();
	sigset_t before;
	pid_t child;
	int status;

	fflush(NULL);
	/* They stay blocked, so that none can stop the caller from cleaning up. */
	sigprocmask(SIG_BLOCK, &signals, &before);
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_SETMASK, &before, NULL);
		_exit(start(data));
	}
	if (child < 0)
		return -1;
	relay_start();
	status = wait_passing_signals(child, &signals);
	relay_stop();
	return status;
}

int child_mimic(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	raise(WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	return 128 + WTERMSIG(status);
}
