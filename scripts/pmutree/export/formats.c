// SPDX-License-Identifier: GPL-2.0-only
#include "export/formats.h"

static const struct output_format formats[] = {
	{ "dtb", .write_catalog = write_dtb },
	{ "dtbo", .write_catalog = write_overlay },
	{ "dts", .write_catalog = write_dts },
	{ "dtso", .write_catalog = write_dtso },
	{ "html" },
	{ "imc-json", .write_catalog = write_imc_json },
	{ "imc-partition", .write_catalogs = write_partition },
	{ "json", write_linux_json },
	{ "legacy", write_legacy },
};

const struct output_format *output_format_named(struct ctx *ctx, const char *name)
{
	struct strings names = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcasecmp(formats[i].name, name))
			return &formats[i];
		vec_push(ctx->arena, &names, formats[i].name);
	}
	diag_error(ctx, NOWHERE, "unknown format \"%s\"; --to takes %s", name,
		   text_join(ctx->arena, &names, ", "));
	return NULL;
}
