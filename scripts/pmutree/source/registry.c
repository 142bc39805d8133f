// SPDX-License-Identifier: GPL-2.0-only
#include "source/registry.h"

#include "formats/reader.h"
#include "util/text.h"

/* Linux's lists come last, so they override ours. They are there if the build was given them. */
static const char *const installed_lists[] = { "events", "fdt", "linux" };

static int add_source(struct ctx *ctx, const char *path, struct sources *sources)
{
	struct source source;

	if (source_open(ctx, path, &source))
		return -1;
	vec_push(ctx->arena, sources, source);
	return 0;
}

static int open_installed(struct ctx *ctx, struct registry *registry)
{
	struct arena *arena = ctx->arena;
	const char *program = path_real(arena, "/proc/self/exe"), *pmus;

	if (!program)
		return diag_errno(ctx, "/proc/self/exe", "find the installed lists");
	registry->data =
		path_join(arena, path_dir(arena, path_dir(arena, program)), "share/pmutree");
	pmus = path_join(arena, registry->data, "events/pmus");
	if (read_rules(ctx, path_join(arena, pmus, "rules.json"), &registry->rules) ||
	    source_add_architectures(ctx, pmus, &registry->descriptions.rows))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(installed_lists); i++) {
		const char *path =
			path_real(arena, path_join(arena, registry->data, installed_lists[i]));

		if (path && add_source(ctx, path, &registry->installed))
			return -1;
	}
	return 0;
}

int registry_open(struct ctx *ctx, const struct strings *paths, struct registry *registry)
{
	char *rest = arena_strdup(ctx->arena, paths->n ? NULL : getenv("PMUTREE_EVENTS"));

	*registry = (struct registry){};
	if (open_installed(ctx, registry))
		return -1;
	vec_each(path, paths)
		if (add_source(ctx, *path, &registry->sources))
			return -1;
	for (const char *path; (path = strsep(&rest, ":"));)
		if (*path && add_source(ctx, path, &registry->sources))
			return -1;
	if (!registry->sources.n)
		registry->sources = registry->installed;
	return 0;
}
