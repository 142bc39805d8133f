/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_IMC_EDIT_H
#define PMUTREE_IMC_EDIT_H

#include "imc/catalog.h"

/*
 * Changes to one unit of a catalog. None of them changes what any other unit publishes. While an
 * editor is in use, all changes go through it, as it keeps an index of the catalog.
 */
struct imc_editor {
	struct arena *arena;
	struct dt_node *root;
	/* The root's children by name, each list's number of users, and each unit's own index. */
	struct map names, users, units;
};

struct imc_editor imc_edit(struct arena *arena, struct dt_node *root);

/* The node of the event with this alias, in this letter case or else in any. */
struct dt_node *imc_find_event(struct imc_editor *editor, const struct dt_node *unit,
			       const char *alias);
/* Adds the event, or replaces the event of the same name. */
void imc_put_event(struct imc_editor *editor, struct dt_node *unit, const struct event *event,
		   uint32_t value);
/* Gives the unit's events these aliases, in their order. NULL removes the event. */
void imc_rename_events(struct imc_editor *editor, struct dt_node *unit, const char *const *aliases);
/* Copies a unit of another catalog, with its list. */
void imc_import_unit(struct imc_editor *editor, const struct dt_node *unit);
/*
 * A nest unit with no events, in the memory of the unit @like. NULL for a name that none can have.
 */
struct dt_node *imc_add_nest_unit(struct imc_editor *editor, const struct dt_node *like,
				  const char *name, struct loc loc);
/* Sets chip-id and base-addr on every nest unit, as firmware does. */
void imc_set_chips(struct arena *arena, struct dt_node *root, const struct imc_chips *chips);

#endif
