// SPDX-License-Identifier: GPL-2.0-only
#include "os/self.h"

const char *program_data(struct ctx *ctx)
{
	struct arena *arena = ctx->arena;
	const char *program = path_real(arena, "/proc/self/exe");

	if (!program) {
		diag_errno(ctx, "/proc/self/exe", "find the installed lists");
		return NULL;
	}
	return path_join(arena, path_dir(arena, path_dir(arena, program)), "share/pmutree");
}
