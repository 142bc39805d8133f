// SPDX-License-Identifier: GPL-2.0-only
/*
 * Aliases for one process and its children. Everything is built in a tmpfs that only this mount
 * namespace has, and bound over parts of /sys, so it all ends with the last of those processes.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "install/install.h"
#include "machine/sysfs.h"
#include "util/file.h"
#include "util/text.h"
#include "write/write.h"

#define BUS REAL_SYSFS "/" PMU_DEVICES
#define DEVICES REAL_SYSFS "/devices"
/* The tmpfs is filled here, and detached once its parts are bound to their places. */
#define WORKSHOP BUS
/* In a directory that hides a real PMU's, where the real one is to be found. */
#define HIDDEN ".kernel"

struct binding {
	const char *from, *to;
};

struct plan {
	struct ctx *ctx;
	const struct tree *tree;
	struct entries entries;
	/* Real directories into the tmpfs, and then parts of the tmpfs over /sys. */
	VEC(struct binding) inward, outward;
};

static const char *in_workshop(struct arena *arena, const char *path)
{
	return path_join(arena, WORKSHOP, path);
}

static int plan_events(struct plan *plan, size_t index, const char *source, const char *dir)
{
	const struct pmu *pmu = &plan->tree->machine->pmus.v[index];
	struct arena *arena = plan->ctx->arena;

	vec_each(file, &pmu->kernel_events) {
		char *text = file_read_text(plan->ctx,
					    arena_printf(arena, "%s/events/%s", source, file->name),
					    LIMIT_SMALL_FILE_BYTES);

		if (!text)
			return -1;
		entries_add(arena, &plan->entries, ENTRY_FILE, dir, file->name, text_trim(text));
	}
	vec_each(alias, &plan->tree->placed[index])
		alias_entries(arena, *alias, dir, &plan->entries);
	return 0;
}

/* Makes @dir stand for the directory @source, less one entry, with links that start at @via. */
static int plan_links(struct plan *plan, const char *source, const char *dir, const char *via,
		      const char *except)
{
	struct arena *arena = plan->ctx->arena;
	struct dir_entries entries;

	if (dir_list(plan->ctx, source, &entries))
		return -1;
	vec_each(entry, &entries) {
		char target[PATH_MAX];
		/* A real PMU's own links are relative to a place that does not change. */
		const ssize_t length =
			*via == '/' ? -1 : readlink(entry->path, target, sizeof(target));

		if (strcmp(entry->name, except) != 0)
			entries_add(arena, &plan->entries, ENTRY_LINK, dir, entry->name,
				    length > 0 ? arena_copy(arena, target, (size_t)length) :
						 path_join(arena, via, entry->name));
	}
	return 0;
}

/* A real PMU stays where it is, so that /sys/devices/cpu/events has the aliases too. */
static int plan_real_pmu(struct plan *plan, size_t index, const char *source)
{
	struct arena *arena = plan->ctx->arena;
	const char *dir =
		entries_add_dir(arena, &plan->entries, "", plan->tree->machine->pmus.v[index].name);
	const char *events = path_join(arena, source, "events");

	if (path_is_dir(events)) {
		vec_push(arena, &plan->outward,
			 (struct binding){ in_workshop(arena, dir), events });
		return plan_events(plan, index, source, dir);
	}
	vec_push(arena, &plan->outward, (struct binding){ in_workshop(arena, dir), source });
	if (plan_links(plan, source, dir, HIDDEN, ""))
		return -1;
	vec_push(arena, &plan->inward,
		 (struct binding){ source, in_workshop(arena, entries_add_dir(arena, &plan->entries,
									      dir, HIDDEN)) });
	return plan_events(plan, index, source,
			   entries_add_dir(arena, &plan->entries, dir, "events"));
}

static int plan_fake_pmu(struct plan *plan, size_t index, const char *source)
{
	const struct pmu *pmus = plan->tree->machine->pmus.v;
	struct arena *arena = plan->ctx->arena;
	const char *dir;

	if (!plan->tree->placed[index].n) {
		entries_add(arena, &plan->entries, ENTRY_LINK, "devices", pmus[index].name, source);
		return 0;
	}
	dir = entries_add_dir(arena, &plan->entries, "devices", pmus[index].name);
	if (plan_links(plan, source, dir, source, "events"))
		return -1;
	for (size_t i = 0; i < index; i++) {
		if (tree_same_events(plan->tree, i, index) &&
		    pmus[i].kernel_events.v == pmus[index].kernel_events.v) {
			entries_add(arena, &plan->entries, ENTRY_LINK, dir, "events",
				    arena_printf(arena, "../%s/events", pmus[i].name));
			return 0;
		}
	}
	return plan_events(plan, index, source,
			   entries_add_dir(arena, &plan->entries, dir, "events"));
}

