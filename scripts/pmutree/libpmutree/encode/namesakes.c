// SPDX-License-Identifier: LGPL-2.1-only
/* Decides between events that want one name on one PMU. */
#include "encode/encode.h"
#include "util/text.h"

/* Namesakes end up side by side, the one from the latest source first. */
static int by_name(const void *left, const void *right)
{
	const struct encoding *a = *(struct encoding *const *)left,
			      *b = *(struct encoding *const *)right;
	int order = strcmp(a->name, b->name);

	if (!order && a->event->priority != b->event->priority)
		order = a->event->priority > b->event->priority ? -1 : 1;
	if (!order)
		order = strcmp(a->event->name, b->event->name);
	return order ? order : strcmp(a->event->pmu, b->event->pmu);
}

const char *encoding_key(struct arena *arena, const struct encoding *encoding)
{
	const struct event *event = encoding->event;

	return arena_printf(arena, "%s/%s/%s", event->pmu, event->name,
			    encoding_instances(encoding) ? encoding_instance(encoding, 0) : "");
}

void encodings_sort(struct encodings *encodings)
{
	vec_sort(encodings, by_name);
}

static bool share_a_pmu(const struct pmu_group *a, const struct pmu_group *b)
{
	vec_each(one, &a->pmus)
		vec_each(other, &b->pmus)
			if (*one == *other)
				return true;
	return a == b;
}

static void lose_name(struct arena *arena, struct encoding *loser, const struct encoding *other)
{
	loser->left_out = REASON_CONFLICT;
	loser->why = arena_printf(
		arena, "its file name %s collides with that of %s (%s:%" PRIu32 ")", loser->name,
		other->event->name, other->event->loc.file, other->event->loc.line);
}

/* Two events want one file: through --plain-names, or through two names for one PMU. */
static void settle_collision(struct arena *arena, struct encoding *first, struct encoding *second)
{
	const bool same_name = !strcasecmp(first->event->name, second->event->name);

	if (same_name && (first->event->priority != second->event->priority ||
			  !strcmp(first->text, second->text))) {
		/* The wider group keeps its other PMUs. */
		if (second->group->pmus.n <= first->group->pmus.n)
			second->left_out = REASON_REPEATED;
		return;
	}
	/* The event that really has the name keeps it. Any other choice would be a guess. */
	if (same_name || strcasecmp(first->event->name, first->name) != 0)
		lose_name(arena, first, second);
	if (same_name || strcasecmp(second->event->name, second->name) != 0)
		lose_name(arena, second, first);
}

static bool in_running(const struct encoding *encoding)
{
	return !encoding->left_out || (encoding->left_out == REASON_CONFLICT && encoding->why);
}

void encodings_settle(struct arena *arena, struct encodings *encodings)
{
	encodings_sort(encodings);
	for (size_t i = 0; i < encodings->n; i++) {
		struct encoding *first = encodings->v[i];

		for (size_t j = i + 1;
		     j < encodings->n && !strcmp(first->name, encodings->v[j]->name); j++)
			if (in_running(first) && in_running(encodings->v[j]) &&
			    share_a_pmu(first->group, encodings->v[j]->group))
				settle_collision(arena, first, encodings->v[j]);
	}
}
