// SPDX-License-Identifier: GPL-2.0-only
/* Adds read-only aliases to the events/ directories of registered PMUs. See protocol.h. */
#include <linux/ctype.h>
#include <linux/device.h>
#include <linux/hashtable.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/uaccess.h>

#include "protocol.h"

#define GROUP "events"

/* A PMU that has files of ours. */
struct target {
	struct list_head node;
	struct list_head files;
	struct device *dev;
	/* Its driver has no events/, so the directory is ours too. */
	bool own_group;
};

struct alias_file {
	struct list_head node;
	struct hlist_node hash;
	struct device_attribute attr;
	struct target *target;
	/* What readers see, and what the batch being read wants. One of them may be NULL. */
	char *text, *next_text;
	/* False until its batch has created it in sysfs. */
	bool shown;
	char name[];
};

/* Guards the targets and their files, and keeps a PMU's sysfs directory from going away. */
static DEFINE_MUTEX(state_lock);
/* Readers take only this, as removing a file waits for them with state_lock held. */
static DEFINE_SPINLOCK(text_lock);
static LIST_HEAD(targets);
static DEFINE_HASHTABLE(files_by_name, 14);
/* Later kernels made the pointer const. */
static typeof(((struct device *)NULL)->bus) pmu_bus;

static struct attribute *no_attributes[] = { NULL };
static const struct attribute_group empty_group = { .name = GROUP, .attrs = no_attributes };

static ssize_t alias_show(struct device *dev, struct device_attribute *attr, char *page)
{
	const struct alias_file *file = container_of(attr, struct alias_file, attr);
	ssize_t length;

	spin_lock(&text_lock);
	length = sysfs_emit(page, "%s\n", file->text ?: file->next_text);
	spin_unlock(&text_lock);
	return length;
}

static u32 hash_of(const struct target *target, const char *name)
{
	return full_name_hash(target, name, strlen(name));
}

static struct alias_file *find_file(const struct target *target, const char *name)
{
	struct alias_file *file;

	hash_for_each_possible(files_by_name, file, hash, hash_of(target, name))
		if (file->target == target && !strcmp(file->name, name))
			return file;
	return NULL;
}

static void drop_file(struct alias_file *file)
{
	if (file->shown)
		sysfs_remove_file_from_group(&file->target->dev->kobj, &file->attr.attr, GROUP);
	hash_del(&file->hash);
	list_del(&file->node);
	kfree(file->text);
	kfree(file->next_text);
	kfree(file);
	cond_resched();
}

/* A driver may merge its own aliases into the directory that we made, which is then its own. */
static bool group_is_empty(const struct target *target)
{
	struct kernfs_node *dir = sysfs_get_dirent(target->dev->kobj.sd, GROUP);
	const bool empty = dir && RB_EMPTY_ROOT(&dir->dir.children);

	sysfs_put(dir);
	return empty;
}

static void drop_target(struct target *target)
{
	struct alias_file *file, *next;

	list_for_each_entry_safe(file, next, &target->files, node)
		drop_file(file);
	if (target->own_group && group_is_empty(target))
		sysfs_remove_group(&target->dev->kobj, &empty_group);
	list_del(&target->node);
	put_device(target->dev);
	kfree(target);
}

static struct target *get_target(const char *pmu)
{
	struct target *target;
	struct device *dev;

	/* A batch has a PMU's files together, so the one that is wanted is usually the newest. */
	list_for_each_entry_reverse(target, &targets, node)
		if (!strcmp(dev_name(target->dev), pmu))
			return target;
	dev = bus_find_device_by_name(pmu_bus, NULL, pmu);
	if (!dev)
		return ERR_PTR(-ENODEV);
	target = kzalloc(sizeof(*target), GFP_KERNEL_ACCOUNT);
	if (!target) {
		put_device(dev);
		return ERR_PTR(-ENOMEM);
	}
	target->dev = dev;
	INIT_LIST_HEAD(&target->files);
	list_add_tail(&target->node, &targets);
	return target;
}

static bool is_drivers(const struct target *target, struct kernfs_node *dir, const char *name)
{
	struct kernfs_node *node = find_file(target, name) ? NULL : sysfs_get_dirent(dir, name);

	sysfs_put(node);
	return node;
}

