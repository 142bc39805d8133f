/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_STAT_REPEAT_H
#define PMUTREE_STAT_REPEAT_H

#include "stat/job.h"

/* Standard input, or another descriptor that the command can read, as from the shell's <(...). */
struct inherited {
	int fd;
	/* Where it stood at the start, or -1 if it cannot seek. */
	off_t offset;
	/* For a pipe or a socket, how many bytes were waiting when the run began. */
	bool is_stream;
	int waiting;
};

/* Sees that the runs of -r and --drill get the same input, and end in the same way. */
struct repeats {
	struct stat_job *job;
	/* How many runs have been kept, and the status of the first run as wait() gives it. */
	uint32_t kept;
	int first_status;
	bool has_dropped_one;
	VEC(struct inherited) inputs;
	/* An inotify descriptor for the inputs that are streams, or -1. */
	int watch;
};

struct repeats repeats_begin(struct stat_job *job);
/* Call this before each run. */
void repeats_rewind(struct repeats *repeats);
/*
 * Whether the run that has just ended can stand beside the others. If not, it says why. @cut_by is
 * what cut the run short, or NULL.
 */
bool repeats_keep(struct repeats *repeats, int status, const char *cut_by);
/* Whether to make another run. For --drill, it gives the job the plan of the next run. */
bool repeats_go_on(struct repeats *repeats);

#endif
