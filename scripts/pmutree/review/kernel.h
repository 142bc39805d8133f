/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_REVIEW_KERNEL_H
#define PMUTREE_REVIEW_KERNEL_H

#include "libpmutree/internal.h"

/*
 * Finds what perf's build would stop at, or drop in silence, in a kernel's lists. pmutree's readers
 * are kinder than jevents.py, so these checks look at each file as it is written. Only
 * kernel_review_build() runs the tree's scripts, and it does so in a sandbox.
 */

/* An entry of a JSON list. @event, @metric and @standard may each be NULL. */
struct kernel_entry {
	const char *event, *metric, *standard;
	/* The PMU as jevents.py names it, or "" for the core. */
	const char *pmu;
	bool has_formula;
	struct loc loc;
};

struct kernel_file {
	const char *path;
	const struct kernel_arch *arch;
	/* Set by the one thread that inspects the file. */
	bool is_taken;
	/* The file's findings. Its arena also holds @entries. */
	struct diag said;
	VEC(struct kernel_entry) entries;
	/* Maps each Unit in the file to its PMU. */
	struct map pmus;
};

struct kernel_folder {
	/* @name is the path below the architecture's folder, and is "" for the top. */
	const char *path, *name;
	VEC(struct kernel_file *) files;
	/* Whether the folder has a subfolder named sys, and one with any other name. */
	bool has_sys, has_others;
};

struct kernel_arch {
	const char *path, *name;
	const struct rules *rules;
	/* The folder pmu-events, which is two levels above @path. */
	const char *scripts;
	bool has_jevents;
	/* Points to the map of the same name in struct kernel_review. */
	const struct map *built_pmus;
	/* The first folder is the architecture's own, which has the standard events. */
	VEC(struct kernel_folder) folders;
	/* True if every folder is under review, and false if only one model is. */
	bool is_whole;
};

struct kernel_review {
	const struct source *source;
	VEC(struct kernel_arch *) arches;
	/* Maps a path to its struct kernel_file. */
	struct map files;
	/* The readers call the inspector with each file, so that no file is parsed twice. */
	struct inspector inspector;
	/* The PMUs in the tables of the tree's jevents.py. Empty unless all scripts succeeded. */
	struct map built_pmus;
};

/*
 * The review has no architectures unless the source is laid out as a kernel's lists. @only is the
 * one model to review, or NULL for all.
 */
struct kernel_review *kernel_review_begin(struct ctx *ctx, const struct db *db, const char *only);
/*
 * Runs the tree's own scripts, and reports the faults that they do not find in @baseline, which may
 * be NULL. Call it before any file is inspected, since the scripts can overrule a native check.
 */
void kernel_review_build(struct ctx *ctx, struct kernel_review *review,
			 const struct kernel_review *baseline, size_t jobs);
/* Reads the files that no reader has opened, reports every finding and frees the files. */
void kernel_review_end(struct ctx *ctx, struct kernel_review *review);

/* The calls below are for the kernel*.c files alone. */

void kernel_check_file(struct kernel_file *file, const struct input *input);
void kernel_check_entry(struct ctx *ctx, struct kernel_file *file, const struct json *json,
			const cJSON *object);
/*
 * Checks a text that jevents.py copies into a C string, which any character of @unsafe would end.
 */
void kernel_check_c_text(struct ctx *ctx, const struct json *json, const cJSON *item,
			 const char *unsafe);
void kernel_check_formula(struct ctx *ctx, struct loc loc, const char *text);
void kernel_check_layout(struct ctx *ctx, const struct kernel_arch *arch,
			 const struct source *source);
void kernel_check_names(struct ctx *ctx, const struct kernel_arch *arch);

/* common/ and test/ are built for every architecture, and have no mapfile. */
static inline bool kernel_is_shared(const char *name)
{
	return !strcmp(name, "common") || !strcmp(name, "test");
}

static inline bool kernel_is_sys(const struct kernel_folder *folder)
{
	return !strcmp(path_base(folder->name), "sys");
}

static inline bool kernel_has_groups(const char *path)
{
	return text_ends(path, "metricgroups.json");
}

#endif
