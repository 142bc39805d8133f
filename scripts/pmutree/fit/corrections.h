/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIT_CORRECTIONS_H
#define PMUTREE_FIT_CORRECTIONS_H

#include "core/list.h"
#include "source/source.h"

/*
 * The known faults of upstream lists, from events/corrections/. docs/corrections.md has the format.
 */

struct correction {
	struct fault fault;
	/* A glob for the event's name. */
	const char *name;
	/* NULL for any. */
	const char *pmu;

	/*
	 * All these must hold: terms with just that value, with some of those bits, and with none.
	 */
	struct terms wrong, has, lacks;
	/* A key of the entry, and the number that it must be. Or NULL. */
	const char *key;
	uint64_t key_value;

	/* Terms to set, to cut down to those bits, and to move up by that many. */
	struct terms right, keep, shift;
	/* These may be NULL. @also_named replaces the part of the name before the glob's '*'. */
	const char *right_pmu, *also_named;
	/* It changes nothing. */
	bool is_caveat;
};

struct correction_group {
	/* A pattern for CPU ids. */
	const char *cpus;
	VEC(struct correction) corrections;
};

/* A mapfile's row for @model with the pattern @wrong gets @right, or a twin with @also. */
struct id_correction {
	const char *model, *wrong, *right, *also;
	const struct fault_kind *kind;
};

/* Of those that apply to an event, the first mends it, and the first caveat is given. */
struct corrections {
	VEC(struct correction_group) groups;
	VEC(struct id_correction) ids;
};

int corrections_read(struct ctx *ctx, const char *dir, struct corrections *corrections);

#endif
