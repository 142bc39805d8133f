/* SPDX-License-Identifier: GPL-2.0-only */
/* Events and metrics as entries of Linux's JSON, in the keys that jevents.py reads. */
#ifndef PMUTREE_EXPORT_LINUX_KEYS_H
#define PMUTREE_EXPORT_LINUX_KEYS_H

#include "export/formats.h"

struct lister {
	struct ctx *ctx;
	const struct rules *rules;
	/*
	 * From the address of an entry's keys to its struct listing, and the names written so far.
	 */
	struct map listings, written;
	/* Events that lost a key. */
	size_t trimmed;
};

struct lister lister_of(struct ctx *ctx, const struct conversion *conversion);
/* The event's entry. With a warning and a count, false for one that the format cannot hold. */
bool lister_entry(struct lister *lister, const struct encoding *alias, struct tally *tally,
		  struct keys *keys);
/*
 * The entry that gave @old, with the least change that makes it give the encoding and PMU of @new.
 */
struct keys lister_respelt(struct lister *lister, const struct keys *entry,
			   const struct encoding *old, const struct encoding *new);
struct keys lister_metric(struct lister *lister, const struct metric *metric);
void lister_put(struct json_writer *out, const struct keys *keys);

#endif
