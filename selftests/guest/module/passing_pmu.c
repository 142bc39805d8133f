// SPDX-License-Identifier: GPL-2.0-only
/* PMUs that count nothing and can be unloaded: two instances with events/, and one without. */
#include <linux/module.h>
#include <linux/perf_event.h>

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_EVENT_ATTR_STRING(own, own_alias, "event=0x01");

static struct attribute *fields[] = { &format_attr_event.attr, NULL };
static struct attribute *aliases[] = { &own_alias.attr.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = fields };
static const struct attribute_group events_group = { .name = "events", .attrs = aliases };
static const struct attribute_group *groups[] = { &events_group, &format_group, NULL };

static const char *const names[] = { "uncore_passing_0", "uncore_passing_1", "bare" };
static struct pmu pmus[ARRAY_SIZE(names)];

static int refuse_event(struct perf_event *event)
{
	return -ENOENT;
}

/* Writing to this parameter makes the driver add an alias to the PMU that had none. */
static int fill_bare(const char *value, const struct kernel_param *parameter)
{
	return sysfs_merge_group(&pmus[2].dev->kobj, &events_group);
}

module_param_call(fill, fill_bare, NULL, NULL, 0200);

static int __init passing_init(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(pmus); i++) {
		int err;

		pmus[i] = (struct pmu){ .module = THIS_MODULE,
					.task_ctx_nr = perf_invalid_context,
					.event_init = refuse_event,
					.attr_groups = groups + (i == 2) };
		err = perf_pmu_register(&pmus[i], names[i], -1);
		while (err && i)
			perf_pmu_unregister(&pmus[--i]);
		if (err)
			return err;
	}
	return 0;
}

static void __exit passing_exit(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(pmus); i++)
		perf_pmu_unregister(&pmus[i]);
}

module_init(passing_init);
module_exit(passing_exit);

MODULE_DESCRIPTION("PMUs for pmutree's tests");
MODULE_LICENSE("GPL");
