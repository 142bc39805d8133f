// SPDX-License-Identifier: GPL-2.0-only
#include "update/generate.h"

#include "os/sandbox.h"

static bool run_script(struct ctx *ctx, const char *data, const char *mode, const char *folder)
{
	const char *words[] = { "sh", path_join(ctx->arena, data, "generate-metrics"), mode, folder,
				path_join(ctx->arena, folder, "arch") };

	if (!path_exists(folder))
		return true;
	return sandbox_drive(ctx, &(struct strings){ words, ARRAY_SIZE(words) });
}

int generate_metrics(struct ctx *ctx, const char *data, const char *folder)
{
	if (run_script(ctx, data, "--write", folder))
		return 0;
	diag_warning(
		ctx, NOWHERE,
		"the lpm_* metrics are not updated: Linux's scripts failed, or lack python3 or a bubblewrap that works here");
	return -1;
}

bool metrics_are_generated(struct ctx *ctx, const char *data, const char *folder)
{
	return run_script(ctx, data, "--done", folder);
}
