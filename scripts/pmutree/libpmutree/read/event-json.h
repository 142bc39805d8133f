/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_READ_EVENT_JSON_H
#define PMUTREE_READ_EVENT_JSON_H

#include "read/formats.h"
#include "read/json-keys.h"

/* One event's object. Linux's JSON grew from Intel's, so both readers use this. */

struct event_json {
	struct reader *reader;
	const struct json *json;
	const cJSON *keys[NR_EVENT_KEYS];
	struct event event;
	/* An error has been reported, so the event is not to be added. */
	bool failed;
};

/* Looks up the object's keys. @unknown is called with @entry for each key not in the table. */
int event_json_open(struct event_json *entry, struct reader *reader, const struct json *json,
		    const cJSON *object, void (*unknown)(const cJSON *item, void *entry));
void event_json_unknown_key(const cJSON *item, void *data);
/* Returns the reason to leave an event out, if this unknown key may be part of its encoding. */
enum reason event_json_risk(const cJSON *item);

/* Whether the text is one of Intel's words for a value that is absent or not yet known. */
bool event_json_is_blank(const char *text);

/* Each returns 0, "" or NULL for a key that is absent or bad. */
uint64_t event_json_number(struct event_json *entry, enum event_key key);
const char *event_json_peek(struct event_json *entry, enum event_key key);
const char *event_json_text(struct event_json *entry, enum event_key key);

/* Sets the name, PMU, descriptions, scale and flags. An absent key leaves its field alone. */
void event_json_describe(struct event_json *entry);
/* Sets the terms and the period. Filter is left to the caller, as the two formats differ on it. */
void event_json_encode(struct event_json *entry);
/* Adds the terms that Filter spells out. */
void event_json_filter(struct event_json *entry);
void event_json_apply(struct event_json *entry, const struct counter_rule *rule);
bool event_json_on_fixed_counter(struct event_json *entry);
void event_json_add_metric(struct event_json *entry, const char *name,
			   const struct metric *standard);
/* Adds the event, or counts it as having no name. */
int event_json_finish(struct event_json *entry);

#endif
