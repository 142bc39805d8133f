// SPDX-License-Identifier: GPL-2.0-only
#include "os/self.h"

#ifndef PMUTREE_WAY_TO_DATA
#define PMUTREE_WAY_TO_DATA "../share/pmutree"
#endif

const char *program_data(struct ctx *ctx)
{
	return data_beside(ctx, "/proc/self/exe", PMUTREE_WAY_TO_DATA, "../share/pmutree");
}
