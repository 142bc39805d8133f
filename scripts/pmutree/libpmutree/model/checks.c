// SPDX-License-Identifier: LGPL-2.1-only
#include "model/checks.h"

#define OFF SEVERITY_OFF
#define NOTE SEVERITY_NOTE
#define WARN SEVERITY_WARNING
#define ERROR SEVERITY_ERROR

_Static_assert(NR_CHECKS <= MAX_CHECKS, "struct diag has no room for another check");

const struct check checks[NR_CHECKS] = {
	[CHECK_UNKNOWN_KEY] = { "unknown-key", WARN, WARN, "a key that means nothing" },
	[CHECK_JEVENTS] = { "jevents", WARN, OFF, "what jevents.py would read differently" },
	[CHECK_BAD_NUMBER] = { "bad-number", ERROR, ERROR, "a value that is no number" },
	[CHECK_BAD_VALUE] = { "bad-value", ERROR, ERROR, "malformed terms, unit or Compat" },
	[CHECK_BAD_NAME] = { "bad-name", ERROR, ERROR, "a name that no file can have" },
	[CHECK_UNKNOWN_STD_EVENT] = { "unknown-std-event", ERROR, WARN,
				      "an undefined ArchStdEvent" },
	[CHECK_INCOMPLETE] = { "incomplete", WARN, WARN, "an entry with no name or no code" },
	[CHECK_UNKNOWN_MSR] = { "unknown-msr", ERROR, WARN, "an MSR that has no term" },
	[CHECK_MSR_NO_VALUE] = { "msr-no-value", WARN, OFF, "an MSR index with no value" },
	[CHECK_NAME_CONFLICT] = { "name-conflict", ERROR, WARN,
				  "one name with two encodings or formulas" },
	[CHECK_SAME_ENCODING] = { "same-encoding", WARN, OFF,
				  "a family of names that has lost bits" },
	[CHECK_SYNONYM] = { "synonym", OFF, OFF, "any two names of a family with one encoding" },
	[CHECK_PERF_NAME] = { "perf-name", ERROR, WARN, "a name that perf misreads" },
	[CHECK_NO_PMU] = { "no-pmu", WARN, WARN, "a unit that has no PMU" },
	[CHECK_UNKNOWN_TERM] = { "unknown-term", ERROR, WARN, "a term that the PMU lacks" },
	[CHECK_TOO_WIDE] = { "too-wide", ERROR, WARN, "a value too wide for its field" },
	[CHECK_SHARED_BITS] = { "shared-bits", ERROR, WARN, "two values for the same bits" },
	[CHECK_FIXED_COUNTER] = { "fixed-counter", WARN, OFF,
				  "a fixed counter that the PMU lacks" },
	[CHECK_BAD_COUNTER] = { "bad-counter", WARN, OFF, "a Counter that the PMU does not have" },
	[CHECK_MASKED_FILTER] = { "masked-filter", WARN, OFF, "a filter that the driver drops" },
	[CHECK_KNOWN_FAULT] = { "known-fault", WARN, OFF,
				"a fault that pmutree has a correction for" },
	[CHECK_METRIC_SYNTAX] = { "metric-syntax", ERROR, OFF, "a formula that cannot be parsed" },
	[CHECK_METRIC_UNKNOWN] = { "metric-unknown", WARN, OFF,
				   "a name in a formula that nothing has" },
	[CHECK_METRIC_CYCLE] = { "metric-cycle", ERROR, OFF, "a metric that refers to itself" },
	[CHECK_MAPFILE_INVALID] = { "mapfile-invalid", ERROR, ERROR, "a malformed row" },
	[CHECK_MAPFILE_SHADOWED] = { "mapfile-shadowed", WARN, OFF, "a row that no CPU reaches" },
	[CHECK_MAPFILE_MISSING] = { "mapfile-missing", ERROR, ERROR, "a row that leads nowhere" },
	[CHECK_IMC_DUPLICATE_PMU] = { "imc-duplicate-pmu", ERROR, WARN,
				      "two units with one PMU name" },
	[CHECK_IMC_DUPLICATE_ALIAS] = { "imc-duplicate-alias", ERROR, WARN,
					"two events with one alias" },
	[CHECK_IMC_DANGLING_EVENTS] = { "imc-dangling-events", ERROR, WARN,
					"a phandle that leads nowhere" },
	[CHECK_IMC_EMPTY_LIST] = { "imc-empty-list", ERROR, WARN, "a list with no events" },
	[CHECK_IMC_MISSING_PROPERTY] = { "imc-missing-property", ERROR, WARN,
					 "no reg, size, type or prefix" },
	[CHECK_IMC_OUTSIDE_MEMORY] = { "imc-outside-memory", ERROR, WARN,
				       "an offset past the unit's size" },
	[CHECK_IMC_SHARED_OFFSET] = { "imc-shared-offset", WARN, WARN,
				      "two counters of a unit at one offset" },
	[CHECK_IMC_OVERLAP] = { "imc-overlap", WARN, NOTE,
				"counters of two nest units at one offset" },
	[CHECK_IMC_TOO_LARGE] = { "imc-too-large", ERROR, WARN,
				  "a catalog too large for firmware" },
};
