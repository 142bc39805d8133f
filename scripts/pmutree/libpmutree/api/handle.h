/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_API_HANDLE_H
#define PMUTREE_API_HANDLE_H

#include <locale.h>

#include "api/context.h"
#include "encode/attr.h"
#include "encode/resolve.h"
#include "pmutree.h"

/* All that a handle has read. It is read again after a failure that may have left it half made. */
struct state {
	struct arena arena;
	struct ctx ctx;
	struct context context;
	bool is_loaded;
	/* What pmutree_list() chooses from, sorted. It is filled by the first call. */
	struct strings names;
	/* For one call: its results, and the warnings that it owes to the log. */
	struct arena scratch, last_scratch;
	struct strings warnings;
};

struct pmutree {
	/* The options, copied into an arena of their own pool. */
	struct pool settings;
	struct arena settings_arena;
	struct pmutree_options options;
	struct places places;
	locale_t locale;
	/* It is a counter's, so it has metrics, and always a real machine. */
	bool counts;
	/* Every other arena is in this pool. */
	struct pool work;
	struct diag diag;
	struct state state;
	/* For the call in progress: what to put before its error, and whether it has had one. */
	const char *subject;
	bool has_error;
};

/*
 * Runs the body of a public call, in the C locale and with the handle loaded. The @ctx that the
 * body gets has an arena that lasts until the next call. A body gives -1 or a count, and the call
 * gives a negative errno for -1. @subject may be NULL.
 */
int handle_call(struct pmutree *db, const char *subject,
		int (*body)(struct ctx *ctx, struct lookup *lookup, void *data), void *data);

/* Like pmutree_open(). With @counts the handle is a counter's. */
int handle_open(struct pmutree **db, const struct pmutree_options *options, bool counts);
/* Fills in a caller's struct that starts with its size, from ours of @size bytes. */
void handle_copy_out(void *to, const void *from, size_t size);

/* For a failure outside such a body. Gives -@code. */
int handle_refuse(int code, const char *cause);

/* Where share/pmutree is. The shared and the static library each have their own way to tell. */
const char *installed_data(struct ctx *ctx);

#endif
