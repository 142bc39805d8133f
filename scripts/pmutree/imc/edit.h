/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_IMC_EDIT_H
#define PMUTREE_IMC_EDIT_H

#include "imc/catalog.h"

/* Changes to one unit of a catalog. None of them changes what any other unit publishes. */

/* The node of the event with this alias, in this letter case or else in any. */
struct dt_node *imc_find_event(const struct dt_node *unit, const char *alias);
/* Adds the event, or replaces the one of its name. */
void imc_put_event(struct arena *arena, struct dt_node *root, struct dt_node *unit,
		   const struct event *event, uint32_t value);
/* Gives the unit's events these aliases, in their order. NULL removes the event. */
void imc_rename_events(struct arena *arena, struct dt_node *root, struct dt_node *unit,
		       const char *const *aliases);
/* Copies a unit of another catalog, with its list. */
void imc_import_unit(struct arena *arena, struct dt_node *root, const struct dt_node *unit);
/* A nest unit with no events, in the memory that the others share. NULL if they share none. */
struct dt_node *imc_add_nest_unit(struct arena *arena, struct dt_node *root, const char *name,
				  struct loc loc);
/* Sets chip-id and base-addr on every nest unit, as firmware does. */
void imc_set_chips(struct arena *arena, struct dt_node *root, const struct imc_chips *chips);

#endif
