// SPDX-License-Identifier: GPL-2.0-only
#include "util/survey.h"

#include <errno.h>
#include <ftw.h>
#include <mntent.h>

#include "util/file.h"
#include "util/text.h"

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
