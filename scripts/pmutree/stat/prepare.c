// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the metrics that were asked for, and plans their events. */
#include "stat/job.h"

#define SUGGESTIONS 5

static int refuse_name(struct ctx *ctx, const struct stat_job *job, const char *word)
{
	const struct strings near = metrics_near(&job->table, word, SUGGESTIONS);

	if (map_get(&job->table.encodings, text_lower(ctx->arena, word)))
		return diag_error(
			ctx, NOWHERE,
			"%s is an event, not a metric; count it with 'pmutree run -- perf stat -e %s'",
			word, word);
	return diag_error(ctx, NOWHERE, "no metric or group is named \"%s\"; %s", word,
			  near.n ? arena_printf(ctx->arena, "did you mean %s?",
						text_join(ctx->arena, &near, ", ")) :
				   "'pmutree list --metrics' shows them");
}

/* Those of a kind of core that is switched off are kept only when there are no others. */
static struct formulas of_running_cores(const struct metric_table *table, struct formulas formulas)
{
	struct formulas running = {};

	vec_each(formula, &formulas)
		if (!pmu_is_off(pmus_find(&table->machine->pmus, (*formula)->metric->pmu)))
			vec_push(table->arena, &running, *formula);
	return running.n ? running : formulas;
}

static int choose(struct stat_job *job, struct formulas *asked)
{
	struct ctx *ctx = job->ctx;
	const struct strings words =
		text_split(ctx->arena, text_join(ctx->arena, &job->metrics, ","), ",");

	vec_each(word, &words) {
		const struct formulas found =
			of_running_cores(&job->table, metrics_chosen(&job->table, *word));

		if (!found.n)
			return refuse_name(ctx, job, *word);
		vec_each(formula, &found)
			vec_push(ctx->arena, asked, *formula);
	}
	return asked->n ? 0 : diag_error(ctx, NOWHERE, "--metrics names no metric");
}

/* A fault in a formula is the list's, and stops the command as any bad input does. */
static int report_faults(struct stat_job *job)
{
	struct map faulty = {};
	int err = 0;

	vec_each(line, &job->plan.lines) {
		struct walk walk = plan_walk(&job->plan, *line);
		struct formula *formula = (*line)->formula;

		walk_formula(&walk, formula, &formula->value);
		if ((*line)->asked && walk.fault &&
		    map_add(job->ctx->arena, &faulty, walk.faulty->name))
			err = diag_error(job->ctx, walk_fault_loc(&walk), "%s: %s",
					 walk.faulty->name, walk.fault);
		else if ((*line)->asked && formula->threshold.key &&
			 !parsed_expr(job->ctx->arena, &formula->threshold))
			diag_warning(job->ctx, formula->threshold.key->loc,
				     "the threshold of %s is not used: %s", formula->name,
				     formula->threshold.fault);
		if ((*line)->asked && !walk.fault && (*line)->unsupported &&
		    (job->dry_run || job->strict))
			diag_warning(job->ctx, formula->metric->loc, "%s can have no value: %s",
				     (*line)->name, (*line)->unsupported);
	}
	return err;
}

int stat_prepare(struct stat_job *job)
{
	struct request request = job->request;
	const bool described = job->dry_run && (request.model || request.cpuid) && !request.sysfs;
	struct topology *topology = &job->table.topology;
	struct formulas asked = {};
	const struct line *uncore;

	if (!request.sysfs && !described)
		request.sysfs = REAL_SYSFS;
	request.depth = SYSFS_TO_COPY;
	request.with_metrics = request.without_list = true;
	if (request_run(job->ctx, &request, &job->selection) ||
	    selection_metrics(job->ctx, &job->selection, false, &job->table) || choose(job, &asked))
		return -1;
	topology->system_wide = job->all_cpus || job->per_socket;
	plan_make(&job->table, &asked, &job->plan);
	uncore = topology->system_wide == 0 && !job->pids ? plan_uncore_line(&job->plan) : NULL;
	if (uncore) {
		diag_note(job->ctx, NOWHERE,
			  "%s is counted for the whole machine, so every metric is, as with -a",
			  uncore->name);
		topology->system_wide = 1;
		plan_make(&job->table, &asked, &job->plan);
	}
	return report_faults(job);
}
