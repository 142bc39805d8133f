// SPDX-License-Identifier: LGPL-2.1-only
#include "pmu/topology.h"

#include <math.h>
#include <time.h>

#include "pmu/cpus.h"
#include "pmu/sysfs.h"
#include "util/file.h"
#include "util/text.h"

#define TSC_SAMPLE_NS 10000000

static double number_of(const char *text)
{
	uint64_t value;

	return text && text_to_number(text, &value) ? (double)value : NAN;
}

static const char *attribute_of(const struct attributes *files, const char *name)
{
	vec_each(file, files)
		if (!strcmp(file->name, name))
			return file->text;
	return NULL;
}

/* The CPUs of one core, die or package all have the same list of siblings. */
static double different_lists(struct arena *arena, const struct machine *machine, const char *name,
			      double otherwise)
{
	struct map lists = {};

	vec_each(file, &machine->cpu_files)
		if (!strcmp(path_base(file->name), name))
			map_add(arena, &lists, file->text);
	return lists.n ? (double)lists.n : otherwise;
}

static void count_cpus(struct arena *arena, const struct machine *machine,
		       struct topology *topology)
{
	const uint64_t online = cpus_count(attribute_of(&machine->cpu_files, "online"));
	const uint64_t present = cpus_count(attribute_of(&machine->cpu_files, "present"));

	topology->cpus_online = online ? (double)online : NAN;
	topology->cpus = present ? (double)present : topology->cpus_online;
	topology->cores =
		different_lists(arena, machine, "thread_siblings_list", topology->cpus_online);
	topology->packages = different_lists(arena, machine, "physical_package_id", 1);
	topology->dies = different_lists(arena, machine, "die_cpus_list", topology->packages);
	/* Where the firmware does not describe dies, some kernels make each CPU one. */
	if (topology->dies > topology->cores ||
	    (topology->dies == topology->cores && topology->cores > topology->packages))
		topology->dies = topology->packages;
	topology->smt_on = number_of(attribute_of(&machine->cpu_files, "smt/active"));
	if (isnan(topology->smt_on))
		topology->smt_on = topology->cores < topology->cpus_online;
}

int topology_read(struct ctx *ctx, const char *sysfs, const struct machine *machine,
		  struct topology *topology)
{
	const char *watchdog = NULL, *chips, *cores;

	*topology =
		(struct topology){ NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, true, false, 1, 1 };
	if (!sysfs)
		return 0;
	topology->is_host = text_same(path_real(ctx->arena, sysfs), REAL_SYSFS);
	if (file_read_value(ctx, sysfs, "devices/hv_24x7/interface/sockets", &chips) ||
	    file_read_value(ctx, sysfs, "devices/hv_24x7/interface/coresperchip", &cores) ||
	    (topology->is_host &&
	     file_read_value(ctx, "/proc/sys/kernel", "nmi_watchdog", &watchdog)))
		return -1;
	if (number_of(chips) <= LIMIT_PMUS && number_of(cores) <= LIMIT_PMUS) {
		topology->chips = (uint64_t)number_of(chips);
		topology->cores_of_chip = (uint64_t)number_of(cores);
	}
	topology->watchdog = !topology->is_host || number_of(watchdog) > 0;
	topology->has_pmem = path_exists(path_join(ctx->arena, sysfs, "firmware/acpi/tables/NFIT"));
	vec_each(pmu, &machine->pmus)
		if (pmu->core && number_of(attribute_of(&pmu->others, "caps/slots")) > 0)
			topology->slots = number_of(attribute_of(&pmu->others, "caps/slots"));
	count_cpus(ctx->arena, machine, topology);
	return 0;
}

struct topology topology_of_package(const struct topology *topology)
{
	struct topology one = *topology;

	one.cores /= topology->packages;
	one.cpus_online /= topology->packages;
	one.cpus /= topology->packages;
	one.dies /= topology->packages;
	one.packages = 1;
	return one;
}

/* The kernel does not publish it, and CPUID gives it on only some CPUs, so it is timed. */
static double tsc_frequency(void)
{
#if defined(__x86_64__) || defined(__i386__)
	static double frequency;
	struct timespec start, end;
	uint64_t ticks;

	if (frequency > 0)
		return frequency;
	/* The first call is slow. */
	clock_gettime(CLOCK_MONOTONIC_RAW, &start);
	clock_gettime(CLOCK_MONOTONIC_RAW, &start);
	ticks = __builtin_ia32_rdtsc();
	nanosleep(&(struct timespec){ .tv_nsec = TSC_SAMPLE_NS }, NULL);
	clock_gettime(CLOCK_MONOTONIC_RAW, &end);
	ticks = __builtin_ia32_rdtsc() - ticks;
	frequency = (double)ticks / ((double)(end.tv_sec - start.tv_sec) +
				     (double)(end.tv_nsec - start.tv_nsec) / 1e9);
	return frequency;
#else
	return NAN;
#endif
}

bool topology_literal(const struct topology *topology, const char *name, double *value)
{
	const struct {
		const char *name;
		double value;
	} literals[] = {
		{ "smt_on", topology->smt_on },
		{ "core_wide", topology->system_wide },
		{ "target_cpu", topology->system_wide },
		{ "num_cores", topology->cores },
		{ "num_cpus", topology->cpus },
		{ "num_cpus_online", topology->cpus_online },
		{ "num_dies", topology->dies },
		{ "num_packages", topology->packages },
		{ "slots", topology->slots },
		{ "has_pmem", topology->has_pmem },
	};

	for (size_t i = 0; i < ARRAY_SIZE(literals); i++) {
		*value = literals[i].value;
		if (!strcasecmp(name, literals[i].name))
			return true;
	}
	if (strcasecmp(name, "system_tsc_freq") != 0)
		return false;
	*value = isnan(topology->packages) ? NAN : tsc_frequency();
	return true;
}
