// SPDX-License-Identifier: GPL-2.0-only
#include "tree/owned.h"

#include <errno.h>
#include <lzma.h>
#include <unistd.h>

#include "os/workdir.h"

const char *const manifest_anchors[NR_ANCHORS] = { "devices", "bus", "" };

/* Reads up to @size bytes of what the entry should be. Gives -1 with errno set, or the count. */
static ssize_t read_entry(const char *path, enum entry_kind kind, char *found, size_t size)
{
	ssize_t length;
	int fd;

	if (kind == ENTRY_LINK)
		return readlink(path, found, size);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -1;
	length = read(fd, found, size);
	close(fd);
	return length;
}

/* Notes the entry as ours if it is still as it was written. */
static int claim(struct ctx *ctx, const char *root, const char *dir, struct entry *entry,
		 struct map *ours)
{
	static const mode_t modes[NR_ENTRY_KINDS] = {
		[ENTRY_DIR] = S_IFDIR, [ENTRY_FILE] = S_IFREG, [ENTRY_LINK] = S_IFLNK
	};
	const char *relative = path_join(ctx->arena, dir, entry_path(ctx->arena, entry)),
		   *path = path_join(ctx->arena, root, relative);
	const char *expected = entry->kind == ENTRY_FILE ?
				       arena_printf(ctx->arena, "%s\n", entry->text) :
				       entry->text;
	const size_t size = strlen(expected);
	char *found = arena_raw(ctx->arena, size + 1);
	ssize_t length = 0;
	struct stat st;

	if (lstat(path, &st))
		return errno == ENOENT || errno == ENOTDIR ? 0 : diag_errno(ctx, path, "read");
	if ((st.st_mode & S_IFMT) != modes[entry->kind])
		return 0;
	if (entry->kind != ENTRY_DIR)
		length = read_entry(path, entry->kind, found, size + 1);
	if (length < 0)
		return diag_errno(ctx, path, "read");
	if ((size_t)length == size && !memcmp(found, expected, size))
		*map_slot(ctx->arena, ours, relative) = entry;
	return 0;
}

int owned_claim(struct ctx *ctx, const char *root, const char *dir, const struct entries *entries,
		struct map *ours)
{
	vec_each(entry, entries)
		if (claim(ctx, root, dir, entry, ours))
			return -1;
	return 0;
}

bool owned_is_marked(struct arena *arena, const char *dir)
{
	char start[sizeof(MARKER_START)] = {};

	return read_entry(path_join(arena, dir, MARKER_FILE), ENTRY_FILE, start,
			  strlen(MARKER_START)) > 0 &&
	       !strcmp(start, MARKER_START);
}

/* Claims the file @name in @dir/@anchor, if there is one, and what it lists. */
static int claim_listed(struct ctx *ctx, const struct survey *survey, const char *dir,
			const char *anchor, const char *name, struct record *manifest,
			struct map *ours)
{
	struct arena *arena = ctx->arena;
	const char *holder = path_join(arena, dir, anchor), *path = path_join(arena, holder, name);

	*manifest = (struct record){};
	if (!map_get(&survey->by_path, path))
		return 0;
	map_add(arena, ours, path);
	if (record_read(ctx, path_join(arena, survey->root, holder), name, manifest))
		return -1;
	return owned_claim(ctx, survey->root, dir, &manifest->entries, ours);
}

/* To keep its files would mix old aliases with new, and to remove them could lose the user's. */
static int refuse_unrecorded(struct ctx *ctx, const struct survey *survey, const char *dir,
			     const struct map *ours)
{
	vec_each(node, &survey->nodes)
		if (!S_ISDIR(node->mode) && (!*dir || path_within(node->path, dir)) &&
		    !map_get(ours, node->path))
			return diag_error(
				ctx,
				IN_FILE(*dir ? path_join(ctx->arena, survey->root, dir) :
					       survey->root),
				"this tree has no record of its files, as release 0.1.0 kept none; take out what is yours and remove it, once");
	return 0;
}

static int claim_tree(struct ctx *ctx, const struct survey *survey, const char *dir,
		      struct map *ours)
{
	struct record manifest;
	bool described = false;

