/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_SESSION_H
#define PMUTREE_STAT_SESSION_H

#include <signal.h>
#include <sys/resource.h>

#include "libpmutree/internal.h"

/*
 * Runs perf, and the user's command beside it. perf loses the exit status of a command that it
 * starts under -I, or that a signal ends. So the command is our child: it waits while perf
 * attaches, and perf is given "cat" to run, which tells us that counting has begun and ends it when
 * we say.
 */
struct session {
	/* 0 when there is no command. */
	pid_t command;
	int release;
	/* As wait4() gives them, once the command has ended. */
	bool ended;
	int status;
	struct rusage usage;

	/*
	 * Called with each line that perf prints, and with NULL when it has been silent for a
	 * moment.
	 */
	void (*read_line)(void *data, const char *line);
	void *data;
};

/* perf's results go to this descriptor. */
#define SESSION_LOG_FD 3

/* Forks the command's process, best while ours is still small. @start runs in it once released. */
int session_hold(struct ctx *ctx, struct session *session, int (*start)(void *data), void *data);
/* Ends that process if it was never released. */
void session_abandon(struct session *session);
/* @perf is its command line, without anything to run. @sysfs may be NULL. */
int session_run(struct ctx *ctx, struct session *session, struct strings perf, const char *sysfs);

#endif
