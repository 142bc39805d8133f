/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_INDEX_PACKED_H
#define PMUTREE_INDEX_PACKED_H

#include "index/index.h"
#include "model/list.h"
#include "model/row.h"

/* Lists, as the index keeps them. Each event is a record, so that one can be read by itself. */

struct packed_list {
	/* Set if the list was read from an index. @list then lacks its events and its metrics. */
	const struct index *index;
	struct bytes events;
	uint32_t metrics;
	/* Some event is for an IMC PMU, and so must be joined to a catalog. */
	bool has_imc;
	struct list list;
};

/*
 * For a struct cached. @data is a struct packed_list, pmus, rules, metric_rules or
 * standard, as the name says.
 */
void code_packed_list(struct codec *codec, void *data);
void code_pmus(struct codec *codec, void *data);
void code_rules(struct codec *codec, void *data);
void code_metric_rules(struct codec *codec, void *data);
void code_standard(struct codec *codec, void *data);
void code_rows(struct codec *codec, struct rows *rows);

void code_loc(struct codec *codec, struct loc *loc);
void code_term_list(struct codec *codec, struct terms *terms);

/* Each unpacks a part of the list, and returns false if the index is damaged. */
bool packed_events_named(struct arena *arena, const struct packed_list *packed, const char *name,
			 struct events *found);
bool packed_events(struct arena *arena, const struct packed_list *packed, struct events *all);
bool packed_metrics(struct arena *arena, const struct packed_list *packed, struct metrics *all);

#endif
