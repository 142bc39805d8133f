/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIRMWARE_IMC_LAYOUT_H
#define PMUTREE_FIRMWARE_IMC_LAYOUT_H

#include "libpmutree/internal.h"

/* Where an IMC unit's counters lie in memory, and which of them other units also claim. */

struct imc_counter {
	const struct imc_unit *unit;
	const char *name;
	uint64_t offset;
};

struct imc_counters {
	struct imc_counter *v;
	size_t n, cap;
};

struct imc_layout {
	struct arena *arena;
	const struct imc_unit *unit;
	/* The unit's own counters, and the counters of all the units in its memory, by offset. */
	struct imc_counters own, all;
};

/* 0 if the unit does not have the property. */
uint32_t unit_cell(const struct imc_unit *unit, const char *property);
struct imc_layout layout_of(struct arena *arena, const struct imc_units *units,
			    const struct imc_unit *unit);
bool imc_counters_overlap(const struct imc_counter *a, const struct imc_counter *b);
/* The counters that overlap this one, as PMU/NAME. */
struct strings layout_rivals(const struct imc_layout *layout, const struct imc_counter *counter);

#endif
