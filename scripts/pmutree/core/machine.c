// SPDX-License-Identifier: GPL-2.0-only
#include "core/machine.h"

#include <ctype.h>

#include "core/list.h"
#include "util/file.h"
#include "util/text.h"

struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
	vec_each(pmu, pmus)
		if (!strcmp(pmu->name, name))
			return pmu;
	return NULL;
}

void pmus_put(struct arena *arena, struct pmus *pmus, const struct pmu *pmu)
{
	struct pmu *earlier = pmus_find(pmus, pmu->name);

	if (earlier)
		*earlier = *pmu;
	else
		vec_push(arena, pmus, *pmu);
}

void pmu_add_kernel_event(struct arena *arena, struct pmu *pmu, struct attribute file)
{
	char *alias = text_lower(arena, file.name);

	vec_push(arena, &pmu->kernel_events, file);
	/* A stray NAME.scale would attach itself to our NAME, so it takes the name too. */
	alias[strlen(alias) - name_attribute_length(alias)] = '\0';
	map_add(arena, &pmu->kernel_names, alias);
}

void pmu_disown(struct arena *arena, struct pmu *pmu, const struct map *ours, const char *dir)
{
	const struct attributes all = pmu->kernel_events;

	pmu->kernel_events = (struct attributes){};
	pmu->kernel_names = (struct map){};
	vec_each(file, &all)
		if (!map_get(ours, path_join(arena, dir, file->name)))
			pmu_add_kernel_event(arena, pmu, *file);
}

/* @after_digit: uncore_cbox_10 is no instance of uncore_cbox_1, although perf thinks so. */
static bool is_instance_number(const char *rest, bool after_digit)
{
	if (*rest != '_')
		return !*rest || (!after_digit && text_only(rest, DIGITS));
	/* An address, as in ali_drw_21000, is too long to be a word like the "cf" of cpum_cf. */
	return text_only(rest + 1, DIGITS) || (text_only(rest + 1, HEX_DIGITS) && strlen(rest) > 3);
}

bool pmu_name_matches(const char *name, const char *instance)
{
	const size_t length = strcspn(name, ",");

	if (!length || strncmp(name, instance, length) != 0)
		return false;
	instance += length;
	if (!name[length])
		return is_instance_number(instance, isdigit((uint8_t)name[length - 1]));
	instance += strspn(instance, DIGITS);
	return *instance == '_' && pmu_name_matches(name + length + 1, instance + 1);
}
