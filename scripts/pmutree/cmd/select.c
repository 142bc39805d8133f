// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "util/text.h"

static enum correcting correcting_of(const struct args *args)
{
	if (arg(args, OPT_CORRECTED))
		return CORRECT_FOR_UPSTREAM;
	/* A conversion sees lists as they are. */
	if (arg(args, OPT_TO))
		return CORRECT_NOTHING;
	return arg(args, OPT_AS_LISTED) ? CORRECT_MARKS_ONLY : CORRECT_ALL;
}

struct request select_request(const struct args *args)
{
	return (struct request){ .sources = args->options[OPT_SOURCE],
				 .added = args->options[OPT_ADD],
				 .correcting = correcting_of(args),
				 .model = arg(args, OPT_MODEL),
				 .cpuid = arg(args, OPT_CPUID),
				 .sysfs = arg(args, OPT_SYSFS),
				 .options = { .only = args->options[OPT_ONLY],
					      .with = args->options[OPT_WITH],
					      .plain_names = arg(args, OPT_PLAIN_NAMES) ||
							     arg(args, OPT_PORTABLE),
					      .whole_words = arg(args, OPT_PORTABLE),
					      .period = arg(args, OPT_PERIOD) } };
}

int select_models(struct ctx *ctx, const struct args *args, const struct request *request,
		  struct db *db, struct models *models)
{
	if (arg(args, OPT_MODEL) || arg(args, OPT_CPUID) || arg(args, OPT_SYSFS))
		return diag_error(ctx, NOWHERE,
				  "--all does not go with --model, --cpuid or --sysfs");
	/*
	 * The published POWER9 catalogs have overlaps, which are no news to someone who asks for
	 * all CPUs.
	 */
	ctx->diag->severity[CHECK_IMC_OVERLAP] = SEVERITY_OFF;
	return request_open(ctx, request, db) ? -1 : models_present(ctx, &db->registry, models);
}

int select_tree(struct ctx *ctx, const struct args *args, struct selection *selection)
{
	const struct request request = select_request(args);

	return request_run(ctx, &request, selection);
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
		"there are no PMUs to encode for; name a described model with --model or --cpuid, or a machine with --sysfs");
}

bool select_has_findings(struct ctx *ctx, const struct args *args, const struct tally *tally)
{
	const uint32_t warnings = ctx->diag->warnings;

	if (arg(args, OPT_ONLY) && !tally->selected)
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
	const char *line = arena_printf(
		ctx->arena, "%s%s%s %zu alias%s%s %s%s%s%s", subject ? subject : "",
		subject ? ": " : "", verb, tally->written, tally->written == 1 ? "" : "es",
		tally->metrics ? arena_printf(ctx->arena, " and %zu metric%s", tally->metrics,
					      text_plural(tally->metrics)) :
				 "",
		place,
		tally->corrected ?
			arena_printf(ctx->arena, ", %zu of them corrected", tally->corrected) :
			"",
		tally->caveats ? arena_printf(ctx->arena, ", %zu with a caveat that 'list' shows",
					      tally->caveats) :
				 "",
		tally_left_out(ctx->arena, tally));

	if (!arg(args, OPT_QUIET))
		fprintf(stderr, "pmutree: %s\n", text_visible(ctx->arena, line));
}

const char *args_sysfs(const struct args *args)
{
	return arg(args, OPT_SYSFS) ? arg(args, OPT_SYSFS) : REAL_SYSFS;
}
