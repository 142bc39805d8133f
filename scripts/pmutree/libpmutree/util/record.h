/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UTIL_RECORD_H
#define PMUTREE_UTIL_RECORD_H

#include "pmu/sysfs.h"
#include "util/diag.h"
#include "util/entries.h"

/* The files in which pmutree notes what it wrote, so that it can later remove just that. */

/* What "install" added to a fake sysfs. */
#define MANIFEST_FILE ".pmutree-manifest"
/* What "generate" or "convert" wrote as a directory. */
#define RECORD_FILE ".pmutree-files"
/* The lists that "convert" put in a folder of the user's. An entry's text is a checksum. */
#define SUMS_FILE ".pmutree-sums"

/* The directories of a fake sysfs that may hold MANIFEST_FILE. The last is its root. */
#define NR_ANCHORS 3
extern const char *const manifest_anchors[NR_ANCHORS];

/* All but the marker have this form, and their name without its dot is their version's key. */
struct manifest {
	/* The install made the PMUs too, from a description. */
	bool described;
	/* The root itself did not exist before. */
	bool made_root;
	struct entries entries;
};

/* For the file of that @name. Without the last newline, as an entry has its text. */
const char *manifest_text(struct arena *arena, const char *name, const struct manifest *manifest);
/* An absent file gives an empty manifest. */
int manifest_read(struct ctx *ctx, const char *dir, const char *name, struct manifest *manifest);

#endif