	map_add(ctx->arena, ours, path_join(ctx->arena, dir, MARKER_FILE));
	for (size_t i = 0; i < NR_ANCHORS; i++) {
		if (claim_listed(ctx, survey, dir, manifest_anchors[i], MANIFEST_FILE, &manifest,
				 ours))
			return -1;
		described |= manifest.described;
	}
	if (!described && !map_get(&survey->by_path, path_join(ctx->arena, dir, FILES_FILE)) &&
	    refuse_unrecorded(ctx, survey, dir, ours))
		return -1;
	return claim_listed(ctx, survey, dir, "", FILES_FILE, &manifest, ours);
}

int owned_in_output(struct ctx *ctx, const struct survey *survey, struct map *ours)
{
	struct arena *arena = ctx->arena;

	if (!owned_is_marked(arena, survey->root))
		return 0;
	if (claim_tree(ctx, survey, "", ours))
		return -1;
	/* Under "generate --all" each model's directory is a tree with a record of its own. */
	vec_each(node, &survey->nodes)
		if (S_ISDIR(node->mode) && map_get(ours, node->path) &&
		    map_get(&survey->by_path, path_join(arena, node->path, MARKER_FILE)) &&
		    claim_tree(ctx, survey, node->path, ours))
			return -1;
	return 0;
}

static const char *checksum(struct arena *arena, struct bytes content)
{
	return arena_printf(arena, "%016" PRIx64,
			    lzma_crc64((const uint8_t *)content.data, content.size, 0));
}

/* *@sum is NULL when there is no such file. */
static int sum_of_file(struct ctx *ctx, const char *path, const char **sum)
{
	struct bytes content;

	*sum = NULL;
	if (!path_exists(path))
		return 0;
	if (file_read(ctx, path, LIMIT_FILE_BYTES, &content))
		return -1;
	*sum = checksum(ctx->arena, content);
	return 0;
}

static void add_sum(struct arena *arena, struct record *sums, const char *name, const char *sum)
{
	entries_add(arena, &sums->entries, ENTRY_FILE,
		    strchr(name, '/') ? path_dir(arena, name) : "", path_base(name), sum);
}

int owned_put_files(struct ctx *ctx, const char *dir, const struct named_files *files, bool whole)
{
	struct arena *arena = ctx->arena;
	struct record before, after = {};
	struct map ours = {}, wanted = {};
	struct strings stale = {};
	const char *sum;

	if (record_read(ctx, dir, SUMS_FILE, &before))
		return -1;
	vec_each(file, files)
		map_add(arena, &wanted, file->name);
	vec_each(entry, &before.entries) {
		const char *name = entry_path(arena, entry);

		if (sum_of_file(ctx, path_join(arena, dir, name), &sum))
			return -1;
		if (!text_same(sum, entry->text) || !map_add(arena, &ours, name) ||
		    map_get(&wanted, name))
			continue;
		if (whole)
			vec_push(arena, &stale, path_join(arena, dir, name));
		else
			add_sum(arena, &after, name, sum);
	}
	vec_each(file, files) {
		const char *path = path_join(arena, dir, file->name),
			   *new_sum = checksum(arena, file->content);

		if (sum_of_file(ctx, path, &sum))
			return -1;
		if (sum && strcmp(sum, new_sum) != 0 && !map_get(&ours, file->name))
			return diag_error(
				ctx, IN_FILE(path),
				"not replacing a file that pmutree did not write, or that has changed since; %s",
				whole ? "write to a new folder, and copy its files here" :
					"to replace it, name the file itself with -o");
		/* In a kernel's folder, a file that was there before must not become ours. */
		if (sum && !map_get(&ours, file->name) && whole)
			continue;
		add_sum(arena, &before, file->name, new_sum);
		add_sum(arena, &after, file->name, new_sum);
	}
	/*
	 * Both sums stand while the files change, so that they are ours wherever a run is killed.
	 */
	if (record_replace(ctx, dir, SUMS_FILE, &before))
		return -1;
	vec_each(file, files)
		if (file_replace(ctx, path_join(arena, dir, file->name), file->content))
			return -1;
	vec_each(path, &stale)
		if (unlink(*path))
			return diag_errno(ctx, *path, "remove");
	return record_replace(ctx, dir, SUMS_FILE, &after);
}
