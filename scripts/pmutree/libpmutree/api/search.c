// SPDX-License-Identifier: LGPL-2.1-only
/* The calls that go through every event. */
#include <errno.h>

#include "api/handle.h"
#include "encode/attr.h"
#include "encode/decode.h"
#include "util/text.h"

struct search {
	struct pmutree *db;
	const char *glob;
	const struct perf_event_attr *attr;
	char ***names;
};

/* Copies sorted names, each once, into one block with the array. */
static int hand_over(const struct strings *found, char ***names)
{
	size_t size = (found->n + 1) * sizeof(char *), count = 0;
	char **array, *end;

	vec_each(name, found)
		size += strlen(*name) + 1;
	array = malloc(size);
	if (!array)
		out_of_memory();
	end = (char *)(array + found->n + 1);
	vec_each(name, found) {
		if (count && !strcmp(*name, array[count - 1]))
			continue;
		array[count++] = end;
		end = stpcpy(end, *name) + 1;
	}
	array[count] = NULL;
	*names = array;
	return (int)count;
}

static int find_names(struct arena *scratch, struct lookup *lookup, struct strings *found)
{
	struct arena *arena = lookup->ctx.arena;
	struct map seen = {};

	if (lookup_all(lookup))
		return -1;
	vec_each(encoding, &lookup->all) {
		if ((*encoding)->encoded && !(*encoding)->left_out) {
			vec_push(arena, found, (*encoding)->name);
			map_add(scratch, &seen, (*encoding)->name);
		}
	}
	vec_each(pmu, &lookup->loaded->machine.pmus) {
		struct resolved resolved;
		struct strings names;

		if (driver_alias_names(lookup, scratch, pmu, &names))
			return -1;
		/* An alias that is known to be wrong does not resolve. */
		vec_each(name, &names)
			if (map_add(scratch, &seen, *name) &&
			    !resolve(MUTED(scratch), lookup, *name, &resolved))
				vec_push(arena, found, *name);
	}
	vec_sort(found, text_compare);
	return 0;
}

static int list(struct ctx *ctx, struct lookup *lookup, void *data)
{
	const struct search *search = data;
	struct strings *all = &search->db->state.names, found = {};

	if (!all->n && find_names(ctx->arena, lookup, all))
		return -1;
	if (!search->glob)
		return hand_over(all, search->names);
	vec_each(name, all)
		if (text_glob(search->glob, *name))
			vec_push(ctx->arena, &found, *name);
	return hand_over(&found, search->names);
}

static const struct pmu *pmu_of_type(const struct lookup *lookup, uint64_t type)
{
	const struct pmus *pmus = &lookup->loaded->machine.pmus;

	vec_each(pmu, pmus)
		if (pmu->type == type)
			return pmu;
	vec_each(pmu, pmus)
		if (type == PERF_TYPE_RAW && pmu->core && lookup_cores(lookup) == 1)
			return pmu;
	return NULL;
}

static const char *qualified(struct arena *arena, const struct pmu *pmu, const char *name)
{
	return arena_printf(arena, "%s/%s/", pmu->name, name);
}

static void add_generic(struct arena *arena, const struct lookup *lookup,
			const struct perf_event_attr *attr, struct strings *found)
{
	const uint64_t core_type = attr->config >> PERF_PMU_TYPE_SHIFT;
	const struct pmu *core = core_type ? pmu_of_type(lookup, core_type) : NULL;
	const char *name = generic_name(
		arena, (struct generic){ attr->type, attr->config & PERF_HW_EVENT_MASK });

	if (name && core && core->core && attr->type != PERF_TYPE_SOFTWARE)
		vec_push(arena, found, qualified(arena, core, name));
	else if (name && !core_type)
		vec_push(arena, found, name);
}

static int decode(struct ctx *ctx, struct lookup *lookup, void *data)
{
	const struct search *search = data;
	struct decoding decoding = {};
	struct strings found = {};
	uint64_t config[NR_CONFIG_WORDS];
	const struct pmu *pmu;

	/* This also reads each PMU's type. */
	if (lookup_all(lookup))
		return -1;
	add_generic(ctx->arena, lookup, search->attr, &found);
	pmu = pmu_of_type(lookup, search->attr->type);
	for (uint32_t word = 0; word < NR_CONFIG_WORDS; word++)
		config[word] = attr_config(search->attr, word);
	if (pmu && decode_config(lookup, ctx->arena, pmu, config, &decoding))
		return -1;
	vec_each(encoding, &decoding.found)
		if (!(*encoding)->left_out && !terms_parameter(&(*encoding)->terms))
			vec_push(ctx->arena, &found, qualified(ctx->arena, pmu, (*encoding)->name));
	vec_sort(&found, text_compare);
	return hand_over(&found, search->names);
}

int pmutree_list(struct pmutree *db, const char *glob, char ***names)
{
	if (!names)
		return handle_refuse(EINVAL, "there is no place for the names");
	*names = NULL;
	return handle_call(db, NULL, list, &(struct search){ db, glob, NULL, names });
}

int pmutree_decode(struct pmutree *db, const struct perf_event_attr *attr, char ***names)
{
	if (!names || !attr)
		return handle_refuse(EINVAL, "the attr or the place for the names is NULL");
	*names = NULL;
	return handle_call(db, NULL, decode, &(struct search){ db, NULL, attr, names });
}
