// SPDX-License-Identifier: GPL-2.0-only
#include "tree/stage.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "tree/owned.h"

static const char *target_of(struct arena *arena, const char *path)
{
	const char *real = path_real(arena, path);

	return real ? real : path_tidy(arena, path);
}

void stage_clean(struct ctx *ctx, const char *path)
{
	const char *target = target_of(ctx->arena, path);

	workdir_clean(ctx, path_dir(ctx->arena, target), path_base(target));
	workdir_clean(ctx, target, path_base(target));
}

/* A new volume has lost+found. */
static int is_content(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
	       strcmp(entry->d_name, "lost+found") != 0;
}

static int refuse_foreign(struct ctx *ctx, const struct stage *stage)
{
	struct dirent **entries;
	int count;

	if (owned_is_marked(ctx->arena, stage->target))
		return 0;
	count = scandir(stage->target, &entries, is_content, NULL);
	if (count < 0)
		return diag_errno(ctx, stage->out.path, "read");
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return count ? diag_error(
			       ctx, IN_FILE(stage->out.path),
			       "not replacing a directory that is not empty and that pmutree did not make") :
		       0;
}

/* Swapping a directory for another needs its parent, and would strand whoever is inside it. */
static int choose_way(struct ctx *ctx, struct stage *stage)
{
	struct strings mounts;
	struct stat st;

	if (stat(stage->target, &st))
		return diag_errno(ctx, stage->out.path, "read");
	if (mounts_within(ctx, stage->target, &mounts))
		return -1;
	stage->in_place = mounts.n || path_holds_cwd(ctx->arena, stage->target) ||
			  (geteuid() && st.st_uid != geteuid()) ||
			  euidaccess(path_dir(ctx->arena, stage->target), W_OK);
	return 0;
}

static int examine_target(struct ctx *ctx, struct stage *stage)
{
	if (!stage->ours && dir_lock(ctx, stage->out.path, &stage->lock))
		return -1;
	stage->target = target_of(ctx->arena, stage->out.path);
	stage->existed = stage->ours || stage->lock >= 0;
	if (!stage->existed)
		return 0;
	workdir_clean(ctx, stage->target, path_base(stage->target));
	if (!stage->ours && refuse_foreign(ctx, stage))
		return -1;
	return 0;
}

static void unlock(struct stage *stage)
{
	if (stage->lock >= 0)
		close(stage->lock);
}

int stage_begin(struct ctx *ctx, struct stage *stage, const char *path)
{
	stage->out = (struct outdir){ -1, path };
	stage->lock = -1;
	if (examine_target(ctx, stage) || (stage->existed && choose_way(ctx, stage)) ||
	    workdir_open(ctx, stage->in_place ? stage->target : path_dir(ctx->arena, stage->target),
			 path_base(stage->target), path, &stage->work)) {
		unlock(stage);
		return -1;
	}
	if (!mkdirat(stage->work.fd, STAGED, 0777))
		stage->out.fd = openat(stage->work.fd, STAGED, DIR_FLAGS);
	return stage->out.fd < 0 ? stage_end(ctx, stage, diag_errno(ctx, path, "create")) : 0;
}

static int publish(struct ctx *ctx, struct stage *stage)
{
	if (stage->existed)
		return stage_replace(ctx, stage);
	if (!renameat(stage->work.fd, STAGED, AT_FDCWD, stage->target))
		return 0;
	if (errno != ENOTEMPTY && errno != EEXIST)
		return diag_errno(ctx, stage->out.path, "create");
	/* Another run has made it in the meantime. */
	if (examine_target(ctx, stage) || choose_way(ctx, stage))
		return -1;
	return stage_replace(ctx, stage);
}

int stage_end(struct ctx *ctx, struct stage *stage, int err)
{
	if (!err)
		err = publish(ctx, stage);
	outdir_close(&stage->out);
	workdir_close(ctx, &stage->work);
	unlock(stage);
	return err ? -1 : 0;
}
