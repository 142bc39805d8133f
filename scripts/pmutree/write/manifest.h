/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_WRITE_MANIFEST_H
#define PMUTREE_WRITE_MANIFEST_H

#include "util/diag.h"
#include "write/entries.h"

int read_manifest(struct ctx *ctx, const char *path, struct manifest *manifest);

/* The files in which pmutree notes what it wrote, so that it can later remove just that. */

/* Says that a directory is a tree of pmutree's, and for which model. */
#define MARKER_FILE ".pmutree"
/* What "install" added to a fake sysfs. */
#define MANIFEST_FILE ".pmutree-manifest"
/* What "generate" or "convert" wrote as a directory. */
#define RECORD_FILE ".pmutree-files"

#endif
