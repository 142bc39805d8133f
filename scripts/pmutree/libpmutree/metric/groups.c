// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Puts events in groups, which perf counts at the same moments. The events that one metric has on
 * one PMU go in one group if they fit, and that group is shared with other metrics while it has
 * room.
 */
#include "metric/plan.h"
#include "util/text.h"

/* A PMU's events go in one group only if they go to the same instances. */
static bool same_pmus(const struct reference *a, const struct reference *b)
{
	return a->group->pmus.n == b->group->pmus.n &&
	       (a->group->pmus.n ? a->group->pmus.v[0] == b->group->pmus.v[0] :
				   text_same(a->group->name, b->group->name));
}

static bool same_event(const struct reference *a, const struct reference *b)
{
	return same_pmus(a, b) && !strcmp(a->terms, b->terms) &&
	       !strcmp(a->modifiers, b->modifiers);
}

static struct member *member_of(const struct event_group *group, const struct reference *reference)
{
	vec_each(member, &group->members)
		if (same_event((*member)->reference, reference))
			return *member;
	return NULL;
}

static void add_once(struct arena *arena, struct references *events,
		     const struct reference *reference)
{
	vec_each(event, events)
		if (same_event(*event, reference))
			return;
	vec_push(arena, events, reference);
}

/* How many of the events the group would gain, or SIZE_MAX if they do not fit in it. */
static size_t cost_of_joining(struct plan *plan, const struct event_group *group,
			      const struct references *events)
{
	struct arena *arena = plan->table->arena;
	struct references joined = {};

	if (group->loose || !same_pmus(group->members.v[0]->reference, events->v[0]))
		return SIZE_MAX;
	vec_each(member, &group->members)
		vec_push(arena, &joined, (*member)->reference);
	vec_each(event, events)
		add_once(arena, &joined, *event);
	return joined.n == group->members.n || counters_hold(plan, &joined) ?
		       joined.n - group->members.n :
		       SIZE_MAX;
}

static struct event_group *group_for(struct plan *plan, const struct references *events, bool loose)
{
	struct event_group *best = NULL;
	size_t least = SIZE_MAX;

	vec_each(group, &plan->groups) {
		const size_t cost = !loose ? cost_of_joining(plan, *group, events) :
				    (*group)->loose && member_of(*group, events->v[0]) ? 0 :
											 SIZE_MAX;

		if (cost < least) {
			least = cost;
			best = *group;
		}
	}
	if (best)
		return best;
	best = arena_new(plan->table->arena, struct event_group);
	best->loose = loose;
	vec_push(plan->table->arena, &plan->groups, best);
	return best;
}

static void place(struct plan *plan, struct line *line, const struct references *events, bool loose)
{
	struct event_group *group = group_for(plan, events, loose);
	struct arena *arena = plan->table->arena;

	vec_each(event, events) {
		struct member *member = member_of(group, *event);

		if (!member) {
			member = arena_copy(arena, &(struct member){ *event, plan->members.n },
					    sizeof(*member));
			vec_push(arena, &group->members, member);
			vec_push(arena, &plan->members, member);
		}
		for (size_t i = 0; i < line->references.n; i++)
			if (line->references.v[i]->kind == COUNT_EVENT &&
			    same_event(line->references.v[i], *event))
				line->members[i] = member;
	}
}

static bool may_group(const struct topology *topology, const struct line *line)
{
	const char *constraint = metric_text(line->formula->metric, "MetricConstraint");

	if (!constraint || !strcmp(constraint, "0"))
		return true;
	if (text_ends_nocase(constraint, "_SMT"))
		return topology->smt_on == 0;
	/* NO_NMI_WATCHDOG is the older name. */
	return strcasestr(constraint, "_NMI") && !topology->watchdog;
}

static void place_pmu(struct plan *plan, struct line *line, const struct references *events)
{
	const bool grouped =
		counters_are_known(plan, events->v[0]) && may_group(&plan->table->topology, line);
	struct references top_down = {};

	if (grouped && counters_hold(plan, events)) {
		place(plan, line, events, false);
		return;
	}
	vec_each(event, events)
		if (counters_role(*event) != ROLE_PLAIN)
			vec_push(plan->table->arena, &top_down, *event);
	if (top_down.n)
		place(plan, line, &top_down, false);
	vec_each(event, events)
		if (counters_role(*event) == ROLE_PLAIN)
			place(plan, line, &(struct references){ event, 1, 1 }, !grouped);
}

static void place_line(struct plan *plan, struct line *line)
{
	struct arena *arena = plan->table->arena;

	line->members = arena_zeroed(arena, line->references.n * sizeof(*line->members));
	for (size_t i = 0; !line->unsupported && i < line->references.n; i++) {
		struct references events = {};

		if (line->references.v[i]->kind != COUNT_EVENT || line->members[i])
			continue;
		vec_each(other, &line->references)
			if ((*other)->kind == COUNT_EVENT &&
			    same_pmus(*other, line->references.v[i]))
				add_once(arena, &events, *other);
		if (events.n)
			place_pmu(plan, line, &events);
	}
}

static int by_role(const void *left, const void *right)
{
	const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
	const int order = (int)counters_role(a->reference) - (int)counters_role(b->reference);

	return order ? order : a->number < b->number ? -1 : 1;
}

/* The metrics with the most events go first, so that the smaller ones find theirs in place. */
void plan_groups(struct plan *plan)
{
	size_t most = 0;

	vec_each(line, &plan->lines)
		most = (*line)->references.n > most ? (*line)->references.n : most;
	for (size_t size = most + 1; size--;)
		vec_each(line, &plan->lines)
			if ((*line)->references.n == size)
				place_line(plan, *line);
	vec_each(group, &plan->groups)
		vec_sort(&(*group)->members, by_role);
}
