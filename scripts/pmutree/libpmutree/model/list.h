/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_MODEL_LIST_H
#define PMUTREE_MODEL_LIST_H

#include "model/checks.h"
#include "model/metric.h"
#include "model/tally.h"
#include "model/term.h"
#include "util/map.h"

/* The PMU of an event whose list names none: the core PMU, whatever its driver calls it. */
#define CORE_PMU "cpu"
/* The fastest kind of core of a hybrid x86 CPU. */
#define BIG_CORE_PMU "cpu_core"

struct dt_node;
struct file_format;
struct input;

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
	/* When read from a sysfs, the PMU instances that have it. NULL means all of them. */
	const struct strings *instances;
	/* In the list's own letter case. */
	const char *name;
	struct terms terms;
	uint64_t period;
	/* These five may be NULL. A count times @scale is a quantity in @unit. */
	const char *scale, *unit;
	const char *brief, *description;
	/* It applies only to a PMU whose identifier matches this pattern. */
	const char *compat;
	bool per_pkg, snapshot, deprecated, experimental;
	/* The list assigns it to a fixed counter. Its code may also be a programmable event's. */
	bool fixed_counter;
	/* Its list is read for every machine, so it is no fault if the PMU is absent. */
	bool optional;
	/* The IMC catalog that it comes from, or NULL. */
	const struct dt_node *catalog;
	/* Why its list's encoding cannot be used, or 0. The reader has reported the cause. */
	enum reason unusable;
	/* The position of its source; a later one overrides an earlier one. */
	uint32_t priority;
	struct loc loc;
	/* Every key of its entry in the list, and the ArchStdEvent that it names, or NULL. */
	struct keys keys;
	const struct event *standard;
	/* It is from a collection (a folder with a mapfile), not a lone file of the user's. */
	bool collected;
	/* The event is from the user's own source, and has replaced a collection's event. */
	bool overrides;
	/* What is known to be wrong with its list's encoding, and what is suspected. Or NULL. */
	const struct fault *fault, *caveat;
	/* If the fault has been corrected, the event as its list has it. Else NULL. */
	const struct event *listed;
	/*
	 * The event that an update's event replaced. It is used if the update's cannot be encoded.
	 */
	struct event *earlier;
};

struct events {
	struct event **v;
	size_t n, cap;
};

/* One JSON object of a Linux list, unchanged, so that convert and check can see it as written. */
struct listing {
	enum {
		LISTING_EVENT,
		LISTING_METRIC,
		LISTING_COUNTERS,
		LISTING_OTHER
	} kind;
	/* For an event, what list_find() needs to find it. @name and @compat may be NULL. */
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

/* Is shown each file before a reader takes it, from whichever thread reads the list. */
struct inspector {
	void (*inspect)(void *data, const struct input *input);
	void *data;
};

/* A zeroed list is empty. It lives in the arena of the ctx that fills it. */
struct list {
	struct events events;
	struct map by_name;
	/* The sets that events' @instances point at. Equal sets are stored once. */
	struct map instance_sets;
	struct metrics metrics;
	/* In the order read. Unless @keeps_listings is set, only LISTING_COUNTERS are kept. */
	struct listings listings;
	bool keeps_listings;
	/* May be NULL. */
	const struct inspector *inspector;
	/* Every file that was read into it. */
	VEC(struct list_file) files;
	/* The IMC catalogs among the sources, in order, and the one that they are joined into. */
	VEC(struct source_catalog) catalogs;
	struct dt_node *catalog;
	/* Counts of the entries that are not events. */
	struct tally tally;
	uint32_t priority;
	/* The source being read is a collection. */
	bool collected;
	/* It is a stored update, whose events and metrics keep what they lack from earlier ones. */
	bool updating;
	/* The limit on events has been passed, so readers should stop. */
	bool overflowed;
};

/* Copies the event in. Fails for a name, scale or unit that cannot be a file's name or content. */
int list_add(struct ctx *ctx, struct list *list, const struct event *event);
/* Fills in @by_name, for a list whose events did not come through list_add(). */
void list_file_by_name(struct arena *arena, struct list *list);

/* The event with this PMU, name and Compat, or NULL. */
struct event *list_find(struct arena *arena, const struct list *list, const struct event *event);
/* Fails, as list_add() does, for a text that no file can hold. */
int event_check(struct ctx *ctx, const struct event *event);
/* The list's shared copy of this set of names, for an event's @instances. */
const struct strings *list_instances(struct arena *arena, struct list *list,
				     const struct strings *names);
/* A key that tells apart events of the same PMU and name: their Compat or their instances. */
const char *event_scope(struct arena *arena, const struct event *event);
void list_add_metric(struct arena *arena, struct list *list, const struct metric *metric);

/* The explanation of each fault in the chain, followed by its advice. */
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
/* The event's own keys, and each key of its standard event that it lacks. */
struct keys event_all_keys(struct arena *arena, const struct event *event);
/* "cpu", or one kind of core of a hybrid x86 CPU. */
bool pmu_name_is_core(const char *pmu);
/* "cpu" for the big core of a hybrid CPU, which takes its place. Any other name as it is. */
const char *pmu_name_across_models(const char *pmu);

#endif
