/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CORE_CHECKS_H
#define PMUTREE_CORE_CHECKS_H

#include "util/base.h"

enum severity {
	SEVERITY_OFF,
	SEVERITY_NOTE,
	SEVERITY_WARNING,
	SEVERITY_ERROR,
};

/* The kinds of fault that a list can have. A message names its kind in brackets. */
enum check_id {
	CHECK_NONE,
	CHECK_UNKNOWN_KEY,
	CHECK_JEVENTS,
	CHECK_BAD_NUMBER,
	CHECK_BAD_VALUE,
	CHECK_BAD_NAME,
	CHECK_UNKNOWN_STD_EVENT,
	CHECK_INCOMPLETE,
	CHECK_UNKNOWN_MSR,
	CHECK_MSR_NO_VALUE,
	CHECK_NAME_CONFLICT,
	CHECK_SAME_ENCODING,
	CHECK_SYNONYM,
	CHECK_PERF_NAME,
	CHECK_NO_PMU,
	CHECK_UNKNOWN_TERM,
	CHECK_TOO_WIDE,
	CHECK_FIXED_COUNTER,
	CHECK_MAPFILE_INVALID,
	CHECK_MAPFILE_SHADOWED,
	CHECK_MAPFILE_MISSING,
	CHECK_IMC_DUPLICATE_PMU,
	CHECK_IMC_DUPLICATE_ALIAS,
	CHECK_IMC_DANGLING_EVENTS,
	CHECK_IMC_EMPTY_LIST,
	CHECK_IMC_MISSING_PROPERTY,
	CHECK_IMC_OUTSIDE_MEMORY,
	CHECK_IMC_SHARED_OFFSET,
	CHECK_IMC_OVERLAP,
	CHECK_IMC_TOO_LARGE,
	NR_CHECKS,
};

struct check {
	const char *name;
	/* Under "pmutree check". */
	enum severity severity;
	/* Under the other commands, where an error stops the command and a warning does not. */
	enum severity elsewhere;
	const char *summary;
};

extern const struct check checks[NR_CHECKS];

#endif
