// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/output.h"

#include "util/text.h"
#include "write/owned.h"
#include "write/stage.h"
#include "write/write.h"

struct output output_of(const struct selection *selection, const struct tally *tally)
{
	return (struct output){ .subject = selection->loaded.model.name,
				.tally = *tally,
				.list = &selection->loaded.list };
}

static enum status summarize(struct ctx *ctx, const struct args *args, const struct output *output,
			     const char *path)
{
	select_summary(
		ctx, args, output->subject, "wrote",
		arena_printf(ctx->arena, "to %s%s", path, output->remark ? output->remark : ""),
		&output->tally);
	return STATUS_OK;
}

enum status output_folder(struct ctx *ctx, const struct args *args, const struct output *output,
			  struct entries entries, size_t threads)
{
	const char *path = arg(args, OPT_OUTPUT);
	bool whole = tally_is_whole(&output->tally);
	struct stage stage = {};

	if (select_has_findings(ctx, args, &output->tally))
		return STATUS_FINDINGS;
	vec_each(event, &output->list->events)
		whole &= !(*event)->period || arg(args, OPT_PERIOD);
	for (size_t i = 0; !whole && i < output->list->files.n; i++)
		vec_push(ctx->arena, &stage.sources, output->list->files.v[i].path);
	entries_add_record(ctx->arena, &entries);
	if (stage_begin(ctx, &stage, path) ||
	    stage_end(ctx, &stage, write_entries_together(ctx, &stage.out, &entries, threads)))
		return STATUS_TROUBLE;
	return summarize(ctx, args, output, path);
}
