// SPDX-License-Identifier: GPL-2.0-only
/* /proc/arm_counters has the type register of each running counter of an Arm core with one CPU. */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include <asm/sysreg.h>

#define CYCLE_COUNTER 31

static int show_counters(struct seq_file *file, void *unused)
{
	const u64 running = read_sysreg(pmcntenset_el0);

	for (u32 counter = 0; counter <= CYCLE_COUNTER; counter++) {
		if (!(running & BIT(counter)))
			continue;
		write_sysreg(counter, pmselr_el0);
		isb();
		seq_printf(file, "%s%u 0x%llx\n", counter == CYCLE_COUNTER ? "cycles" : "general",
			   counter, read_sysreg(pmxevtyper_el0));
	}
	return 0;
}

static int __init add_file(void)
{
	return proc_create_single("arm_counters", 0444, NULL, show_counters) ? 0 : -ENOMEM;
}

module_init(add_file);
MODULE_DESCRIPTION("Shows an Arm core's event type registers, for a test");
MODULE_LICENSE("GPL");
