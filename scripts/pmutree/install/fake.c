// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changes a fake sysfs. The directory that holds all the changes, its anchor, is staged anew with
 * the manifest in it. The anchor is below the root where it can be, so that most of the tree is
 * not touched.
 */
#include <unistd.h>

#include "install/install.h"
#include "tree/owned.h"
#include "tree/stage.h"
#include "tree/write.h"

int fake_open(struct ctx *ctx, const char *path, struct fake *fake)
{
	*fake = (struct fake){ .path = path, .root = path };
	if (dir_lock(ctx, path, &fake->lock))
		return -1;
	if (fake->lock < 0)
		return 0;
	fake->root = path_real(ctx->arena, path);
	if (!fake->root)
		return diag_errno(ctx, path, "open");
	for (size_t i = 0; i < NR_ANCHORS && !fake->anchor; i++) {
		const char *dir = path_join(ctx->arena, path, manifest_anchors[i]);

		if (!path_exists(path_join(ctx->arena, dir, MANIFEST_FILE)))
			continue;
		fake->anchor = manifest_anchors[i];
		if (record_read(ctx, dir, MANIFEST_FILE, &fake->old))
			return -1;
	}
	return owned_claim(ctx, path, "", &fake->old.entries, &fake->ours);
}

void fake_close(struct fake *fake)
{
	if (fake->lock >= 0)
		close(fake->lock);
}

bool fake_needs_machine(struct ctx *ctx, const struct fake *fake)
{
	struct dir_entries entries;

	return fake->lock < 0 || fake->old.described ||
	       (!dir_list(ctx, fake->root, &entries) &&
		(!entries.n || (entries.n == 1 && !strcmp(entries.v[0].name, "lost+found"))));
}

static bool all_within(const struct entries *entries, const char *anchor)
{
	vec_each(entry, entries)
		if (*anchor && !path_within(entry->dir, anchor))
			return false;
	return true;
}

static const char *choose_anchor(const struct fake *fake, const struct record *manifest)
{
	for (size_t i = 0; *manifest_anchors[i]; i++)
		if ((!fake->anchor || fake->anchor == manifest_anchors[i]) &&
		    all_within(&manifest->entries, manifest_anchors[i]) &&
		    all_within(&fake->old.entries, manifest_anchors[i]))
			return manifest_anchors[i];
	return "";
}

static int add_entries(struct ctx *ctx, const struct outdir *out, const char *anchor,
		       const struct record *manifest, const char *text)
{
	const size_t skip = strlen(anchor);
	struct entries entries = {};

	vec_each(entry, &manifest->entries)
		entries_add(ctx->arena, &entries, entry->kind,
			    entry->dir + skip + (skip && entry->dir[skip]), entry->name,
			    entry->text);
	entries_add(ctx->arena, &entries, ENTRY_FILE, "", MANIFEST_FILE, entries.n ? text : NULL);
	return write_entries(ctx, out, &entries);
}

/* Drops each new entry whose path is taken by a file that pmutree did not write. */
static void yield_to_others(struct ctx *ctx, const struct fake *fake, struct entries *entries)
{
	struct map changed = {};
	size_t kept = 0;
	struct stat st;

	vec_each(entry, &fake->old.entries) {
		const char *relative = entry_path(ctx->arena, entry),
			   *path = path_join(ctx->arena, fake->path, relative);

		if (!map_get(&fake->ours, relative) && !lstat(path, &st) &&
		    map_add(ctx->arena, &changed, relative))
			diag_warning(ctx, IN_FILE(path),
				     "changed since it was installed, so it is left as it is");
	}
	vec_each(entry, entries) {
		const char *relative = entry_path(ctx->arena, entry),
			   *path = path_join(ctx->arena, fake->path, relative);

		if (fake->lock < 0 || entry->kind != ENTRY_FILE || map_get(&fake->ours, relative) ||
		    lstat(path, &st))
			entries->v[kept++] = *entry;
		else if (!map_get(&changed, relative))
			diag_warning(ctx, IN_FILE(path),
				     "not from the last install, so it is left as it is");
	}
	entries->n = kept;
}

/* The files of the last install that are unchanged, relative to the new anchor. */
static struct map ours_below(struct arena *arena, const struct fake *fake, const char *anchor)
{
	const size_t skip = strlen(anchor) + (*anchor != '\0');
	struct map ours = {};

	vec_each(entry, &fake->old.entries)
		if (map_get(&fake->ours, entry_path(arena, entry)))
			map_add(arena, &ours, entry_path(arena, entry) + skip);
	if (fake->anchor)
		map_add(arena, &ours, path_join(arena, fake->anchor, MANIFEST_FILE) + skip);
	return ours;
}

int fake_apply(struct ctx *ctx, struct fake *fake, struct record *manifest)
{
	const char *anchor = choose_anchor(fake, manifest), *text;
	const char *target = path_join(ctx->arena, fake->path, anchor);
	const struct map ours = ours_below(ctx->arena, fake, anchor);
	struct stage stage = { .ours = fake->lock >= 0 ? &ours : NULL };

	for (size_t i = 0; i < NR_ANCHORS; i++)
		stage_clean(ctx, path_join(ctx->arena, fake->path, manifest_anchors[i]));
	yield_to_others(ctx, fake, &manifest->entries);
	text = record_text(ctx->arena, MANIFEST_FILE, manifest);
	if (fake->ours.n == fake->old.entries.n &&
	    !strcmp(text, record_text(ctx->arena, MANIFEST_FILE, &fake->old)))
		return 0;
	if (strlen(text) >= LIMIT_FILE_BYTES)
		return diag_error(ctx, IN_FILE(fake->path),
				  "the manifest would be larger than the limit of %d MiB",
				  LIMIT_FILE_BYTES >> 20);
	vec_each(entry, &manifest->entries)
		if (text_has_control(entry->dir))
			return diag_error(ctx,
					  IN_FILE(path_join(ctx->arena, fake->path, entry->dir)),
					  "a manifest can name only paths of printable UTF-8");
	if (*anchor &&
	    !text_same(path_real(ctx->arena, target), path_join(ctx->arena, fake->root, anchor)))
		return diag_error(ctx, IN_FILE(target), "not following a link");
	if (stage_begin(ctx, &stage, target) ||
	    stage_end(ctx, &stage, add_entries(ctx, &stage.out, anchor, manifest, text)))
		return -1;
	/* It stays if others have put something there. */
	if (fake->old.made_root && !manifest->entries.n && !path_holds_cwd(ctx->arena, fake->root))
		rmdir(fake->root);
	return 0;
}
