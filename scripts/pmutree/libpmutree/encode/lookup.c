// SPDX-License-Identifier: LGPL-2.1-only
#include "encode/lookup.h"

struct lookup lookup_of(struct ctx *ctx, const struct db *db, struct loaded *loaded,
			struct sysfs_reader sysfs)
{
	struct lookup lookup = {
		*ctx, db, loaded, sysfs, { ctx->arena, &db->registry.rules, &loaded->machine }
	};

	if (db->correcting == CORRECT_ALL)
		lookup.encoder.cpuid = loaded->model.cpuid;
	return lookup;
}

static struct pmu *writable(const struct lookup *lookup, const struct pmu *pmu)
{
	const struct pmus *pmus = &lookup->loaded->machine.pmus;

	return &pmus->v[pmu - pmus->v];
}

int lookup_aliases(struct lookup *lookup, const struct pmu *pmu)
{
	return sysfs_read_aliases(&lookup->ctx, &lookup->sysfs, writable(lookup, pmu));
}

int lookup_pmu(struct lookup *lookup, const struct pmu *pmu)
{
	return sysfs_complete(&lookup->ctx, &lookup->sysfs, writable(lookup, pmu));
}

size_t lookup_cores(const struct lookup *lookup)
{
	size_t cores = 0;

	vec_each(pmu, &lookup->loaded->machine.pmus)
		cores += pmu->core;
	return cores;
}

int lookup_prepare(struct lookup *lookup, const struct event *event)
{
	struct machine *machine = &lookup->loaded->machine;
	const bool is_plain = !event->compat && !event->instances;
	struct arena scratch = {};
	struct pmu_groups groups;
	int err = 0;

	if (!lookup->sysfs.root || lookup->sysfs.is_read ||
	    (is_plain && map_get(&lookup->prepared, event->pmu)))
		return 0;
	groups = encode_find_pmus(&scratch, lookup->encoder.rules, machine, event, false,
				  &(struct encoding){});
	vec_each(group, &groups)
		vec_each(pmu, &group->pmus)
			if (!err)
				err = lookup_pmu(lookup, *pmu);
	arena_free(&scratch);
	if (!err && is_plain)
		map_add(lookup->ctx.arena, &lookup->prepared,
			arena_strdup(lookup->ctx.arena, event->pmu));
	return err;
}

int lookup_name(struct lookup *lookup, struct arena *arena, const char *name,
		struct encodings *found)
{
	struct events events = {};

	*found = (struct encodings){};
	if (db_events_named(&lookup->ctx, arena, lookup->db, lookup->loaded, name, &events))
		return -1;
	vec_each(event, &events) {
		if (lookup_prepare(lookup, *event))
			return -1;
		encode_event(&lookup->encoder, arena, *event, found);
	}
	encodings_settle(arena, found);
	return 0;
}

int lookup_all(struct lookup *lookup)
{
	if (lookup->all.n)
		return 0;
	if (db_complete(&lookup->ctx, lookup->db, lookup->loaded))
		return -1;
	vec_each(pmu, &lookup->loaded->machine.pmus)
		if (lookup_pmu(lookup, pmu))
			return -1;
	vec_each(event, &lookup->loaded->list.events)
		encode_event(&lookup->encoder, lookup->ctx.arena, *event, &lookup->all);
	encodings_settle(lookup->ctx.arena, &lookup->all);
	return 0;
}
