// SPDX-License-Identifier: GPL-2.0-only
/* Samples from the output of "perf stat -x" or "perf stat -j". */
#include <math.h>

#include "stat/input.h"
#include "stat/match.h"
#include "stat/perf-line.h"

#define RUN_HEADING "# started on"

/* The lines of one part in one interval. */
struct gathered {
	struct part part;
	struct givens givens;
};

struct perf_input {
	struct stat_job *job;
	const struct counts_file *file;
	const char *separator;
	/* From an event as perf prints it to its struct given. */
	struct map events;

	/* The following fields are for the interval or the run that is being read. */
	struct arena scratch;
	VEC(struct gathered *) parts;
	struct map by_part;
	double time, times[COUNT_LATENCY];
	/* When the last interval ended, and the last rate of the TSC that was seen. */
	double last_time, tsc_hz;
};

static int read_line(struct perf_input *input, const char *const *text, struct perf_line *line)
{
	struct ctx ctx = { &input->scratch, input->job->ctx->diag };
	const bool had_separator = input->separator;
	int err;

	*line = (struct perf_line){};
	/* A spreadsheet's "#N/A" is no comment. */
	if (!**text || text_starts(*text + strspn(*text, SPACES), "# "))
		return 0;
	err = perf_line_read(&ctx, counts_file_loc(input->file, text), *text, &input->separator,
			     line);
	if (!had_separator)
		input->separator = arena_strdup(input->job->ctx->arena, input->separator);
	return err;
}

static enum reference_kind kind_of(struct arena *arena, const char *event)
{
	event += text_starts(event, "tool/") ? strlen("tool/") : 0;
	return reference_kind_of(arena_copy(arena, event, strcspn(event, ":/")));
}

/* Checks each line, and learns from them how perf split its counts. */
static int survey(struct perf_input *input)
{
	struct stat_options *options = &input->job->options;
	const struct topology *topology = &input->job->table.topology;
	struct ctx *ctx = input->job->ctx;
	bool any = false, has_times = false;

	vec_each(text, &input->file->lines) {
		const struct loc loc = counts_file_loc(input->file, text);
		struct perf_line line;

		arena_empty(&input->scratch);
		if (read_line(input, text, &line))
			return -1;
		if (!line.event)
			continue;
		if (any && (line.split != options->split || has_times == !!isnan(line.time)))
			return diag_error(ctx, loc,
					  "it is split in another way than the lines before it");
		if (topology->online.n && !place_holds_any(&line.part.place, &topology->online))
			return diag_error(
				ctx, loc,
				"the machine has no %s; --sysfs names the one that was counted",
				part_text(ctx->arena, &line.part));
		any = true;
		has_times = !isnan(line.time);
		options->split = line.split;
		if (line.part.cgroup)
			options->cgroups = "";
	}
	return any ? 0 : diag_error(ctx, IN_FILE(input->file->path), "it has no counts");
}

/* perf does not say how many counters a sum has, so the machine must. */
static void count_sources(struct metric_table *table, const struct reference *event,
			  const struct part *part, struct reading *reading)
{
	const struct reach *reach;
	double counters = 0;

	reading->instances = reading->sources = 1;
	if (table->coverage.kind == COVER_TASKS)
		return;
	if (!table->topology.online.n) {
		reading->instances = reference_instances(event) > 1 ? NAN : 1;
		reading->sources = NAN;
		return;
	}
	reach = reach_of(table, event);
	reading->instances = 0;
	for (size_t i = 0; i < reference_instances(event); i++) {
		const double before = counters;

		vec_each(cpu, &reach->hosts[i])
			counters += place_holds(&part->place, cpu);
		reading->instances += counters > before;
	}
	if (counters > 0)
		reading->sources = counters / reading->instances;
	else
		*reading = (struct reading){ READING_ELSEWHERE };
}

/* perf counts a clock on every kind of core, and scales a task's events up over all of them. */
static void mind_kinds_of_core(const struct metric_table *table, const struct reference *event,
			       const struct part *part, struct reading *reading)
{
	const bool is_msr = text_same(event->group->name, "msr");
	const bool is_clock = reference_is_clock(event) || (is_msr && !event->opening.config[0]);
	const struct pmu *pmu = reference_pmu(event, 0);

	if (reading->state != READING_COUNTED)
		return;
	if (table->coverage.kind == COVER_CPUS && event->only_on && is_clock)
		reading->value *= reading->sources / part->extent.cpus_online;
	else if (event->only_on && is_msr && !is_clock &&
		 reading->sources != part->extent.cpus_online)
		*reading =
			(struct reading){ READING_REFUSED,
					  .note = "perf counts it on every kind of core at once" };
	else if (table->coverage.kind == COVER_TASKS && pmu && pmu->cpus && reading->counted < 1 &&
		 !reading->note && (double)cpus_count(pmu->cpus) != part->extent.cpus_online)
		reading->note =
			"perf has scaled the counts up over any time spent on other kinds of core, so a total may be too high.";
}

