// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Gives an event another encoding on a machine that lacks its fixed counter, as guests often do, or
 * its kind of node.
 */
#include "encode/encode.h"
#include "util/text.h"

static bool applies(const struct stand_in_rule *rule, const struct encoding *encoding)
{
	if (encoding->config[0] != rule->config ||
	    strcasecmp(rule->event, encoding->event->name) != 0 ||
	    (rule->without ? !encoding->encoded : encoding->left_out != REASON_NO_NODE))
		return false;
	vec_each(pmu, &encoding->group->pmus)
		if (map_get(&(*pmu)->kernel_names, rule->beside) &&
		    !(rule->without && map_get(&(*pmu)->kernel_names, rule->without)))
			return true;
	return false;
}

const struct event *encode_stand_in(struct arena *arena, const struct rules *rules,
				    const struct encoding *encoding)
{
	vec_each(rule, &rules->stand_ins) {
		struct event *event;

		if (!applies(rule, encoding))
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
