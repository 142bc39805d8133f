/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_DB_REGISTRY_H
#define PMUTREE_DB_REGISTRY_H

#include "db/index.h"
#include "db/source.h"
#include "pmu/rules.h"
#include "read/reader.h"

/* What lists there are, and for which CPUs. Once open it does not change. */
struct registry {
	/* These two are those of its struct places. */
	const char *data;
	const struct device_tree_readers *device_trees;
	struct indexes indexes;
	struct rules rules;
	/* The lists in use, each overriding those before it. */
	struct sources sources;
	/* The installed lists. They lend models and standard events to sources that have none. */
	struct sources installed;
	struct source descriptions;
	/* The user named no sources to take the place of the default ones. */
	bool defaults;
	/* model_by_cpuid() takes a CPU that has no list, without a word. */
	bool lenient;
};

#define RULES_FILE "events/pmus/rules.json"

/* Each has an index, which covers its lists together with those of the scopes before it. */
enum scope {
	SCOPE_INSTALLED,
	SCOPE_SYSTEM,
	SCOPE_USER,
	NR_SCOPES
};

/* The directory of a scope's index and updates. NULL for a user who has no home. */
const char *scope_dir(struct arena *arena, const char *data, enum scope scope);

/* Where lists are to be found. */
struct places {
	/* share/pmutree, as an absolute path. */
	const char *data;
	/*
	 * With none, the sources are $PMUTREE_EVENTS, or else the default ones. @added go over
	 * them.
	 */
	struct strings sources, added;
	/* See struct reader. */
	const struct device_tree_readers *device_trees;
	/* To compile the index of @scope. The sources are then the lists that it covers. */
	struct index_writer *writer;
	enum scope scope;
	/* See struct indexes. */
	size_t *misses;
	/*
	 * The architecture of the only CPU that will be loaded, or NULL. The installed lists of the
	 * other architectures are then not looked at, which makes opening much quicker.
	 */
	const char *arch;
};
int registry_open(struct ctx *ctx, const struct places *places, struct registry *registry);

/* A zeroed model is no model: lone sources are read, and nothing is described. */
struct model {
	const char *name;
	const char *arch;
	/* When the model was chosen by name, this is one id that it has, or NULL. */
	const char *cpuid;
	bool by_name;
};

struct models {
	struct model *v;
	size_t n, cap;
};

/* By the name that a mapfile gives it, in any letter case. */
bool model_find(struct arena *arena, const struct registry *registry, const char *name,
		struct model *model);
/* People type spaces, hyphens and capitals as they please. This is a name without them. */
const char *model_squeezed(struct arena *arena, const char *name);
bool model_find_squeezed(struct arena *arena, const struct registry *registry, const char *name,
			 struct model *model);
/* If no source has its list, the id is its name. */
struct model model_of_id(struct arena *arena, const struct registry *registry, const char *id);

/* By any name that people have for it. */
int model_by_name(struct ctx *ctx, const struct registry *registry, const char *name,
		  struct model *model);
int model_by_cpuid(struct ctx *ctx, const struct registry *registry, const char *id,
		   struct model *model);
/* The same for an id that was typed, perhaps from the decimal numbers of lscpu. */
int model_by_typed_id(struct ctx *ctx, const struct registry *registry, const char *id,
		      struct model *model);
/* For a message: a few models. With none the first gives "", and the second "none". */
const char *model_nearest_names(struct arena *arena, const struct registry *registry,
				const char *name);
const char *model_nearest_ids(struct arena *arena, const struct registry *registry, const char *id);
/* The model that the lone sources name, if they name one. */
int model_of_sources(struct ctx *ctx, const struct registry *registry, struct model *model);
/* Makes a lone folder a collection, if the folders below it are named for models. */
int source_find_model_folders(struct ctx *ctx, const struct registry *registry,
			      struct source *source);
/* The row that gives all of @path to the model. */
struct row model_row(const struct model *model, const char *path);
/* Every model of the sources, once, by architecture and name. */
struct models models_all(struct arena *arena, const struct registry *registry);
/* For a message: the names of the sources' models of one architecture, or with NULL of all. */
struct strings model_names(struct arena *arena, const struct registry *registry, const char *arch);
/*
 * For a command that takes every model: ties each lone source to the model that it names, and
 * passes over, with a warning, the models whose files a partial checkout lacks.
 */
int models_present(struct ctx *ctx, struct registry *registry, struct models *models);
/* Whether any of the sources has a list for it. */
bool model_has_lists(struct arena *arena, const struct registry *registry,
		     const struct model *model);

/* Whether any of the files that they name for it exists. */
bool model_is_present(struct arena *arena, const struct registry *registry,
		      const struct model *model);

/* Appends the rows of one kind that the model takes from the source. */
void model_rows(struct arena *arena, const struct source *source, const struct model *model,
		enum row_kind kind, struct rows *rows);
struct model model_of_row(struct arena *arena, const struct source *source, const struct row *row);

#endif
