// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/output.h"

#include "alias/owned.h"
#include "alias/stage.h"
#include "alias/write.h"
#include "util/text.h"

struct output output_of(const struct selection *selection, const struct tally *tally)
{
	return (struct output){ .subject = selection->loaded.model.name,
				.tally = *tally,
				.list = &selection->loaded.list };
}

/* A catalog's file may hold comments or a whole machine. If we would write it so, it does not. */
static bool is_just_its_catalog(struct ctx *ctx, const struct output_format *format,
				const char *path)
{
	struct list list = {};
	struct bytes again;
	struct input input;
	const bool same =
		input_open(ctx, path, &input) &&
		!input.format->read(&(struct reader){ .ctx = ctx,
						      .list = &list,
						      .device_trees = &device_tree_readers },
				    &input) &&
		!format->write_catalog(ctx, list.catalogs.v[0].root, &again) &&
		bytes_same(again, input.content);

	input_close(&input);
	return same;
}

static bool would_lose_source(struct ctx *ctx, const struct args *args, const struct output *output,
			      const struct output_format *format, const char *path)
{
	vec_each(file, &output->list->files) {
		if (!path_same(file->path, path))
			continue;
		/* A merged tree keeps all of its base. */
		if (!format && path_same(arg(args, OPT_BASE), path))
			return !tally_is_whole(&output->tally);
		if (!format || !text_same(file->format->name, format->name) ||
		    !tally_is_whole(&output->tally))
			return true;
		return !file->format->read_whole && format->write_catalog &&
		       !is_just_its_catalog(ctx, format, path);
	}
	vec_each(source, &args->options[OPT_SOURCE])
		if (path_same(*source, path))
			return true;
	return format && arg(args, OPT_BASE) && path_same(arg(args, OPT_BASE), path);
}

static int refuse_lost_source(struct ctx *ctx, const struct args *args, const struct output *output,
			      const struct output_format *format, const char *path,
			      struct bytes content)
{
	struct bytes old;

	if (!path_exists(path) || path_is_dir(path) ||
	    !would_lose_source(ctx, args, output, format, path))
		return 0;
	if (file_read(ctx, path, LIMIT_FILE_BYTES, &old))
		return -1;
	return bytes_same(old, content) ?
		       0 :
		       diag_error(
			       ctx, IN_FILE(path),
			       "not replacing a source with an output that holds less; write elsewhere");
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

enum status output_file(struct ctx *ctx, const struct args *args, const struct output *output,
			const struct output_format *format, struct bytes content)
{
	const char *named = arg(args, OPT_OUTPUT);
	const bool in_folder = arg(args, OPT_TO) && !strcasecmp(arg(args, OPT_TO), "json") &&
			       (text_ends(named, "/") || path_is_dir(named));
	const char *path = in_folder ? path_join(ctx->arena, named, FOLDER_LIST) : named;

	if (select_has_findings(ctx, args, &output->tally))
		return STATUS_FINDINGS;
	if (refuse_lost_source(ctx, args, output, format, path, content) ||
	    (in_folder ?
		     owned_put_files(ctx, named,
				     &(struct named_files){
					     &(struct named_file){ FOLDER_LIST, content }, 1, 1 },
				     false) :
		     file_replace(ctx, path, content)))
		return STATUS_TROUBLE;
	return summarize(ctx, args, output, path);
}

enum status output_files(struct ctx *ctx, const struct args *args, const struct output *output,
			 const struct named_files *files)
{
	const char *dir = arg(args, OPT_OUTPUT);

	if (!strcmp(dir, "-")) {
		diag_error(ctx, NOWHERE, "a folder cannot go to standard output");
		return STATUS_TROUBLE;
	}
	if (select_has_findings(ctx, args, &output->tally))
		return STATUS_FINDINGS;
	vec_each(file, &output->list->files) {
		if (tally_is_whole(&output->tally) ||
		    !path_same(path_dir(ctx->arena, file->path), dir))
			continue;
		diag_error(
			ctx, IN_FILE(file->path),
			"not replacing a source with an output that holds less; write elsewhere");
		return STATUS_TROUBLE;
	}
	return owned_put_files(ctx, dir, files, true) ? STATUS_TROUBLE :
							summarize(ctx, args, output, dir);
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
