/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UPDATE_GENERATE_H
#define PMUTREE_UPDATE_GENERATE_H

#include "libpmutree/internal.h"

/* In both calls, @data is share/pmutree and @folder is a copy of Linux's tools/perf/pmu-events. */

/* Adds the metrics that the folder's scripts write to its lists. A failure is only a warning. */
int generate_metrics(struct ctx *ctx, const char *data, const char *folder);
/* True if the lists have the metrics of every model that the folder has a script for. */
bool metrics_are_generated(struct ctx *ctx, const char *data, const char *folder);

#endif
