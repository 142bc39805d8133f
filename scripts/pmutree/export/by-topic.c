// SPDX-License-Identifier: GPL-2.0-only
/* --by-topic: finds the kernel's list that says where each entry goes. */
#include "export/export.h"

/* Returns the source with the most entries in files by topic, or NULL if none is a kernel's. */
static struct source *kernel_source(struct arena *arena, const struct selection *selection)
{
	const struct sources *sources = &selection->context->registry->sources;
	size_t *counts = arena_zeroed(arena, (sources->n + 1) * sizeof(*counts)), best = 0;

	vec_each(listing, &selection->context->loaded.list.listings) {
		const struct source *source = &sources->v[listing->priority - 1];

		if ((!source->lone || path_is_dir(source->path)) &&
		    !text_same(source->origin, "bundled") &&
		    strcmp(path_base(listing->loc.file), FOLDER_LIST) != 0 &&
		    ++counts[listing->priority] > counts[best])
			best = listing->priority;
	}
	return best ? &sources->v[best - 1] : NULL;
}

/*
 * Loads the kernel's list silently. As a source it has already reported its faults, and as an
 * installed list its faults are not the user's.
 */
static void load_frame(struct ctx *ctx, const struct selection *selection, struct source *source,
		       struct selection *frame)
{
	struct db *part = arena_new(ctx->arena, struct db);
	struct sources sources = {};

	if (source)
		vec_push(ctx->arena, &sources, *source);
	vec_each(installed, &selection->context->registry->installed)
		if (!source && text_same(installed->origin, "linux"))
			vec_push(ctx->arena, &sources, *installed);
	*part = db_part(selection->context->db, sources);
	part->correcting = CORRECT_MARKS_ONLY;
	selection_of_model(MUTED(ctx->arena), part, &selection->context->loaded.model,
			   &(struct tree_options){}, frame);
}

void export_by_topic(struct ctx *ctx, const struct selection *selection,
		     struct conversion *conversion, struct output *output)
{
	struct source *source = kernel_source(ctx->arena, selection);
	const struct sources *sources = &selection->context->registry->sources;
	struct encodings others = {}, framed = {};
	struct named_files files;
	struct selection frame;

	load_frame(ctx, selection, source, &frame);
	if (!frame.context->loaded.list.listings.n)
		diag_note(
			ctx, NOWHERE,
			"no list of Linux's says which topic each event has, so all go to \"other\"");
	/* A kernel's folder keeps even its faulty entries, and gains no IMC or bundled events. */
	vec_each(item, &selection->tree.aliases) {
		const struct event *event = (*item)->event;
		const struct source *own =
			event->priority ? &sources->v[event->priority - 1] : NULL;
		const bool is_foreign = event->catalog || event->optional ||
					(source && own && text_same(own->origin, "bundled"));

		if (own != source && !is_foreign) {
			vec_push(ctx->arena, &others, *item);
			continue;
		}
		conversion->tally.left_out[(*item)->left_out] -= (*item)->left_out != REASON_NONE;
		conversion->tally.left_out[REASON_UNSELECTED] += is_foreign && !event->optional;
		if (!is_foreign)
			vec_push(ctx->arena, &framed, *item);
	}
	conversion->aliases = convertible(ctx, &others, &conversion->tally);
	vec_each(alias, &framed)
		vec_push(ctx->arena, &conversion->aliases, *alias);
	files = write_linux_topics(
		ctx, conversion,
		&(struct topics){ &frame.context->loaded.list, &frame.tree, source });
	*output = output_of(selection, &conversion->tally);
	output->kind = OUTPUT_FILES;
	output->files = files;
}
