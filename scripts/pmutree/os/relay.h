/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_RELAY_H
#define PMUTREE_OS_RELAY_H

#include <signal.h>

/* Passes the signals that this process gets on to its child, so that each arrives there once. */

/* SIGCHLD, and the signals that are passed on. */
sigset_t relay_signals(void);
/* It forks, which is quicker while this process is still small. */
void relay_start(void);
/* Sends the child the signal, unless its sender has done so. A signal handler may call this. */
void relay_pass_on(pid_t child, const siginfo_t *info);
void relay_stop(void);

#endif
