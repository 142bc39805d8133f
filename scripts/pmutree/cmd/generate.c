// SPDX-License-Identifier: GPL-2.0-only
#include "alias/stage.h"
#include "alias/write.h"
#include "cmd/output.h"
#include "os/jobs.h"
#include "util/file.h"
#include "util/text.h"

struct everything {
	struct db db;
	struct tree_options options;
	struct models models;
	struct stage stage;
	struct tally *tallies;
};

static const char *model_name(size_t index, void *data)
{
	return ((const struct everything *)data)->models.v[index].name;
}

static const char *model_dir(struct arena *arena, const struct model *model)
{
	return path_join(arena, model->arch ? model->arch : "unknown", model->name);
}

/* The record at the top has the models' directories, and each of those has its own. */
static int mark_top(struct ctx *ctx, const struct everything *all)
{
	struct entries entries = {};
	struct map seen = {};

	entries_add(ctx->arena, &entries, ENTRY_FILE, "", MARKER_FILE,
		    tree_marker(ctx->arena, NULL, NULL));
	vec_each(model, &all->models)
		entries_need_dir(ctx->arena, &entries, &seen, model_dir(ctx->arena, model));
	entries_add_record(ctx->arena, &entries);
	return write_entries(ctx, &all->stage.out, &entries);
}

static int generate_model(struct ctx *ctx, size_t index, void *data)
{
	struct everything *all = data;
	const struct model *model = &all->models.v[index];
	struct selection selection;
	struct entries entries;
	struct outdir dir;
	int err;

	if (selection_of_model(ctx, &all->db, model, &all->options, &selection))
		return -1;
	aliases_report(ctx, &selection.tree.aliases);
	all->tallies[index] = selection.tree.tally;
	if (outdir_make(ctx, &all->stage.out, model_dir(ctx->arena, model), &dir))
		return -1;
	entries = tree_entries(ctx->arena, &selection.tree, model->name, model->cpuid);
	entries_add_record(ctx->arena, &entries);
	err = write_entries(ctx, &dir, &entries);
	outdir_close(&dir);
	return err;
}

static enum status generate_all(struct ctx *ctx, const struct args *args, size_t threads)
{
	const struct request request = select_request(args);
	struct everything all = { .options = request.options,
				  .stage.sources = args->options[OPT_SOURCE] };
	struct jobs jobs = {
		.threads = threads, .run = generate_model, .name = model_name, .data = &all
	};
	const char *output = arg(args, OPT_OUTPUT);
	struct tally total = {};
	bool findings;
	int err;

	/* One model without a description does not stop the rest. */
	all.options.needs_pmu = true;
	if (select_models(ctx, args, &request, &all.db, &all.models) ||
	    stage_begin(ctx, &all.stage, output))
		return STATUS_TROUBLE;
	jobs.count = all.models.n;
	all.tallies = arena_zeroed(ctx->arena, jobs.count * sizeof(*all.tallies));
	err = mark_top(ctx, &all) || jobs_run(ctx, &jobs);
	for (size_t i = 0; i < jobs.count; i++)
		tally_add(&total, &all.tallies[i]);
	findings = !err && select_has_findings(ctx, args, &total);
	if (stage_end(ctx, &all.stage, err || findings))
		return findings ? STATUS_FINDINGS : STATUS_TROUBLE;
	select_summary(ctx, args,
		       arena_printf(ctx->arena, "%zu model%s", jobs.count, text_plural(jobs.count)),
		       "wrote", arena_printf(ctx->arena, "to %s", output), &total);
	return STATUS_OK;
}

static enum status generate(struct ctx *ctx, const struct args *args)
{
	struct request request = select_request(args);
	struct selection selection;
	const struct model *model = &selection.loaded.model;
	const struct tree *tree = &selection.tree;
	struct output output;
	size_t threads;

	if (args_jobs(ctx, args, &threads))
		return STATUS_TROUBLE;
	if (arg(args, OPT_ALL))
		return generate_all(ctx, args, threads);
	request.depth = SYSFS_TO_COPY;
	if (request_run(ctx, &request, &selection) || select_require_machine(ctx, tree))
		return STATUS_TROUBLE;
	aliases_report(ctx, &tree->aliases);
	output = output_of(&selection, &tree->tally);
	return output_folder(ctx, args, &output,
			     tree_entries(ctx->arena, tree, model->name, model->cpuid), threads);
}

const struct command cmd_generate = {
	.name = "generate",
	.usage = "[OPTION...] -o DIR",
	.summary = "Write a sysfs tree of aliases",
	.examples = "  pmutree generate --model sandybridge -o snb\n"
		    "  pmutree generate --model power9 --only 'core_imc/*' -o p9\n"
		    "  pmutree generate --all -o trees\n",
	.options = SELECT_OPTIONS | BIT(OPT_OUTPUT) | BIT(OPT_ALL) | BIT(OPT_JOBS) | BIT(OPT_QUIET),
	.required = BIT(OPT_OUTPUT),
	.run = generate,
};
