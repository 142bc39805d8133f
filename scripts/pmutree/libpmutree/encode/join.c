// SPDX-License-Identifier: LGPL-2.1-only
/* Gathers the instances of a resolved event into the groups whose counts are added up. */
#include <linux/perf_event.h>

#include "encode/resolve.h"
#include "util/text.h"

/* A hardware event that names no PMU still takes the counters of the only kind of core. */
static const struct pmu *counting_pmu(const struct lookup *lookup, const struct instance *instance)
{
	const uint32_t type = instance->generic.type;

	if (instance->pmu ||
	    (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE && type != PERF_TYPE_RAW))
		return instance->pmu;
	return pmus_first_core(&lookup->loaded->machine.pmus);
}

static bool adds_to(struct arena *arena, const struct joined *last, const struct pmu *pmu,
		    const struct opening *opening)
{
	return pmu && !pmu->core && last->group->pmus.n &&
	       !strcmp(pmu_family(arena, last->group->pmus.v[0]->name),
		       pmu_family(arena, pmu->name)) &&
	       !memcmp(last->opening.config, opening->config, sizeof(opening->config));
}

int resolved_join(struct ctx *ctx, struct lookup *lookup, const struct resolved *resolved,
		  struct joined_list *list)
{
	vec_each(instance, &resolved->instances) {
		struct joined next = { *instance };
		const struct pmu *pmu = counting_pmu(lookup, instance);
		struct pmu_group *group;
		int err;

		next.instance.pmu = pmu;
		err = instance_encode(ctx, lookup, resolved, &next.instance, &next.opening);
		if (err)
			return err;
		if (list->n && adds_to(ctx->arena, &list->v[list->n - 1], pmu, &next.opening)) {
			group = list->v[list->n - 1].group;
			group->name = pmu_family(ctx->arena, pmu->name);
		} else {
			group = next.group = arena_new(ctx->arena, struct pmu_group);
			/* perf takes the terms of a raw event only between a PMU's slashes. */
			if (instance->pmu || (pmu && resolved->syntax.terms.n))
				group->name = pmu->name;
			vec_push(ctx->arena, list, next);
		}
		if (pmu)
			vec_push(ctx->arena, &group->pmus, pmu);
	}
	return 0;
}

bool joined_is_generic(const struct joined *joined)
{
	const struct instance *instance = &joined->instance;

	return instance->origin == FROM_GENERIC &&
	       (instance->generic.type != PERF_TYPE_RAW || !instance->pmu);
}

/* Takes the bits of one field out of the terms, of which several may share those bits. */
static void clear_field(const struct format *format, const char *name, struct terms *terms)
{
	const struct field *cleared = format_find(format, name);
	size_t kept = 0;

	vec_each(term, terms) {
		const struct field *field = format_find(format, term->name);
		const bool overlaps =
			field && field->word == cleared->word && field->mask & cleared->mask;

		if (overlaps)
			term->value = field_gather(field, field_spread(field, term->value) &
								  ~cleared->mask);
		if (!overlaps || term->value)
			terms->v[kept++] = *term;
	}
	terms->n = kept;
}

struct encoding *joined_encoding(struct arena *arena, const struct resolved *resolved,
				 const struct joined *joined)
{
	const struct pmu *pmu = joined->instance.pmu;
	struct encoding encoding = { joined->opening.event, resolved->name, .encoded = true };
	struct pmu_group *group = arena_copy(arena, joined->group, sizeof(*group));

	if (joined->instance.listed) {
		encoding = *joined->instance.listed;
	} else if (encoding.event) {
		struct event *event = arena_copy(arena, encoding.event, sizeof(*event));

		event->brief = "One of the names that the kernel's driver has by itself.";
		encoding.event = event;
		encoding.terms = event->terms;
	}
	encoding.terms = terms_copy(arena, &encoding.terms);
	vec_each(term, &resolved->syntax.terms) {
		const struct term *own = terms_find(&encoding.terms, term->name);

		if (resolved->syntax.replaces)
			clear_field(pmu->format, term->name, &encoding.terms);
		else if (own && own->parameter)
			terms_remove(&encoding.terms, term->name);
		terms_merge(arena, &encoding.terms, *term);
	}
	encoding.text = terms_text(arena, &encoding.terms);
	memcpy(encoding.config, joined->opening.config, sizeof(encoding.config));
	if (!group->name)
		group->name = pmu->name;
	encoding.group = group;
	return arena_copy(arena, &encoding, sizeof(encoding));
}
