/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FDT_DTC_H
#define PMUTREE_FDT_DTC_H

#include "libpmutree/internal.h"

/*
 * Runs dtc with @arguments, which end with NULL, and @input on its standard input. Its errors are
 * reported through @ctx, with @path in place of "<stdin>".
 */
int dtc_run(struct ctx *ctx, const char *path, const char *const *arguments, const char *input,
	    struct bytes *output);

#endif
