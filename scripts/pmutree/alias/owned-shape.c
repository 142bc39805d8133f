// SPDX-License-Identifier: GPL-2.0-only
/*
 * Release 0.1.0 marked a tree and did not record its files. Those are taken to be the ones that it
 * could have written: in a place that its layout has, and made in one go with the marker.
 */
#include <fnmatch.h>

#include "alias/owned.h"
#include "model/list.h"
#include "pmu/machine.h"
#include "util/file.h"
#include "util/text.h"

/* A longer pause between two files means that the later one is someone else's. */
#define PAUSE_SECONDS 5

static const char *const sysfs_files[] = {
	"devices/*/type",
	"devices/*/cpumask",
	"devices/*/cpus",
	"devices/*/identifier",
	"devices/*/alias",
	"devices/*/caps/*",
	"devices/*/format/*",
	"devices/system/cpu/online",
	"devices/system/cpu/possible",
	"devices/system/cpu/present",
	"devices/system/cpu/modalias",
	"devices/system/cpu/smt/active",
	"devices/system/cpu/cpu*/topology/*",
	"devices/system/cpu/cpu*/regs/identification/midr_el1",
};

static bool is_at(const char *glob, const char *path)
{
	return !fnmatch(glob, path, FNM_PATHNAME | FNM_PERIOD);
}

static const char *one_line(struct ctx *ctx, const char *path)
{
	char *text = file_read_text(MUTED(ctx->arena), path, LIMIT_SMALL_FILE_BYTES);

	return text && strchr(text, '\n') && !strchr(text, '\n')[1] ? text : NULL;
}

/* An alias, or a file that describes one. A copied kernel's aliases are spelt in any way. */
static bool is_event_file(struct ctx *ctx, const char *path, bool any_spelling)
{
	const char *text = one_line(ctx, path);

	if (!text || name_attribute_length(path_base(path)))
		return text;
	return any_spelling ? !!strchr(text, '=') :
			      text_glob("*=0x[0-9a-f]*", text) || strstr(text, "=?");
}

static bool has_our_shape(struct ctx *ctx, const char *top, const char *path, mode_t mode,
			  bool is_sysfs)
{
	const char *whole = path_join(ctx->arena, top, path);

	if (S_ISLNK(mode))
		return is_sysfs &&
		       (is_at(PMU_DEVICES "/*", path) || is_at("devices/*/events", path));
	if (!S_ISREG(mode))
		return false;
	if (!is_sysfs)
		return (is_at("*", path) || is_at("*/*", path)) && is_event_file(ctx, whole, false);
	for (size_t i = 0; i < ARRAY_SIZE(sysfs_files); i++)
		if (is_at(sysfs_files[i], path))
			return true;
	return is_at("devices/*/events/*", path) && is_event_file(ctx, whole, true);
}

static void claim_with_parents(struct arena *arena, const char *path, struct map *ours)
{
	while (map_add(arena, ours, path) && strchr(path, '/'))
		path = path_dir(arena, path);
}

static int by_time(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return (a->modified > b->modified) - (a->modified < b->modified);
}

void owned_by_shape(struct ctx *ctx, const struct survey *survey, const char *dir, struct map *ours)
{
	struct arena *arena = ctx->arena;
	const struct node *marker = map_get(&survey->by_path, path_join(arena, dir, MARKER_FILE));
	const bool is_sysfs = map_get(&survey->by_path, path_join(arena, dir, PMU_DEVICES));
	const char *top = path_join(arena, survey->root, dir);
	const size_t skip = strlen(dir) + (*dir != '\0');
	VEC(struct node) candidates = {};
	time_t latest = marker ? marker->modified : 0;

	vec_each(node, &survey->nodes) {
		const char *path = node->path + skip;

		if (*dir && (!path_within(node->path, dir) || !strcmp(node->path, dir)))
			continue;
		/* The models of "generate --all", and directories that may have been left empty. */
		if (!is_sysfs && !*dir && text_glob("*/*/" MARKER_FILE, path))
			claim_with_parents(arena, path_dir(arena, node->path), ours);
		else if (is_sysfs &&
			 (!strcmp(path, PMU_DEVICES) || !strcmp(path, "devices/system/cpu")))
			claim_with_parents(arena, node->path, ours);
		else if (has_our_shape(ctx, top, path, node->mode, is_sysfs))
			vec_push(arena, &candidates, *node);
	}
	vec_sort(&candidates, by_time);
	vec_each(node, &candidates) {
		if (node->modified > latest + PAUSE_SECONDS)
			break;
		latest = node->modified > latest ? node->modified : latest;
		claim_with_parents(arena, node->path, ours);
	}
}
