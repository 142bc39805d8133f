// SPDX-License-Identifier: LGPL-2.1-only
/* Finds an event's PMUs, and then encodes it for each group of them. */
#include "encode/encode.h"
#include "util/text.h"

/* Where the events of one PMU name and Compat go, which is worked out once. */
struct destination {
	struct pmu_groups groups;
	struct encoding template;
};

static const struct destination *destination_of(struct encoder *encoder, struct arena *arena,
						const struct event *event)
{
	const char *key =
		event->compat || event->instances ?
			arena_printf(arena, "%s/%s", event->pmu, event_scope(arena, event)) :
			event->pmu;
	struct destination *destination = map_get(&encoder->destinations, key);

	if (!destination) {
		destination = map_need(encoder->arena, &encoder->destinations,
				       arena_strdup(encoder->arena, key), struct destination);
		destination->groups =
			encode_find_pmus(encoder->arena, encoder->rules, encoder->machine, event,
					 encoder->needs_pmu, &destination->template);
	}
	return destination;
}

static void encode(struct encoder *encoder, struct arena *arena, struct encoding *encoding)
{
	const struct event *event = encoding->event;

	if (event->unusable) {
		encoding->left_out = event->unusable;
		encoding->why = event->unusable == REASON_KNOWN_WRONG ?
					fault_text(arena, event->fault) :
					NULL;
	}
	encode_terms(arena, encoder->rules, encoder->period, encoding);
	encode_filters(arena, encoder->rules, encoder->cpuid, encoding);
	encode_nodes(encoder, arena, encoding);
}

/* If an update's event does not fit, the event that it replaced is used instead. */
static void encode_or_fall_back(struct encoder *encoder, struct arena *arena,
				struct encoding *encoding)
{
	const struct encoding blank = *encoding;
	const struct event *stand_in;

	encode(encoder, arena, encoding);
	stand_in = encoder->cpuid ? encode_stand_in(arena, encoder->rules, encoding) : NULL;
	if (stand_in) {
		*encoding = blank;
		encoding->event = stand_in;
		encode(encoder, arena, encoding);
	}
	for (const struct event *event = blank.event->earlier; event && encoding->left_out;
	     event = event->earlier) {
		struct encoding other = blank;

		other.event = event;
		encode(encoder, arena, &other);
		if (!other.left_out || other.left_out == REASON_KNOWN_WRONG)
			*encoding = other;
	}
}

void encode_event(struct encoder *encoder, struct arena *arena, const struct event *event,
		  struct encodings *encodings)
{
	const struct destination *destination = destination_of(encoder, arena, event);
	const char *name = event_is_imc(event) ? event->name : text_lower(arena, event->name);

	vec_each(group, &destination->groups) {
		struct encoding *encoding;

		if (event->optional && !group->pmus.n)
			continue;
		encoding = arena_copy(arena, &destination->template, sizeof(*encoding));
		encoding->event = event;
		encoding->group = group;
		encoding->name = name;
		encode_or_fall_back(encoder, arena, encoding);
		vec_push(arena, encodings, encoding);
	}
}
