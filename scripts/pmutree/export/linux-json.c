// SPDX-License-Identifier: GPL-2.0-only
/* A whole list as one file of tools/perf/pmu-events. */
#include "export/linux-keys.h"

void write_linux_json(struct ctx *ctx, struct conversion *conversion)
{
	struct lister lister = lister_of(ctx, conversion);
	struct tally *tally = &conversion->tally;
	struct memfile file;
	struct json_writer out = json_file(memfile_open(&file), "    ");
	struct keys keys;

	json_open_array(&out, NULL, JSON_LINES);
	vec_each(alias, &conversion->aliases)
		if (lister_entry(&lister, *alias, tally, &keys))
			lister_put(&out, &keys);
	vec_each(metric, &conversion->metrics) {
		keys = lister_metric(&lister, *metric);
		/* An entry that is an event too has been written as that. */
		if (!keys_find(&keys, "EventName"))
			lister_put(&out, &keys);
		tally_keep_metric(tally, *metric);
	}
	vec_each(listing, &conversion->listings)
		if (listing->kind == LISTING_COUNTERS)
			lister_put(&out, &listing->keys);
	json_close(&out);
	tally->trimmed += lister.trimmed;
	conversion->content = memfile_close(ctx->arena, &file);
}
