// SPDX-License-Identifier: GPL-2.0-only
#include "fdt/base.h"

#include <libfdt.h>

#include "fdt/formats.h"

static int read_chips(struct ctx *ctx, const char *path, const void *fdt, int unit,
		      struct imc_chips *chips)
{
	int id_bytes, address_bytes;
	const fdt32_t *ids = fdt_getprop(fdt, unit, "chip-id", &id_bytes);
	const fdt32_t *addresses = fdt_getprop(fdt, unit, "base-addr", &address_bytes);

	if (!ids || !addresses)
		return 0;
	if (id_bytes % 4 || address_bytes != 2 * id_bytes)
		return diag_error(ctx, IN_FILE(path),
				  "%s does not have one base-addr for each chip-id",
				  fdt_get_name(fdt, unit, NULL));
	for (size_t i = 0; i < (size_t)id_bytes / 4; i++)
		vec_push(ctx->arena, chips,
			 (struct imc_chip){ fdt32_ld(ids + i),
					    (uint64_t)fdt32_ld(addresses + 2 * i) << 32 |
						    fdt32_ld(addresses + 2 * i + 1) });
	return 0;
}

int read_base(struct ctx *ctx, const char *path, struct bytes *blob, struct imc_chips *chips)
{
	int unit = -1;

	*chips = (struct imc_chips){};
	if ((path_is_dir(path) ? dt_dir_blob(ctx, path, blob) :
				 file_read(ctx, path, LIMIT_FILE_BYTES, blob)) ||
	    dtb_check(ctx, path, *blob))
		return -1;
	if (path_is_dir(path) && !is_dt_dir(&(struct input){ .path = path }))
		return diag_error(ctx, IN_FILE(path),
				  "not a device tree: it has no #address-cells");
	/* Firmware gives every nest unit the same chips. */
	while (!chips->n &&
	       (unit = fdt_node_offset_by_compatible(blob->data, unit, IMC_UNIT_COMPATIBLE)) >= 0)
		if (read_chips(ctx, path, blob->data, unit, chips))
			return -1;
	return 0;
}

bool base_has_other_node(struct bytes blob, const char *name, const char *compatible)
{
	const int node = fdt_subnode_offset(blob.data, 0, name);

	return node >= 0 && text_same(fdt_get_name(blob.data, node, NULL), name) &&
	       fdt_node_check_compatible(blob.data, node, compatible);
}
