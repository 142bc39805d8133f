// SPDX-License-Identifier: GPL-2.0-only
/*
 * turns COMMAND... + COMMAND...: runs the two by turns, and prints the median microseconds of each.
 * A shell takes as long to start a process as these take to run.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 301

static int64_t microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static int by_value(const void *left, const void *right)
{
	const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
	char **commands[2] = { argv + 1 };
	posix_spawn_file_actions_t quiet;
	int64_t times[2][ROUNDS];

	for (int i = 2; i < argc - 1 && !commands[1]; i++) {
		if (!strcmp(argv[i], "+")) {
			argv[i] = NULL;
			commands[1] = argv + i + 1;
		}
	}
	if (!commands[1])
		return 2;
	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	for (int turn = 0; turn < 2 * ROUNDS; turn++) {
		char **command = commands[turn % 2];
		const int64_t start = microseconds();
		pid_t child;
		int status;

		if (posix_spawn(&child, command[0], &quiet, NULL, command, environ) ||
		    waitpid(child, &status, 0) < 0 || status)
			return 1;
		times[turn % 2][turn / 2] = microseconds() - start;
	}
	for (int side = 0; side < 2; side++) {
		qsort(times[side], ROUNDS, sizeof(int64_t), by_value);
		printf("%lld%c", (long long)times[side][ROUNDS / 2], side ? '\n' : ' ');
	}
	return 0;
}
