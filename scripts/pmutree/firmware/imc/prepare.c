// SPDX-License-Identifier: GPL-2.0-only
/* Checks a catalog for the faults on which skiboot aborts the boot (hw/imc.c, core/device.c). */
#include "fdt/formats.h"

/* dt_prop_get_u32() asserts that the property is there and is exactly one cell. */
static int need_cell(struct ctx *ctx, const struct dt_node *unit, const char *name, bool required)
{
	const struct dt_property *property = dt_property(unit, name);

	if (property ? property->size == sizeof(uint32_t) : !required)
		return 0;
	return diag_error(
		ctx, unit->loc,
		property ? "the %s of unit %s is not one cell, so skiboot would abort at boot" :
			   "there is no %s in nest unit %s, so skiboot would abort at boot",
		name, unit->name);
}

int imc_prepare_for_firmware(struct ctx *ctx, struct dt_node *root)
{
	const struct imc_units units = imc_units(ctx->arena, root);
	size_t stripped = 0;
	int err = 0;

	vec_each(unit, &units) {
		err |= need_cell(ctx, unit->node, "type", false);
		if (unit->type != IMC_NEST)
			continue;
		err |= need_cell(ctx, unit->node, "offset", true);
		err |= need_cell(ctx, unit->node, "size", true);
		/*
		 * skiboot adds chip-id and base-addr itself, and aborts if they are there already.
		 */
		stripped +=
			dt_property(unit->node, "chip-id") || dt_property(unit->node, "base-addr");
		dt_unset(unit->node, "chip-id");
		dt_unset(unit->node, "base-addr");
	}
	if (stripped)
		diag_note(
			ctx, root->loc,
			"chip-id and base-addr are left out of the partition, as firmware adds them");
	return err;
}
