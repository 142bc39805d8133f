// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/list.h"

#include "ui/print.h"

#define MODEL_COLUMN 22

/* The CPU id patterns that the sources give the model, each once. */
static struct strings patterns_of(struct arena *arena, const struct registry *registry,
				  const struct model *model)
{
	struct strings patterns = {};
	struct map seen = {};

	vec_each(source, &registry->sources) {
		const struct row_refs near = source_near_name(arena, source, model->name);

		vec_each(row, &near)
			if ((*row)->pattern && (*row)->kind < NR_LIST_KINDS &&
			    text_same((*row)->arch, model->arch) &&
			    !strcasecmp((*row)->model, model->name) &&
			    map_add(arena, &seen, (*row)->pattern))
				vec_push(arena, &patterns, (*row)->pattern);
	}
	return patterns;
}

static void model_json(struct json_writer *out, const char *arch, const char *name,
		       const struct strings *patterns)
{
	json_open_object(out, NULL, JSON_LINES);
	json_put_text(out, "arch", arch);
	json_put_text(out, "name", name);
	json_put_texts(out, "cpuids", patterns);
	json_close(out);
}

enum status list_models(struct ctx *ctx, const struct args *args)
{
	struct arena *arena = ctx->arena;
	const struct request request = select_request(args);
	struct db db;
	struct json_writer out = json_results();
	struct models models;
	size_t shown = 0;

	if (request_open(ctx, &request, &db) || models_present(ctx, &db.registry, &models))
		return STATUS_TROUBLE;
	if (arg(args, OPT_JSON))
		json_open_array(&out, NULL, JSON_INLINE);
	vec_each(model, &models) {
		const struct strings patterns = patterns_of(arena, &db.registry, model);
		const char *arch = model->arch ? model->arch : "unknown";

		if (args->operands.n && !text_any_glob(&args->operands, model->name) &&
		    !text_any_glob(&args->operands, path_join(arena, arch, model->name)))
			continue;
		if (arg(args, OPT_JSON))
			model_json(&out, arch, model->name, &patterns);
		else
			printf("%-8s %-*s%s%s\n", arch, patterns.n ? MODEL_COLUMN : 0, model->name,
			       patterns.n ? " " : "",
			       text_visible(arena, text_join(arena, &patterns, " ")));
		shown++;
	}
	if (arg(args, OPT_JSON))
		json_close(&out);
	return shown ? STATUS_OK : STATUS_FINDINGS;
}
