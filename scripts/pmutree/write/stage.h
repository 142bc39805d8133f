/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_WRITE_STAGE_H
#define PMUTREE_WRITE_STAGE_H

#include "util/diag.h"
#include "util/survey.h"
#include "util/workdir.h"

enum stage_policy {
	/* Refuses a place that is neither absent, nor empty, nor marked. */
	STAGE_OURS,
	/* For a caller that has copied what is there. */
	STAGE_ANY,
};

struct stage {
	enum stage_policy policy;
	struct outdir out;
	const char *target;
	const char *work;
	int work_fd;
};

int stage_begin(struct ctx *ctx, struct stage *stage, const char *path, enum stage_policy policy);
/* Puts the directory in its place unless @err is set, and cleans up. Returns the outcome. */
int stage_end(struct ctx *ctx, struct stage *stage, int err);
int remove_tree(int parent, const char *name);
/* Only removes what killed runs left beside @path, as stage_begin() also does. */
void stage_clean(struct ctx *ctx, const char *path);

#endif
