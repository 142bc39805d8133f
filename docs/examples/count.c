// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Counts an event while this program touches 400 new pages.
 *
 *     cc count.c $(pkg-config --cflags --libs libpmutree) -o count
 *     ./count page-faults:u
 */
#include <inttypes.h>
#include <pmutree.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGES 400
#define PAGE_BYTES 4096

static volatile char memory[PAGES * PAGE_BYTES];

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct pmutree *db;
	uint64_t count;
	int err, fd;

	if (argc != 2) {
		fputs("Usage: count EVENT\n", stderr);
		return 2;
	}
	err = pmutree_open(&db, NULL) || pmutree_encode(db, argv[1], 0, &attr) < 0;
	pmutree_close(db);
	if (err) {
		fprintf(stderr, "%s\n", pmutree_error());
		return 1;
	}

	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	for (size_t page = 0; page < PAGES; page++)
		memory[page * PAGE_BYTES] = 1;
	if (fd < 0 || read(fd, &count, sizeof(count)) != sizeof(count)) {
		perror(argv[1]);
		return 1;
	}
	printf("%" PRIu64 " %s\n", count, argv[1]);
	return 0;
}
