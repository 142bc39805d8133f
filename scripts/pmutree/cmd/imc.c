// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/imc.h"

#include "export/catalog.h"
#include "fdt/base.h"
#include "model/imc-edit.h"
#include "util/text.h"

static bool is_cut_down(const struct args *args)
{
	return arg(args, OPT_ONLY) || arg(args, OPT_PLAIN_NAMES) || arg(args, OPT_SYSFS);
}

struct dt_node *imc_selected(struct ctx *ctx, const struct args *args, struct selection *selection)
{
	struct dt_node *catalog = selection->loaded.list.catalog;
	const char *model = selection->loaded.model.name;
	struct encodings aliases = {};

	if (!catalog) {
		diag_error(ctx, NOWHERE, "the sources have no IMC catalog%s%s",
			   model ? " for " : "; name a POWER CPU with --model or --cpuid",
			   model ? model : "");
		return NULL;
	}
	vec_each(alias, &selection->tree.aliases)
		if (event_is_imc((*alias)->event))
			vec_push(ctx->arena, &aliases, *alias);
	aliases_report(ctx, &aliases);
	if (is_cut_down(args))
		imc_follow_tree(ctx->arena, catalog, &selection->tree);
	return catalog;
}

struct output imc_output(const struct args *args, const struct selection *selection)
{
	const struct tree *tree = &selection->tree;
	struct tally tally = { .left_out[REASON_IMC_LOST] = tree->tally.left_out[REASON_IMC_LOST] };

	vec_each(alias, &tree->aliases) {
		if (!event_is_imc((*alias)->event))
			continue;
		tally.selected++;
		if (encoding_is_usable(*alias))
			tally.written++;
		else
			tally.left_out[(*alias)->left_out]++;
	}
	tally.trimmed = is_cut_down(args);
	return output_of(selection, &tally);
}

static int parse_chips(struct ctx *ctx, const struct strings *texts, struct imc_chips *chips)
{
	vec_each(text, texts) {
		char *address = arena_strdup(ctx->arena, *text);
		const char *id = text_trim(strsep(&address, ":"));
		uint64_t number, base;

		if (!address || !text_to_number(id, &number) || number > UINT32_MAX ||
		    !text_to_number(text_trim(address), &base))
			return diag_error(
				ctx, NOWHERE,
				"--chip needs ID:ADDRESS, such as 0:0x201ffd800000, not \"%s\"",
				*text);
		vec_each(chip, chips)
			if (chip->id == number)
				return diag_error(ctx, NOWHERE, "--chip names chip %s twice", id);
		vec_push(ctx->arena, chips, (struct imc_chip){ (uint32_t)number, base });
	}
	return 0;
}

int imc_apply_chips(struct ctx *ctx, const struct args *args, struct dt_node *catalog,
		    struct bytes *base)
{
	struct imc_chips given = {}, of_base = {};

	if (parse_chips(ctx, &args->options[OPT_CHIP], &given) ||
	    (arg(args, OPT_BASE) && read_base(ctx, arg(args, OPT_BASE), base, &of_base)))
		return -1;
	imc_set_chips(ctx->arena, catalog, given.n ? &given : &of_base);
	return 0;
}

void imc_warn_of_missing_chips(struct ctx *ctx, struct dt_node *catalog)
{
	const struct imc_units units = imc_units(ctx->arena, catalog);
	const struct dt_node *first = NULL;
	size_t count = 0;

	vec_each(unit, &units) {
		if (unit->type != IMC_NEST ||
		    (dt_property(unit->node, "chip-id") && dt_property(unit->node, "base-addr")))
			continue;
		first = first ? first : unit->node;
		count++;
	}
	if (first)
		diag_warning(
			ctx, first->loc,
			"%zu nest unit%s, from %s on, without chip-id and base-addr, which the kernel needs to register them; give --chip, or a --base that has them",
			count, text_plural(count), first->name);
}
