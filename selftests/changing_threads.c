// SPDX-License-Identifier: GPL-2.0-only
/*
 * A process that always has one busy thread, and never the same for long. Each thread spins for
 * argv[1] turns, starts the next and ends. So does the first, which leaves the process no leader.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static uint64_t turns;

static void *run_leg(void *unused)
{
	pthread_t next;

	for (volatile uint64_t turn = 0; turn < turns; turn++)
		;
	if (pthread_create(&next, NULL, run_leg, NULL) || pthread_detach(next))
		abort();
	return unused;
}

int main(int argc, char **argv)
{
	turns = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	pthread_exit(run_leg(NULL));
}
