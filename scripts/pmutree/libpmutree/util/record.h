/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_RECORD_H
#define PMUTREE_UTIL_RECORD_H

#include "util/diag.h"
#include "util/entries.h"

/*
 * The hidden files in which pmutree notes what it wrote, so that it can later remove nothing else.
 * All but the marker are JSON, and their name without its dot is the key of their version.
 */

/* Says that a directory is a tree of pmutree's, and for which model. */
#define MARKER_FILE ".pmutree"
#define MARKER_START "pmutree-tree: "
/* What "install" added to a fake sysfs. */
#define MANIFEST_FILE ".pmutree-manifest"
/* What "generate" or "convert" wrote as a directory. */
#define FILES_FILE ".pmutree-files"
/* The lists that "convert" put in a folder of the user's. An entry's text is a checksum. */
#define SUMS_FILE ".pmutree-sums"
/* Where the lists that "update" stored came from. */
#define UPDATE_FILE ".pmutree-update"

/* Each kind of file has some of these. The table in record.c says which. */
struct record {
	struct entries entries;
	/* The install made the PMUs too, from a description. */
	bool described;
	/* The root itself did not exist before. */
	bool made_root;
	/* These may be NULL. */
	const char *model, *cpuid;
	const char *from, *commit, *date;
	bool pinned;
	/* A checksum of all of an update's files. NULL if an earlier release stored the update. */
	const char *checksum;
};

/* The text of the file called @name, without the last newline, as an entry has its text. */
const char *record_text(struct arena *arena, const char *name, const struct record *record);
/* An absent file is an error if its kind has fields that it must give. Else its record is empty. */
int record_read(struct ctx *ctx, const char *dir, const char *name, struct record *record);

#endif
