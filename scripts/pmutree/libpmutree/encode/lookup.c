// SPDX-License-Identifier: LGPL-2.1-only
#include "encode/lookup.h"

struct lookup lookup_of(struct ctx *ctx, const struct db *db, struct loaded *loaded,
			struct sysfs_reader *sysfs)
{
	struct lookup lookup = {
		ctx, db, loaded, sysfs, { ctx->arena, &db->registry.rules, &loaded->machine }
	};

	if (db->correcting == CORRECT_ALL)
		lookup.encoder.cpuid = loaded->model.cpuid;
	return lookup;
}

int lookup_prepare(struct lookup *lookup, const struct event *event)
{
	struct machine *machine = &lookup->loaded->machine;
	const bool is_plain = !event->compat && !event->instances;
	struct arena scratch = {};
	struct pmu_groups groups;
	int err = 0;

	if (!lookup->sysfs || (is_plain && map_get(&lookup->prepared, event->pmu)))
		return 0;
	groups = encode_find_pmus(&scratch, lookup->encoder.rules, machine, event, false,
				  &(struct encoding){});
	vec_each(group, &groups)
		vec_each(pmu, &group->pmus)
			err |= sysfs_complete(lookup->ctx, lookup->sysfs,
					      pmus_find(&machine->pmus, (*pmu)->name));
	arena_free(&scratch);
	if (!err && is_plain)
		map_add(lookup->ctx->arena, &lookup->prepared,
			arena_strdup(lookup->ctx->arena, event->pmu));
	return err;
}

int lookup_name(struct lookup *lookup, struct arena *arena, const char *name,
		struct encodings *found)
{
	struct events events = {};

	*found = (struct encodings){};
	if (db_events_named(lookup->ctx, arena, lookup->db, lookup->loaded, name, &events))
		return -1;
	vec_each(event, &events) {
		if (lookup_prepare(lookup, *event))
			return -1;
		encode_event(&lookup->encoder, arena, *event, found);
	}
	encodings_settle(arena, found);
	return 0;
}
