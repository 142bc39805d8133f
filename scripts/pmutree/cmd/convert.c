// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/convert.h"

#include "cmd/imc.h"
#include "fdt/formats.h"
#include "util/text.h"

static enum status write_catalog(struct ctx *ctx, const struct args *args,
				 const struct output_format *format, struct selection *selection)
{
	struct dt_node *catalog = imc_selected(ctx, args, selection);
	const struct output output = imc_output(args, selection);
	struct bytes base, content;

	if (!catalog || imc_apply_chips(ctx, args, catalog, &base) ||
	    format->write_catalog(ctx, catalog, &content))
		return STATUS_TROUBLE;
	if (format->write_catalog == write_dtso || format->write_catalog == write_overlay)
		imc_warn_of_missing_chips(ctx, catalog);
	return output_file(ctx, args, &output, format, content);
}

static enum status to_catalog(struct ctx *ctx, const struct args *args,
			      const struct output_format *format)
{
	struct selection selection;

	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	return write_catalog(ctx, args, format, &selection);
}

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
	return selection->loaded.list.catalog;
}

/*
 * Those that the sources have for the model itself. --only keeps just the ones that it names.
 * --by-topic needs even those that a later source has replaced.
 */
static int add_metrics(struct ctx *ctx, const struct args *args, const struct selection *selection,
		       struct conversion *conversion)
{
	struct metric_table table;
	struct map current = {};

	if (selection_metrics(ctx, selection, true, &table))
		return -1;
	vec_each(formula, &table.formulas)
		map_add(ctx->arena, &current, map_key_of(ctx->arena, (*formula)->metric));
	vec_each(item, &selection->loaded.list.metrics) {
		struct metric *metric = *item;

		if (metric_is_borrowed(metric) ||
		    (arg(args, OPT_ONLY) &&
		     !text_any_glob(&args->options[OPT_ONLY], metric->name)) ||
		    (!arg(args, OPT_BY_TOPIC) &&
		     !map_get(&current, map_key_of(ctx->arena, metric))))
			continue;
		if (arg(args, OPT_CORRECTED))
			metric_correct(&table, metric);
		vec_push(ctx->arena, &conversion->metrics, metric);
	}
	return 0;
}

/* A mapfile is no part of a model's folder. */
static void note_rows(struct ctx *ctx, const struct selection *selection)
{
	vec_each(id, &selection->db->corrections.ids) {
		vec_each(source, &selection->registry->sources) {
			const struct row *row = correction_row(ctx->arena, id, source);

			if (row && text_same(row->model, selection->loaded.model.name))
				diag_note(ctx, row->loc, "this is not corrected: %s",
					  correction_row_advice(ctx->arena, id));
		}
	}
}

static enum status to_list(struct ctx *ctx, const struct args *args,
			   const struct output_format *format)
{
	const bool is_json = format->write_list == write_linux_json;
	struct request request = select_request(args);
	struct conversion conversion = {};
	struct selection selection;
	struct output output;

	request.with_metrics = request.keeps_listings = is_json;
	if (request_run(ctx, &request, &selection))
		return STATUS_TROUBLE;
	if (is_json && only_imc(&selection) && !arg(args, OPT_BY_TOPIC))
		return write_catalog(ctx, args, output_format_named(ctx, "imc-json"), &selection);
	if (is_json && selection.loaded.list.catalog && !arg(args, OPT_BY_TOPIC))
		diag_note(
			ctx, NOWHERE,
			"the IMC events are written as plain ones, for pmutree alone; --to imc-json writes their catalog");
	conversion.rules = &selection.registry->rules;
	conversion.listings = selection.loaded.list.listings;
	conversion.tally = selection.tree.tally;
	if (is_json && add_metrics(ctx, args, &selection, &conversion))
		return STATUS_TROUBLE;
	note_rows(ctx, &selection);
	if (arg(args, OPT_BY_TOPIC))
		return convert_by_topic(ctx, args, &selection, &conversion);
	conversion.aliases = convertible(ctx, &selection.tree.aliases, &conversion.tally);
	conversion.tally.trimmed += !is_json && conversion.listings.n;
	format->write_list(ctx, &conversion);
	output = output_of(&selection, &conversion.tally);
	return conversion.content.data ?
		       output_file(ctx, args, &output, format, conversion.content) :
		       output_folder(ctx, args, &output, conversion.entries, 1);
}

static enum status convert(struct ctx *ctx, const struct args *args)
{
	const struct output_format *format = output_format_named(ctx, arg(args, OPT_TO));

	if (!format)
		return STATUS_TROUBLE;
	if ((arg(args, OPT_BY_TOPIC) && format->write_list != write_linux_json) ||
	    (arg(args, OPT_CORRECTED) && (!format->write_list || arg(args, OPT_AS_LISTED)))) {
		diag_error(
			ctx, NOWHERE,
			arg(args, OPT_BY_TOPIC) && !arg(args, OPT_AS_LISTED) ?
				"--by-topic goes with --to json" :
				"--corrected goes with --to json or legacy, and not with --as-listed");
		return STATUS_TROUBLE;
	}
	if (!strcmp(format->name, "html"))
		return convert_to_page(ctx, args, format);
	if (arg(args, OPT_ALL)) {
		diag_error(ctx, NOWHERE, "--all goes with --to html");
		return STATUS_TROUBLE;
	}
	if (format->write_list)
		return to_list(ctx, args, format);
	return format->write_catalog ? to_catalog(ctx, args, format) :
				       convert_to_partition(ctx, args, format);
}

const struct command cmd_convert = {
	.name = "convert",
	.usage = "[OPTION...] --to FORMAT -o PATH",
	.summary = "Write lists or an IMC catalog in another format, or as a page to browse",
	.examples =
		"  pmutree convert -s perfmon --model SPR --to json -o spr.json\n"
		"  pmutree convert -s linux --model haswellx --to json --by-topic --corrected -o hsx\n"
		"  pmutree convert --all --to html -o events.html\n"
		"  pmutree convert --model ivybridge --to legacy -o IvyBridge\n"
		"  pmutree convert --model power9 --to dts -o power9.dts\n"
		"  pmutree convert --to imc-partition -o ima_catalog.bin\n",
	.options = SELECT_OPTIONS | BIT(OPT_TO) | BIT(OPT_ALL) | BIT(OPT_BY_TOPIC) |
		   BIT(OPT_CORRECTED) | BIT(OPT_BASE) | BIT(OPT_CHIP) | BIT(OPT_OUTPUT) |
		   BIT(OPT_QUIET),
	.required = BIT(OPT_TO) | BIT(OPT_OUTPUT),
	.run = convert,
};
