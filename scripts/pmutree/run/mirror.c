// SPDX-License-Identifier: GPL-2.0-only
/* A directory of links that stands for /sys, but for the PMUs that get aliases. */
#include <sys/stat.h>
#include <unistd.h>

#include "run/run.h"
#include "run/shadow.h"
#include "tree/write.h"

/* Links to all of a directory of /sys but @part, which becomes a directory. */
static int descend(struct shadow *shadow, const char *dir, const char *part)
{
	struct arena *arena = shadow->ctx->arena;
	const char *source = path_join(arena, REAL_SYSFS, dir);

	entries_add_dir(arena, &shadow->entries, dir, part);
	return path_is_dir(source) ?
		       shadow_links(shadow, source, dir, source, &(struct strings){ &part, 1, 1 }) :
		       0;
}

static int plan(struct shadow *shadow, const char *sysfs)
{
	const struct pmus *pmus = &shadow->tree->machine->pmus;
	struct arena *arena = shadow->ctx->arena;
	const char *root = path_real(arena, sysfs);

	if (!root)
		return diag_errno(shadow->ctx, sysfs, "read");
	if (descend(shadow, "", "bus") || descend(shadow, "bus", "event_source") ||
	    descend(shadow, "bus/event_source", "devices"))
		return -1;
	for (size_t i = 0; i < pmus->n; i++)
		if (shadow_pmu(shadow, i, sysfs_pmu_dir(arena, root, pmus->v[i].name), PMU_DEVICES))
			return -1;
	return 0;
}

/* Memory is much quicker than a disk for a few hundred links. */
static const char *temporary_dir(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen == '/' ? chosen : access("/dev/shm", W_OK) ? "/tmp" : "/dev/shm";
}

/* Removing what is known to be there takes half the system calls of looking for it. */
void mirror_remove(struct ctx *ctx, struct mirror *mirror)
{
	for (size_t i = mirror->entries.n; mirror->root.fd >= 0 && i--;) {
		const struct entry *entry = &mirror->entries.v[i];

		unlinkat(mirror->root.fd, entry_path(ctx->arena, entry),
			 entry->kind == ENTRY_DIR ? AT_REMOVEDIR : 0);
	}
	outdir_close(&mirror->root);
	workdir_close(ctx, &mirror->work);
}

int mirror_make(struct ctx *ctx, const struct tree *tree, const char *sysfs, struct mirror *mirror)
{
	struct shadow shadow = { .ctx = ctx, .tree = tree };
	struct workdir *work = &mirror->work;

	if (plan(&shadow, sysfs) ||
	    workdir_open(ctx, temporary_dir(), "sysfs", temporary_dir(), work))
		return -1;
	mirror->entries = shadow.entries;
	if (outdir_make(ctx, &(struct outdir){ work->fd, work->path }, STAGED, &mirror->root) ||
	    write_entries(ctx, &mirror->root, &mirror->entries)) {
		mirror_remove(ctx, mirror);
		return -1;
	}
	setenv("SYSFS_PATH", mirror->root.path, true);
	return 0;
}
