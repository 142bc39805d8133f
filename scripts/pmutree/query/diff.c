// SPDX-License-Identifier: GPL-2.0-only
#include "query/diff.h"
#include "query/query.h"
#include "util/file.h"
#include "util/text.h"

static const char *value_text(struct arena *arena, const struct term *term)
{
	if (!term || (!term->value && !term->parameter))
		return NULL;
	return term->parameter ? "?" : arena_printf(arena, "0x%" PRIx64, term->value);
}

static void note(struct arena *arena, struct changes *changes, const char *what, const char *old,
		 const char *new)
{
	if (!text_same(old, new))
		vec_push(arena, changes, (struct change){ what, old, new });
}

void changes_note(struct arena *arena, struct changes *changes, const char *what, const char *old,
		  const char *new)
{
	if (!text_same(old, new))
		vec_push(arena, changes, (struct change){ what, old, new });
}

struct changes terms_changes(struct arena *arena, const struct terms *old, const struct terms *new)
{
	struct changes changes = {};

	vec_each(term, old)
		changes_note(arena, &changes, term->name, value_text(arena, term),
			     value_text(arena, terms_find(new, term->name)));
	vec_each(term, new)
		if (!terms_find(old, term->name))
			changes_note(arena, &changes, term->name, NULL, value_text(arena, term));
	return changes;
}

static bool has_parameter(const struct terms *terms)
{
	vec_each(term, terms)
		if (term->parameter)
			return true;
	return false;
}

static double scale_of(const struct event *event)
{
	return event->scale ? strtod(event->scale, NULL) : 1;
}

static struct changes alias_changes(struct arena *arena, const struct alias *old,
				    const struct alias *new)
{
	const struct event *a = old->event, *b = new->event;
	struct changes changes = {};

	if (!old->encoded || !new->encoded ||
	    memcmp(old->config, new->config, sizeof(old->config)) != 0 ||
	    has_parameter(&old->terms) || has_parameter(&new->terms))
		changes = terms_changes(arena, &old->terms, &new->terms);
	if (scale_of(a) != scale_of(b))
		note(arena, &changes, "scale", a->scale, b->scale);
	note(arena, &changes, "unit", a->measure, b->measure);
	note(arena, &changes, "per-pkg", a->per_pkg ? "1" : NULL, b->per_pkg ? "1" : NULL);
	note(arena, &changes, "snapshot", a->snapshot ? "1" : NULL, b->snapshot ? "1" : NULL);
	return changes;
}

/* A list names a PMU once and a sysfs tree names each instance, so instances are compared. */
static const char *key_of(struct arena *arena, const struct alias *alias, size_t instance)
{
	if (alias->group->pmus.n)
		return path_join(arena, alias->group->pmus.v[instance]->name, alias->name);
	return arena_printf(arena, "%s/%s/%s", alias->group->name, alias->name,
			    alias->event->compat ? alias->event->compat : "");
}

static size_t instances_of(const struct alias *alias)
{
	return alias->group->pmus.n ? alias->group->pmus.n : 1;
}

static bool counts(const struct alias *alias)
{
	return alias->left_out != REASON_REPEATED;
}

static struct map index_of(struct arena *arena, const struct tree *tree)
{
	struct map index = {};

	vec_each(alias, &tree->aliases)
		for (size_t i = 0; counts(*alias) && i < instances_of(*alias); i++)
			*map_slot(arena, &index, key_of(arena, *alias, i)) = *alias;
	return index;
}

static void compare_old(struct arena *arena, const struct alias *old, const struct map *olds,
			const struct map *news, struct alias_differences *found)
{
	const struct alias *previous = NULL;
	bool removed = false;

	for (size_t i = 0; i < instances_of(old); i++) {
		const char *key = key_of(arena, old, i);
		struct alias_difference difference = { .old = old, .new = map_get(news, key) };

		difference.alias = difference.new ? difference.new : old;
		if (map_get(olds, key) != old ||
		    (difference.new ? difference.new == previous : removed))
			continue;
		if (difference.new) {
			previous = difference.new;
			difference.changes = alias_changes(arena, old, difference.new);
		}
		removed |= !difference.new;
		if (!difference.new || difference.changes.n)
			vec_push(arena, found, difference);
	}
}

static int by_pmu_and_name(const void *left, const void *right)
{
	const struct alias_difference *one = left, *other = right;
	const struct alias *a = one->old ? one->old : one->new,
			   *b = other->old ? other->old : other->new;
	int order = strcmp(a->group->name, b->group->name);

	if (!order)
		order = strcmp(a->name, b->name);
	return order ? order :
		       strcmp(one->new ? one->new->group->name : "",
			      other->new ? other->new->group->name : "");
}

struct alias_differences tree_differences(struct arena *arena, const struct tree *old,
					  const struct tree *new)
{
	const struct map olds = index_of(arena, old), news = index_of(arena, new);
	struct alias_differences found = {};

	vec_each(alias, &old->aliases)
		compare_old(arena, *alias, &olds, &news, &found);
	vec_each(alias, &new->aliases) {
		bool added = false;

		for (size_t i = 0; counts(*alias) && !added && i < instances_of(*alias); i++)
			added = !map_get(&olds, key_of(arena, *alias, i));
		if (added)
			vec_push(arena, &found,
				 (struct alias_difference){ .new = *alias, .alias = *alias });
	}
	vec_sort(&found, by_pmu_and_name);
	return found;
}
