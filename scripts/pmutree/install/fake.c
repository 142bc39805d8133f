// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changes a fake sysfs in one step. The directory that holds all the changes, its anchor, is
 * cloned with hard links; the clone is changed, given the manifest, and swapped in. The anchor is
 * below the root where it can be, so that the root may be a mount point or someone's cwd.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "install/install.h"
#include "util/file.h"
#include "util/text.h"
#include "write/buffer.h"
#include "write/manifest.h"
#include "write/write.h"

static const char *const anchors[] = { "devices", "bus", "" };

/* The root is itself swapped at times, and a lock on the old one would guard nothing. */
static int lock_root(struct ctx *ctx, struct fake *fake)
{
	for (;;) {
		struct stat held, named;

		fake->lock = open(fake->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fake->lock < 0)
			return errno == ENOENT ? 0 : diag_errno(ctx, fake->path, "open");
		if (flock(fake->lock, LOCK_EX) || fstat(fake->lock, &held))
			return diag_errno(ctx, fake->path, "lock");
		if (!stat(fake->path, &named) && named.st_ino == held.st_ino &&
		    named.st_dev == held.st_dev)
			return 0;
		close(fake->lock);
	}
}

/* Reads up to @size bytes of what the entry should be. Gives -1 with errno set, or the count. */
static ssize_t read_entry(const char *path, enum entry_kind kind, char *found, size_t size)
{
	ssize_t length;
	int fd;

	if (kind == ENTRY_LINK)
		return readlink(path, found, size);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	length = read(fd, found, size);
	close(fd);
	return length;
}

/* Notes the entry as ours if it is still as it was written. */
static int claim(struct ctx *ctx, struct fake *fake, struct entry *entry)
{
	static const mode_t modes[NR_ENTRY_KINDS] = {
		[ENTRY_DIR] = S_IFDIR, [ENTRY_FILE] = S_IFREG, [ENTRY_LINK] = S_IFLNK
	};
	const char *relative = entry_path(ctx->arena, entry),
		   *path = path_join(ctx->arena, fake->path, relative);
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
		*map_slot(ctx->arena, &fake->ours, relative) = entry;
	return 0;
}

int fake_open(struct ctx *ctx, const char *path, struct fake *fake)
{
	*fake = (struct fake){ .path = path, .root = path };
	if (lock_root(ctx, fake))
		return -1;
	if (fake->lock < 0)
		return 0;
	fake->root = path_real(ctx->arena, path);
	if (!fake->root)
		return diag_errno(ctx, path, "open");
	for (size_t i = 0; i < ARRAY_SIZE(anchors) && !fake->anchor; i++) {
		const char *file = path_join(ctx->arena, path_join(ctx->arena, path, anchors[i]),
					     MANIFEST_FILE);

		if (!path_exists(file))
			continue;
		fake->anchor = anchors[i];
		if (read_manifest(ctx, file, &fake->old))
			return -1;
	}
	vec_each(entry, &fake->old.entries)
		if (claim(ctx, fake, entry))
			return -1;
	return 0;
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
	       (!dir_list(ctx, fake->root, &entries) && !entries.n);
}

static bool all_within(const struct entries *entries, const char *anchor)
{
	vec_each(entry, entries)
		if (*anchor && !path_within(entry->dir, anchor))
			return false;
	return true;
}

static const char *choose_anchor(const struct fake *fake, const struct manifest *manifest)
{
	for (size_t i = 0; *anchors[i]; i++)
		if ((!fake->anchor || fake->anchor == anchors[i]) &&
		    all_within(&manifest->entries, anchors[i]) &&
		    all_within(&fake->old.entries, anchors[i]))
			return anchors[i];
	return "";
}

struct cloner {
	struct ctx *ctx;
	const struct fake *fake;
};

static int clone_dir(const struct cloner *cloner, const char *relative, int to, uint32_t depth,
		     bool *empty);

static int clone_subdir(const struct cloner *cloner, const char *relative, int parent,
			uint32_t depth, bool *kept)
{
	const char *name = path_base(relative);
	const int fd = mkdirat(parent, name, 0700) ?
			       -1 :
			       openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool empty;
	int err;

	if (fd < 0)
		return diag_errno(cloner->ctx,
				  path_join(cloner->ctx->arena, cloner->fake->path, relative),
				  "copy");
	err = clone_dir(cloner, relative, fd, depth + 1, &empty);
	close(fd);
	*kept = err || !empty || !map_get(&cloner->fake->ours, relative);
	if (!*kept && unlinkat(parent, name, AT_REMOVEDIR))
		return diag_errno(cloner->ctx,
				  path_join(cloner->ctx->arena, cloner->fake->path, relative),
				  "remove");
	return err;
}

