// SPDX-License-Identifier: GPL-2.0-only
#include "os/survey.h"

#include <errno.h>
#include <ftw.h>
#include <mntent.h>

/* A bind mount has the device number of what it shows, so only this list tells of it. */
#define MOUNTS "/proc/self/mounts"

int mounts_within(struct ctx *ctx, const char *real, struct strings *mounts)
{
	FILE *table = setmntent(MOUNTS, "re");

	*mounts = (struct strings){};
	if (!table)
		return diag_errno(ctx, MOUNTS, "read");
	for (const struct mntent *mount; (mount = getmntent(table));)
		if (path_within(mount->mnt_dir, real))
			vec_push(ctx->arena, mounts, arena_strdup(ctx->arena, mount->mnt_dir));
	endmntent(table);
	return 0;
}

struct surveyor {
	struct ctx *ctx;
	struct survey *survey;
	struct strings mounts;
	const char *except;
};

/* nftw() hands its callback no argument of ours. */
static _Thread_local struct surveyor walk;

static int visit(const char *path, const struct stat *st, int kind, struct FTW *place)
{
	const char *root = walk.survey->root;
	struct node node;

	if (text_same(path, walk.except))
		return FTW_SKIP_SUBTREE;
	if (kind == FTW_NS || place->level > LIMIT_NESTING) {
		diag_error(walk.ctx, IN_FILE(path),
			   "cannot read it, or it is nested deeper than the limit of %d",
			   LIMIT_NESTING);
		return FTW_STOP;
	}
	if (!place->level)
		return FTW_CONTINUE;
	node = (struct node){ .path = arena_strdup(walk.ctx->arena,
						   path + strlen(root) + !text_ends(root, "/")),
			      .mode = st->st_mode,
			      .uid = st->st_uid,
			      .closed = kind == FTW_DNR || text_among(&walk.mounts, path) };
	vec_push(walk.ctx->arena, &walk.survey->nodes, node);
	return node.closed ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct node *)a)->path, ((const struct node *)b)->path);
}

int survey_take(struct ctx *ctx, const char *root, const char *except, struct survey *survey)
{
	int outcome;

	*survey = (struct survey){ .root = root };
	walk = (struct surveyor){ .ctx = ctx, .survey = survey, .except = except };
	outcome = mounts_within(ctx, root, &walk.mounts) ?
			  FTW_STOP :
			  nftw(root, visit, LIMIT_NESTING, FTW_PHYS | FTW_ACTIONRETVAL);
	walk = (struct surveyor){};
	if (outcome)
		return outcome == FTW_STOP ? -1 : diag_errno(ctx, root, "read");
	vec_sort(&survey->nodes, by_path);
	vec_each(node, &survey->nodes)
		*map_slot(ctx->arena, &survey->by_path, node->path) = node;
	return 0;
}
