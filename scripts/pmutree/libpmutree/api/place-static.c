// SPDX-License-Identifier: LGPL-2.1-only
/*
 * The static library becomes part of a program that may lie anywhere, so it is told at its build.
 */
#include "api/handle.h"

const char *installed_data(UNUSED struct ctx *ctx)
{
	return PMUTREE_DATA_DIR;
}
