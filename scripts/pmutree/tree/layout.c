// SPDX-License-Identifier: GPL-2.0-only
/* The layout of a sysfs tree. */
#include "tree/write.h"

static void add_attribute(struct arena *arena, struct entries *entries, const char *dir,
			  const struct encoding *alias, const char *suffix, const char *text)
{
	if (text)
		entries_add(arena, entries, ENTRY_FILE, dir,
			    arena_printf(arena, "%s.%s", alias->name, suffix), text);
}

void alias_entries(struct arena *arena, const struct encoding *alias, const char *dir,
		   struct entries *entries)
{
	const struct event *event = alias->event;

	entries_add(arena, entries, ENTRY_FILE, dir, alias->name, alias->text);
	add_attribute(arena, entries, dir, alias, "scale", event->scale);
	add_attribute(arena, entries, dir, alias, "unit", event->unit);
	add_attribute(arena, entries, dir, alias, "per-pkg", event->per_pkg ? "1" : NULL);
	add_attribute(arena, entries, dir, alias, "snapshot", event->snapshot ? "1" : NULL);
}

struct planner {
	struct arena *arena;
	const struct tree *tree;
	struct entries *entries;
	struct map dirs;
	/* The PMUs that have an events/ of their own, by its first file. */
	struct map owners;
};

static const char *need_dir(struct planner *planner, const char *path)
{
	return entries_need_dir(planner->arena, planner->entries, &planner->dirs, path);
}

static void add_files(struct planner *planner, const char *dir, const struct attributes *files)
{
	vec_each(file, files) {
		const char *path = path_join(planner->arena, dir, file->name);

		entries_add(planner->arena, planner->entries, ENTRY_FILE,
			    need_dir(planner, path_dir(planner->arena, path)), path_base(path),
			    file->text);
	}
}

static bool same_kernel_events(const struct attributes *a, const struct attributes *b)
{
	for (size_t i = 0; a->n == b->n && a->v != b->v && i < a->n; i++)
		if (strcmp(a->v[i].name, b->v[i].name) != 0 ||
		    !text_same(a->v[i].text, b->v[i].text))
			return false;
	return a->n == b->n;
}

bool tree_same_events(const struct tree *tree, size_t one, size_t other)
{
	const struct encodings *ours = &tree->placed[one], *theirs = &tree->placed[other];
	const struct pmu *a = &tree->machine->pmus.v[one], *b = &tree->machine->pmus.v[other];

	if (ours->n != theirs->n ||
	    (ours->n && memcmp(ours->v, theirs->v, ours->n * sizeof(struct encoding *)) != 0))
		return false;
	return ours->n ? same_kernel_events(&a->kernel_events, &b->kernel_events) :
			 a->kernel_events.n && a->kernel_events.v == b->kernel_events.v;
}

static void add_events(struct planner *planner, const char *dir, size_t index)
{
	const struct tree *tree = planner->tree;
	const struct encodings *placed = &tree->placed[index];
	const struct pmu *pmus = tree->machine->pmus.v;
	struct arena *arena = planner->arena;
	VEC(size_t) *owners;

	if (!placed->n && !pmus[index].kernel_events.n)
		return;
	owners = map_zeroed(arena, &planner->owners,
			    map_key_of(arena, placed->n ? (void *)placed->v[0] : NULL),
			    sizeof(*owners));
	vec_each(earlier, owners) {
		if (tree_same_events(tree, *earlier, index)) {
			entries_add(arena, planner->entries, ENTRY_LINK, dir, "events",
				    arena_printf(arena, "../%s/events", pmus[*earlier].name));
			return;
		}
	}
	vec_push(arena, owners, index);
	dir = need_dir(planner, path_join(arena, dir, "events"));
	add_files(planner, dir, &pmus[index].kernel_events);
	vec_each(alias, placed)
		alias_entries(arena, *alias, dir, planner->entries);
}

struct format tree_format(struct arena *arena, const struct tree *tree, size_t index)
{
	const struct format *own = tree->machine->pmus.v[index].format;
	struct format format = { own->v, own->n, own->n };

	for (uint32_t word = 0; tree->placed[index].n && word < tree->words; word++)
		if (format_find(own, field_of_word(word)->name) == field_of_word(word))
			vec_push(arena, &format, *field_of_word(word));
	return format;
}

static void add_pmu(struct planner *planner, size_t index)
{
	const struct pmu *pmu = &planner->tree->machine->pmus.v[index];
	struct entries *entries = planner->entries;
	struct arena *arena = planner->arena;
	const char *dir = need_dir(planner, path_join(arena, "devices", pmu->name));
	const char *format = path_join(arena, dir, "format");
	const struct format fields = tree_format(arena, planner->tree, index);

	entries_add(arena, entries, ENTRY_FILE, dir, "type",
		    arena_printf(arena, "%" PRIu32, pmu->type));
	entries_add(arena, entries, ENTRY_FILE, dir, "cpumask", pmu->cpumask);
	entries_add(arena, entries, ENTRY_FILE, dir, "cpus", pmu->cpus);
	entries_add(arena, entries, ENTRY_FILE, dir, "identifier", pmu->identifier);
	add_files(planner, dir, &pmu->others);
	vec_each(field, &fields)
		entries_add(arena, entries, ENTRY_FILE, need_dir(planner, format), field->name,
			    field->text);
	add_events(planner, dir, index);
}

struct entries tree_entries(struct arena *arena, const struct tree *tree, const char *model,
			    const char *cpuid)
{
	struct entries entries = {};
	struct planner planner = { .arena = arena, .tree = tree, .entries = &entries };

	entries_add(arena, &entries, ENTRY_FILE, "", MARKER_FILE,
		    record_text(arena, MARKER_FILE,
				&(struct record){ .model = model, .cpuid = cpuid }));
	add_files(&planner, need_dir(&planner, "devices/system/cpu"), &tree->machine->cpu_files);
	for (size_t i = 0; i < tree->machine->pmus.n; i++)
		add_pmu(&planner, i);
	need_dir(&planner, PMU_DEVICES);
	vec_each(pmu, &tree->machine->pmus)
		entries_add(arena, &entries, ENTRY_LINK, PMU_DEVICES, pmu->name,
			    path_join(arena, "../../../devices", pmu->name));
	return entries;
}
