// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into perf, this makes every event open, as a software clock. perf then goes through
 * a whole command line for a CPU that the machine does not have. With $AS_APPLE, a core's event
 * opens only if it leaves guests out, as in m1_pmu_set_event_filter().
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define NR_ARGUMENTS 6

long syscall(long number, ...);

long syscall(long number, ...)
{
	long (*const real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr clock;
	void *words[NR_ARGUMENTS];
	va_list args;

	va_start(args, number);
	for (int i = 0; i < NR_ARGUMENTS; i++)
		words[i] = va_arg(args, void *);
	va_end(args);
	if (number == SYS_perf_event_open) {
		const struct perf_event_attr *asked = words[0];

		if (getenv("AS_APPLE") && asked->type != PERF_TYPE_SOFTWARE &&
		    !asked->exclude_guest) {
			errno = EOPNOTSUPP;
			return -1;
		}
		clock = (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						  .size = sizeof(clock),
						  .read_format = asked->read_format,
						  .disabled = asked->disabled,
						  .exclude_kernel = asked->exclude_kernel,
						  .enable_on_exec = asked->enable_on_exec };
		words[0] = &clock;
	}
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
