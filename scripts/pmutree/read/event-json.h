/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_EVENT_JSON_H
#define PMUTREE_EVENT_JSON_H

#include "read/reader.h"

/* One event's object, in Linux's JSON and in Intel's, which it grew from. */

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

struct event_json {
	struct reader *reader;
	const struct json *json;
	const cJSON *keys[NR_EVENT_KEYS];
	struct event event;
	/* An error has been reported, so the event is not to be added. */
	bool failed;
};

/* Sorts the object's keys. @unknown gets each key that is not in the table, and @entry. */
int event_json_open(struct event_json *entry, struct reader *reader, const struct json *json,
		    const cJSON *object, void (*unknown)(const cJSON *item, void *entry));
void event_json_unknown_key(const cJSON *item, void *data);

/* These give 0, "" or NULL for a key that is absent or bad. */
uint64_t event_json_number(struct event_json *entry, enum event_key key);
const char *event_json_peek(struct event_json *entry, enum event_key key);
const char *event_json_text(struct event_json *entry, enum event_key key);

/* Name, PMU, descriptions, scale and flags. Absent keys leave the event as it was. */
void event_json_describe(struct event_json *entry);
/* Terms and period. Filter is left to the caller, as the two formats differ on it. */
void event_json_encode(struct event_json *entry);
void event_json_apply(struct event_json *entry, const struct counter_rule *rule);
bool event_json_on_fixed_counter(struct event_json *entry);
/* Adds the event, or counts it as having no name. */
int event_json_finish(struct event_json *entry);

#endif
