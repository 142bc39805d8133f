/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_SOURCE_SOURCE_H
#define PMUTREE_SOURCE_SOURCE_H

#include "model/checks.h"
#include "model/row.h"
#include "util/codec.h"
#include "util/map.h"

struct sources {
	struct source *v;
	size_t n, cap;
};

struct source {
	const char *path;
	/* The source holds one model at most, so it is read whichever model is chosen. */
	bool lone;
	/* The source says which CPU each of its lists is for. */
	bool collection;
	/* A default source is "bundled", "linux", "update" or "events.d". Any other has NULL. */
	const char *origin;
	/* The source adds to the other sources, for whichever model they give. */
	bool added;
	/* A lone source has no rows if nothing says which CPU it is for. */
	struct rows rows;
	/* If the rows come from the names of folders, these sources tell the model of a CPU id. */
	struct sources id_sources;
	/* Both lead to the rows that may match a CPU id or a name, in the rows' order. */
	struct map by_id, by_name;
	bool has_tables;
	/* A bit for each kind of row that the source has. */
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

/* Packs or unpacks a struct source, for the index. */
void code_source(struct codec *codec, void *data);
/* Finds the rows of a path, and reads no event list. After a failure the sound rows remain. */
int source_open(struct ctx *ctx, const char *path, struct source *source);
/* Opens a folder of share/pmutree. Unless @arch is NULL, other architectures are not read. */
int source_open_installed(struct ctx *ctx, const char *path, const char *arch,
			  struct source *source);

/* Returns the source's lists for the PMUs of systems on chip, sorted by path. */
struct rows source_sys_rows(struct arena *arena, const struct source *source);

/* The searches below need this call once the rows are complete, and again after a change. */
void source_finish(struct arena *arena, struct source *source);
/* Makes searches take constant time. Building the tables pays only before many searches. */
void source_make_tables(struct arena *arena, struct source *source);
/* Returns the next row that a CPU takes together with @row, or NULL. */
const struct row *source_next_alike(const struct source *source, const struct row *row);
/* The rows whose pattern may match the id, in no order. The source must have tables. */
struct row_refs source_near_id(struct arena *arena, const struct source *source, const char *id);
/* Returns the first row of the kind that matches the id, or NULL. @arch may be NULL. */
const struct row *source_match(struct arena *arena, const struct source *source, enum row_kind kind,
			       const char *arch, const char *id);
/* Returns the rows whose model has the same last part as @name, or whose catalog is so named. */
struct row_refs source_near_name(struct arena *arena, const struct source *source,
				 const char *name);
bool row_is_for_arch(const struct row *row, const char *arch);
/* Returns the kind of row that a mapfile's type stands for. */
enum row_kind row_kind_of(const char *type);

/* Fails for a row whose path is absent. */
int row_require(struct ctx *ctx, const struct row *row);

int mapfile_parse(struct ctx *ctx, const char *path, char *text, struct rows *rows);
/* Adds a row if the file is named as in pmu-tools' cache, for its CPU id and type. */
bool cache_add_row(struct arena *arena, const char *path, struct rows *rows);
/*
 * pmu-tools' cache also has Intel's mapfile, whose paths lead nowhere. Its rows are replaced by
 * rows for the cached files, which keep the mapfile's names for the models.
 */
int cache_replace_rows(struct ctx *ctx, const char *dir, struct rows *rows);
/* Adds rows for the files that name their own CPU: Arm's, and IMC catalogs named by PVR. */
int self_described_rows(struct ctx *ctx, const char *path, struct rows *rows);

#endif
