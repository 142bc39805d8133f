// SPDX-License-Identifier: GPL-2.0-only
#include "stat/match.h"

/* The modifiers that change a count. perf adds H by itself. */
#define SPACE_MODIFIERS "ukhGI"
#define BIG_CORE_PMU "cpu_core"
/* What the kernel's power PMU gives as its scale, on every machine. */
#define JOULES_PER_COUNT 0x1p-32

const struct reference *match_event(struct metric_table *table, const char *pmu, const char *text)
{
	const struct reference *event = reference_in(table, DIALECT_PERF_OUTPUT, pmu, text);
	const struct pmu *own = reference_pmu(event, 0);

	/*
	 * On a hybrid CPU a bare name does not tell the kind of core, except for a top-down event.
	 */
	if (event->any_core && !strcmp(pmu, CORE_PMU) && text_starts(own->name, CORE_PMU "_"))
		event = NULL;
	if (!event || event->unsupported) {
		event = reference_in(table, DIALECT_PERF_OUTPUT, BIG_CORE_PMU, text);
		return !event->unsupported && counters_role(event) != ROLE_PLAIN ? event : NULL;
	}
	return event;
}

/* "cycles" and the kernel's alias "cpu-cycles" are one event. */
static bool is_generic_as(const struct reference *generic, const struct reference *other)
{
	struct generic named;

	return other->opening.event && generic_find(other->opening.event->name, &named) &&
	       named.type == generic->opening.type &&
	       named.config == (uint32_t)generic->opening.config[0];
}

static bool count_the_same(const struct reference *a, const struct reference *b)
{
	if (!a->has_opening || !b->has_opening)
		return text_same(a->group->name, b->group->name) && !strcasecmp(a->terms, b->terms);
	if (a->syntax.address != b->syntax.address || a->syntax.length != b->syntax.length ||
	    a->syntax.access != b->syntax.access)
		return false;
	if (a->is_generic != b->is_generic)
		return a->is_generic ? is_generic_as(a, b) : is_generic_as(b, a);
	return (!a->is_generic || a->opening.type == b->opening.type) &&
	       !memcmp(a->opening.config, b->opening.config, sizeof(a->opening.config));
}

static uint64_t modifier_bits(const struct reference *event)
{
	const char *letters = event->syntax.modifiers.letters;
	uint64_t bits = 0;

	for (size_t i = 0; letters && SPACE_MODIFIERS[i]; i++)
		bits |= strchr(letters, SPACE_MODIFIERS[i]) ? BIT(i) : 0;
	return bits;
}

/* Whether @given counts @wanted's event on @instance, and only on PMUs that @wanted has. */
static bool is_part_of(const struct reference *given, const struct reference *wanted,
		       const struct pmu *instance)
{
	if (!count_the_same(given, wanted) ||
	    (instance ? !group_has(given->group, instance) : !!reference_pmu(given, 0)))
		return false;
	vec_each(pmu, &given->group->pmus)
		if (!group_has(wanted->group, *pmu))
			return false;
	return true;
}

/* An event that is in several groups is printed for each. @rank says which of them is wanted. */
static const struct given *find(const struct givens *givens, const struct member *wanted,
				const struct pmu *instance, uint64_t modifiers, size_t rank)
{
	const struct given *found = NULL;

	vec_each(given, givens) {
		if (!given->event || modifier_bits(given->event) != modifiers ||
		    given->whole_machine != wanted->whole_machine ||
		    !is_part_of(given->event, wanted->reference, instance))
			continue;
		if (!found || given->reading.state == READING_COUNTED)
			found = given;
		if (!rank-- && given->reading.state == READING_COUNTED)
			break;
	}
	return found;
}

static size_t rank_of(const struct plan *plan, const struct member *member)
{
	const struct reference *event = member->reference;
	size_t rank = 0;

	for (size_t i = 0; i < member->number; i++) {
		const struct reference *other = plan->members.v[i]->reference;

		rank += plan->members.v[i]->whole_machine == member->whole_machine &&
			modifier_bits(other) == modifier_bits(event) &&
			is_part_of(other, event, reference_pmu(event, 0));
	}
	return rank;
}

/* Formulas take counts as the kernel gives them. 0 for a unit that is not known. */
static double scale_of(const struct given *given)
{
	const struct event *event = given->event->opening.event;

	if (!*given->unit || !strcmp(given->unit, "ns"))
		return 1;
	if (event && event->scale && text_same(event->unit, given->unit))
		return strtod(event->scale, NULL);
	if (!strcmp(given->unit, "msec"))
		return 1e-6;
	return !strcmp(given->unit, "Joules") ? JOULES_PER_COUNT : 0;
}

static void add(struct arena *arena, struct reading *sum, const struct given *given)
{
	const struct event *event = given->event->opening.event;
	struct reading part = given->reading;

	if (scale_of(given) == 0)
		part = (struct reading){
			READING_REFUSED,
			.note = arena_printf(arena,
					     "the input gives it in %s, whose scale is not known",
					     given->unit)
		};
	else
		part.value /= scale_of(given);
	if (part.state == READING_COUNTED && given->by_name && event && event->listed)
		part.note = arena_printf(
			arena,
			"%s: perf's own list encodes it wrongly, unless perf ran under 'pmutree run'.",
			event->name);
	if (sum->state == READING_ABSENT ||
	    (sum->state == READING_COUNTED && part.state != READING_COUNTED)) {
		*sum = part;
	} else if (sum->state == READING_COUNTED) {
		sum->value += part.value;
		sum->instances += part.instances;
		sum->counted = part.counted < sum->counted ? part.counted : sum->counted;
	}
}

struct reading match_reading(struct arena *arena, const struct plan *plan,
			     const struct member *member, const struct givens *givens)
{
	const struct reference *wanted = member->reference;
	const size_t rank = rank_of(plan, member);
	struct pmu_group done = {};
	struct reading sum = {};

	for (size_t i = 0; i < reference_instances(wanted); i++) {
		const struct pmu *pmu = reference_pmu(wanted, i);
		const struct given *given;

		if (group_has(&done, pmu))
			continue;
		given = find(givens, member, pmu, modifier_bits(wanted), rank);
		/* perf falls back on user space where it may not count the kernel. */
		if (!given && !modifier_bits(wanted))
			given = find(givens, member, pmu, BIT(0), rank);
		if (!given)
			return (struct reading){
				.note = i ? "the input has it for only some of its PMUs; --sysfs tells which there are" :
					    NULL
			};
		vec_each(instance, &given->event->group->pmus) {
			if (group_has(&done, *instance))
				return (struct reading){
					.note = "the input has it both for single PMUs and for their sum"
				};
			vec_push(arena, &done.pmus, *instance);
		}
		add(arena, &sum, given);
		sum.user_only |= modifier_bits(given->event) != modifier_bits(wanted);
		sum.with_kernel =
			!modifier_bits(given->event) && !sum.user_only && pmu && pmu->core;
	}
	return sum;
}
