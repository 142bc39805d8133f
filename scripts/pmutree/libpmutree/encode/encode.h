/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_ENCODE_ENCODE_H
#define PMUTREE_ENCODE_ENCODE_H

#include "encode/encoding.h"
#include "pmu/rules.h"

/* From an event of a list to the config words that the PMUs of one machine take. */

struct encoder {
	/* For what it keeps from one event to the next. */
	struct arena *arena;
	const struct rules *rules;
	const struct machine *machine;
	/* With this, events are corrected or left out for what that CPU's driver would do. */
	const char *cpuid;
	/* The terms are to include the list's period. */
	bool period;
	/*
	 * Leave an event out when nothing says what PMUs there are, rather than keep it unencoded.
	 */
	bool needs_pmu;
	/* From a PMU's name and a Compat to the PMUs that take such events. */
	struct map destinations;
	/* From PMU/GLOB to whether the PMU's driver has such an alias. */
	struct map drivers_aliases;
};

/* Adds an encoding for each group of PMUs that has the event. One that does not fit says why. */
void encode_event(struct encoder *encoder, struct arena *arena, const struct event *event,
		  struct encodings *encodings);

/* The same text for two encodings of one event on the same PMUs, wherever each was made. */
const char *encoding_key(struct arena *arena, const struct encoding *encoding);
void encodings_sort(struct encodings *encodings);
/* Sorts the encodings by name, and leaves out each that loses its name to another event. */
void encodings_settle(struct arena *arena, struct encodings *encodings);

/*
 * The PMUs that a user or a formula calls by this name: a whole name, one without "uncore_" or the
 * number of its instance, another name that the rules have for it, or a glob. It may be none.
 */
struct pmu_group pmus_called(struct arena *arena, const struct encoder *encoder, const char *name);

/* The steps of encode_event(). */

/* The PMUs that take the event. With none, one empty group, and @encoding says why. */
struct pmu_groups encode_find_pmus(struct arena *arena, const struct rules *rules,
				   const struct machine *machine, const struct event *event,
				   bool needs_pmu, struct encoding *encoding);
/* Fills in terms, text and config, or marks the encoding as left out. */
void encode_terms(struct arena *arena, const struct rules *rules, bool period,
		  struct encoding *encoding);
/* The bits of config1 that an encoded encoding sets or asks for, and that the driver would drop. */
uint64_t encode_dropped_bits(const struct rules *rules, const char *cpuid,
			     const struct encoding *encoding);
/* Leaves the encoding out if the driver would drop any of its bits. @cpuid may be NULL. */
void encode_filters(struct arena *arena, const struct rules *rules, const char *cpuid,
		    struct encoding *encoding);
/* Keeps the PMUs that have the event's kind of node. With none, leaves the encoding out. */
void encode_nodes(struct encoder *encoder, struct arena *arena, struct encoding *encoding);
/* The event with the encoding that this machine needs for it, or NULL if it needs no other. */
const struct event *encode_stand_in(struct arena *arena, const struct rules *rules,
				    const struct encoding *encoding);
/* Respells an encoded encoding in whole words. Returns how many of them a reader must know. */
uint32_t encode_whole_words(struct arena *arena, struct encoding *encoding);

#endif