/* A fake machine's PMUs take the place of the real ones. All other devices stay. */
static int plan_fake_machine(struct plan *plan)
{
	const struct pmus *pmus = &plan->tree->machine->pmus;
	struct arena *arena = plan->ctx->arena;
	struct dir_entries devices;

	if (dir_list(plan->ctx, DEVICES, &devices))
		return -1;
	vec_each(device, &devices)
		if (device->is_dir && !pmus_find(pmus, device->name) &&
		    !path_exists(path_join(arena, BUS, device->name)))
			vec_push(arena, &plan->inward,
				 (struct binding){
					 device->path,
					 in_workshop(arena,
						     entries_add_dir(arena, &plan->entries,
								     "devices", device->name)) });
	entries_add_dir(arena, &plan->entries, "", "devices");
	entries_add_dir(arena, &plan->entries, "", "bus");
	vec_each(pmu, pmus)
		entries_add(arena, &plan->entries, ENTRY_LINK, "bus", pmu->name,
			    path_join(arena, "../../../devices", pmu->name));
	vec_push(arena, &plan->outward, (struct binding){ in_workshop(arena, "devices"), DEVICES });
	vec_push(arena, &plan->outward, (struct binding){ in_workshop(arena, "bus"), BUS });
	return 0;
}

static int make_plan(struct plan *plan, const char *sysfs, bool real)
{
	const struct pmus *pmus = &plan->tree->machine->pmus;
	struct arena *arena = plan->ctx->arena;

	for (size_t i = 0; i < pmus->n; i++) {
		const char *path = arena_printf(arena, "%s/%s/%s", real ? REAL_SYSFS : sysfs,
						PMU_DEVICES, pmus->v[i].name);
		const char *source;

		if (real && !plan->tree->placed[i].n)
			continue;
		source = path_real(arena, path);
		if (!source)
			return diag_errno(plan->ctx, path, "read");
		if (!real && path_within(source, DEVICES))
			return diag_error(plan->ctx, IN_FILE(path),
					  "a fake machine's PMU cannot be a link into %s", DEVICES);
		if (real ? plan_real_pmu(plan, i, source) : plan_fake_pmu(plan, i, source))
			return -1;
	}
	return real ? 0 : plan_fake_machine(plan);
}

static int write_setting(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY | O_CLOEXEC);
	const int err = fd < 0 || write_all(fd, text, strlen(text));

	if (fd >= 0)
		close(fd);
	return err;
}

static int forbidden(struct ctx *ctx, const char *action, const char *cause)
{
	diag_error(ctx, NOWHERE, "cannot %s: %s (%s)", action, strerror(errno), cause);
	diag_note(
		ctx, NOWHERE,
		"perf needs no namespace: 'pmutree generate --sysfs /sys -o DIR', then 'SYSFS_PATH=DIR perf ...'");
	return -1;
}

/* The user keeps their ids, and so loses the namespace's capabilities at exec. */
static int enter(struct ctx *ctx)
{
	const uid_t uid = geteuid();
	const gid_t gid = getegid();

	if (!uid)
		return unshare(CLONE_NEWNS) ?
			       forbidden(
				       ctx, "make a mount namespace",
				       "root needs CAP_SYS_ADMIN, which containers often withhold") :
			       0;
	if (unshare(CLONE_NEWUSER | CLONE_NEWNS))
		return forbidden(
			ctx, "make a user namespace",
			errno == ENOSPC ?
				"the sysctl user.max_user_namespaces allows no more" :
				"the sysctl kernel.unprivileged_userns_clone, a chroot or a container forbids it");
	if (write_setting("/proc/self/setgroups", "deny") ||
	    write_setting("/proc/self/uid_map", arena_printf(ctx->arena, "%u %u 1", uid, uid)) ||
	    write_setting("/proc/self/gid_map", arena_printf(ctx->arena, "%u %u 1", gid, gid)))
		return forbidden(ctx, "set up the user namespace",
				 "a security module may restrict them");
	return 0;
}

static int fill_workshop(struct plan *plan)
{
	struct outdir workshop = { open(WORKSHOP, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
				   "the namespace's tmpfs" };
	/* The command may change its user, and must still be able to read. */
	const mode_t mask = umask(022);
	const int err = workshop.fd < 0 ? diag_errno(plan->ctx, WORKSHOP, "open") :
					  write_entries(plan->ctx, &workshop, &plan->entries);

	umask(mask);
	outdir_close(&workshop);
	return err;
}

static int bind(struct ctx *ctx, const struct binding *binding)
{
	return mount(binding->from, binding->to, NULL, MS_BIND | MS_REC, NULL) ?
		       diag_errno(ctx, binding->to, "mount") :
		       0;
}

int namespace_enter(struct ctx *ctx, const struct tree *tree, const char *sysfs)
{
	const unsigned long flags = MS_NOSUID | MS_NODEV | MS_NOEXEC;
	const bool real = is_real_sysfs(sysfs);
	struct plan plan = { .ctx = ctx, .tree = tree };

	if (make_plan(&plan, sysfs, real) || enter(ctx))
		return -1;
	/* As a slave, the namespace sees later mounts outside, and they see none of its. */
	if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) ||
	    mount("pmutree", WORKSHOP, "tmpfs", flags, "mode=755"))
		return forbidden(ctx, "mount in the namespace",
				 "a security module or a chroot may forbid it");
	if (fill_workshop(&plan))
		return -1;
	if (mount(NULL, WORKSHOP, NULL, MS_REMOUNT | MS_RDONLY | flags, NULL))
		return diag_errno(ctx, WORKSHOP, "mount");
	vec_each(binding, &plan.inward)
		if (bind(ctx, binding))
			return -1;
	vec_each(binding, &plan.outward)
		if (bind(ctx, binding))
			return -1;
	/* A fake machine's own bus has covered it instead. */
	return real && umount2(WORKSHOP, MNT_DETACH) ? diag_errno(ctx, WORKSHOP, "unmount") : 0;
}
