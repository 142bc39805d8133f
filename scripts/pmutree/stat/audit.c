// SPDX-License-Identifier: GPL-2.0-only
#include "stat/audit.h"

#include <errno.h>
#include <unistd.h>

#define CAUSE \
	"not counted; the kernel takes the counters off a set-id, file-capability or unreadable program"

/*
 * The accounts also have time that no counter sees: that of waking up, and of freeing memory at the
 * end. These allow for it, with room to spare.
 */
#define UNCOUNTED_NS 1000000
#define UNCOUNTED_NS_PER_SLEEP 200000
#define MOST_USED_PER_COUNTED 3
/* Fewer faults than it takes to start any program. */
#define UNCOUNTED_FAULTS 20
/* By this time any program has had its first fault, unless it waits for a slow disk. */
#define FIRST_FAULT_NS 50000000

/* One read of the counter. */
struct counted {
	uint64_t nr_values, ns, running_ns, faults;
};

struct audit audit_open(const struct access *access, pid_t command)
{
	union attr attr = access_attr(access, &timekeeper, 0);
	struct audit audit = { -1, command };

	attr.attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	attr.attr.inherit = attr.attr.disabled = attr.attr.enable_on_exec = true;
	if (!clock_getcpuclockid(command, &audit.clock))
		audit.fd = access_open(&attr, (struct site){ command, -1 }, -1);
	return audit;
}

static uint64_t used_so_far(const struct audit *audit)
{
	struct timespec used = {};

	clock_gettime(audit->clock, &used);
	return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void audit_start(struct audit *audit)
{
	if (audit->fd < 0)
		return;
	audit->first_used = audit->last_used = used_so_far(audit);
	audit->started = instant_now().ns;
}

/* A process loses its counters and its executable when it begins to end. */
static bool is_ending(const struct audit *audit)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", (int)audit->command);
	return access(path, F_OK) && errno == ENOENT;
}

static bool is_lost_at_end(const struct audit *audit, const struct counted *counted,
			   const struct rusage *usage)
{
	const double used =
		1e9 * (session_seconds(usage->ru_utime) + session_seconds(usage->ru_stime));
	const uint64_t explained = audit->first_used + MOST_USED_PER_COUNTED * counted->ns +
				   UNCOUNTED_NS +
				   UNCOUNTED_NS_PER_SLEEP * (uint64_t)usage->ru_nvcsw;

	return !counted->faults || ((uint64_t)(usage->ru_minflt + usage->ru_majflt) >
					    counted->faults + UNCOUNTED_FAULTS &&
				    used > (double)explained);
}

const char *audit_check(struct audit *audit, const struct session *session)
{
	const uint64_t used = audit->fd >= 0 && session->command ? used_so_far(audit) : 0;
	struct counted counted;

	if (audit->fd < 0 || read(audit->fd, &counted, sizeof(counted)) != sizeof(counted))
		return audit->is_lost ? CAUSE : NULL;
	if (!session->command)
		audit->is_lost |= is_lost_at_end(audit, &counted, &session->usage);
	else if (used > audit->last_used + UNCOUNTED_NS && counted.ns == audit->last_counted)
		audit->is_lost |= !is_ending(audit);
	audit->last_counted = counted.ns;
	audit->last_used = session->command ? used_so_far(audit) : 0;
	if (!counted.faults && instant_now().ns > audit->started + FIRST_FAULT_NS)
		return CAUSE;
	return audit->is_lost ? CAUSE : NULL;
}

void audit_close(struct audit *audit)
{
	if (audit->fd >= 0)
		close(audit->fd);
	audit->fd = -1;
}
