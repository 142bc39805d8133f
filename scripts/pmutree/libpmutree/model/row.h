/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_MODEL_ROW_H
#define PMUTREE_MODEL_ROW_H

#include "util/diag.h"

/* What ties a CPU to a list. */

#define MAPFILE "mapfile.csv"

/* A CPU takes, of each kind, the first row that matches and any others with its pattern. */
enum row_kind {
	/* Of the core rows a CPU takes only the first that matches, as in perf. */
	ROW_CORE,
	ROW_HYBRID,
	ROW_UNCORE,
	ROW_IMC,
	/* Lists for the PMUs of a system on chip, which have an identifier and no CPU id. */
	ROW_SYS,
	ROW_UNKNOWN,
	NR_LIST_KINDS,
	ROW_PMUS = NR_LIST_KINDS,
	/* Core PMUs for a CPU that has no description. */
	ROW_NEWEST,
	/* Intel's metrics, and the latencies that they use. These are read only when asked for. */
	ROW_METRICS,
	/* Matrices and the like. */
	ROW_NO_EVENTS,
};

/* A line of a mapfile, or what a file says of itself in a collection that has none. */
struct row {
	enum row_kind kind;
	/* NULL for a row that is chosen by name alone. */
	const char *pattern;
	const char *path;
	const char *model;
	/* These may be NULL: the architecture, the mapfile's folder, and a hybrid core's role. */
	const char *arch, *root, *role;
	/* The row's type, as the mapfile spells it. */
	const char *type;
	/* For a catalog in a firmware partition. */
	uint32_t pvr;
	struct loc loc;
};

struct rows {
	struct row *v;
	size_t n, cap;
};

#endif
