/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CORE_LIST_H
#define PMUTREE_CORE_LIST_H

#include "core/tally.h"
#include "core/term.h"
#include "util/diag.h"
#include "util/map.h"

/* The PMU of an event whose list names none: the core PMU, whatever its driver calls it. */
#define CORE_PMU "cpu"

struct dt_node;

struct event {
	/* Without an instance number, unless the event belongs to that instance alone. */
	const char *pmu;
	/* In the list's own letter case. */
	const char *name;
	struct terms terms;
	uint64_t period;
	/* These five may be NULL. */
	const char *scale, *measure;
	const char *brief, *description;
	/* A pattern for the PMU's identifier. */
	const char *compat;
	bool per_pkg, snapshot, deprecated, experimental;
	/* The list says that a fixed counter counts it, which a programmable event may do too. */
	bool fixed_counter;
	/* From a list that is read for every machine, so no PMU need match. */
	bool optional;
	/* The IMC catalog that it comes from, or NULL. */
	const struct dt_node *catalog;
	/* Set when the list gives no encoding that can be trusted. It has been reported. */
	enum reason unusable;
	/* The position of its source; a later one overrides an earlier one. */
	uint32_t layer;
	struct loc loc;
};

struct events {
	struct event **v;
	size_t n, cap;
};

struct layered_catalog {
	struct dt_node *root;
	uint32_t layer;
};

/* A zeroed catalog is empty. It lives in the arena of the ctx that fills it. */
struct list {
	struct events events;
	struct map by_name;
	/* The IMC catalogs among the sources, in order, and the one that they are joined into. */
	VEC(struct layered_catalog) catalogs;
	struct dt_node *catalog;
	/* What the lists hold that is no event. */
	struct tally tally;
	uint32_t layer;
};

/*
 * Copies the event in. One with a name, scale or unit that cannot be a file's name or content is
 * reported and left out. Fails only past the limit on events.
 */
int list_add(struct ctx *ctx, struct list *list, const struct event *event);

/* What is wrong with a name that will be one part of a path, or NULL. */
const char *name_fault(const char *name);
/* The length of .scale, .unit, .per-pkg or .snapshot at the end of the name, or 0. */
size_t name_attribute_length(const char *name);
/* A file in a folder of events that is none: a README, an editor's backup. */
bool name_is_clutter(const char *name);
bool pmu_name_is_imc(const char *pmu);
/* From an IMC catalog, or from another list for an IMC PMU. */
bool event_is_imc(const struct event *event);
/* "cpu", or one kind of core of a hybrid x86 CPU. */
bool pmu_name_is_core(const char *pmu);

#endif
