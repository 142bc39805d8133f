// SPDX-License-Identifier: GPL-2.0-only
#include "util/checks.h"

#define WARN SEVERITY_WARNING
#define ERROR SEVERITY_ERROR

const struct check checks[NR_CHECKS] = {
	[CHECK_UNKNOWN_KEY] = { "unknown-key", WARN },
	[CHECK_BAD_NUMBER] = { "bad-number", ERROR },
	[CHECK_BAD_VALUE] = { "bad-value", ERROR },
	[CHECK_BAD_NAME] = { "bad-name", ERROR },
	[CHECK_UNKNOWN_STD_EVENT] = { "unknown-std-event", ERROR },
	[CHECK_INCOMPLETE] = { "incomplete", WARN },
	[CHECK_UNKNOWN_MSR] = { "unknown-msr", WARN },
	[CHECK_NAME_CONFLICT] = { "name-conflict", WARN },
	[CHECK_PERF_NAME] = { "perf-name", WARN },
	[CHECK_NO_PMU] = { "no-pmu", WARN },
	[CHECK_UNKNOWN_TERM] = { "unknown-term", WARN },
	[CHECK_TOO_WIDE] = { "too-wide", WARN },
	[CHECK_MAPFILE_INVALID] = { "mapfile-invalid", ERROR },
	[CHECK_IMC_DUPLICATE_PMU] = { "imc-duplicate-pmu", WARN },
	[CHECK_IMC_DUPLICATE_ALIAS] = { "imc-duplicate-alias", WARN },
	[CHECK_IMC_DANGLING_EVENTS] = { "imc-dangling-events", WARN },
	[CHECK_IMC_EMPTY_LIST] = { "imc-empty-list", WARN },
	[CHECK_IMC_MISSING_PROPERTY] = { "imc-missing-property", WARN },
	[CHECK_IMC_OUTSIDE_MEMORY] = { "imc-outside-memory", WARN },
	[CHECK_IMC_SHARED_OFFSET] = { "imc-shared-offset", WARN },
	[CHECK_IMC_OVERLAP] = { "imc-overlap", SEVERITY_NOTE },
	[CHECK_IMC_TOO_LARGE] = { "imc-too-large", WARN },
};