/* perf ignores letter case, and NAME.scale and its like would change what NAME means. */
static bool touches_drivers_alias(const struct target *target, struct kernfs_node *dir,
				  const char *name)
{
	static const char *const suffixes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	char alias[PMUTREE_MAX_NAME + 1], *dot, *c;
	bool found = is_drivers(target, dir, name);

	strscpy(alias, name, sizeof(alias));
	dot = strrchr(alias, '.');
	if (dot && match_string(suffixes, ARRAY_SIZE(suffixes), dot) >= 0)
		*dot = '\0';
	found |= is_drivers(target, dir, alias);
	for (c = alias; *c; c++)
		*c = tolower(*c);
	found |= is_drivers(target, dir, alias);
	for (c = alias; *c; c++)
		*c = toupper(*c);
	return found || is_drivers(target, dir, alias);
}

/* sysfs would refuse a name that is taken too, but with a stack trace in the log. */
static int check_free(const struct target *target, const char *name)
{
	struct kernfs_node *dir = sysfs_get_dirent(target->dev->kobj.sd, GROUP);
	const bool taken = dir && touches_drivers_alias(target, dir, name);

	sysfs_put(dir);
	return taken ? -EEXIST : 0;
}

static struct alias_file *new_file(struct target *target, const char *name)
{
	const size_t size = strlen(name) + 1;
	const int err = check_free(target, name);
	struct alias_file *file;

	if (err)
		return ERR_PTR(err);
	file = kzalloc(struct_size(file, name, size), GFP_KERNEL_ACCOUNT);
	if (!file)
		return ERR_PTR(-ENOMEM);
	memcpy(file->name, name, size);
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = file->name;
	file->attr.attr.mode = 0444;
	file->attr.show = alias_show;
	file->target = target;
	list_add_tail(&file->node, &target->files);
	hash_add(files_by_name, &file->hash, hash_of(target, name));
	return file;
}

static bool valid_name(const char *name)
{
	if (!name || !*name || *name == '.' || strlen(name) > PMUTREE_MAX_NAME)
		return false;
	for (; *name; name++)
		if (!(isascii(*name) && isalnum(*name)) && !strchr("_.-", *name))
			return false;
	return true;
}

static bool valid_text(const char *text)
{
	if (!text || !*text || strlen(text) > PMUTREE_MAX_TEXT)
		return false;
	for (; *text; text++)
		if (isascii(*text) && iscntrl(*text))
			return false;
	return true;
}

/* Notes what a line wants. Nothing shows in sysfs yet. */
static int want_line(char *line)
{
	const char *pmu = strsep(&line, "\t"), *name = strsep(&line, "\t");
	struct alias_file *file;
	struct target *target;

	if (!valid_name(pmu) || !valid_name(name) || !valid_text(line))
		return -EINVAL;
	target = get_target(pmu);
	if (IS_ERR(target))
		return PTR_ERR(target);
	file = find_file(target, name) ?: new_file(target, name);
	if (IS_ERR(file))
		return PTR_ERR(file);
	if (file->next_text)
		return -EINVAL;
	file->next_text = kstrdup(line, GFP_KERNEL_ACCOUNT);
	return file->next_text ? 0 : -ENOMEM;
}

static int show_new_files(struct target *target)
{
	struct kernfs_node *dir = sysfs_get_dirent(target->dev->kobj.sd, GROUP);
	struct alias_file *file;
	int err = 0;

	sysfs_put(dir);
	if (!dir) {
		err = sysfs_create_group(&target->dev->kobj, &empty_group);
		target->own_group = !err;
	}
	list_for_each_entry(file, &target->files, node) {
		if (err || file->shown)
			continue;
		err = sysfs_add_file_to_group(&target->dev->kobj, &file->attr.attr, GROUP);
		file->shown = !err;
		cond_resched();
	}
	return err;
}

/* Keeps each file's new text or its old one, and drops those with none. This cannot fail. */
static void settle(bool keep_new)
{
	struct target *target, *next_target;
	struct alias_file *file, *next;

	list_for_each_entry_safe(target, next_target, &targets, node) {
		list_for_each_entry_safe(file, next, &target->files, node) {
			if (!(keep_new ? file->next_text : file->text)) {
				drop_file(file);
				continue;
			}
			spin_lock(&text_lock);
			if (keep_new)
				swap(file->text, file->next_text);
			spin_unlock(&text_lock);
			kfree(file->next_text);
			file->next_text = NULL;
		}
		if (list_empty(&target->files))
			drop_target(target);
	}
}

