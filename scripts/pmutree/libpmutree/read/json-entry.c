// SPDX-License-Identifier: LGPL-2.1-only
/* Keeps an entry's keys as the file spelt them, for all the readers of JSON lists. */
#include <ctype.h>

#include "read/event-json.h"
#include "util/text.h"

/* The readers ignore spaces around a known key, so the writers must not see them either. */
static const char *key_name(struct arena *arena, const char *spelt)
{
	char *name = arena_strdup(arena, spelt);
	const size_t length = strlen(name);

	if (!length || !(isspace((uint8_t)name[0]) || isspace((uint8_t)name[length - 1])))
		return name;
	return json_key_find(event_keys, NR_EVENT_KEYS, name) >= 0 ? text_trim(name) : name;
}

struct keys json_entry_keys(const struct json *json, const cJSON *object)
{
	struct arena *arena = json->ctx->arena;
	struct keys keys = {};

	json_each(item, object)
		keys.cap++;
	keys.v = arena_raw(arena, keys.cap * sizeof(*keys.v));
	json_each(item, object) {
		const bool literal = item->type != cJSON_String || json_was_literal(item);

		keys.v[keys.n++] = (struct key){ key_name(arena, item->string),
						 literal ? json_spelling(arena, item) :
							   arena_strdup(arena, item->valuestring),
						 json_loc(json, item), literal };
	}
	return keys;
}
