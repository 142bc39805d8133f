/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FDT_RISCV_CORES_H
#define PMUTREE_FDT_RISCV_CORES_H

#include "fdt/riscv.h"

/* What a node needs and the lists do not say. docs/riscv.md has the format. */

#define RISCV_CORES_KEY "pmutree-riscv"

struct riscv_generic {
	uint32_t index;
	/* The events of the list whose selectors are joined for it. */
	struct strings events;
	struct loc loc;
};

struct riscv_core {
	/* What its cpu nodes are compatible with, and the models that have its list. */
	struct strings compatible, models;
	uint32_t counters;
	/* Every such core has that extension, whatever its device tree says. */
	bool has_sscofpmf;
	/* If not 0, the lowest bits of a selector choose a class, and each of the others an event
	 * of it. */
	uint32_t class_bits;
	/* If not empty: from an event's name in lower case to its counters. Other events have none.
	 */
	struct map only_on;
	VEC(struct riscv_generic) generics;
};

/* Words that the list's name and description of an event must have, or not have, to count a generic
 * one. */
struct riscv_meaning {
	struct strings generics, needs, never;
	/* Or NULL. The event that counts them on any core whose list has it. */
	const char *event;
};

struct riscv_cores {
	/* The user's come first. */
	VEC(struct riscv_core) cores;
	VEC(struct riscv_meaning) meanings;
};

/* Adds those of a file, or with NULL those that come with pmutree. */
int riscv_cores_read(struct ctx *ctx, const char *path, struct riscv_cores *cores);
/* By a compatible string, with '/' for its ',' or without its vendor. Or NULL. */
const struct riscv_core *riscv_core_named(const struct riscv_cores *cores, const char *name);
/* The first that the text or blob of a device tree names, or NULL. */
const struct riscv_core *riscv_core_in(const struct riscv_cores *cores, struct bytes tree);
uint32_t riscv_counters_of(struct arena *arena, const struct riscv_core *core, const char *event);
/*
 * Warns if the node leaves cycles or instructions to a fixed counter that firmware will not use on
 * the cores of @tree. With a @cause, a core that may lack Sscofpmf gets a note. @core may be NULL,
 * and @tree empty.
 */
void riscv_report_fixed_only(struct ctx *ctx, const struct riscv_node *node,
			     const struct riscv_core *core, struct bytes tree, const char *cause);

static inline uint64_t riscv_class_of(const struct riscv_core *core, uint64_t selector)
{
	return selector & (BIT(core->class_bits) - 1);
}

#endif
