// SPDX-License-Identifier: GPL-2.0-only
/* Eight threads compute a model's TopdownL3 from one plan. Prints how many values each found. */
#include <math.h>
#include <pthread.h>

#include "tree/selection.h"

#define THREADS 8

static struct plan plan;
static struct sample sample = { .times = { 1, 1, 1, 1 } };

static void *compute(void *values)
{
	struct arena arena = {};

	vec_each(line, &plan.lines) {
		const struct result result = result_of(&arena, &plan, &sample, *line);

		*(size_t *)values += !isnan(result.value) || !isnan(result.computed);
	}
	arena_free(&arena);
	return NULL;
}

int main(int argc, char **argv)
{
	const struct request request = { .model = argv[argc - 1], .with_metrics = true };
	static struct metric_table table;
	static struct arena arena;
	struct ctx *ctx = MUTED(&arena);
	struct selection selection;
	pthread_t threads[THREADS];
	size_t values[THREADS] = {};
	struct formulas asked;

	if (request_run(ctx, &request, &selection) ||
	    selection_metrics(ctx, &selection, false, &table))
		return 1;
	table.topology.smt_on = table.topology.system_wide = 0;
	asked = metrics_chosen(&table, "TopdownL3");
	plan_make(&table, &(struct asked){ asked }, &plan);
	sample.readings = arena_zeroed(&arena, plan.members.n * sizeof(*sample.readings));
	for (size_t i = 0; i < plan.members.n; i++)
		sample.readings[i] = (struct reading){ READING_COUNTED, 1000 + (double)i, 1, 1, 1 };
	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, compute, &values[i]);
	for (size_t i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		printf("%zu\n", values[i]);
	}
	return 0;
}
