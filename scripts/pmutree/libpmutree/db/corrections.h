/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_DB_CORRECTIONS_H
#define PMUTREE_DB_CORRECTIONS_H

#include "db/registry.h"
#include "model/list.h"

/*
 * The known faults of upstream lists, from events/corrections/. docs/corrections.md has the format.
 */

struct correction {
	struct fault fault;
	/* A glob for the event's name. */
	const char *name;
	/* NULL for any. */
	const char *pmu;

	/*
	 * All these must hold: terms with just that value, with some of those bits, and with none.
	 */
	struct terms wrong, has, lacks;
	/* A key of the entry, and the number that it must be. Or NULL. */
	const char *key;
	uint64_t key_value;

	/*
	 * Terms to set, to cut down to those bits, and to move up by that many. One that is set to
	 * "?" becomes a parameter, unless the event has a value for it.
	 */
	struct terms right, keep, shift;
	/* These may be NULL. @also_named replaces the part of the name before the glob's '*'. */
	const char *right_pmu, *also_named;
	/* No alias can count the event. */
	bool omits;
	/* It changes nothing. */
	bool is_caveat;
};

struct correction_list {
	struct correction *v;
	size_t n, cap;
};

struct correction_group {
	/* A pattern for CPU ids. */
	const char *cpus;
	struct correction_list corrections;
	/* A group from an index has no @corrections. They are in this record of that index. */
	const struct index *index;
	uint32_t place;
};

/* A mapfile's row for @model with the pattern @wrong gets @right, or a twin with @also. */
struct id_correction {
	const char *model, *wrong, *right, *also;
	const struct fault_kind *kind;
};

/* A metric whose formula is @wrong, letter for letter, gets @right. Where that is NULL, it has no
 * value. */
struct formula_correction {
	struct fault fault;
	const char *wrong, *right;
	/* A glob for the metric's name, and a pattern for CPU ids. NULL for any. */
	const char *name, *cpus;
};

/* Each applies to an event as those before it have left it. */
struct corrections {
	/* The folder of their files. */
	const char *dir;
	VEC(struct correction_group) groups;
	VEC(struct id_correction) ids;
	VEC(struct formula_correction) formulas;
};

enum correcting {
	/* Corrects what can be corrected, and leaves out the other events that are wrong. */
	CORRECT_ALL,
	/* Only the changes of values that a list's upstream should make. */
	CORRECT_FOR_UPSTREAM,
	/* Events keep their encodings, and are marked with their known faults. */
	CORRECT_MARKS_ONLY,
	/* The corrections are not even read. */
	CORRECT_NOTHING,
};

int corrections_read(struct ctx *ctx, const struct registry *registry,
		     struct corrections *corrections);
/* These two take a struct corrections. The first reads the files of its @dir, with no index. */
int corrections_parse(struct ctx *ctx, void *data);
void corrections_code(struct codec *codec, void *data);
/* Reads a group that is in an index. Gives false if the index is damaged. */
bool corrections_unpack(struct arena *arena, const struct correction_group *group,
			struct correction_list *list);
/* The row of the source that the correction is for, or NULL. */
const struct row *correction_row(struct arena *arena, const struct id_correction *id,
				 const struct source *source);
/* What to do to that row, as a sentence. */
const char *correction_row_advice(struct arena *arena, const struct id_correction *id);
void correct_rows(struct arena *arena, const struct corrections *corrections,
		  struct source *source);
struct candidates {
	const struct correction **v;
	size_t n, cap;
};

/* The corrections for one CPU. */
struct corrector {
	enum correcting how;
	/* Those for one event or one family, by the family in lower case. */
	struct map by_family;
	/* Those with a wildcard before the first dot. They come after the others. */
	struct candidates wide;
	/* Those of both kinds that give an event another name. */
	struct candidates renaming;
};

/* @cpuid may be NULL. */
int corrector_open(struct ctx *ctx, const struct corrections *corrections, const char *cpuid,
		   enum correcting how, struct corrector *corrector);
void correct_events(struct arena *arena, const struct corrector *corrector, struct list *list);
/* The names of the events that a correction may give this name to. */
struct strings correction_origins(struct arena *arena, const struct corrector *corrector,
				  const char *name);
void correct_formulas(struct arena *arena, const struct corrections *corrections, const char *cpuid,
		      enum correcting how, struct list *list);

#endif
