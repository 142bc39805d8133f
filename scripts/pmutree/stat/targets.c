// SPDX-License-Identifier: GPL-2.0-only
#include "stat/targets.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct finder {
	struct ctx *ctx;
	const struct stat_job *job;
	struct targets *targets;
	struct map seen;
};

static const char *proc_value(struct arena *arena, const char *id, const char *name)
{
	const char *text = NULL;

	file_read_value(MUTED(arena), path_join(arena, "/proc", id), name, &text);
	return text;
}

static void add_thread(struct finder *finder, const char *id)
{
	struct arena *arena = finder->ctx->arena;
	const bool is_named = finder->job->options.split == LEVEL_THREAD;

	if (map_add(arena, &finder->seen, id))
		vec_push(arena, &finder->targets->target.tasks,
			 (struct task){ (pid_t)strtol(id, NULL, 10),
					is_named ? proc_value(arena, id, "comm") : NULL });
}

/* A process may end at any moment, and then has no threads. */
static void add_threads(struct finder *finder, const char *pid)
{
	struct arena *arena = finder->ctx->arena;
	struct dir_entries threads = {};

	dir_list_names(MUTED(arena), arena_printf(arena, "/proc/%s/task", pid), &threads);
	vec_each(thread, &threads)
		add_thread(finder, thread->name);
}

static int open_timekeeper(struct finder *finder, const char *kind, const char *id)
{
	const union attr attr = access_attr(&finder->job->access, &timekeeper, 0);
	const int fd = access_open(&attr, (struct site){ (pid_t)strtol(id, NULL, 10), -1 }, -1);

	if (fd == -ESRCH)
		return diag_error(finder->ctx, NOWHERE, "there is no %s %s", kind, id);
	if (fd < 0)
		return diag_error(finder->ctx, NOWHERE, "cannot count %s %s: %s", kind, id,
				  strerror(-fd));
	return fd;
}

static int watch(struct finder *finder, const char *id, int fd)
{
	if (fd < 0)
		return diag_error(finder->ctx, NOWHERE, "cannot wait for %s: %s", id,
				  strerror(errno));
	vec_push(finder->ctx->arena, &finder->targets->ends, (struct pollfd){ fd, POLLIN });
	return 0;
}

/* As in perf, the id of any of its threads names a process. */
static int add_process(struct finder *finder, const char *id)
{
	struct arena *arena = finder->ctx->arena;
	const int fd = open_timekeeper(finder, "process", id);
	const char *pid = text_value_of(arena, proc_value(arena, id, "status"), "Tgid");

	if (fd < 0)
		return -1;
	close(fd);
	pid = pid ? pid : id;
	add_thread(finder, pid);
	add_threads(finder, pid);
	return watch(finder, id, (int)syscall(SYS_pidfd_open, strtol(pid, NULL, 10), 0));
}

/* An event that has a mapped page hangs up when its thread ends. */
static int add_one_thread(struct finder *finder, const char *id)
{
	const int fd = open_timekeeper(finder, "thread", id);

	if (fd < 0)
		return -1;
	add_thread(finder, id);
	return watch(finder, id,
		     mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED ?
			     -1 :
			     fd);
}

static int add_every_thread(struct finder *finder)
{
	struct dir_entries processes;

	if (dir_list_names(finder->ctx, "/proc", &processes))
		return -1;
	vec_each(process, &processes)
		if (text_only(process->name, DIGITS))
			add_threads(finder, process->name);
	return 0;
}

/* The controller is in the unified hierarchy unless an old one has taken it. */
static const char *cgroup_root(struct arena *arena)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *root = NULL;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
		if ((!root && !strcmp(mount->mnt_type, "cgroup2")) ||
		    (!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event")))
			root = arena_strdup(arena, mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return root;
}

static int add_cgroup(struct finder *finder, const char *name)
{
	struct ctx *ctx = finder->ctx;
	const char *root = cgroup_root(ctx->arena), *path;
	int fd;

	if (!root)
		return diag_error(ctx, NOWHERE, "no cgroup file system with perf_event is mounted");
	path = path_within(name, root) ? name : path_join(ctx->arena, root, name);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return diag_errno(ctx, path, "open the cgroup");
	close(fd);
	if (map_add(ctx->arena, &finder->seen, name))
		vec_push(ctx->arena, &finder->targets->target.cgroups,
			 (struct cgroup){ name, path });
	return 0;
}

static int add_each(struct finder *finder, const char *list,
		    int (*add)(struct finder *finder, const char *item))
{
	const struct strings items = text_split(finder->ctx->arena, list, ",");

	vec_each(item, &items)
		if (add(finder, *item))
			return -1;
	return 0;
}

static int by_thread(const void *left, const void *right)
{
	return ((const struct task *)left)->thread - ((const struct task *)right)->thread;
}

int targets_find(const struct stat_job *job, struct targets *targets)
{
	const struct stat_options *options = &job->options;
	struct finder finder = { job->ctx, job, targets };

	*targets = (struct targets){ .target.inherit = true };
	if (add_each(&finder, options->pids, add_process) ||
	    add_each(&finder, options->tids, add_one_thread) ||
	    add_each(&finder, options->cgroups, add_cgroup) ||
	    (options->all_cpus && options->split == LEVEL_THREAD && add_every_thread(&finder)))
		return -1;
	vec_sort(&targets->target.tasks, by_thread);
	return 0;
}
