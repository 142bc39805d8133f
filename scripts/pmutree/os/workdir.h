/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_WORKDIR_H
#define PMUTREE_OS_WORKDIR_H

#include "os/outdir.h"

/*
 * A hidden directory in which output is built before it is renamed into place. It is locked while
 * in use, so a later run can tell what a killed one left behind, and removes it.
 */
struct workdir {
	const char *path;
	int fd;
};

/* The one entry of a work directory: the file or directory that is being built. */
#define STAGED "new"

/* Makes one in @parent, for the output whose last part is @name. Messages name @shown. */
int workdir_open(struct ctx *ctx, const char *parent, const char *name, const char *shown,
		 struct workdir *work);
void workdir_close(struct ctx *ctx, struct workdir *work);
/* Removes those that killed runs left in @parent, as workdir_open() also does. */
void workdir_clean(struct ctx *ctx, const char *parent, const char *name);

/* Replaces one file, which keeps its mode. "-" is standard output. */
int file_replace(struct ctx *ctx, const char *path, struct bytes content);
/* Locks a directory against other runs. *@fd is -1 when there is no such directory. */
int dir_lock(struct ctx *ctx, const char *path, int *fd);

/* Writes the record file of that @name in @dir, with file_replace(). */
int record_replace(struct ctx *ctx, const char *dir, const char *name, const struct record *record);

#endif
