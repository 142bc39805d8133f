// SPDX-License-Identifier: GPL-2.0-only
/* Writes a file for each event: the core PMU's at the top, and each other PMU's in a folder. */
#include "export/formats.h"
#include "tree/write.h"

/* Returns NULL, or why the reader would take the file for something else. */
static const char *name_clash(const char *name)
{
	if (name_is_clutter(name) || name_is_backup(name))
		return "a file of that name is passed over";
	if (text_glob("*.json", name) || text_glob("*.dt[sb]", name) ||
	    text_glob("*.dt[sb]o", name) || !strcmp(name, "mapfile.csv"))
		return "a file of that name is read as another format";
	return NULL;
}

void write_legacy(struct ctx *ctx, struct conversion *conversion)
{
	struct tally *tally = &conversion->tally;
	size_t prose = 0, periods = 0, compats = 0;
	struct arena *arena = ctx->arena;
	struct entries entries = {};
	struct map written = {}, folders = {};

	entries_add(arena, &entries, ENTRY_FILE, "", MARKER_FILE,
		    record_text(arena, MARKER_FILE, &(struct record){}));
	vec_each(item, &conversion->aliases) {
		const struct event *event = (*item)->event;
		const char *dir = strcmp(event->pmu, CORE_PMU) != 0 ? (*item)->group->name : "";
		struct encoding alias = **item;
		const char *fault;

		alias.name = alias_source_name(*item);
		fault = name_clash(alias.name);
		if (!fault && !map_add(arena, &written, path_join(arena, dir, alias.name)))
			fault = "another event of the PMU has its name";
		if (fault) {
			diag_warning(ctx, event->loc, "%s left out: %s", event->name, fault);
			tally->left_out[REASON_NO_FORM]++;
			continue;
		}
		if (*dir)
			entries_need_dir(arena, &entries, &folders, dir);
		alias_entries(arena, &alias, dir, &entries);
		tally->written++;
		prose += event->brief || event->description || event->deprecated ||
			 event->experimental;
		periods += event->period && !terms_find(&alias.terms, "period");
		compats += event->compat != NULL;
	}
	tally->trimmed += prose + periods + compats;
	if (prose)
		diag_note(
			ctx, NOWHERE,
			"the legacy format has no place for the descriptions and marks of %zu event%s",
			prose, text_plural(prose));
	if (periods)
		diag_note(ctx, NOWHERE, "%zu period%s not written; --period keeps them", periods,
			  periods == 1 ? " is" : "s are");
	if (compats)
		diag_warning(
			ctx, NOWHERE,
			"the legacy format has no Compat, so %zu event%s will fit any PMU of the name",
			compats, text_plural(compats));
	conversion->entries = entries;
}
