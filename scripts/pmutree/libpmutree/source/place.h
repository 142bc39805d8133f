/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_SOURCE_PLACE_H
#define PMUTREE_SOURCE_PLACE_H

#include "util/diag.h"

/*
 * Finds share/pmutree from where a program or library lies, so that an install can be moved.
 * @installed and @built are relative paths from the folder of @file, for an install and for the
 * build tree.
 */
const char *data_beside(struct ctx *ctx, const char *file, const char *installed,
			const char *built);

#endif
