/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CMD_OUTPUT_H
#define PMUTREE_CMD_OUTPUT_H

#include "cmd/cmd.h"
#include "formats/formats.h"

struct output {
	/* For the closing line. @remark may be NULL. */
	const char *subject, *remark;
	struct tally tally;
	/* The files that it was made from. */
	const struct list *list;
};

struct output output_of(const struct selection *selection, const struct tally *tally);
enum status output_folder(struct ctx *ctx, const struct args *args, const struct output *output,
			  struct entries entries, size_t threads);

#endif
