/* SPDX-License-Identifier: GPL-2.0-only */
/* The forms of "pmutree convert" that have files of their own. */
#ifndef PMUTREE_CMD_CONVERT_H
#define PMUTREE_CMD_CONVERT_H

#include "cmd/cmd.h"
#include "export/formats.h"

/* A conversion keeps the events that have no PMU or do not fit it; they are the list's to fix. */
struct encodings convertible(struct ctx *ctx, const struct encodings *aliases, struct tally *tally);

/* @conversion has all but its aliases. */
enum status convert_by_topic(struct ctx *ctx, const struct args *args,
			     const struct selection *selection, struct conversion *conversion);
enum status convert_to_page(struct ctx *ctx, const struct args *args,
			    const struct output_format *format);
enum status convert_to_partition(struct ctx *ctx, const struct args *args,
				 const struct output_format *format);

#endif
