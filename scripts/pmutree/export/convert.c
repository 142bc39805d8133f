// SPDX-License-Identifier: GPL-2.0-only
/* Chooses what goes into a converted list. Catalogs, nodes and the page have files of their own. */
#include "export/export.h"

/* No list format can name a set of instances, so each gets the event by itself. */
static void keep(struct arena *arena, struct encoding *alias, struct encodings *kept)
{
	if (!alias->event->instances)
		vec_push(arena, kept, alias);
	for (size_t i = 0; alias->event->instances && i < encoding_instances(alias); i++) {
		struct pmu_group *group = arena_copy(arena, alias->group, sizeof(*group));
		struct encoding *copy = arena_copy(arena, alias, sizeof(*alias));

		group->name = encoding_instance(alias, i);
		copy->group = group;
		vec_push(arena, kept, copy);
	}
}

struct encodings convertible(struct ctx *ctx, const struct encodings *aliases, struct tally *tally)
{
	struct encodings kept = {}, dropped = {};

	tally->written = tally->corrected = tally->caveats = 0;
	vec_each(item, aliases) {
		const enum reason reason = (*item)->left_out;

		if ((*item)->event->unusable || reason == REASON_CONFLICT ||
		    reason == REASON_REPEATED || reason == REASON_NAME) {
			vec_push(ctx->arena, &dropped, *item);
			continue;
		}
		tally->left_out[reason] -= reason != REASON_NONE;
		keep(ctx->arena, *item, &kept);
	}
	aliases_report(ctx, &dropped);
	return kept;
}

static bool only_imc(const struct selection *selection)
{
	vec_each(alias, &selection->tree.aliases)
		if (!event_is_imc((*alias)->event))
			return false;
	return selection->context->loaded.list.catalog;
}

/*
 * Adds the metrics that the sources have for the model itself, or with --only just the named ones.
 * --by-topic also needs the metrics that a later source has replaced.
 */
static int add_metrics(struct ctx *ctx, const struct export *export,
		       const struct selection *selection, struct conversion *conversion)
{
	struct metric_table table;
	struct map current = {};

	if (selection_metrics(ctx, selection, true, &table))
		return -1;
	vec_each(formula, &table.formulas)
		map_add(ctx->arena, &current, map_key_of(ctx->arena, (*formula)->metric));
	vec_each(item, &selection->context->loaded.list.metrics) {
		struct metric *metric = *item;

		if (metric_is_borrowed(metric) ||
		    (export->request.options.only.n &&
		     !text_any_glob(&export->request.options.only, metric->name)) ||
		    (!export->by_topic && !map_get(&current, map_key_of(ctx->arena, metric))))
			continue;
		if (export->request.correcting == CORRECT_FOR_UPSTREAM)
			metric_correct(&table, metric);
		vec_push(ctx->arena, &conversion->metrics, metric);
	}
	return 0;
}

/* A conversion writes no mapfile, so a known fault of the model's row only gets a note. */
static void note_rows(struct ctx *ctx, const struct selection *selection)
{
	vec_each(id, &selection->context->db->corrections.ids) {
		vec_each(source, &selection->context->registry->sources) {
			const struct row *row = correction_row(ctx->arena, id, source);

			if (row && text_same(row->model, selection->context->loaded.model.name))
				diag_note(ctx, row->loc, "this is not corrected: %s",
					  correction_row_advice(ctx->arena, id));
		}
	}
}

static int to_list(struct ctx *ctx, const struct export *export, struct output *output)
{
	const struct output_format *format = export->format;
	const bool is_json = format->write_list == write_linux_json;
	struct request request = export->request;
	struct conversion conversion = {};
	struct selection selection;

	request.with_metrics = request.keeps_listings = is_json;
	if (request_run(ctx, &request, &selection))
		return -1;
	if (is_json && only_imc(&selection) && !export->by_topic)
		return export_imc_json(ctx, export, &selection, output);
	if (is_json && selection.context->loaded.list.catalog && !export->by_topic)
		diag_note(
			ctx, NOWHERE,
			"the IMC events are written as plain ones, for pmutree alone; --to imc-json writes their catalog");
	conversion.rules = &selection.context->registry->rules;
	conversion.listings = selection.context->loaded.list.listings;
	conversion.tally = selection.tree.tally;
	if (is_json && add_metrics(ctx, export, &selection, &conversion))
		return -1;
	note_rows(ctx, &selection);
	if (export->by_topic) {
		export_by_topic(ctx, &selection, &conversion, output);
		return 0;
	}
	conversion.aliases = convertible(ctx, &selection.tree.aliases, &conversion.tally);
	conversion.tally.trimmed += !is_json && conversion.listings.n;
	format->write_list(ctx, &conversion);
	*output = output_of(&selection, &conversion.tally);
	output->kind = conversion.content.data ? OUTPUT_FILE : OUTPUT_DIR;
	output->content = conversion.content;
	output->entries = conversion.entries;
	output->format = format;
	return 0;
}

int export_conversion(struct ctx *ctx, const struct export *export, struct output *output)
{
	const struct output_format *format = export->format;

	if (format->write_list)
		return to_list(ctx, export, output);
	if (format->write_catalogs)
		return export_partition(ctx, export, output);
	if (!format->write_catalog)
		return export_page(ctx, export, output);
	return export_firmware(ctx, export, format, output);
}
