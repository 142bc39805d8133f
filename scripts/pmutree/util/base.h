/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_BASE_H
#define PMUTREE_BASE_H

/*
 * One error convention: a function that returns int gives 0, or -1 after it has reported the
 * cause through the diagnostics. One that returns a pointer gives NULL in that case.
 */

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define BIT(n) (UINT32_C(1) << (n))
#define PRINTF(fmt, first) __attribute__((format(printf, fmt, first)))
#define UNUSED __attribute__((unused))

/* Input past these limits is refused. docs/limits.md states them for users. */
enum limit {
	LIMIT_FILE_BYTES = 32 << 20,
	LIMIT_SMALL_FILE_BYTES = 64 << 10,
	LIMIT_MAPFILE_BYTES = 1 << 20,
	LIMIT_JSON_MEMORY = 160 << 20,
	LIMIT_NESTING = 32,
	LIMIT_EVENTS = 250000,
	LIMIT_DIR_ENTRIES = 250000,
	LIMIT_NAME = 200,
	LIMIT_TERMS = 32,
	LIMIT_PATTERN = 256,
	LIMIT_PATTERN_REPEATS = 4096,
	LIMIT_PMUS = 4096,
	LIMIT_DTC_SECONDS = 20,
};

#endif
