/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_AUDIT_H
#define PMUTREE_STAT_AUDIT_H

#include <time.h>

#include "stat/session.h"

/*
 * The kernel takes the counters off a process that starts a set-id, file-capability or unreadable
 * program, and does not tell us. So a counter of the command's faults and time is set against the
 * kernel's own accounts of them.
 */
struct audit {
	/* -1 if there is no such counter. */
	int fd;
	pid_t command;
	clockid_t clock;
	/* The command's CPU time: when it had started, and at the last check. */
	uint64_t first_used, last_used;
	/* When it started, and the counter's time at the last check. */
	uint64_t started, last_counted;
	bool is_lost;
};

/* Call the first while the command is held, and the second once it has been released. */
struct audit audit_open(const struct access *access, pid_t command);
void audit_start(struct audit *audit);
/* Why the command's counts are not true, or NULL. */
const char *audit_check(struct audit *audit, const struct session *session);
void audit_close(struct audit *audit);

#endif
