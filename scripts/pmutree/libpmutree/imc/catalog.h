/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_IMC_CATALOG_H
#define PMUTREE_IMC_CATALOG_H

#include "model/dt.h"
#include "model/list.h"
#include "model/row.h"

/* What Linux makes of an IMC catalog: arch/powerpc's opal-imc.c and imc-pmu.c. */

#define IMC_NODE "imc-counters"
#define IMC_COMPATIBLE "ibm,opal-in-memory-counters"
#define IMC_UNIT_COMPATIBLE "ibm,imc-counters"
#define IMC_COUNTER_BYTES 8

enum imc_type {
	IMC_THREAD = 0x1,
	IMC_TRACE = 0x2,
	IMC_CORE = 0x4,
	IMC_NEST = 0x10,
};

struct imc_unit {
	struct dt_node *node;
	uint32_t type;
	const char *pmu;
	/* Why the PMU would be missing from sysfs, or NULL. */
	const char *lost;
	enum check_id lost_check;
};

struct imc_units {
	struct imc_unit *v;
	size_t n, cap;
};

/* Where one chip's nest counters are: its HOMER base. */
struct imc_chip {
	uint32_t id;
	uint64_t base;
};

struct imc_chips {
	struct imc_chip *v;
	size_t n, cap;
};

/* "nest", "core", "thread" or "trace", and back. NULL or 0 for anything else. */
const char *imc_type_name(uint32_t type);
uint32_t imc_type_of(const char *name);

struct imc_units imc_units(struct arena *arena, struct dt_node *root);
/* Fills in the event that a node of the unit's list gives. False if it gives none. */
bool imc_event(struct arena *arena, const struct imc_unit *unit, const struct dt_node *node,
	       struct event *event);
/* Adds the aliases that the kernel would publish, and counts the events that it would lose. */
int imc_publish(struct ctx *ctx, struct dt_node *root, struct list *list);

/* The row for the CPUs that firmware would give the catalog of this PVR to. */
struct row imc_pvr_row(struct arena *arena, const char *path, const char *model, uint64_t pvr);

#endif
