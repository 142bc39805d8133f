/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_PMU_TOPOLOGY_H
#define PMUTREE_PMU_TOPOLOGY_H

#include "pmu/machine.h"
#include "util/diag.h"

/* What formulas ask of the machine and of the measurement. NaN is not known. */
struct topology {
	double smt_on, cores, cpus_online, cpus, dies, packages, slots, has_pmem;
	/* Whole CPUs are counted, not a task. */
	double system_wide;
	/* The NMI watchdog holds a counter. Where that is not known, it is taken to. */
	bool watchdog;
	/* The machine is the one that we run on. */
	bool is_host;
	/* POWER's metrics with a '?' are computed for each chip, or each core of one. */
	uint64_t chips, cores_of_chip;
};

/* @sysfs is NULL for a described machine, of which nothing is known. */
int topology_read(struct ctx *ctx, const char *sysfs, const struct machine *machine,
		  struct topology *topology);
/* Those of one package. */
struct topology topology_of_package(const struct topology *topology);
/* False for a literal that perf does not have. */
bool topology_literal(const struct topology *topology, const char *name, double *value);

#endif
