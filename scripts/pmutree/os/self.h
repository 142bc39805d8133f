/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_SELF_H
#define PMUTREE_OS_SELF_H

#include "libpmutree/internal.h"

/* share/pmutree, found relative to the program. */
const char *program_data(struct ctx *ctx);

#endif
