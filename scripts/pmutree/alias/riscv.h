/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_ALIAS_RISCV_H
#define PMUTREE_ALIAS_RISCV_H

#include "alias/selection.h"
#include "fdt/riscv-cores.h"

/* A request as the commands that write or check a riscv,pmu node run it. */
struct riscv_selection {
	struct riscv_cores cores;
	/*
	 * The user's request without the files that describe cores, and with a named core's model.
	 */
	struct request request;
	/* NULL until a core has been chosen. */
	const struct riscv_core *core;
};

/* --model may name a core. If nothing names the model, the cpu nodes of @tree do; it may be empty.
 */
int riscv_prepare(struct ctx *ctx, const struct request *asked, struct bytes tree,
		  struct riscv_selection *riscv);
/* The cores that have the model's list. Where there is just one, it is chosen. */
struct strings riscv_choose_core(struct arena *arena, struct riscv_selection *riscv,
				 const char *model);
/* The events of the hardware, by their selectors. The firmware's own need no row. */
struct encodings riscv_events(struct arena *arena, const struct tree *tree);

static inline bool riscv_is_second_name(const struct encodings *events,
					struct encoding *const *event)
{
	return event > events->v && event[-1]->config[0] == (*event)->config[0];
}

#endif
