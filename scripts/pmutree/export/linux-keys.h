/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns events and metrics into entries of Linux's JSON, in the keys that jevents.py reads. */
#ifndef PMUTREE_EXPORT_LINUX_KEYS_H
#define PMUTREE_EXPORT_LINUX_KEYS_H

#include "export/formats.h"

struct entry_maker {
	struct ctx *ctx;
	const struct rules *rules;
	/*
	 * @listings maps the address of an entry's keys to its struct listing. @written has the
	 * names that have been written.
	 */
	struct map listings, written;
	/* The number of events that lost a key. */
	size_t trimmed;
};

struct entry_maker entry_maker_of(struct ctx *ctx, const struct conversion *conversion);
/* Makes the event's entry. If the format cannot hold it, warns, counts it and returns false. */
bool entry_of_event(struct entry_maker *maker, const struct encoding *alias, struct tally *tally,
		    struct keys *keys);
/*
 * Returns @entry, which gave @old, with the least change that gives the encoding and PMU of @new.
 */
struct keys entry_updated(struct entry_maker *maker, const struct keys *entry,
			  const struct encoding *old, const struct encoding *new);
struct keys entry_of_metric(struct entry_maker *maker, const struct metric *metric);
void entry_write(struct json_writer *out, const struct keys *keys);

#endif
