// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Prints how an event is opened on each PMU that has it.
 *
 *     cc encode.c $(pkg-config --cflags --libs libpmutree) -o encode
 *     ./encode unc_m_cas_count.rd sapphirerapids
 */
#include <pmutree.h>
#include <stdio.h>

static int print_instance(struct pmutree *db, const char *event, size_t instance)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct pmutree_event info = { .size = sizeof(info) };
	const int instances = pmutree_encode(db, event, instance, &attr);

	if (instances < 0 || pmutree_describe(db, event, instance, &info) < 0)
		return -1;
	printf("%s: type %u, config %#llx, config1 %#llx, CPUs %s\n",
	       info.pmu ? info.pmu : "any PMU", attr.type, (unsigned long long)attr.config,
	       (unsigned long long)attr.config1, info.cpus ? info.cpus : "any");
	return instances;
}

int main(int argc, char **argv)
{
	struct pmutree_options options = { .size = sizeof(options) };
	struct pmutree *db;
	int instances;

	if (argc < 2) {
		fputs("Usage: encode EVENT [MODEL]\n", stderr);
		return 2;
	}
	options.model = argv[2];
	instances = pmutree_open(&db, &options) ? -1 : 1;
	for (int i = 0; i < instances; i++)
		instances = print_instance(db, argv[1], (size_t)i);
	if (instances < 0)
		fprintf(stderr, "%s\n", pmutree_error());
	pmutree_close(db);
	return instances < 0;
}
