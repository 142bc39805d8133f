/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_CHILD_H
#define PMUTREE_OS_CHILD_H

/*
 * A daemon may start us with SIGCHLD ignored, and then no child can be waited for. child_init()
 * undoes that, and child_exec() hands it on to a command of the user's.
 */
void child_init(void);
/* As execvp(). */
void child_exec(const char *const *argv);

/*
 * Runs @start(@data) in a child, which exits with its result, and gives the status as wait() does,
 * or -1. Signals that are sent to us meanwhile go to the child, and it dies if we do.
 */
int child_supervise(int (*start)(void *data), void *data);
/* Our exit status for such a child's. If a signal ended it, that ends us too. */
int child_mimic(int status);

#endif
