// SPDX-License-Identifier: GPL-2.0-only
#include "export/catalog.h"

#include "model/imc-edit.h"
#include "util/file.h"
#include "util/text.h"

void imc_follow_tree(struct arena *arena, struct dt_node *root, const struct tree *tree)
{
	const struct imc_units units = imc_units(arena, root);
	struct imc_editor editor = imc_edit(arena, root);
	struct map names = {};

	vec_each(alias, &tree->aliases)
		if ((*alias)->event->catalog && (*alias)->group->pmus.n &&
		    (*alias)->left_out != REASON_CONFLICT)
			*map_slot(arena, &names,
				  path_join(arena, (*alias)->event->pmu, (*alias)->event->name)) =
				*alias;
	vec_each(unit, &units) {
		struct strings aliases = {};
		bool changed = false;

		if (!unit->node->events)
			continue;
		vec_each(node, &unit->node->events->children) {
			const struct encoding *alias = NULL;
			struct event event;

			if (!unit->lost && imc_event(arena, unit, *node, &event))
				alias = map_get(&names, path_join(arena, event.pmu, event.name));
			changed |= !alias || strcmp(alias->name, event.name) != 0;
			vec_push(arena, &aliases, alias ? alias->name : NULL);
		}
		if (changed)
			imc_rename_events(&editor, unit->node, aliases.v);
		/* The thread unit needs the core unit, if only as a name. */
		if (!unit->node->events && unit->type != IMC_CORE)
			dt_remove_child(root, unit->node);
	}
}
