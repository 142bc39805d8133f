/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_READ_JSON_KEYS_H
#define PMUTREE_READ_JSON_KEYS_H

#include "util/json-fields.h"

/* The keys of an event in Linux's JSON and in Intel's, and the terms that they stand for. */

enum event_key {
	/* Keys that say what is counted. */
	KEY_EVENT_CODE,
	KEY_CONFIG_CODE,
	KEY_EVENTID_CODE,
	KEY_LEGACY_CONFIG_CODE,
	KEY_LEGACY_CACHE_CODE,
	KEY_EXT_SEL,
	KEY_UMASK,
	KEY_UMASK_EXT,
	KEY_UMASK2,
	KEY_ANY_THREAD,
	KEY_PORT_MASK,
	KEY_COUNTER_MASK,
	KEY_EDGE_DETECT,
	KEY_FC_MASK,
	KEY_INVERT,
	KEY_EQUAL,
	KEY_NODE_TYPE,
	KEY_RD_WR_MASK,
	KEY_EN_ALL_CORES,
	KEY_EN_ALL_SLICES,
	KEY_SLICE_ID,
	KEY_THREAD_MASK,
	KEY_MSR_INDEX,
	KEY_MSR_VALUE,
	KEY_FILTER,
	KEY_FILTER_VALUE,
	NR_ENCODING_KEYS,
	/* Keys that say where, and in what unit. */
	KEY_UNIT = NR_ENCODING_KEYS,
	KEY_SCALE_UNIT,
	KEY_PER_PKG,
	KEY_COMPAT,
	KEY_STD_EVENT,
	NR_MEANING_KEYS,
	KEY_NAME = NR_MEANING_KEYS,
	KEY_PERIOD,
	KEY_COUNTER,
	KEY_COUNTER_TYPE,
	KEY_DEPRECATED,
	KEY_EXPERIMENTAL,
	KEY_BRIEF,
	KEY_DESCRIPTION,
	KEY_METRIC_NAME,
	KEY_METRIC_EXPR,
	KEY_COUNTERS_GENERIC,
	NR_USED_KEYS,
	/* The table goes on with keys that are known and have no sysfs form. */
	NR_EVENT_KEYS = NR_USED_KEYS + 28,
};

extern const struct json_key event_keys[NR_EVENT_KEYS];

/* Whether struct event has no field for the key. @id is -1 for an unknown one. */
static inline bool event_key_is_extra(int id)
{
	return id < 0 || id > KEY_DESCRIPTION || id == KEY_COUNTER || id == KEY_COUNTER_TYPE;
}

struct key_term {
	const char *term;
	enum event_key key;
	/* Every version of jevents.py reads the key. */
	bool read_by_jevents;
};

/*
 * Both tables end in a row with no term. An event's code is the first of @code_terms that it has.
 */
extern const struct key_term code_terms[], plain_terms[];

#endif