static int apply(char *batch, size_t size)
{
	struct target *target;
	u32 count = 0;
	int err = 0;

	if (strlen(batch) != size || !str_has_prefix(batch, PMUTREE_FIRST_LINE))
		return -EINVAL;
	batch += strlen(PMUTREE_FIRST_LINE);
	mutex_lock(&state_lock);
	while (!err && strcmp(batch, PMUTREE_LAST_LINE) != 0) {
		char *line = strsep(&batch, "\n");

		err = !batch ? -EINVAL : ++count > PMUTREE_MAX_FILES ? -E2BIG : want_line(line);
		cond_resched();
	}
	list_for_each_entry(target, &targets, node)
		err = err ?: show_new_files(target);
	settle(!err);
	mutex_unlock(&state_lock);
	return err;
}

static ssize_t control_write(struct file *control, const char __user *data, size_t size,
			     loff_t *position)
{
	char *batch;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (size > PMUTREE_MAX_BATCH)
		return -E2BIG;
	batch = kvzalloc(size + 1, GFP_KERNEL_ACCOUNT);
	if (!batch)
		return -ENOMEM;
	err = copy_from_user(batch, data, size) ? -EFAULT : apply(batch, size);
	kvfree(batch);
	return err ?: (ssize_t)size;
}

static int control_show(struct seq_file *out, void *unused)
{
	const struct alias_file *file;
	const struct target *target;

	mutex_lock(&state_lock);
	seq_puts(out, PMUTREE_FIRST_LINE);
	list_for_each_entry(target, &targets, node)
		list_for_each_entry(file, &target->files, node)
			seq_printf(out, "%s\t%s\t%s\n", dev_name(target->dev), file->name,
				   file->text);
	seq_puts(out, PMUTREE_LAST_LINE);
	mutex_unlock(&state_lock);
	return 0;
}

/* Checked at open as well, or a privileged program could be handed the file as its output. */
static int control_open(struct inode *inode, struct file *control)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	/* The misc driver has put itself there, and seq_file wants it empty. */
	control->private_data = NULL;
	return single_open(control, control_show, NULL);
}

static const struct file_operations control_operations = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = seq_read,
	.write = control_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static struct miscdevice control_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PMUTREE_DEVICE,
	.fops = &control_operations,
	.mode = 0600,
};

/*
 * DEL comes before the driver's attributes go. A batch can still find the PMU for a moment after
 * that, so REMOVED, which comes before its directory goes, drops what such a batch added.
 */
static int pmu_changed(struct notifier_block *notifier, unsigned long action, void *dev)
{
	struct target *target, *next;

	if (action != BUS_NOTIFY_DEL_DEVICE && action != BUS_NOTIFY_REMOVED_DEVICE)
		return NOTIFY_DONE;
	mutex_lock(&state_lock);
	list_for_each_entry_safe(target, next, &targets, node)
		if (target->dev == dev)
			drop_target(target);
	mutex_unlock(&state_lock);
	return NOTIFY_OK;
}

static struct notifier_block pmu_notifier = { .notifier_call = pmu_changed };

/* The bus is not exported, but any counter leads to it. */
static int __init find_pmu_bus(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1 };
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	if (event->pmu->dev)
		pmu_bus = event->pmu->dev->bus;
	perf_event_release_kernel(event);
	return pmu_bus ? 0 : -ENODEV;
}

static int __init pmutree_init(void)
{
	int err = find_pmu_bus() ?: bus_register_notifier(pmu_bus, &pmu_notifier);

	if (err)
		return err;
	err = misc_register(&control_device);
	if (err)
		bus_unregister_notifier(pmu_bus, &pmu_notifier);
	return err;
}

static void __exit pmutree_exit(void)
{
	misc_deregister(&control_device);
	mutex_lock(&state_lock);
	/* No batch wants anything, so every file goes. */
	settle(true);
	mutex_unlock(&state_lock);
	bus_unregister_notifier(pmu_bus, &pmu_notifier);
}

module_init(pmutree_init);
module_exit(pmutree_exit);

MODULE_DESCRIPTION("Event aliases for registered PMUs, from user space");
MODULE_LICENSE("GPL");
