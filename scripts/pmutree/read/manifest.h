/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_READ_MANIFEST_H
#define PMUTREE_READ_MANIFEST_H

#include "types/entries.h"
#include "util/diag.h"

int read_manifest(struct ctx *ctx, const char *path, struct manifest *manifest);

#endif
