/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CMD_OUTPUT_H
#define PMUTREE_CMD_OUTPUT_H

#include "cmd/cmd.h"
#include "export/formats.h"

/* How a command's result reaches -o: the last checks, the writing, and the closing line. */
/* The one file of a model's folder in Linux's layout. */
#define FOLDER_LIST "events.json"

struct output {
	/* For the closing line. @remark may be NULL. */
	const char *subject, *remark;
	struct tally tally;
	/* The files that it was made from. */
	const struct list *list;
};

struct output output_of(const struct selection *selection, const struct tally *tally);
/* For --to json, a folder stands for its events.json. @format is NULL for a whole device tree. */
enum status output_file(struct ctx *ctx, const struct args *args, const struct output *output,
			const struct output_format *format, struct bytes content);
enum status output_files(struct ctx *ctx, const struct args *args, const struct output *output,
			 const struct named_files *files);
enum status output_folder(struct ctx *ctx, const struct args *args, const struct output *output,
			  struct entries entries, size_t threads);

#endif
