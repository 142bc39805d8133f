// SPDX-License-Identifier: LGPL-2.1-only
/* One group of events at one site. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "count/counting.h"
#include "metric/counters.h"

#define READ_TRIES 500
#define RETRY_NS 100000

int counter_leader(const struct counter *counter)
{
	for (size_t i = 0; i < counter->group->members.n; i++)
		if (counter->fds[i] >= 0)
			return counter->fds[i];
	return -1;
}

bool counter_is_timekeeper(const struct counter *counter)
{
	return counter->group->members.v[0]->reference == &timekeeper;
}

bool counter_is_of_task(const struct counter *counter)
{
	return counter->site.task >= 0 && !counter->site.is_cgroup;
}

void counter_close(struct counter *counter)
{
	counter->is_open = counter->has_stopped = false;
	for (size_t i = counter->group->members.n; i--;) {
		if (counter->fds[i] >= 0)
			close(counter->fds[i]);
		counter->fds[i] = -EBADF;
	}
}

int counter_open(const struct counting *counting, struct counter *counter)
{
	const struct members *members = &counter->group->members;
	const bool of_task = counter_is_of_task(counter);
	const bool on_exec = of_task && counting->target->on_exec;
	int leader = -1;

	counter->is_open = true;
	memset(counter->last, 0, (FIRST_VALUE + members->n) * sizeof(*counter->last));
	for (size_t i = 0; i < members->n; i++) {
		union attr attr =
			access_attr(counting->access, members->v[i]->reference, counter->instance);
		int fd;

		attr.attr.inherit = of_task && counting->target->inherit;
		attr.attr.disabled = leader < 0;
		attr.attr.enable_on_exec = leader < 0 && on_exec;
		fd = counter->fds[i] = access_open_event(counting->access, members->v[i]->reference,
							 attr, counter->site, leader);
		if (fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM || fd == -ESRCH)
			return fd;
		if (leader < 0 && fd >= 0)
			leader = fd;
	}
	return leader >= 0 && !on_exec && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

/* While a child of the task is starting or ending, its copy of the group is not whole. */
static ssize_t read_group(int fd, uint64_t *answer, size_t size)
{
	ssize_t got = read(fd, answer, size);

	for (int tries = 0; got < 0 && errno == ECHILD && tries < READ_TRIES; tries++) {
		nanosleep(&(struct timespec){ .tv_nsec = RETRY_NS }, NULL);
		got = read(fd, answer, size);
	}
	return got < 0 ? -errno : got;
}

int counter_read(struct counter *counter, uint64_t *now)
{
	const size_t count = counter->group->members.n;
	uint64_t answer[FIRST_VALUE + MOST_IN_GROUP];
	size_t left = 0;
	bool is_first = true;

	memcpy(now, counter->last, (FIRST_VALUE + count) * sizeof(*now));
	for (size_t i = 0; i < count; i++) {
		if (counter->fds[i] < 0)
			continue;
		/* The kernel takes a group apart when its CPU goes offline. */
		if (!left) {
			const ssize_t got = read_group(counter->fds[i], answer, sizeof(answer));

			/* A pinned event that has lost its counter reads as empty. */
			if (got <= 0)
				return got ? (int)got : -EBUSY;
			left = answer[NR_VALUES];
			if (is_first)
				memcpy(now, answer, FIRST_VALUE * sizeof(*now));
			is_first = false;
		}
		now[FIRST_VALUE + i] = answer[FIRST_VALUE + answer[NR_VALUES] - left--];
	}
	return 0;
}
