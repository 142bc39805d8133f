/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_MODEL_LIST_H
#define PMUTREE_MODEL_LIST_H

#include "model/checks.h"
#include "model/metric.h"
#include "model/tally.h"
#include "model/term.h"
#include "util/map.h"

/* The PMU of an event whose list names none: the core PMU, whatever its driver calls it. */
#define CORE_PMU "cpu"

struct dt_node;
struct file_format;

/* A kind of fault that lists are known to have. */
struct fault_kind {
	const char *name;
	/* What is wrong, as a sentence. */
	const char *why;
};

/* What is known against one event. */
struct fault {
	const struct fault_kind *kind;
	/* What the user can do about it, or NULL. */
	const char *advice;
	/* Another fault of the same event, or NULL. */
	const struct fault *next;
};

struct event {
	/* Without an instance number, unless the event belongs to that instance alone. */
	const char *pmu;
	/*
	 * For an event of a sysfs whose instances share their events: just these have it. Or NULL.
	 */
	const struct strings *instances;
	/* In the list's own letter case. */
	const char *name;
	struct terms terms;
	uint64_t period;
	/*
	 * These five may be NULL. A count times @scale is in @unit, which sysfs calls its unit.
	 */
	const char *scale, *unit;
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
	uint32_t priority;
	struct loc loc;
	/* All that its entry said, and the standard event that the entry refers to, or NULL. */
	struct keys keys;
	const struct event *standard;
	/* It comes from a collection, and so is not one of the user's own. */
	bool collected;
	/* It is one of the user's own, and has replaced a collection's. */
	bool overrides;
	/*
	 * The known faults of its encoding, or NULL. With @listed, which is the event as its list
	 * has it, they have been corrected. A @caveat is a fault that it may or may not have.
	 */
	const struct fault *fault, *caveat;
	const struct event *listed;
	/* For an update's event, the one that it replaced, to use if this one does not fit. */
	struct event *earlier;
};

struct events {
	struct event **v;
	size_t n, cap;
};

/* An object of a file in Linux's JSON, as it stands there. */
struct listing {
	enum {
		LISTING_EVENT,
		LISTING_METRIC,
		LISTING_COUNTERS,
		LISTING_OTHER
	} kind;
	/* An event's are those under which the list has it. The name and Compat may be NULL. */
	const char *pmu, *name, *compat;
	struct keys keys;
	struct loc loc;
	uint32_t priority;
};

struct listings {
	struct listing *v;
	size_t n, cap;
};

struct source_catalog {
	struct dt_node *root;
	uint32_t priority;
};

struct list_file {
	const char *path;
	const struct file_format *format;
};

/* A zeroed list is empty. It lives in the arena of the ctx that fills it. */
struct list {
	struct events events;
	struct map by_name;
	/* Each set of instances that events have, so that equal sets are one. */
	struct map instance_sets;
	struct metrics metrics;
	/* In the order read. Only those of LISTING_COUNTERS are kept without @keeps_listings. */
	struct listings listings;
	bool keeps_listings;
	/* Every file that was read into it. */
	VEC(struct list_file) files;
	/* The IMC catalogs among the sources, in order, and the one that they are joined into. */
	VEC(struct source_catalog) catalogs;
	struct dt_node *catalog;
	/* What the lists hold that is no event. */
	struct tally tally;
	uint32_t priority;
	/* The source being read is a collection. */
	bool collected;
	/* It is a stored update, whose events and metrics keep what they lack from earlier ones. */
	bool updating;
	/* An event came past the limit, so reading on is of no use. */
	bool overflowed;
};

/* Copies the event in. Fails for a name, scale or unit that cannot be a file's name or content. */
int list_add(struct ctx *ctx, struct list *list, const struct event *event);
/* For a list whose events were put in by other means. */
void list_file_by_name(struct arena *arena, struct list *list);

/* The event of that PMU, name and Compat, or NULL. */
struct event *list_find(struct arena *arena, const struct list *list, const struct event *event);
/* Fails, as list_add() does, for a text that no file can hold. */
int event_check(struct ctx *ctx, const struct event *event);
/* The one copy of these names, for events to point at. */
const struct strings *list_instances(struct arena *arena, struct list *list,
				     const struct strings *names);
/* What tells apart the places of events with one PMU name: Compat, or the set of instances. */
const char *event_scope(struct arena *arena, const struct event *event);
void list_add_metric(struct arena *arena, struct list *list, const struct metric *metric);

/* For each of the faults, why, and then the advice. */
const char *fault_text(struct arena *arena, const struct fault *fault);

/* What is wrong with a name that will be one part of a path, or NULL. */
const char *name_fault(const char *name);
/* The length of .scale, .unit, .per-pkg or .snapshot at the end of the name, or 0. */
size_t name_attribute_length(const char *name);
bool pmu_name_is_imc(const char *pmu);
/* From an IMC catalog, or from another list for an IMC PMU. */
bool event_is_imc(const struct event *event);
/* Its short description, or else its long one, or NULL. */
const char *event_brief(const struct event *event);
/* Its own keys, and those of its standard event that it lacks. */
struct keys event_all_keys(struct arena *arena, const struct event *event);
/* "cpu", or one kind of core of a hybrid x86 CPU. */
bool pmu_name_is_core(const char *pmu);

#endif
