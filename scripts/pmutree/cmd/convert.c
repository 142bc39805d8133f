// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/imc.h"
#include "imc/formats.h"
#include "source/cpuid.h"
#include "util/file.h"
#include "util/text.h"
#include "write/write.h"

struct target {
	const char *name;
	enum status (*convert)(struct ctx *ctx, const struct args *args,
			       const struct target *target);
	int (*write_catalog)(struct ctx *ctx, struct dt_node *catalog, struct bytes *output);
};

static enum status finish(struct ctx *ctx, const struct args *args, const char *subject,
			  struct bytes content, const struct tally *tally)
{
	const char *output = arg(args, OPT_OUTPUT);

	/* A model's folder in Linux's layout. */
	if (!strcasecmp(arg(args, OPT_TO), "json") &&
	    (text_ends(output, "/") || path_is_dir(output)))
		output = path_join(ctx->arena, output, "events.json");
	if (select_has_findings(ctx, args, tally))
		return STATUS_FINDINGS;
	if (file_replace(ctx, output, content))
		return STATUS_TROUBLE;
	select_summary(ctx, args, subject, "wrote", arena_printf(ctx->arena, "to %s", output),
		       tally);
	return STATUS_OK;
}

static enum status write_catalog(struct ctx *ctx, const struct args *args,
				 const struct target *target, struct selection *selection)
{
	struct dt_node *catalog = imc_selected(ctx, args, selection);
	const struct tally tally = imc_tally(&selection->tree);
	struct bytes base, content;

	if (!catalog || imc_apply_chips(ctx, args, catalog, &base) ||
	    target->write_catalog(ctx, catalog, &content))
		return STATUS_TROUBLE;
	if (target->write_catalog == write_dtso || target->write_catalog == write_overlay)
		imc_warn_of_missing_chips(ctx, catalog);
	return finish(ctx, args, selection->loaded.model.name, content, &tally);
}

static enum status to_catalog(struct ctx *ctx, const struct args *args, const struct target *target)
{
	struct selection selection;

	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	return write_catalog(ctx, args, target, &selection);
}

/* A conversion keeps the events that have no PMU or do not fit it; they are the list's to fix. */
static struct aliases convertible(struct ctx *ctx, const struct tree *tree, struct tally *tally)
{
	struct aliases kept = {}, dropped = {};

	*tally = tree->tally;
	tally->written = 0;
	vec_each(item, &tree->aliases) {
		const enum reason reason = (*item)->left_out;

		if ((*item)->event->unusable || reason == REASON_CONFLICT ||
		    reason == REASON_REPEATED || reason == REASON_NAME) {
			vec_push(ctx->arena, &dropped, *item);
			continue;
		}
		tally->left_out[reason] -= reason != REASON_NONE;
		vec_push(ctx->arena, &kept, *item);
	}
	fit_report(ctx, &dropped);
	return kept;
}

static enum status to_json(struct ctx *ctx, const struct args *args, const struct target *target)
{
	struct selection selection;
	struct aliases aliases;
	struct tally tally;
	struct conversion conversion;
	bool only_imc;

	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	only_imc = selection.loaded.list.catalog;
	vec_each(alias, &selection.tree.aliases)
		only_imc &= event_is_imc((*alias)->event);
	if (only_imc)
		return write_catalog(ctx, args, target, &selection);
	if (selection.loaded.list.catalog)
		diag_note(
			ctx, NOWHERE,
			"the IMC events are written as plain ones, for pmutree alone; --to imc-json writes their catalog");
	aliases = convertible(ctx, &selection.tree, &tally);
	conversion = (struct conversion){ .rules = &selection.registry->rules,
					  .aliases = aliases,
					  .tally = tally };
	write_linux_json(ctx, &conversion);
	return finish(ctx, args, selection.loaded.model.name, conversion.content,
		      &conversion.tally);
}

static enum status to_legacy(struct ctx *ctx, const struct args *args,
			     UNUSED const struct target *target)
{
	const char *output = arg(args, OPT_OUTPUT);
	struct selection selection;
	struct aliases aliases;
	struct entries entries;
	struct stage stage = {};
	struct tally tally;

	if (select_tree(ctx, args, &selection))
		return STATUS_TROUBLE;
	aliases = convertible(ctx, &selection.tree, &tally);
	entries = legacy_entries(ctx, &aliases, &tally);
	if (select_has_findings(ctx, args, &tally))
		return STATUS_FINDINGS;
	if (stage_begin(ctx, &stage, output) ||
	    stage_end(ctx, &stage, write_entries(ctx, &stage.out, &entries)))
		return STATUS_TROUBLE;
	select_summary(ctx, args, selection.loaded.model.name, "wrote",
		       arena_printf(ctx->arena, "to %s", output), &tally);
	return STATUS_OK;
}

struct partition {
	VEC(struct chip_catalog) catalogs;
	struct tally tally;
};

