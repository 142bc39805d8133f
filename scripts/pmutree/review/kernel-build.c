// SPDX-License-Identifier: GPL-2.0-only
/* Has kernel-build.py run a tree's own scripts in the sandbox, and reports its findings. */
#include "os/embed.h"
#include "os/sandbox.h"
#include "os/self.h"
#include "review/kernel.h"

EMBED(kernel_build_py, "review/kernel-build.py");

/* Returns the folder pmu-events, or NULL if the lists have none of perf's build beside them. */
static const char *scripts_of(struct arena *arena, const struct kernel_review *review)
{
	struct dir_entries entries;
	const char *folder;

	if (!review || !review->arches.n)
		return NULL;
	folder = review->arches.v[0]->scripts;
	dir_list(MUTED(arena), folder, &entries);
	vec_each(entry, &entries)
		if (!entry->is_dir &&
		    (!strcmp(entry->name, "jevents.py") || !strcmp(entry->name, "Build") ||
		     text_ends(entry->name, "_metrics.py")))
			return folder;
	return NULL;
}

/* Returns a line for each architecture under review: "x86", or "x86/skylake" for one model. */
static const char *scopes_of(struct arena *arena, const struct kernel_review *review)
{
	struct strings scopes = {};

	vec_each(item, &review->arches) {
		const struct kernel_arch *arch = *item;

		vec_push(arena, &scopes,
			 arch->is_whole ? arch->name :
					  path_join(arena, arch->name, arch->folders.v[1].name));
	}
	return text_join(arena, &scopes, "\n");
}

/* kernel-build.py describes the four fields of a line. */
static void take_line(struct ctx *ctx, struct kernel_review *review, const char *folder, char *line)
{
	const char *kind = strsep(&line, "\t"), *file = strsep(&line, "\t");
	const char *number = strsep(&line, "\t");
	struct loc loc;

	if (!line)
		return;
	loc = (struct loc){ *file ? path_join(ctx->arena, folder, file) : folder,
			    (uint32_t)strtoul(number, NULL, 10) };
	if (!strcmp(kind, "pmu"))
		map_add(ctx->arena, &review->built_pmus, line);
	for (enum check_id id = CHECK_NONE + 1; id < NR_CHECKS; id++)
		if (!strcmp(kind, checks[id].name))
			diag_finding(ctx, id, loc, "%s", line);
}

static char *run_scripts(struct ctx *ctx, const struct kernel_review *review, const char *folder,
			 const char *old_folder, size_t jobs)
{
	struct arena *arena = ctx->arena;
	struct strings argv = text_split(arena, "python3 -I -Xutf8 -c", " ");
	const char *data = program_data(ctx);

	if (!data)
		return NULL;
	vec_push(arena, &argv, kernel_build_py);
	vec_push(arena, &argv, path_join(arena, data, "generate-metrics"));
	vec_push(arena, &argv, folder);
	vec_push(arena, &argv, old_folder ? old_folder : "");
	vec_push(arena, &argv, scopes_of(arena, review));
	vec_push(arena, &argv, arena_printf(arena, "%zu", jobs));
	return sandbox_drive(ctx, &argv);
}

void kernel_review_build(struct ctx *ctx, struct kernel_review *review,
			 const struct kernel_review *baseline, size_t jobs)
{
	const char *folder = scripts_of(ctx->arena, review);
	char *report;

	if (!folder ||
	    (!ctx->diag->severity[CHECK_PERF_BUILD] && !ctx->diag->severity[CHECK_JEVENTS]))
		return;
	report = run_scripts(ctx, review, folder, scripts_of(ctx->arena, baseline), jobs);
	if (!report)
		diag_finding(
			ctx, CHECK_SCRIPTS_NOT_RUN, IN_FILE(folder),
			"the tree's scripts have not checked the change: python3 is missing, or could not run them");
	while (report)
		take_line(ctx, review, folder, strsep(&report, "\n"));
}
