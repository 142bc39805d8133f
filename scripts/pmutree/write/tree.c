// SPDX-License-Identifier: GPL-2.0-only
#include "util/text.h"
#include "write/write.h"

static void add_file(struct arena *arena, const struct alias *alias, const char *suffix,
		     const char *text, struct attributes *files)
{
	if (text)
		vec_push(arena, files,
			 (struct attribute){ arena_printf(arena, "%s.%s", alias->name, suffix),
					     text });
}

void alias_files(struct arena *arena, const struct alias *alias, struct attributes *files)
{
	const struct event *event = alias->event;

	vec_push(arena, files, (struct attribute){ alias->name, alias->text });
	add_file(arena, alias, "scale", event->scale, files);
	add_file(arena, alias, "unit", event->unit, files);
	add_file(arena, alias, "per-pkg", event->per_pkg ? "1" : NULL, files);
	add_file(arena, alias, "snapshot", event->snapshot ? "1" : NULL, files);
}

static int write_files(struct ctx *ctx, const struct outdir *parent, const char *name,
		       const struct attributes *files)
{
	struct outdir dir;
	int err = outdir_make(ctx, parent, name, &dir);

	for (size_t i = 0; !err && i < files->n; i++)
		err = outdir_line(ctx, &dir, files->v[i].name, files->v[i].text);
	outdir_close(&dir);
	return err;
}

static bool same_events(const struct tree *tree, size_t one, size_t other)
{
	const struct attributes *a = &tree->machine->pmus.v[one].kernel_events;
	const struct attributes *b = &tree->machine->pmus.v[other].kernel_events;
	const struct aliases *ours = &tree->placed[one], *theirs = &tree->placed[other];

	if (!ours->n || ours->n != theirs->n || a->n != b->n ||
	    memcmp(ours->v, theirs->v, ours->n * sizeof(struct alias *)) != 0)
		return false;
	for (size_t i = 0; i < a->n; i++)
		if (strcmp(a->v[i].name, b->v[i].name) != 0 ||
		    !text_same(a->v[i].text, b->v[i].text))
			return false;
	return true;
}

static int write_events(struct ctx *ctx, const struct outdir *dir, const struct tree *tree,
			size_t index)
{
	const struct pmu *pmus = tree->machine->pmus.v;
	struct attributes files = {};

	for (size_t earlier = 0; earlier < index; earlier++)
		if (same_events(tree, earlier, index))
			return outdir_link(
				ctx, dir, "events",
				arena_printf(ctx->arena, "../%s/events", pmus[earlier].name));
	vec_each(file, &pmus[index].kernel_events)
		vec_push(ctx->arena, &files, *file);
	vec_each(alias, &tree->placed[index])
		alias_files(ctx->arena, *alias, &files);
	return files.n ? write_files(ctx, dir, "events", &files) : 0;
}

static int write_attributes(struct ctx *ctx, const struct outdir *dir, const struct pmu *pmu)
{
	const struct attribute own[] = {
		{ "type", arena_printf(ctx->arena, "%" PRIu32, pmu->type) },
		{ "cpumask", pmu->cpumask },
		{ "cpus", pmu->cpus },
		{ "identifier", pmu->identifier },
	};
	struct attributes fields = {};

	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		if (own[i].text && outdir_line(ctx, dir, own[i].name, own[i].text))
			return -1;
	vec_each(file, &pmu->others)
		if (outdir_line(ctx, dir, file->name, file->text))
			return -1;
	vec_each(field, pmu->format)
		vec_push(ctx->arena, &fields, (struct attribute){ field->name, field->text });
	return fields.n ? write_files(ctx, dir, "format", &fields) : 0;
}

static int write_pmu(struct ctx *ctx, const struct outdir *devices, const struct outdir *bus,
		     const struct tree *tree, size_t index)
{
	const struct pmu *pmu = &tree->machine->pmus.v[index];
	struct outdir dir;
	int err = 0;

	if (outdir_make(ctx, devices, pmu->name, &dir) || write_attributes(ctx, &dir, pmu) ||
	    write_events(ctx, &dir, tree, index) ||
	    outdir_link(ctx, bus, pmu->name,
			arena_printf(ctx->arena, "../../../devices/%s", pmu->name)))
		err = -1;
	outdir_close(&dir);
	return err;
}

int write_marker(struct ctx *ctx, const struct outdir *root, const char *model, const char *cpuid)
{
	const char *text = "pmutree-tree: 1";

	if (model)
		text = arena_printf(ctx->arena, "%s\nmodel: %s", text,
				    text_visible(ctx->arena, model));
	if (cpuid)
		text = arena_printf(ctx->arena, "%s\ncpuid: %s", text,
				    text_visible(ctx->arena, cpuid));
	return outdir_line(ctx, root, STAGE_MARKER, text);
}

int write_tree(struct ctx *ctx, const struct outdir *root, const struct tree *tree,
	       const char *model, const char *cpuid)
{
	struct outdir devices = { .fd = -1 }, bus = { .fd = -1 };
	int err = 0;

	if (write_marker(ctx, root, model, cpuid) || outdir_make(ctx, root, "devices", &devices) ||
	    outdir_make(ctx, root, PMU_DEVICES, &bus) ||
	    write_files(ctx, &devices, "system/cpu", &tree->machine->cpu_files))
		err = -1;
	for (size_t i = 0; !err && i < tree->machine->pmus.n; i++)
		err = write_pmu(ctx, &devices, &bus, tree, i);
	outdir_close(&devices);
	outdir_close(&bus);
	return err;
}
