/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIRMWARE_RISCV_SELECTION_H
#define PMUTREE_FIRMWARE_RISCV_SELECTION_H

#include "firmware/riscv/cores.h"
#include "tree/selection.h"

/* A request, adjusted for the commands that write or check a riscv,pmu node. */
struct riscv_selection {
	struct riscv_cores cores;
	/* The request without its files of cores. If a core was named, its model is the core's. */
	struct request request;
	/* The core, or NULL until one is chosen. */
	const struct riscv_core *core;
};

/*
 * --model may name a core. With no model named, the cpu nodes of @tree choose the core. @tree may
 * be empty.
 */
int riscv_prepare(struct ctx *ctx, const struct request *asked, struct bytes tree,
		  struct riscv_selection *riscv);
/* Returns the names of the cores that have the model's list. If there is just one, it is chosen. */
struct strings riscv_choose_core(struct arena *arena, struct riscv_selection *riscv,
				 const char *model);
/* Returns the hardware's events, sorted by selector. The firmware's own events need no row. */
struct encodings riscv_events(struct arena *arena, const struct tree *tree);

static inline bool riscv_is_second_name(const struct encodings *events,
					struct encoding *const *event)
{
	return event > events->v && event[-1]->config[0] == (*event)->config[0];
}

#endif
