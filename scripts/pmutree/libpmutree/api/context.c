// SPDX-License-Identifier: LGPL-2.1-only
#include "api/context.h"

#include <errno.h>

static int load_lists(struct ctx *ctx, struct sysfs_reader sysfs, struct context *context)
{
	const int err = db_load(ctx, context->db, &context->loaded);

	context->lookup = lookup_of(ctx, context->db, &context->loaded, sysfs);
	context->has_lists = true;
	return err;
}

int context_open(struct ctx *ctx, const struct context_options *options, struct context *context)
{
	const struct sysfs_reader sysfs = { options->sysfs, options->to_open,
					    .is_read = options->depth != SYSFS_TO_MATCH };
	struct db *db = arena_new(ctx->arena, struct db);
	struct loaded *loaded = &context->loaded;

	*context = (struct context){ db, &db->registry, options->sysfs };
	if (db_open(ctx, &options->lists, db))
		return -1;
	if (options->sysfs && sysfs_read(ctx, options->sysfs, options->depth, &loaded->machine))
		return -1;
	if (options->sysfs && options->adjust)
		options->adjust(ctx->arena, options->adjust_data, &loaded->machine);
	db->registry.lenient = options->without_list;
	if (load_choose(ctx, &db->registry, options->model, options->cpuid, options->sysfs,
			loaded)) {
		ctx->diag->cause = ENOENT;
		return -1;
	}
	loaded->on_demand = options->on_demand;
	return load_lists(ctx, sysfs, context);
}

int context_of_model(struct ctx *ctx, const struct db *db, const struct model *model,
		     bool on_demand, struct context *context)
{
	*context = (struct context){ db, &db->registry,
				     .loaded = { .model = *model, .on_demand = on_demand } };
	return load_lists(ctx, (struct sysfs_reader){}, context);
}
