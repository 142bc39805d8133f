// SPDX-License-Identifier: GPL-2.0-only
#include "update/index.h"

#include <sys/stat.h>

#include "cmd/cmd.h"

static enum status compile(struct ctx *ctx, const struct args *args)
{
	enum scope scope = SCOPE_USER;
	const char *path;

	if (arg(args, OPT_SYSTEM) && arg(args, OPT_INSTALLED)) {
		diag_error(ctx, NOWHERE, "give --system or --installed, not both");
		return STATUS_TROUBLE;
	}
	if (arg(args, OPT_SYSTEM) || arg(args, OPT_INSTALLED)) {
		scope = arg(args, OPT_SYSTEM) ? SCOPE_SYSTEM : SCOPE_INSTALLED;
		/* Every user reads these. */
		umask(022);
	}
	if (index_compile(ctx, scope, &path))
		return STATUS_TROUBLE;
	if (!arg(args, OPT_QUIET))
		fprintf(stderr, "pmutree: wrote %s\n", text_visible(ctx->arena, path));
	return STATUS_OK;
}

const struct command cmd_index = {
	.name = "index",
	.usage = "[OPTION...]",
	.summary = "Compile the index that lets commands and the library start at once",
	.examples = "  pmutree index\n"
		    "  sudo pmutree index --system\n",
	.options = BIT(OPT_SYSTEM) | BIT(OPT_INSTALLED) | BIT(OPT_QUIET),
	.run = compile,
};
