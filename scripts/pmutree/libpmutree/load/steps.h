/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_LOAD_STEPS_H
#define PMUTREE_LOAD_STEPS_H

#include "index/packed.h"
#include "source/registry.h"

/* One row to read, with all else that decides what it adds to a list. */
struct step {
	struct row row;
	/* The fields below are copied to struct reader and struct list. */
	const char *pmu;
	struct standards *standards;
	bool optional, is_installed, one_kind_of_core, collected, updating;
	uint32_t priority;
};

struct steps {
	struct step *v;
	size_t n, cap;
};

/* Reads each step into the list, and goes on after a step that fails. */
int steps_read(struct ctx *ctx, const struct registry *registry, const struct steps *steps,
	       struct list *list, struct pmus *descriptions);
/* Like steps_read(), but it makes a new list, and uses the index. */
int steps_get(struct ctx *ctx, const struct registry *registry, const struct steps *steps,
	      struct packed_list *packed, struct pmus *descriptions);

#endif
