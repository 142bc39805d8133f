// SPDX-License-Identifier: GPL-2.0-only
#include "os/workdir.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/survey.h"

#define UNIQUE "XXXXXX"

/* A copy of a real sysfs has directories that even their owner may not write. */
static int allow_writing(const char *path, const struct stat *st, UNUSED int kind,
			 UNUSED struct FTW *place)
{
	if (S_ISDIR(st->st_mode))
		chmod(path, 0700);
	return 0;
}

static int remove_one(const char *path, const struct stat *st, UNUSED int kind,
		      UNUSED struct FTW *place)
{
	return S_ISDIR(st->st_mode) ? rmdir(path) : unlink(path);
}

/* Callers see to it that nothing is mounted inside. */
static bool remove_work(struct arena *arena, const char *work)
{
	const char *staged = path_join(arena, work, STAGED);

	if (!rmdir(work))
		return true;
	if (nftw(staged, remove_one, LIMIT_NESTING, FTW_PHYS | FTW_DEPTH)) {
		nftw(staged, allow_writing, LIMIT_NESTING, FTW_PHYS);
		nftw(staged, remove_one, LIMIT_NESTING, FTW_PHYS | FTW_DEPTH);
	}
	return !rmdir(work);
}

static const char *prefix_of(struct arena *arena, const char *name)
{
	return arena_printf(arena, ".%.200s.pmutree-", name);
}

static bool is_a_strangers(struct arena *arena, const char *path, int fd)
{
	struct stat parent, own;

	return stat(path_dir(arena, path), &parent) || fstat(fd, &own) ||
	       (parent.st_mode & S_ISVTX && own.st_uid != geteuid());
}

static void remove_if_abandoned(struct ctx *ctx, const char *work)
{
	const char *real = path_real(ctx->arena, work);
	const int fd = open(work, DIR_FLAGS);
	struct strings mounts;

	if (fd < 0)
		return;
	/* In a shared place such as /tmp, another user's work directory could be a trap. */
	if (real && !is_a_strangers(ctx->arena, real, fd) && !flock(fd, LOCK_EX | LOCK_NB) &&
	    !mounts_within(ctx, real, &mounts) && !mounts.n)
		remove_work(ctx->arena, work);
	close(fd);
}

void workdir_clean(struct ctx *ctx, const char *parent, const char *name)
{
	const char *prefix = prefix_of(ctx->arena, name);
	DIR *dir = opendir(parent);

	if (!dir)
		return;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (text_starts(entry->d_name, prefix) &&
		    strlen(entry->d_name) == strlen(prefix) + strlen(UNIQUE))
			remove_if_abandoned(ctx, path_join(ctx->arena, parent, entry->d_name));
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

int workdir_open(struct ctx *ctx, const char *parent, const char *name, const char *shown,
		 struct workdir *work)
{
	if (make_parents(ctx, parent))
		return -1;
	workdir_clean(ctx, parent, name);
	/* Another run may take ours for abandoned in the moment before it is locked. */
	for (;;) {
		work->path = mkdtemp(path_join(
			ctx->arena, parent,
			arena_printf(ctx->arena, "%s" UNIQUE, prefix_of(ctx->arena, name))));
		if (!work->path)
			return diag_errno(ctx, shown, "create");
		work->fd = open(work->path, DIR_FLAGS);
		if (work->fd < 0 ? errno != ENOENT : flock(work->fd, LOCK_EX)) {
			diag_errno(ctx, shown, "create");
			rmdir(work->path);
			return -1;
		}
		if (work->fd >= 0 && path_exists(work->path))
			return 0;
		if (work->fd >= 0)
			close(work->fd);
	}
}

void workdir_close(struct ctx *ctx, struct workdir *work)
{
	if (!remove_work(ctx->arena, work->path))
		diag_warning(ctx, IN_FILE(work->path), "cannot remove: %s", strerror(errno));
	close(work->fd);
}

/* Only root may give a file away, so for others a change of owner cannot be helped. */
static bool keep_mode(const struct workdir *work, const struct stat *old)
{
	if (fchownat(work->fd, STAGED, old->st_uid, old->st_gid, 0) && errno != EPERM &&
	    errno != EINVAL)
		return false;
	return !fchmodat(work->fd, STAGED, old->st_mode & 0777, 0);
}

int file_replace(struct ctx *ctx, const char *path, struct bytes content)
{
	struct workdir work;
	struct stat old;
	bool replacing;
	int err = 0;

	if (!strcmp(path, "-"))
		return write_all(STDOUT_FILENO, content.data, content.size) ?
			       diag_errno(ctx, NULL, "write to standard output") :
			       0;
	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		return diag_error(ctx, IN_FILE(path),
				  "not a regular file (\"-o -\" writes to standard output)");
	replacing = !lstat(path, &old);
	/* /dev/stdout and its like are links that must not be renamed over. */
	if (replacing && S_ISLNK(old.st_mode))
		return diag_error(ctx, IN_FILE(path),
				  "not writing through a link; name the file itself");
	if (workdir_open(ctx, path_dir(ctx->arena, path), path_base(path), path, &work))
		return -1;
	if (create_file(work.fd, STAGED, content.data, content.size, true))
		err = diag_errno(ctx, path, "write");
	else if ((replacing && !keep_mode(&work, &old)) ||
		 renameat(work.fd, STAGED, AT_FDCWD, path))
		err = diag_errno(ctx, path, "replace");
	workdir_close(ctx, &work);
	return err;
}

/* The directory is itself swapped at times, and a lock on the old one would guard nothing. */
int dir_lock(struct ctx *ctx, const char *path, int *fd)
{
	for (;;) {
		struct stat held, named;

		*fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (*fd < 0)
			return errno == ENOENT ? 0 : diag_errno(ctx, path, "open");
		if (flock(*fd, LOCK_EX) || fstat(*fd, &held))
			return diag_errno(ctx, path, "lock");
		if (!stat(path, &named) && named.st_ino == held.st_ino &&
		    named.st_dev == held.st_dev)
			return 0;
		close(*fd);
	}
}

int record_replace(struct ctx *ctx, const char *dir, const char *name, const struct record *record)
{
	char *text = arena_printf(ctx->arena, "%s\n", record_text(ctx->arena, name, record));

	return file_replace(ctx, path_join(ctx->arena, dir, name),
			    (struct bytes){ text, strlen(text) });
}
