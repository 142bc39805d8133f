/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_SOURCE_SOURCE_H
#define PMUTREE_SOURCE_SOURCE_H

#include "util/diag.h"

#define MAPFILE "mapfile.csv"

/* A CPU takes, of each kind, the first row that matches and any others with its pattern. */
enum row_kind {
	/* The exception: perf reads only the first of these. */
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
	/* Metrics, matrices and the like. */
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
	/* As the mapfile spells it. */
	const char *type;
	/* For a catalog in a firmware partition. */
	uint32_t pvr;
	struct loc loc;
};

struct rows {
	struct row *v;
	size_t n, cap;
};

struct source {
	const char *path;
	/* It holds one model at most, so it is read whichever model is chosen. */
	bool lone;
	/* A lone source has none when nothing says what it is for. */
	struct rows rows;
};

struct sources {
	struct source *v;
	size_t n, cap;
};

/* Finds out what the path is. No event list is read yet. */
int source_open(struct ctx *ctx, const char *path, struct source *source);
/* The rows of every <architecture>/mapfile.csv in the directory. */
int source_add_architectures(struct ctx *ctx, const char *dir, struct rows *rows);

/* Reports a row whose path is absent. */
bool row_exists(struct ctx *ctx, const struct row *row);

int mapfile_parse(struct ctx *ctx, const char *path, char *text, struct rows *rows);
/* Rows for the files that name their own CPU: Arm's, and IMC catalogs named by PVR. */
int self_described_rows(struct ctx *ctx, const char *path, struct rows *rows);

#endif
