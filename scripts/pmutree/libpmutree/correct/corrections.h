/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_CORRECT_CORRECTIONS_H
#define PMUTREE_CORRECT_CORRECTIONS_H

#include "model/list.h"
#include "source/registry.h"

/*
 * The known faults of upstream lists, from events/corrections/. docs/corrections.md has the format.
 */

struct correction {
	struct fault fault;
	/* A glob for the event's name. */
	const char *name;
	/* The PMU that the event must have, or NULL for any. */
	const char *pmu;

	/*
	 * The event must have each value of @wrong, some bit of each term of @has, and no bit of
	 * @lacks.
	 */
	struct terms wrong, has, lacks;
	/* Unless @key is NULL, the event's entry must have @key_value under it. */
	const char *key;
	uint64_t key_value;

	/*
	 * @right sets terms, @keep masks them, and @shift moves them up by so many bits. A term
	 * that is set to "?" becomes a parameter, unless the event has a value for it.
	 */
	struct terms right, keep, shift;
	/* Both may be NULL. @also_named replaces the part of the name before the glob's '*'. */
	const char *right_pmu, *also_named;
	/* No alias can count the event. */
	bool omits;
	/* The correction only warns, and leaves the event as it is. */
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
	/* A group that came from an index has its corrections in the record at @place instead. */
	uint32_t place;
};

/* A mapfile's row for @model with the pattern @wrong gets @right, or a copy that has @also. */
struct id_correction {
	const char *model, *wrong, *right, *also;
	const struct fault_kind *kind;
};

/*
 * A metric whose formula is @wrong, letter for letter, gets @right. If @right is NULL, the metric
 * has no value.
 */
struct formula_correction {
	struct fault fault;
	const char *wrong, *right;
	/* A glob for the metric's name, and a pattern for CPU ids. NULL for any. */
	const char *name, *cpus;
};

/* The corrections apply in order, each to the result of the earlier ones. */
struct corrections {
	/* The folder that has the JSON files. */
	const char *dir;
	VEC(struct correction_group) groups;
	VEC(struct id_correction) ids;
	VEC(struct formula_correction) formulas;
	/* If they came from an index, @formulas is empty until formulas_unpack() is called. */
	const struct index *index;
	uint32_t formulas_place;
};

enum correcting {
	/* Corrects what can be corrected, and leaves out the other events that are wrong. */
	CORRECT_ALL,
	/* Makes only the changes of values that a list's upstream should make. */
	CORRECT_FOR_UPSTREAM,
	/* Events keep their encodings, and are marked with their known faults. */
	CORRECT_MARKS_ONLY,
	/* The corrections are not even read. */
	CORRECT_NOTHING,
};

int corrections_read(struct ctx *ctx, const struct registry *registry,
		     struct corrections *corrections);
/* @data is a struct corrections. corrections_parse() reads its @dir, and uses no index. */
int corrections_parse(struct ctx *ctx, void *data);
void corrections_code(struct codec *codec, void *data);
/* Both read a record that was left in the index, and return false if it is damaged. */
bool formulas_unpack(struct arena *arena, struct corrections *corrections);
bool corrections_unpack(struct arena *arena, const struct index *index, uint32_t place,
			struct correction_list *list);
/* The row of the source that the correction is for, or NULL. */
const struct row *correction_row(struct arena *arena, const struct id_correction *id,
				 const struct source *source);
/* Returns a sentence that says how to correct the mapfile's row. */
const char *correction_row_advice(struct arena *arena, const struct id_correction *id);
void correct_rows(struct arena *arena, const struct corrections *corrections,
		  struct source *source);
struct correction_refs {
	const struct correction **v;
	size_t n, cap;
};

/* The corrections for one CPU. */
struct corrector {
	enum correcting how;
	/* The corrections for one event or one family of events, by the family in lower case. */
	struct map by_family;
	/* The corrections with a wildcard before the first dot. They apply after @by_family. */
	struct correction_refs wide;
	/* The corrections of @by_family and @wide that give an event a second name. */
	struct correction_refs renaming;
};

/* @cpuid may be NULL. */
int corrector_open(struct ctx *ctx, const struct corrections *corrections, const char *cpuid,
		   enum correcting how, struct corrector *corrector);
void correct_events(struct arena *arena, const struct corrector *corrector, struct list *list);
/* Returns the names of the events that a correction may also call @name. */
struct strings correction_origins(struct arena *arena, const struct corrector *corrector,
				  const char *name);
int correct_formulas(struct ctx *ctx, const struct corrections *corrections, const char *cpuid,
		     enum correcting how, struct list *list);

#endif
