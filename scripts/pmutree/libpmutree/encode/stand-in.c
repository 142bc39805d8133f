// SPDX-License-Identifier: LGPL-2.1-only
/* Moves an event to a general counter on a machine that lacks its fixed one, as guests often do. */
#include "encode/encode.h"
#include "util/text.h"

/* Every x86 core driver has this alias and no list does, so it marks a kernel's own PMU. */
#define KERNELS_ALIAS "cpu-cycles"

static bool applies(const struct stand_in_rule *rule, const struct encoding *encoding)
{
	const struct map *kernel = &encoding->group->pmus.v[0]->kernel_names;

	return encoding->config[0] == rule->config &&
	       !strcasecmp(rule->event, encoding->event->name) && map_get(kernel, KERNELS_ALIAS) &&
	       !map_get(kernel, rule->without);
}

const struct event *encode_stand_in(struct arena *arena, const struct rules *rules,
				    const struct encoding *encoding)
{
	vec_each(rule, &rules->stand_ins) {
		struct event *event;

		if (!encoding->encoded || !applies(rule, encoding))
			continue;
		event = arena_copy(arena, encoding->event, sizeof(*event));
		event->listed = encoding->event;
		event->earlier = NULL;
		event->terms = rule->terms;
		event->fixed_counter = false;
		keys_set(arena, &event->keys, "Counter", NULL);
		event->fault =
			arena_copy(arena, &(struct fault){ &rule->kind }, sizeof(struct fault));
		return event;
	}
	return NULL;
}