static int clone_entry(const struct cloner *cloner, const char *dir, int from, const char *name,
		       int to, uint32_t depth, bool *kept)
{
	const struct fake *fake = cloner->fake;
	struct arena *arena = cloner->ctx->arena;
	const char *relative = *dir ? path_join(arena, dir, name) : name;
	struct stat st;

	*kept = false;
	if (!strcmp(name, ".") || !strcmp(name, "..") ||
	    (!strcmp(name, MANIFEST_FILE) && text_same(dir, fake->anchor)))
		return 0;
	if (!fstatat(from, name, &st, AT_SYMLINK_NOFOLLOW) && S_ISDIR(st.st_mode))
		return clone_subdir(cloner, arena_strdup(arena, relative), to, depth, kept);
	*kept = !map_get(&fake->ours, relative);
	if (*kept && linkat(from, name, to, name, 0))
		return diag_errno(cloner->ctx, path_join(arena, fake->path, relative), "copy");
	return 0;
}

/* All but what the last install added. */
static int clone_dir(const struct cloner *cloner, const char *relative, int to, uint32_t depth,
		     bool *empty)
{
	struct ctx *ctx = cloner->ctx;
	const char *path = path_join(ctx->arena, cloner->fake->path, relative);
	DIR *dir = depth < LIMIT_NESTING ? opendir(path) : NULL;
	const struct dirent *entry;
	struct stat theirs, ours;
	int err = 0;

	*empty = true;
	if (!dir)
		return depth < LIMIT_NESTING ?
			       diag_errno(ctx, path, "read") :
			       diag_error(ctx, IN_FILE(path), "nested deeper than the limit of %d",
					  LIMIT_NESTING);
	while (!err && (errno = 0, entry = readdir(dir))) {
		bool kept;

		err = clone_entry(cloner, relative, dirfd(dir), entry->d_name, to, depth, &kept);
		*empty &= !kept;
	}
	if (!err && (errno || fstat(dirfd(dir), &theirs) || fstat(to, &ours) ||
		     ((theirs.st_uid != ours.st_uid || theirs.st_gid != ours.st_gid) &&
		      fchown(to, theirs.st_uid, theirs.st_gid)) ||
		     fchmod(to, theirs.st_mode & 07777)))
		err = diag_errno(ctx, path, "copy");
	closedir(dir);
	return err;
}

static const char *manifest_text(struct arena *arena, const struct manifest *manifest)
{
	struct buffer out = { .arena = arena };

	put(&out, "{\n\"%s\": 1,\n\"described\": %s,\n\"made-root\": %s,\n\"entries\": [",
	    MANIFEST_VERSION_KEY, manifest->described ? "true" : "false",
	    manifest->made_root ? "true" : "false");
	vec_each(entry, &manifest->entries) {
		put(&out, "%s\n[\"%s\", ", entry == manifest->entries.v ? "" : ",",
		    entry_kind_names[entry->kind]);
		put_json_string(&out, entry_path(arena, entry));
		put(&out, ", ");
		put_json_string(&out, entry->text);
		put(&out, "]");
	}
	put(&out, "\n]\n}");
	return out.data;
}

static int add_entries(struct ctx *ctx, const struct outdir *out, const char *anchor,
		       const struct manifest *manifest, const char *text)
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

static void warn_of_changes(struct ctx *ctx, const struct fake *fake)
{
	vec_each(entry, &fake->old.entries) {
		const char *relative = entry_path(ctx->arena, entry),
			   *path = path_join(ctx->arena, fake->path, relative);

		if (!map_get(&fake->ours, relative) && path_exists(path))
			diag_warning(ctx, IN_FILE(path),
				     "changed since it was installed, so it is left as it is");
	}
}

int fake_apply(struct ctx *ctx, struct fake *fake, const struct manifest *manifest)
{
	const char *anchor = choose_anchor(fake, manifest),
		   *text = manifest_text(ctx->arena, manifest);
	const char *target = path_join(ctx->arena, fake->path, anchor);
	const struct cloner cloner = { ctx, fake };
	struct stage stage;
	bool empty;

	for (size_t i = 0; i < ARRAY_SIZE(anchors); i++)
		stage_clean(ctx, path_join(ctx->arena, fake->path, anchors[i]));
	if (fake->ours.n == fake->old.entries.n &&
	    !strcmp(text, manifest_text(ctx->arena, &fake->old)))
		return 0;
	if (strlen(text) >= LIMIT_FILE_BYTES || text_utf8_length(text, strlen(text)) < strlen(text))
		return diag_error(ctx, IN_FILE(fake->path),
				  "the manifest would not be UTF-8 of at most %d MiB",
				  LIMIT_FILE_BYTES >> 20);
	if (*anchor &&
	    !text_same(path_real(ctx->arena, target), path_join(ctx->arena, fake->root, anchor)))
		return diag_error(ctx, IN_FILE(target), "not following a link");
	warn_of_changes(ctx, fake);
	if (stage_begin(ctx, &stage, target, fake->lock >= 0 ? STAGE_ANY : STAGE_OURS) ||
	    stage_end(ctx, &stage,
		      (fake->lock >= 0 && clone_dir(&cloner, anchor, stage.out.fd, 0, &empty)) ||
			      add_entries(ctx, &stage.out, anchor, manifest, text)))
		return -1;
	/* It stays if others have put something there. */
	if (fake->old.made_root && !manifest->entries.n)
		rmdir(fake->root);
	return 0;
}
