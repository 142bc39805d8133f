/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_READ_FOLDER_H
#define PMUTREE_READ_FOLDER_H

#include "read/formats.h"

/* Whether the folder is a PMU's directory in a sysfs. */
bool is_sysfs_pmu(struct arena *arena, const char *dir);
/* Whether the name is of a file that editors, desktops or authors leave among events. */
bool name_is_clutter(const char *name);
/* Whether the name ends as a backup's does, such as NAME.orig. */
bool name_is_backup(const char *name);
/*
 * Ties NAME.scale and its like, in any letter case, to their events. The map leads from an event's
 * file name and a suffix in lower case to the path. With @report, a file that has no event gets a
 * warning.
 */
int folder_attributes(struct ctx *ctx, const struct dir_entries *entries, bool report,
		      struct map *attributes);

#endif
