/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_DB_SOURCE_H
#define PMUTREE_DB_SOURCE_H

#include "model/checks.h"
#include "model/row.h"
#include "util/map.h"

struct sources {
	struct source *v;
	size_t n, cap;
};

struct source {
	const char *path;
	/* It holds one model at most, so it is read whichever model is chosen. */
	bool lone;
	/* It has a mapfile, or files that name their CPUs, as an upstream does. */
	bool collection;
	/*
	 * For a default source, what it is: "bundled", "linux", "update" or "events.d". Else NULL.
	 */
	const char *origin;
	/* It adds to the other sources, for whichever model they give. */
	bool added;
	/* A lone source has none when nothing says what it is for. */
	struct rows rows;
	/* For rows made from the names of folders: the sources that tell which model an id is. */
	struct sources namers;
	/* To the rows that may match a CPU id or a name, in their order. */
	struct map by_id, by_name;
	bool has_tables;
	/* A bit for each kind of row that it has. */
	uint64_t kinds;
};

struct row_refs {
	const struct row **v;
	size_t n, cap;
};

static inline bool source_is_partition(const struct source *source)
{
	return source->rows.n && source->rows.v[0].pvr;
}

/* Finds out what the path is. No event list is read yet. On failure it has the sound rows. */
int source_open(struct ctx *ctx, const char *path, struct source *source);
/* The same for a folder of share/pmutree. With an @arch, the others' mapfiles are not read. */
int source_open_installed(struct ctx *ctx, const char *path, const char *arch,
			  struct source *source);

/* Its lists for the PMUs of systems on chip, by path. */
struct rows source_sys_rows(struct arena *arena, const struct source *source);

/* Call it once the rows are complete, and again when they change. The searches below need it. */
void source_finish(struct arena *arena, struct source *source);
/* Makes the searches take a time that does not grow with the mapfile. It pays only for many. */
void source_make_tables(struct arena *arena, struct source *source);
/* The next row of its mapfile and kind that a CPU takes with this one, or NULL. */
const struct row *source_next_alike(const struct source *source, const struct row *row);
/* The rows whose pattern may match the id, in no order. The source must have tables. */
struct row_refs source_near_id(struct arena *arena, const struct source *source, const char *id);
/* The first row of that kind that matches. @arch may be NULL. */
const struct row *source_match(struct arena *arena, const struct source *source, enum row_kind kind,
			       const char *arch, const char *id);
/* The rows whose model ends in the same last part, or whose IMC catalog has that name. */
struct row_refs source_near_name(struct arena *arena, const struct source *source,
				 const char *name);
bool row_is_for_arch(const struct row *row, const char *arch);
/* The kind that a mapfile's word for it stands for. */
enum row_kind row_kind_of(const char *type);

/* Fails for a row whose path is absent. */
int row_require(struct ctx *ctx, const struct row *row);

int mapfile_parse(struct ctx *ctx, const char *path, char *text, struct rows *rows);
/* The row for a file of pmu-tools' cache, which is named for its CPU id and type. */
bool cache_add_row(struct arena *arena, const char *path, struct rows *rows);
/* Such a cache also has Intel's mapfile, whose paths lead nowhere. It then only lends its names. */
int cache_replace_rows(struct ctx *ctx, const char *dir, struct rows *rows);
/* Rows for the files that name their own CPU: Arm's, and IMC catalogs named by PVR. */
int self_described_rows(struct ctx *ctx, const char *path, struct rows *rows);

#endif
