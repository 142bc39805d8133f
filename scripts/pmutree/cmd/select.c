// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "util/text.h"

struct fit_options select_fit_options(const struct args *args)
{
	return (struct fit_options){ .only = args->options[OPT_ONLY],
				     .plain_names = arg(args, OPT_PLAIN_NAMES),
				     .period = arg(args, OPT_PERIOD) };
}

int select_lists(struct ctx *ctx, const struct args *args, const char *sysfs,
		 enum sysfs_depth depth, struct selection *selection)
{
	struct registry *registry = &selection->registry;
	struct loaded *loaded = &selection->loaded;

	*selection = (struct selection){};
	if (registry_open(ctx, &args->options[OPT_SOURCE], &(struct strings){}, registry) ||
	    ctx->diag->errors || (sysfs && sysfs_read(ctx, sysfs, depth, &loaded->machine)) ||
	    load_choose(ctx, registry, arg(args, OPT_MODEL), arg(args, OPT_CPUID), sysfs, loaded) ||
	    load_model(ctx, registry, loaded))
		return -1;
	return 0;
}

void select_fit(struct ctx *ctx, const struct fit_options *options, struct selection *selection)
{
	fit(ctx->arena, &selection->registry.rules, &selection->loaded.list,
	    &selection->loaded.machine, options, &selection->tree);
}

int select_tree(struct ctx *ctx, const struct args *args, enum sysfs_depth depth,
		struct selection *selection)
{
	const struct fit_options options = select_fit_options(args);

	if (select_lists(ctx, args, arg(args, OPT_SYSFS), depth, selection))
		return -1;
	select_fit(ctx, &options, selection);
	return 0;
}

int select_require_machine(struct ctx *ctx, const struct tree *tree)
{
	struct loc loc = NOWHERE;
	bool homeless = !tree->machine->pmus.n;

	if (tree->machine->origin != MACHINE_UNKNOWN)
		return 0;
	vec_each(alias, &tree->aliases) {
		if (!(*alias)->group->pmus.n && !(*alias)->left_out && !loc.file) {
			loc = (*alias)->event->loc;
			homeless = true;
		}
	}
	if (!homeless)
		return 0;
	return diag_error(
		ctx, loc,
		"there are no PMUs to fit to; name a described model with --model or --cpuid, or a machine with --sysfs");
}

bool select_has_findings(struct ctx *ctx, const struct args *args, const struct tally *tally)
{
	const uint32_t warnings = ctx->diag->warnings;
	size_t selected = tally->written;

	for (enum reason reason = REASON_MISSPELT; reason < REASON_UNSELECTED; reason++)
		selected += reason == REASON_REPEATED ? 0 : tally->left_out[reason];
	if (arg(args, OPT_ONLY) && !selected)
		return diag_error(ctx, NOWHERE, "no event matches --only %s",
				  text_join(ctx->arena, &args->options[OPT_ONLY], " or "));
	if (arg(args, OPT_STRICT) && warnings)
		return diag_error(ctx, NOWHERE, "--strict, and there %s %" PRIu32 " warning%s",
				  warnings == 1 ? "was" : "were", warnings, text_plural(warnings));
	return false;
}

void select_summary(struct ctx *ctx, const struct args *args, const char *subject, const char *verb,
		    const char *place, const struct tally *tally)
{
	const char *line = arena_printf(ctx->arena, "%s%s%s %zu alias%s %s%s",
					subject ? subject : "", subject ? ": " : "", verb,
					tally->written, tally->written == 1 ? "" : "es", place,
					tally_left_out(ctx->arena, tally));

	if (!arg(args, OPT_QUIET))
		fprintf(stderr, "pmutree: %s\n", text_visible(ctx->arena, line));
}

const char *args_sysfs(const struct args *args)
{
	return arg(args, OPT_SYSFS) ? arg(args, OPT_SYSFS) : REAL_SYSFS;
}