static int add_to_partition(struct ctx *ctx, const struct args *args, struct selection *selection,
			    struct partition *partition)
{
	const struct loaded *loaded = &selection->loaded;
	const char *id = loaded->imc_cpuid && !arg(args, OPT_CPUID) ? loaded->imc_cpuid :
								      loaded->model.cpuid;
	struct dt_node *catalog = imc_selected(ctx, args, selection);
	const struct tally tally = imc_tally(&selection->tree);
	uint64_t pvr;

	if (!catalog)
		return -1;
	/* A model's name alone does not say which revision of the chip a catalog is for. */
	if ((!loaded->imc_cpuid && !arg(args, OPT_CPUID)) ||
	    !text_same(cpuid_arch(id), "powerpc") || text_number(id, &pvr))
		return diag_error(
			ctx, catalog->loc,
			"a partition needs this catalog's PVR: give --cpuid, or name the file like 81E00612.4E0200.dts, or list it in a mapfile");
	vec_push(ctx->arena, &partition->catalogs, (struct chip_catalog){ (uint32_t)pvr, catalog });
	tally_add(&partition->tally, &tally);
	return 0;
}

static int add_every_model(struct ctx *ctx, const struct args *args, struct partition *partition)
{
	const struct fit_options options = select_fit_options(args);
	struct registry *registry = arena_new(ctx->arena, struct registry);
	struct selection selection = { .registry = registry };
	struct models models;

	if (registry_open(ctx, &args->options[OPT_SOURCE], &(struct strings){}, registry) ||
	    ctx->diag->errors || models_present(ctx, registry, &models))
		return -1;
	vec_each(model, &models) {
		struct loaded *loaded = &selection.loaded;

		*loaded = (struct loaded){ .model = *model };
		if (!text_same(model->arch, "powerpc"))
			continue;
		if (load_model(ctx, registry, loaded))
			return -1;
		if (!loaded->list.catalog)
			continue;
		select_fit(ctx, &options, &selection);
		if (add_to_partition(ctx, args, &selection, partition))
			return -1;
	}
	return partition->catalogs.n ? 0 :
				       diag_error(ctx, NOWHERE, "the sources have no IMC catalog");
}

static enum status to_partition(struct ctx *ctx, const struct args *args,
				UNUSED const struct target *target)
{
	const bool one = arg(args, OPT_MODEL) || arg(args, OPT_CPUID) || arg(args, OPT_SYSFS);
	struct partition partition = {};
	struct selection selection;
	struct bytes image;

	if (arg(args, OPT_CHIP) || arg(args, OPT_BASE)) {
		diag_error(
			ctx, NOWHERE,
			"firmware adds the chips to a partition's catalogs; leave out --chip and --base");
		return STATUS_TROUBLE;
	}
	if (one ? select_tree(ctx, args, &selection) ||
			    add_to_partition(ctx, args, &selection, &partition) :
		  add_every_model(ctx, args, &partition))
		return STATUS_TROUBLE;
	if (write_partition(ctx,
			    &(struct chip_catalogs){ partition.catalogs.v, partition.catalogs.n },
			    &image))
		return STATUS_TROUBLE;
	return finish(ctx, args,
		      arena_printf(ctx->arena, "%zu catalog%s", partition.catalogs.n,
				   text_plural(partition.catalogs.n)),
		      image, &partition.tally);
}

static const struct target targets[] = {
	{ "json", to_json, write_imc_json },	    { "legacy", to_legacy },
	{ "imc-json", to_catalog, write_imc_json }, { "dts", to_catalog, write_dts },
	{ "dtb", to_catalog, write_dtb },	    { "dtso", to_catalog, write_dtso },
	{ "dtbo", to_catalog, write_overlay },	    { "imc-partition", to_partition },
};

static enum status convert(struct ctx *ctx, const struct args *args)
{
	struct strings names = {};

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		if (!strcasecmp(targets[i].name, arg(args, OPT_TO)))
			return targets[i].convert(ctx, args, &targets[i]);
		vec_push(ctx->arena, &names, targets[i].name);
	}
	diag_error(ctx, NOWHERE, "unknown format \"%s\"; --to takes %s", arg(args, OPT_TO),
		   text_join(ctx->arena, &names, ", "));
	return STATUS_TROUBLE;
}

const struct command cmd_convert = {
	.name = "convert",
	.usage = "[OPTION...] --to FORMAT -o PATH",
	.summary = "Write events or an IMC catalog in another format",
	.examples = "  pmutree convert -s perfmon --model SPR --to json -o spr.json\n"
		    "  pmutree convert --model ivybridge --to legacy -o IvyBridge\n"
		    "  pmutree convert --model power9 --to dts -o power9.dts\n"
		    "  pmutree convert --to imc-partition -o ima_catalog.bin\n",
	.options = SELECT_OPTIONS | BIT(OPT_TO) | BIT(OPT_BASE) | BIT(OPT_CHIP) | BIT(OPT_OUTPUT) |
		   BIT(OPT_QUIET),
	.required = BIT(OPT_TO) | BIT(OPT_OUTPUT),
	.run = convert,
};
