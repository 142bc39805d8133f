// SPDX-License-Identifier: GPL-2.0-only
/*
 * probe REGISTERS
 *
 * Opens each PMU/ALIAS that a line of its input names, as /sys has it, with every bit of each
 * parameter set. For each it prints the line, the error or 0, the three config words, and what
 * the file REGISTERS holds while the event counts. It shares no code with pmutree.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TEXT_SIZE 4096
#define NR_WORDS 3

/* Its lines are joined by spaces. A file that is absent is empty. */
static char *read_text(const char *path, char *text)
{
	const int fd = open(path, O_RDONLY);
	const ssize_t size = fd < 0 ? 0 : read(fd, text, TEXT_SIZE - 1);

	text[size > 0 ? size - (text[size - 1] == '\n') : 0] = '\0';
	for (char *end = text; (end = strchr(end, '\n'));)
		*end = ' ';
	if (fd >= 0)
		close(fd);
	return text;
}

static char *read_pmu(const char *pmu, const char *folder, const char *name, char *text)
{
	char path[TEXT_SIZE];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/%s/%s", pmu, folder, name);
	return read_text(path, text);
}

/* A field is "config1:0-7,21". A term that has none is a whole word. */
static void add_term(const char *pmu, char *term, uint64_t *words)
{
	const char *name = strsep(&term, "=");
	const char *given = term ? term : "1";
	uint64_t value = strcmp(given, "?") != 0 ? strtoull(given, NULL, 0) : UINT64_MAX;
	char text[TEXT_SIZE], *at = read_pmu(pmu, "format", name, text);
	uint64_t word;

	if (!*text)
		snprintf(text, sizeof(text), "%s:0-63", name);
	word = strtoull(at + strlen("config"), &at, 10) % NR_WORDS;
	while (*at) {
		const uint64_t first = strtoull(at + 1, &at, 10);
		const uint64_t last = *at == '-' ? strtoull(at + 1, &at, 10) : first;

		for (uint64_t bit = first; bit <= last; bit++, value >>= 1)
			words[word] |= (value & 1) << bit;
	}
}

static void probe(const char *pmu, const char *alias, const char *registers)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	char text[TEXT_SIZE], *rest = read_pmu(pmu, "events", alias, text);
	uint64_t words[NR_WORDS] = {};
	long cpu, fd;

	for (char *term; (term = strsep(&rest, ","));)
		add_term(pmu, term, words);
	attr.type = strtoul(read_pmu(pmu, ".", "type", text), NULL, 10);
	attr.config = words[0];
	attr.config1 = words[1];
	attr.config2 = words[2];
	if (!*read_pmu(pmu, ".", "cpus", text))
		read_pmu(pmu, ".", "cpumask", text);
	cpu = strtol(text, NULL, 10);
	fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
	printf("%s/%s %d %#" PRIx64 " %#" PRIx64 " %#" PRIx64, pmu, alias, fd < 0 ? errno : 0,
	       words[0], words[1], words[2]);
	printf(" %s\n", read_text(registers, text));
	if (fd >= 0)
		close((int)fd);
}

int main(int argc, char **argv)
{
	char pmu[256], alias[256];

	if (argc != 2)
		return 2;
	while (scanf(" %255[^/]/%255s", pmu, alias) == 2)
		probe(pmu, alias, argv[1]);
	return 0;
}
