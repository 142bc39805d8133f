// SPDX-License-Identifier: GPL-2.0-only
#include "write/stage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/text.h"
#include "write/owned.h"

static bool is_dot_or_dots(const char *name)
{
	return !strcmp(name, ".") || !strcmp(name, "..");
}

int remove_tree(int parent, const char *name)
{
	const struct dirent *entry;
	DIR *dir;
	int fd;

	if (!unlinkat(parent, name, 0))
		return 0;
	fd = openat(parent, name, DIR_FLAGS);
	if (fd < 0)
		return -1;
	/* A copy of a real sysfs has directories that even their owner may not write. */
	if (faccessat(fd, ".", W_OK, 0))
		fchmod(fd, 0700);
	dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return -1;
	}
	while ((entry = readdir(dir)))
		if (!is_dot_or_dots(entry->d_name))
			remove_tree(fd, entry->d_name);
	closedir(dir);
	return unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_abandoned(const char *parent, const char *prefix)
{
	DIR *dir = opendir(parent);
	const struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		int fd;

		if (!text_starts(entry->d_name, prefix) ||
		    strlen(entry->d_name) != strlen(prefix) + 6)
			continue;
		fd = openat(dirfd(dir), entry->d_name, DIR_FLAGS);
		if (fd < 0)
			continue;
		if (!flock(fd, LOCK_EX | LOCK_NB))
			remove_tree(dirfd(dir), entry->d_name);
		close(fd);
	}
	closedir(dir);
}

static int make_parents(struct ctx *ctx, const char *dir)
{
	if (path_is_dir(dir))
		return 0;
	if (errno == ENOENT && strcmp(dir, ".") != 0 &&
	    make_parents(ctx, path_dir(ctx->arena, dir)))
		return -1;
	return mkdir(dir, 0777) && errno != EEXIST ? diag_errno(ctx, dir, "create") : 0;
}

static const char *work_prefix(struct arena *arena, const char *target)
{
	return arena_printf(arena, ".%.200s.pmutree-", path_base(target));
}

static int open_work(struct ctx *ctx, struct stage *stage)
{
	const char *parent = path_dir(ctx->arena, stage->target);
	const char *prefix = work_prefix(ctx->arena, stage->target);

	if (make_parents(ctx, parent))
		return -1;
	remove_abandoned(parent, prefix);
	/* Another run may take ours for abandoned in the moment before it is locked. */
	for (;;) {
		stage->work = mkdtemp(arena_printf(ctx->arena, "%s/%sXXXXXX", parent, prefix));
		if (!stage->work)
			return diag_errno(ctx, stage->out.path, "create");
		stage->work_fd = open(stage->work, DIR_FLAGS);
		if (stage->work_fd < 0 ? errno != ENOENT : flock(stage->work_fd, LOCK_EX)) {
			diag_errno(ctx, stage->out.path, "create");
			rmdir(stage->work);
			return -1;
		}
		if (stage->work_fd >= 0 && path_exists(stage->work))
			return 0;
		if (stage->work_fd >= 0)
			close(stage->work_fd);
	}
}

static void close_work(struct ctx *ctx, struct stage *stage)
{
	if (remove_tree(AT_FDCWD, stage->work))
		diag_warning(ctx, IN_FILE(stage->work), "cannot remove: %s", strerror(errno));
	close(stage->work_fd);
}

static const char *target_of(struct arena *arena, const char *path)
{
	const char *real = path_real(arena, path);

	return real ? real : path_tidy(arena, path);
}

void stage_clean(struct ctx *ctx, const char *path)
{
	const char *target = target_of(ctx->arena, path);

	remove_abandoned(path_dir(ctx->arena, target), work_prefix(ctx->arena, target));
}

static int refuse_foreign(struct ctx *ctx, const struct stage *stage)
{
	const struct dirent *entry;
	bool empty = true;
	DIR *dir;

	if (stage->policy == STAGE_ANY ||
	    path_exists(path_join(ctx->arena, stage->target, MARKER_FILE)))
		return 0;
	dir = opendir(stage->target);
	if (!dir)
		return errno == ENOENT ? 0 : diag_errno(ctx, stage->out.path, "replace");
	while (empty && (entry = readdir(dir)))
		empty = is_dot_or_dots(entry->d_name);
	closedir(dir);
	if (empty || path_exists(path_join(ctx->arena, stage->target, MARKER_FILE)))
		return 0;
	return diag_error(
		ctx, IN_FILE(stage->out.path),
		"not replacing a directory that is not empty and that pmutree did not make");
}

int stage_begin(struct ctx *ctx, struct stage *stage, const char *path, enum stage_policy policy)
{
	*stage = (struct stage){ .policy = policy,
				 .out = { -1, path },
				 .target = target_of(ctx->arena, path) };
	if (refuse_foreign(ctx, stage) || open_work(ctx, stage))
		return -1;
	if (!mkdirat(stage->work_fd, STAGED, 0777))
		stage->out.fd = openat(stage->work_fd, STAGED, DIR_FLAGS);
	return stage->out.fd < 0 ? stage_end(ctx, stage, diag_errno(ctx, path, "create")) : 0;
}

static int publish(struct ctx *ctx, const struct stage *stage)
{
	if (!renameat(stage->work_fd, STAGED, AT_FDCWD, stage->target))
		return 0;
	if (errno != ENOTEMPTY && errno != EEXIST)
		return diag_errno(ctx, stage->out.path, "replace");
	if (refuse_foreign(ctx, stage))
		return -1;
	if (renameat2(stage->work_fd, STAGED, AT_FDCWD, stage->target, RENAME_EXCHANGE))
		return diag_errno(ctx, stage->out.path, "swap the old directory for the new one");
	return 0;
}

int stage_end(struct ctx *ctx, struct stage *stage, int err)
{
	outdir_close(&stage->out);
	if (!err)
		err = publish(ctx, stage);
	close_work(ctx, stage);
	return err;
}
