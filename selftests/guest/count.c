// SPDX-License-Identifier: GPL-2.0-only
/*
 * count PMU/EVENT...: counts the events over one busy loop, as a program that knows only sysfs
 * would. EVENT is an alias, or a number for a raw config.
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST 8

static char *read_line(const char *pmu, const char *dir, const char *name, char *line, int size)
{
	char path[512];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/%s/%s", pmu, dir, name);
	file = fopen(path, "r");
	if (!file || !fgets(line, size, file)) {
		perror(path);
		exit(1);
	}
	fclose(file);
	return line;
}

/* Enough for the guests' PMUs, whose fields are each one range of config. */
static uint64_t config_of(const char *pmu, const char *alias)
{
	char text[256], field[64], *terms = read_line(pmu, "events", alias, text, sizeof(text));
	uint64_t config = 0;

	for (char *value; (value = strsep(&terms, ","));) {
		const char *name = strsep(&value, "=");
		unsigned long low = 0;

		if (strcmp(name, "config") != 0)
			low = strtoul(read_line(pmu, "format", name, field, sizeof(field)) +
					      strlen("config:"),
				      NULL, 10);
		config |= (value ? strtoull(value, NULL, 0) : 1) << low;
	}
	return config;
}

int main(int argc, char **argv)
{
	long fds[MOST];

	if (argc > MOST)
		return 1;
	for (int i = 1; i < argc; i++) {
		struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
		char line[32], *event = argv[i];
		const char *pmu = strsep(&event, "/");

		if (!event)
			return 1;
		attr.type = strtoul(read_line(pmu, ".", "type", line, sizeof(line)), NULL, 10);
		attr.config = *event == '0' ? strtoull(event, NULL, 0) : config_of(pmu, event);
		fds[i] = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
		if (fds[i] < 0) {
			perror(event);
			return 1;
		}
	}
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	for (volatile int spin = 0; spin < 30000000; spin++)
		continue;
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	for (int i = 1; i < argc; i++) {
		unsigned long long count;

		if (read((int)fds[i], &count, sizeof(count)) != sizeof(count))
			return 1;
		printf("%llu\n", count);
	}
	return 0;
}
