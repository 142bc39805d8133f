// SPDX-License-Identifier: GPL-2.0-only
/*
 * again list|decode: makes that call twice on one handle for Sapphire Rapids, and prints the
 * nanoseconds of the second call and of the first.
 */
#include <pmutree.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Gives the nanoseconds of one call, or -1 if it finds no name. */
static int64_t time_call(struct pmutree *db, const char *call)
{
	const struct perf_event_attr attr = { PERF_TYPE_RAW, sizeof(attr), 0x20d1 };
	struct timespec from, to;
	char **names;
	int count;

	clock_gettime(CLOCK_MONOTONIC, &from);
	count = !strcmp(call, "list") ? pmutree_list(db, NULL, &names) :
					pmutree_decode(db, &attr, &names);
	clock_gettime(CLOCK_MONOTONIC, &to);
	free(names);
	return count < 1 ? -1 : (to.tv_sec - from.tv_sec) * 1000000000L + to.tv_nsec - from.tv_nsec;
}

int main(int argc, char **argv)
{
	const struct pmutree_options options = { .size = sizeof(options),
						 .cpuid = "GenuineIntel-6-8F-8" };
	struct pmutree *db;
	int64_t first, second;

	if (argc != 2 || pmutree_open(&db, &options))
		return 1;
	first = time_call(db, argv[1]);
	second = time_call(db, argv[1]);
	pmutree_close(db);
	printf("%lld %lld\n", (long long)second, (long long)first);
	return first < 0 || second < 0;
}
