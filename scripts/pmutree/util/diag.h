/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_DIAG_H
#define PMUTREE_DIAG_H

#include "core/checks.h"
#include "util/arena.h"

/* A place in the input. The line is 0 in what has no lines, the file NULL for the program. */
struct loc {
	const char *file;
	uint32_t line;
};

#define IN_FILE(path) ((struct loc){ .file = (path) })
#define NOWHERE IN_FILE(NULL)

struct message {
	struct loc loc;
	enum severity severity;
	enum check_id check;
	const char *text;
};

struct diag {
	enum severity severity[NR_CHECKS];
	/* Only errors are printed. */
	bool quiet;
	/* Messages are kept, in @arena, and not printed. */
	bool holding;
	VEC(struct message) held;
	struct arena arena;
	/* Under "pmutree check" a check's error is a result, and is counted in @faults instead. */
	bool checking;
	uint32_t errors, faults, warnings;
};

/* What every stage is handed: where its results live and where it reports. */
struct ctx {
	struct arena *arena;
	struct diag *diag;
};

void diag_init(struct diag *diag);
void diag_begin_checking(struct diag *diag);
void diag_print(const struct diag *diag, const struct message *message);
void diag_emit(struct diag *diag, const struct message *message);
const char *severity_name(enum severity severity);

PRINTF(5, 6)
void diag_report(struct ctx *ctx, enum severity severity, enum check_id check, struct loc loc,
		 const char *format, ...);
/* Reports errno. */
void diag_report_errno(struct ctx *ctx, const char *path, const char *action);

static inline int diag_failed(void)
{
	return -1;
}

/* These three give -1, so that a function can report and return in one statement. */
#define diag_error(ctx, ...) \
	(diag_report(ctx, SEVERITY_ERROR, CHECK_NONE, __VA_ARGS__), diag_failed())
#define diag_errno(ctx, path, action) (diag_report_errno(ctx, path, action), diag_failed())
#define diag_invalid(ctx, check, ...) \
	(diag_report(ctx, (ctx)->diag->severity[check], check, __VA_ARGS__), diag_failed())
#define diag_finding(ctx, check, ...) \
	diag_report(ctx, (ctx)->diag->severity[check], check, __VA_ARGS__)

#define diag_warning(ctx, ...) diag_report(ctx, SEVERITY_WARNING, CHECK_NONE, __VA_ARGS__)
#define diag_note(ctx, ...) diag_report(ctx, SEVERITY_NOTE, CHECK_NONE, __VA_ARGS__)

#endif
