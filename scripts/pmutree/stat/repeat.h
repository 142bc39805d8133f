/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_REPEAT_H
#define PMUTREE_STAT_REPEAT_H

#include "stat/session.h"

/* Sees that the runs of -r and --drill are alike: they get the same input, and end in the same way.
 */
struct repeats {
	/* How many runs have been kept, and the status of the first as wait() gives it. */
	uint32_t kept;
	int first_status;
	/* Where standard input stood at the start, or -1 if it cannot seek. */
	off_t offset;
	/* For a pipe or a socket: an inotify descriptor or -1, and how many bytes were waiting. */
	int watch, waiting;
	bool is_stream;
};

/* Standard input is left alone unless the command @may_run_again. */
struct repeats repeats_begin(bool may_run_again);
/* Call this before each run. */
void repeats_rewind(struct repeats *repeats);
/* Whether a run has taken input that no later run can have. */
bool repeats_lost_input(const struct repeats *repeats);
/* How the run that has just ended differs from the first, or NULL. */
const char *repeats_difference(struct arena *arena, const struct repeats *repeats, int status);

#endif
