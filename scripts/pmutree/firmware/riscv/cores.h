/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIRMWARE_RISCV_CORES_H
#define PMUTREE_FIRMWARE_RISCV_CORES_H

#include "firmware/riscv/node.h"

/* The facts that a node needs and the lists lack. docs/riscv.md has the format. */

#define RISCV_CORES_KEY "pmutree-riscv"

struct riscv_generic {
	uint32_t index;
	/* The list's events whose selectors are joined to count the generic event. */
	struct strings events;
	struct loc loc;
};

struct riscv_core {
	/* The compatible strings of the core's cpu nodes, and the models that have its list. */
	struct strings compatible, models;
	uint32_t counters;
	/* Every such core has Sscofpmf, whatever its device tree says. */
	bool has_sscofpmf;
	/*
	 * So many low bits of a selector choose a class, and each other bit is an event of the
	 * class. It is 0 for a core with no classes.
	 */
	uint32_t class_bits;
	/*
	 * Maps an event's name in lower case to its counters. If the map has any events, the events
	 * that it lacks have no counter.
	 */
	struct map only_on;
	VEC(struct riscv_generic) generics;
};

/*
 * To count one of @generics, an event's name or description must have one of the words in @needs,
 * and none of the words in @never.
 */
struct riscv_meaning {
	struct strings generics, needs, never;
	/* The event that counts @generics on any core whose list has it, or NULL. */
	const char *event;
};

struct riscv_cores {
	/* The user's cores come before the installed ones. */
	VEC(struct riscv_core) cores;
	VEC(struct riscv_meaning) meanings;
};

/* Adds the cores and meanings of a file. A NULL @path means the installed file. */
int riscv_cores_read(struct ctx *ctx, const char *path, struct riscv_cores *cores);
/* Finds a core by a compatible string, which may have '/' for ',' or lack its vendor. */
const struct riscv_core *riscv_core_named(const struct riscv_cores *cores, const char *name);
/* Returns the first core that the source or blob of a device tree names, or NULL. */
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