static struct sample sample_of(struct perf_input *input, struct gathered *gathered)
{
	struct metric_table *table = &input->job->table;
	const struct plan *plan = &input->job->plan;
	struct part *part = &gathered->part;
	struct sample sample;

	part->extent = table->topology.extent;
	if (table->topology.online.n && table->coverage.kind != COVER_TASKS)
		part->extent = extent_of(&input->scratch, &table->coverage.cpus, &part->place);
	sample = sample_new(&input->scratch, plan, part);
	sample.time = input->time;
	sample.tsc_hz = input->tsc_hz;
	memcpy(sample.times, input->times, sizeof(sample.times));
	vec_each(member, &plan->members) {
		struct reading *reading = &sample.readings[(*member)->number];

		*reading = match_reading(&input->scratch, plan, *member, &gathered->givens);
		count_sources(table, (*member)->reference, part, reading);
		mind_kinds_of_core(table, (*member)->reference, part, reading);
	}
	sample_judge(plan, &sample);
	return sample;
}

static int end_interval(struct perf_input *input)
{
	struct samples samples = {};
	int err;

	if (isnan(input->times[COUNT_DURATION]) && input->time > input->last_time)
		input->times[COUNT_DURATION] = input->time - input->last_time;
	vec_each(gathered, &input->parts)
		vec_push(&input->scratch, &samples, sample_of(input, *gathered));
	err = samples.n ? input->job->take(input->job, &input->scratch, &samples) : 0;
	input->last_time = samples.n ? input->time : 0;
	for (enum reference_kind kind = 0; kind < COUNT_LATENCY; kind++)
		input->times[kind] = NAN;
	input->parts.v = NULL;
	input->parts.n = input->parts.cap = 0;
	input->by_part = (struct map){};
	arena_empty(&input->scratch);
	return err;
}

static void gather(struct perf_input *input, const struct perf_line *line)
{
	struct arena *lasting = input->job->ctx->arena, *arena = &input->scratch;
	const enum reference_kind kind = kind_of(arena, line->event);
	struct given *known = map_get(&input->events, line->event), given;
	struct gathered *gathered;

	input->time = line->time;
	/* perf prints a time for the first part, and for the others none or 0. */
	if (kind != COUNT_EVENT) {
		if (line->reading.state == READING_COUNTED && !(input->times[kind] > 0))
			input->times[kind] = line->reading.value / 1e9;
		if (input->job->options.split != LEVEL_NONE || input->job->options.cgroups)
			return;
	}
	gathered = map_need(arena, &input->by_part, part_text(arena, &line->part), struct gathered);
	if (!gathered->givens.n) {
		gathered->part = line->part;
		vec_push(arena, &input->parts, gathered);
	}
	if (!known) {
		known = map_need(lasting, &input->events, arena_strdup(lasting, line->event),
				 struct given);
		known->event = kind == COUNT_EVENT ?
				       match_event(&input->job->table, CORE_PMU, line->event) :
				       NULL;
		known->by_name = !strchr(line->event, '=');
	}
	given = (struct given){ known->event, known->by_name, line->unit, line->reading };
	vec_push(arena, &gathered->givens, given);
	if (text_glob("msr/tsc/*", line->event) && line->reading.value > 0 &&
	    line->running_ns > 0 && !line->part.cgroup)
		input->tsc_hz =
			line->reading.value * line->reading.counted / line->running_ns * 1e9;
}

static int read_all(struct perf_input *input)
{
	int err = end_interval(input);

	for (const char **text = input->file->lines.v;
	     !err && text < input->file->lines.v + input->file->lines.n; text++) {
		struct perf_line line;

		if (text_starts(*text, RUN_HEADING)) {
			err = end_interval(input);
			input->last_time = 0;
		}
		err = err || read_line(input, text, &line);
		if (!err && line.event && input->parts.n && !isnan(line.time) &&
		    line.time != input->time)
			err = end_interval(input) || read_line(input, text, &line);
		if (!err && line.event)
			gather(input, &line);
	}
	return err ? -1 : end_interval(input);
}

int stat_from_perf(struct stat_job *job, const struct counts_file *file)
{
	struct perf_input input = { job, file, .time = NAN, .tsc_hz = NAN };
	int err;

	err = stat_load(job, SOURCE_FILE) || survey(&input) || stat_cover(job, SOURCE_FILE) ||
	      stat_plan(job) || read_all(&input);
	arena_free(&input.scratch);
	return err ? -1 : 0;
}
