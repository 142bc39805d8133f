// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "cmd/output.h"
#include "util/file.h"
#include "util/jobs.h"
#include "util/text.h"
#include "write/stage.h"
#include "write/write.h"

struct everything {
	struct registry registry;
	struct fit_options options;
	struct models models;
	struct stage stage;
	struct tally *tallies;
};

static const char *model_name(size_t index, void *data)
{
	return ((const struct everything *)data)->models.v[index].name;
}

static int generate_model(struct ctx *ctx, size_t index, void *data)
{
	struct everything *all = data;
	const struct model *model = &all->models.v[index];
	struct loaded loaded = { .model = *model };
	struct entries entries;
	struct outdir dir;
	struct tree tree;
	int err;

	if (load_model(ctx, &all->registry, &loaded))
		return -1;
	/* One model without a description does not stop the rest. */
	if (loaded.machine.origin == MACHINE_UNKNOWN)
		loaded.machine.origin = MACHINE_BORROWED;
	fit(ctx->arena, &all->registry.rules, &loaded.list, &loaded.machine, &all->options, &tree);
	fit_report(ctx, &tree.aliases);
	all->tallies[index] = tree.tally;
	if (outdir_make(ctx, &all->stage.out,
			path_join(ctx->arena, model->arch ? model->arch : "unknown", model->name),
			&dir))
		return -1;
	entries = tree_entries(ctx->arena, &tree, model->name, model->cpuid);
	err = write_entries(ctx, &dir, &entries);
	outdir_close(&dir);
	return err;
}

static enum status generate_all(struct ctx *ctx, const struct args *args, size_t threads)
{
	struct everything all = { .options = select_fit_options(args) };
	struct jobs jobs = {
		.threads = threads, .run = generate_model, .name = model_name, .data = &all
	};
	const char *output = arg(args, OPT_OUTPUT);
	struct tally total = {};
	bool findings;
	int err;

	if (arg(args, OPT_MODEL) || arg(args, OPT_CPUID) || arg(args, OPT_SYSFS)) {
		diag_error(ctx, NOWHERE, "--all does not go with --model, --cpuid or --sysfs");
		return STATUS_TROUBLE;
	}
	if (registry_open(ctx, &args->options[OPT_SOURCE], &(struct strings){}, &all.registry) ||
	    ctx->diag->errors || models_present(ctx, &all.registry, &all.models) ||
	    stage_begin(ctx, &all.stage, output))
		return STATUS_TROUBLE;
	jobs.count = all.models.n;
	all.tallies = arena_zeroed(ctx->arena, jobs.count * sizeof(*all.tallies));
	err = outdir_line(ctx, &all.stage.out, MARKER_FILE, tree_marker(ctx->arena, NULL, NULL)) ||
	      jobs_run(ctx, &jobs);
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
	if (pipeline_run(ctx, &request, &selection) || select_require_machine(ctx, tree))
		return STATUS_TROUBLE;
	fit_report(ctx, &tree->aliases);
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
