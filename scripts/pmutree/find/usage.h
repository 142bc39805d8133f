/* SPDX-License-Identifier: GPL-2.0-only */
/* How an event is used: perf's spellings of it, and what its list says of counting and sampling. */
#ifndef PMUTREE_FIND_USAGE_H
#define PMUTREE_FIND_USAGE_H

#include "libpmutree/internal.h"

struct usage {
	/* These may be NULL. */
	const char *counters, *errata;
	/* It can be sampled at the exact instruction; it can be sampled in no other way. */
	bool precise, precise_only;
	bool data_address;
	/* No other event may be on the programmable counters beside it. */
	bool alone;
};

#define ALONE_TEXT "it cannot be counted beside other programmable events"

struct usage usage_of(const struct event *event);
/* How precise the event's samples are, in words. NULL for an event that is not precise. */
const char *usage_precision(struct arena *arena, const struct usage *usage);
/* "cpu/event=0x3c/" */
const char *perf_spelling(struct arena *arena, const struct encoding *alias);
/* "r3c", or NULL where that cannot say it all. */
const char *raw_spelling(struct arena *arena, const struct encoding *alias);
/* How the list has an event that was corrected, or NULL. */
const char *listed_spelling(struct arena *arena, const struct event *event);
/* Some cores tell where a load's data came from only in a group that this event leads. Or NULL. */
const char *load_leader(struct metric_table *table, const struct encoding *alias);
/* A "perf record" command, for an event that is there to be sampled. Else NULL. */
const char *record_command(struct metric_table *table, const struct encoding *alias);

#endif
