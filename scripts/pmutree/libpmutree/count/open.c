// SPDX-License-Identifier: LGPL-2.1-only
/* Lays out a counter for each group at each of its sites, and then opens them all. */
#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "count/counting.h"
#include "metric/counters.h"
#include "pmu/cpus.h"

#define OPEN_TRIES 5

static const struct member timekeeper_member = { &timekeeper };
static const struct member *const timekeeper_members[] = { &timekeeper_member };
static const struct event_group timekeeper_group = { { (struct member **)timekeeper_members, 1 } };

struct layout {
	struct counting *counting;
	struct arena *arena;
	struct metric_table *table;
	/* From a task and a kind of core to how long it has run there. */
	struct map times;
};

static void add_parts(struct layout *layout)
{
	const struct coverage *coverage = &layout->table->coverage;
	struct counting *counting = layout->counting;
	const struct target *target = counting->target;
	const struct parts places = coverage_parts(layout->arena, layout->table);

	if (coverage->split == LEVEL_THREAD) {
		vec_each(task, &target->tasks) {
			struct part part = places.v[0];

			part.place.ids[LEVEL_THREAD] = task->thread;
			part.command = task->command;
			vec_push(layout->arena, &counting->parts, part);
		}
		return;
	}
	for (size_t i = 0; !i || i < target->cgroups.n; i++) {
		vec_each(part, &places) {
			part->cgroup = target->cgroups.n ? target->cgroups.v[i].name : NULL;
			vec_push(layout->arena, &counting->parts, *part);
		}
	}
}

static void add_counter(struct layout *layout, struct counter counter)
{
	const size_t count = counter.group->members.n;

	counter.fds = arena_raw(layout->arena, count * sizeof(*counter.fds));
	for (size_t i = 0; i < count; i++)
		counter.fds[i] = -EBADF;
	counter.last = arena_zeroed(layout->arena, (FIRST_VALUE + count) * sizeof(uint64_t));
	counter.gain = arena_zeroed(layout->arena, (FIRST_VALUE + count) * sizeof(uint64_t));
	vec_push(layout->arena, &layout->counting->counters, counter);
}

static void add_on_each_cpu(struct layout *layout, const struct pmu *kind, struct counter counter)
{
	vec_each(cpu, &layout->table->topology.online) {
		counter.site.cpu = cpu->place.ids[LEVEL_CPU];
		if (cpus_have(kind->cpus, counter.site.cpu))
			add_counter(layout, counter);
	}
}

static uint64_t *time_on_kind(struct layout *layout, const struct pmu *kind, struct counter counter)
{
	void **slot =
		map_slot(layout->arena, &layout->times,
			 arena_printf(layout->arena, "%d %s", (int)counter.site.task, kind->name));

	if (!*slot) {
		*slot = counter.time_on_kind = arena_new(layout->arena, uint64_t);
		counter.group = &timekeeper_group;
		add_on_each_cpu(layout, kind, counter);
	}
	return *slot;
}

static void add_for_tasks(struct layout *layout, struct counter counter)
{
	const struct reference *leader = counter.group->members.v[0]->reference;
	const struct pmu *pmu = reference_pmu(leader, counter.instance);
	const struct target *target = layout->counting->target;
	const bool is_one_kind =
		pmu && pmu->cpus && cpus_count(pmu->cpus) < layout->table->topology.online.n;

	vec_each(task, &target->tasks) {
		counter.site = (struct site){ task->thread, -1 };
		if (layout->table->coverage.split == LEVEL_THREAD)
			counter.part = (size_t)(task - target->tasks.v);
		if (is_one_kind)
			counter.time_on_kind = time_on_kind(layout, pmu, counter);
		if (leader->only_on)
			add_on_each_cpu(layout, leader->only_on, counter);
		else
			add_counter(layout, counter);
	}
}

static void add_for_cpus(struct layout *layout, struct counter counter)
{
	const struct counting *counting = layout->counting;
	const struct target *target = counting->target;
	const size_t places = counting->parts.n / (target->cgroups.n ? target->cgroups.n : 1);

	vec_each(cpu, &reach_of(layout->table, counter.group->members.v[0]->reference)
			       ->hosts[counter.instance]) {
		counter.site = (struct site){ -1, cpu->place.ids[LEVEL_CPU], target->cgroups.n };
		for (counter.part = 0; counter.part < counting->parts.n; counter.part++) {
			if (target->cgroups.n)
				counter.site.task = target->cgroups.v[counter.part / places].fd;
			if (place_holds(&counting->parts.v[counter.part].place, cpu))
				add_counter(layout, counter);
		}
	}
}

static void release(void *held)
{
	vec_each(counter, &(*(struct counting **)held)->counters)
		counter_close(counter);
}

static int refuse_for(struct ctx *ctx, const struct counting *counting, int code)
{
	struct rlimit limit = {};
	size_t files = 0;

	if (code != -EMFILE)
		return refuse(ctx, -code, "cannot count: %s", strerror(-code));
	vec_each(counter, &counting->counters)
		files += counter->group->members.n;
	getrlimit(RLIMIT_NOFILE, &limit);
	return refuse(ctx, EMFILE,
		      "counting this takes %zu more open files, and the limit is %" PRIu64
		      "; raise 'ulimit -n', or count less",
		      files, (uint64_t)limit.rlim_cur);
}

/* A task that forks while its group is half open leaves a copy that can never be read. */
static int open_whole(const struct counting *counting, struct counter *counter)
{
	uint64_t now[FIRST_VALUE + MOST_IN_GROUP];
	int err = -ECHILD;

	for (int tries = 0; err == -ECHILD && tries < OPEN_TRIES; tries++) {
		counter_close(counter);
		err = counter_open(counting, counter);
		if (!err && counting->target->inherit && !counting->target->on_exec &&
		    counter_read(counter, now) == -ECHILD)
			err = -ECHILD;
	}
	return err;
}

int counting_open(struct ctx *ctx, const struct plan *plan, const struct access *access,
		  const struct target *target, struct counting *counting)
{
	struct layout layout = { counting, &counting->arena, plan->table };

	*counting = (struct counting){
		.plan = plan, .access = access, .target = target, .opened = instant_now()
	};
	add_parts(&layout);
	vec_each(group, &plan->groups)
		for (size_t i = 0; i < reference_instances((*group)->members.v[0]->reference); i++)
			(target->tasks.n && !(*group)->members.v[0]->whole_machine ?
				 add_for_tasks :
				 add_for_cpus)(&layout, (struct counter){ *group, i });
	*(struct counting **)arena_holder(layout.arena, sizeof(struct counting *), release) =
		counting;
	vec_each(counter, &counting->counters) {
		const int err = open_whole(counting, counter);

		/* A thread may have ended since it was found. */
		if (err == -ESRCH)
			counter_close(counter);
		else if (err)
			return refuse_for(ctx, counting, err);
	}
	counting->last = instant_now();
	return 0;
}

void counting_close(struct counting *counting)
{
	arena_free(&counting->arena);
	*counting = (struct counting){};
}
