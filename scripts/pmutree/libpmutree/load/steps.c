// SPDX-License-Identifier: LGPL-2.1-only
#include "load/steps.h"

#include "util/text.h"

static int read_step(struct ctx *ctx, const struct registry *registry, const struct step *step,
		     struct list *list, struct pmus *descriptions)
{
	const struct row *row = &step->row;
	struct reader reader = {
		.ctx = ctx,
		.rules = &registry->rules,
		.list = list,
		.descriptions = descriptions,
		.pmu = step->pmu,
		.std_events = step->standards,
		.in_collection = row->model,
		.optional = step->optional,
		.is_installed = step->is_installed,
		.pvr = row->pvr,
		.device_trees = registry->device_trees,
		.one_kind_of_core = step->one_kind_of_core,
	};

	if (row->kind == ROW_UNKNOWN) {
		diag_warning(ctx, row->loc, "%s is not read: its type \"%s\" is unknown",
			     path_base(row->path), row->type);
		return 0;
	}
	if (row->kind == ROW_IMC && step->updating && !registry->device_trees) {
		diag_note(ctx, IN_FILE(row->path),
			  "passed over: the library does not read the IMC catalogs of an update");
		return 0;
	}
	if (!reader.pmu)
		return diag_error(ctx, row->loc, "no PMU is known for the Core Role Name \"%s\"",
				  row->role ? row->role : "");
	if (row_require(ctx, row))
		return -1;
	list->priority = step->priority;
	list->collected = step->collected;
	list->updating = step->updating;
	return read_path(&reader, row->path);
}

int steps_read(struct ctx *ctx, const struct registry *registry, const struct steps *steps,
	       struct list *list, struct pmus *descriptions)
{
	int err = 0;

	vec_each(step, steps)
		err |= read_step(ctx, registry, step, list, descriptions);
	return err;
}

static const char *key_of(struct arena *arena, const struct registry *registry,
			  const struct steps *steps)
{
	struct strings lines = {};

	vec_push(arena, &lines, registry->data);
	vec_each(step, steps) {
		const struct standards *standards = step->standards;

		vec_push(arena, &lines, step->row.path);
		vec_push(arena, &lines,
			 arena_printf(arena, "%" PRIu32 " %d%d%d%d%d%d %s", step->priority,
				      step->row.kind == ROW_UNKNOWN, step->optional,
				      step->is_installed, step->one_kind_of_core, step->collected,
				      step->updating, step->pmu ? step->pmu : ""));
		vec_push(arena, &lines, standards->own_dir ? standards->own_dir : "");
		vec_push(arena, &lines, text_join(arena, &standards->dirs, ":"));
	}
	return text_join(arena, &lines, "\n");
}

struct list_recipe {
	const struct registry *registry;
	const struct steps *steps;
	struct packed_list *packed;
	struct pmus *descriptions;
};

static int make_list(struct ctx *ctx, void *data)
{
	const struct list_recipe *recipe = data;

	*recipe->packed = (struct packed_list){};
	file_notice(path_join(ctx->arena, recipe->registry->data, RULES_FILE), FILE_READ);
	return steps_read(ctx, recipe->registry, recipe->steps, &recipe->packed->list,
			  recipe->descriptions);
}

int steps_get(struct ctx *ctx, const struct registry *registry, const struct steps *steps,
	      struct packed_list *packed, struct pmus *descriptions)
{
	struct list_recipe recipe = { registry, steps, packed, descriptions };

	return index_get(ctx, &registry->indexes,
			 &(struct cached){ key_of(ctx->arena, registry, steps), make_list, &recipe,
					   code_packed_list, packed, true });
}
