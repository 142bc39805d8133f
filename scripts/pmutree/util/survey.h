/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UTIL_SURVEY_H
#define PMUTREE_UTIL_SURVEY_H

#include <sys/stat.h>

#include "util/diag.h"
#include "util/map.h"

/* The mount points at @real and below it. */
int mounts_within(struct ctx *ctx, const char *real, struct strings *mounts);

#endif
