/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_PROTOCOL_H
#define PMUTREE_PROTOCOL_H

/*
 * One write() to /dev/pmutree is one batch: every file that the module is to show from then on.
 *
 *	pmutree 1
 *	PMU <tab> FILE <tab> TEXT
 *	...
 *	end
 *
 * It takes effect whole or not at all, and one with no files removes them all. A read gives the
 * batch in effect. The last line lets a batch that was cut short be told from a whole one.
 *
 * EINVAL	malformed, or a file is named twice
 * E2BIG	past a limit below
 * ENODEV	no such PMU
 * EEXIST	the PMU's driver has that alias
 */

#define PMUTREE_DEVICE "pmutree"
#define PMUTREE_FIRST_LINE "pmutree 1\n"
#define PMUTREE_LAST_LINE "end\n"

#define PMUTREE_MAX_BATCH (16 << 20)
#define PMUTREE_MAX_FILES 131072
#define PMUTREE_MAX_NAME 255
#define PMUTREE_MAX_TEXT 1024

#endif
