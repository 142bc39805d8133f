// SPDX-License-Identifier: GPL-2.0-only
#include "install/perf.h"

#include "util/text.h"

/* No list of perf's has a name that starts so. */
#define SECOND_NAME "pmutree_"

/* Whether the word is something of the machine's own: a PMU, a term, or a kernel's alias. */
static bool is_machines(const struct machine *machine, const struct perf_name *name)
{
	vec_each(pmu, &machine->pmus)
		if (map_get(&pmu->kernel_names, name->name) ||
		    (name->in_slashes && format_find(pmu->format, name->name)))
			return true;
	return false;
}

bool perf_name_is_unknown(const struct tree *tree, const struct map *ours,
			  const struct perf_name *name)
{
	return perf_name_is_vendors(name->name) && !map_get(ours, name->name) &&
	       !name->opens_slashes && !is_machines(tree->machine, name);
}

/* The machine may have an alias of that name from an install, made before the correction. */
static bool is_shadowed(const struct alias *alias)
{
	return alias->left_out == REASON_KERNEL_HAS && alias->event->listed;
}

static void add_second_name(struct arena *arena, struct tree *tree, const struct alias *alias)
{
	struct alias *twin = arena_copy(arena, alias, sizeof(*alias));

	twin->name = arena_printf(arena, SECOND_NAME "%s", text_lower(arena, alias->name));
	vec_each(pmu, &alias->group->pmus)
		vec_push(arena, &tree->placed[*pmu - tree->machine->pmus.v], twin);
}

/* The event keeps its own name in perf's output. */
static const char *renamed(struct arena *arena, const char *word, const struct perf_name *name)
{
	const char *rest = word + name->start + name->length;
	const char *label = name->is_named ? "" :
					     arena_printf(arena, "name=%.*s", (int)name->length,
							  word + name->start);
	const char *head =
		arena_printf(arena, "%.*s" SECOND_NAME "%s", (int)name->start, word, name->name);

	if (name->in_slashes)
		return arena_printf(arena, "%s%s%s%s", head, *label ? "," : "", label, rest);
	if (name->opens_slashes)
		return arena_printf(arena, "%s/%s%s%s", head, label,
				    *label && rest[1] != '/' ? "," : "", rest + 1);
	return arena_printf(arena, "%s/%s/%s", head, label, rest + (*rest == ':'));
}

void perf_prefer_aliases(struct arena *arena, const struct perf_command *perf, struct tree *tree,
			 struct strings *command)
{
	bool needs_second_names = perf->has_metrics || !perf->direct;
	struct map asked = {}, named = {};
	struct aliases ours = {};

	vec_each(name, &perf->names)
		map_add(arena, &asked, name->name);
	vec_each(alias, &tree->aliases) {
		const char *lower = text_lower(arena, (*alias)->name);

		if (!map_get(&asked, lower) || ((*alias)->left_out && !is_shadowed(*alias)))
			continue;
		map_add(arena, &named, lower);
		vec_push(arena, &ours, *alias);
		needs_second_names |= is_shadowed(*alias);
	}
	vec_each(name, &perf->names)
		needs_second_names |= perf_name_is_unknown(tree, &named, name);
	if (!ours.n)
		return;
	if (!needs_second_names) {
		setenv("PERF_CPUID", NO_PERF_CPUID, true);
		return;
	}
	vec_each(alias, &ours)
		add_second_name(arena, tree, *alias);
	/* From the end, so that the places of earlier names stay true. */
	for (size_t i = perf->names.n; i--;) {
		const struct perf_name *name = &perf->names.v[i];

		if (map_get(&named, name->name))
			command->v[name->word] = renamed(arena, command->v[name->word], name);
	}
}
