// SPDX-License-Identifier: LGPL-2.1-only
/* The calls that take one event. */
#include <errno.h>

#include "api/handle.h"
#include "encode/attr.h"
#include "util/text.h"

struct question {
	const char *event;
	size_t instance;
	/* At most one of these. */
	struct perf_event_attr *attr;
	struct pmutree_event *info;
};

static struct pmutree_event info_of(struct arena *arena, const struct resolved *resolved,
				    const struct pmu *pmu, const struct event *event)
{
	struct pmutree_event info = { .name = resolved->name, .scale = 1 };

	if (pmu) {
		info.pmu = pmu->name;
		info.cpus = pmu->cpumask ? pmu->cpumask : pmu->cpus;
	}
	if (!event)
		return info;
	info.name = event->name;
	info.unit = event->unit;
	info.description = event_brief(event);
	info.long_description = event->description;
	if (event->caveat)
		info.caveat = fault_text(arena, event->caveat);
	else if (event->fault && !event->listed)
		info.caveat = fault_text(arena, event->fault);
	if (event->scale)
		info.scale = strtod(event->scale, NULL);
	info.period = event->period;
	info.per_pkg = event->per_pkg;
	info.snapshot = event->snapshot;
	info.deprecated = event->deprecated;
	info.experimental = event->experimental;
	info.corrected = event->listed;
	return info;
}

static int answer(struct ctx *ctx, struct lookup *lookup, void *data)
{
	const struct question *question = data;
	const struct instance *instance;
	struct resolved resolved;
	struct opening opening;
	int err;

	if (!question->event)
		return diag_refuse(ctx, EINVAL, "the event is NULL");
	err = resolve(ctx, lookup, question->event, &resolved);
	if (err)
		return err;
	if (question->instance >= resolved.instances.n)
		return diag_refuse(ctx, ERANGE, "it has %zu instance%s, and so none numbered %zu",
				   resolved.instances.n, text_plural(resolved.instances.n),
				   question->instance);
	instance = &resolved.instances.v[question->instance];
	err = instance_encode(ctx, lookup, &resolved, instance, &opening);
	if (!err && question->attr)
		err = attr_fill(ctx, &resolved.syntax, &opening, question->attr);
	if (err)
		return err;
	if (question->info) {
		const struct pmutree_event info =
			info_of(ctx->arena, &resolved, instance->pmu, opening.event);

		handle_copy_out(question->info, &info, sizeof(info));
	}
	return (int)resolved.instances.n;
}

int pmutree_encode(struct pmutree *db, const char *event, size_t instance,
		   struct perf_event_attr *attr)
{
	return handle_call(db, event, answer, &(struct question){ event, instance, attr });
}

int pmutree_describe(struct pmutree *db, const char *event, size_t instance,
		     struct pmutree_event *info)
{
	if (!info || info->size < sizeof(info->size) || info->size > LARGEST_STRUCT)
		return handle_refuse(EINVAL, "the size of the struct pmutree_event is not set");
	return handle_call(db, event, answer, &(struct question){ event, instance, NULL, info });
}
