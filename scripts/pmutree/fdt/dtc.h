/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FDT_DTC_H
#define PMUTREE_FDT_DTC_H

#include "libpmutree/internal.h"

/*
 * Runs dtc with these arguments, which end with NULL, and @input on its standard input. Its
 * errors become ours, with @path for "<stdin>".
 */
int dtc_run(struct ctx *ctx, const char *path, const char *const *arguments, const char *input,
	    struct bytes *output);

#endif
