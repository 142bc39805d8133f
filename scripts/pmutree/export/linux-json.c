// SPDX-License-Identifier: GPL-2.0-only
/* Writes a whole list as one file of tools/perf/pmu-events. */
#include "export/linux-keys.h"

void write_linux_json(struct ctx *ctx, struct conversion *conversion)
{
	struct entry_maker maker = entry_maker_of(ctx, conversion);
	struct tally *tally = &conversion->tally;
	struct memfile file;
	struct json_writer out = json_file(memfile_open(&file), "    ");
	struct keys keys;

	json_open_array(&out, NULL, JSON_LINES);
	vec_each(alias, &conversion->aliases)
		if (entry_of_event(&maker, *alias, tally, &keys))
			entry_write(&out, &keys);
	vec_each(metric, &conversion->metrics) {
		keys = entry_of_metric(&maker, *metric);
		/* A metric whose entry is also an event has already been written with the event. */
		if (!keys_find(&keys, "EventName"))
			entry_write(&out, &keys);
		tally_keep_metric(tally, *metric);
	}
	vec_each(listing, &conversion->listings)
		if (listing->kind == LISTING_COUNTERS)
			entry_write(&out, &listing->keys);
	json_close(&out);
	tally->trimmed += maker.trimmed;
	conversion->content = memfile_close(ctx->arena, &file);
}
