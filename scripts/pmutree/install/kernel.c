// SPDX-License-Identifier: GPL-2.0-only
/* The real sysfs, through the module's /dev/pmutree. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "../../../module/protocol.h"
#include "install/install.h"
#include "tree/write.h"

#define DEVICE "/dev/" PMUTREE_DEVICE

bool is_real_sysfs(const char *path)
{
	struct statfs fs;

	return !statfs(path, &fs) && fs.f_type == SYSFS_MAGIC;
}

bool kernel_has_module(void)
{
	return path_exists(DEVICE);
}

bool kernel_is_ready(void)
{
	return !access(DEVICE, R_OK | W_OK);
}

static int open_device(struct ctx *ctx, int flags)
{
	const int fd = open(DEVICE, flags | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == ENOENT || errno == ENODEV)
		diag_error(
			ctx, NOWHERE,
			"the real sysfs needs the pmutree module, which is not loaded. Install pmutree-dkms or run 'make modules_install', then 'modprobe pmutree'");
	else if (errno == EACCES || errno == EPERM)
		diag_error(ctx, IN_FILE(DEVICE),
			   "only the administrator can change the real sysfs");
	else
		return diag_errno(ctx, DEVICE, "open");
	diag_note(
		ctx, NOWHERE,
		"'pmutree run -- COMMAND' shows the aliases to one command, and needs no module and no privileges");
	return -1;
}

int kernel_installed(struct ctx *ctx, struct entries *installed)
{
	const int fd = open_device(ctx, O_RDONLY);
	struct bytes batch;
	int err;

	*installed = (struct entries){};
	if (fd < 0)
		return -1;
	err = file_read_fd(ctx, DEVICE, fd, 0, LIMIT_FILE_BYTES, &batch);
	close(fd);
	if (err)
		return -1;
	if (!text_starts(batch.data, PMUTREE_FIRST_LINE))
		return diag_error(ctx, IN_FILE(DEVICE),
				  "the module is of another version than this program");
	for (char *line; (line = strsep(&batch.data, "\n"));) {
		const char *pmu = strsep(&line, "\t"), *name = strsep(&line, "\t");

		entries_add(ctx->arena, installed, ENTRY_FILE, pmu, name, line);
	}
	return 0;
}

void kernel_disown(struct arena *arena, const void *data, struct machine *machine)
{
	const struct entries *installed = data;
	struct map ours = {};

	vec_each(entry, installed)
		map_add(arena, &ours, entry_path(arena, entry));
	vec_each(pmu, &machine->pmus)
		pmu_disown(arena, pmu, &ours, pmu->name);
}

/* The module checks all this too, but can answer only with an errno. */
static int add_alias(struct ctx *ctx, const struct pmu *pmu, const struct encoding *alias,
		     struct entries *files)
{
	const struct event *event = alias->event;

	if (!text_is_name(alias->name) || strlen(alias->text) > PMUTREE_MAX_TEXT ||
	    text_same(event->unit, ""))
		return diag_error(
			ctx, event->loc,
			"%s: the module takes names of letters, digits, '_', '.' and '-', and texts of 1 to %d bytes",
			event->name, PMUTREE_MAX_TEXT);
	alias_entries(ctx->arena, alias, pmu->name, files);
	return 0;
}

static int write_batch(struct ctx *ctx, struct bytes batch)
{
	const int fd = open_device(ctx, O_WRONLY);
	int err = 0;

	if (fd < 0)
		return -1;
	if (write(fd, batch.data, batch.size) < 0)
		err = diag_error(ctx, IN_FILE(DEVICE), "nothing changed: %s",
				 errno == ENODEV ? "a PMU is not registered with this kernel" :
				 errno == EEXIST ? "a driver already has one of the aliases" :
						   strerror(errno));
	close(fd);
	return err;
}

int kernel_apply(struct ctx *ctx, const struct tree *tree)
{
	struct entries files = {};
	struct memfile file;
	struct bytes batch;

	for (size_t i = 0; tree && i < tree->machine->pmus.n; i++)
		vec_each(alias, &tree->placed[i])
			if (add_alias(ctx, &tree->machine->pmus.v[i], *alias, &files))
				return -1;
	fputs(PMUTREE_FIRST_LINE, memfile_open(&file));
	vec_each(entry, &files)
		fprintf(file.out, "%s\t%s\t%s\n", entry->dir, entry->name, entry->text);
	fputs(PMUTREE_LAST_LINE, file.out);
	batch = memfile_close(ctx->arena, &file);
	if (files.n > PMUTREE_MAX_FILES || batch.size > PMUTREE_MAX_BATCH)
		return diag_error(
			ctx, NOWHERE,
			"%zu files of %zu KiB are past the module's limit of %d files and %d KiB; narrow --only",
			files.n, batch.size >> 10, PMUTREE_MAX_FILES, PMUTREE_MAX_BATCH >> 10);
	return write_batch(ctx, batch);
}
