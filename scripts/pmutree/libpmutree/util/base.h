/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_BASE_H
#define PMUTREE_UTIL_BASE_H

/*
 * There is one way to fail. A function that is handed a struct ctx reports the cause itself, and
 * then gives -1, or NULL for a pointer; callers never look at the count of errors. A reader goes on
 * after a bad entry, so that one run shows every fault, and fails at its end.
 *
 * A function with no struct ctx cannot fail, unless it wraps a system call and gives its negative
 * errno. A function named *_fault() answers a question: what is wrong with this text, or NULL.
 */

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define BIT(n) (UINT64_C(1) << (n))
#define PRINTF(fmt, first) __attribute__((format(printf, fmt, first)))
#define UNUSED __attribute__((unused))

/* Input past these limits is refused. docs/limits.md states them for users. */
enum limit {
	LIMIT_FILE_BYTES = 32 << 20,
	LIMIT_SMALL_FILE_BYTES = 64 << 10,
	LIMIT_MAPFILE_BYTES = 1 << 20,
	LIMIT_JSON_VALUES = 3000000,
	LIMIT_NESTING = 32,
	LIMIT_EVENTS = 250000,
	LIMIT_DIR_ENTRIES = 250000,
	LIMIT_NAME = 200,
	LIMIT_TERMS = 32,
	LIMIT_PATTERN = 256,
	LIMIT_PATTERN_REPEATS = 4096,
	LIMIT_PMUS = 4096,
	LIMIT_CPUS = 16384,
	LIMIT_COUNTS_BYTES = 1 << 30,
	LIMIT_DTC_SECONDS = 20,
	LIMIT_RISCV_ROWS = 4096,
	LIMIT_FORMULA_BYTES = 256 << 10,
	LIMIT_FORMULA_DEPTH = 256,
	LIMIT_METRIC_DEPTH = 32,
};

#endif
