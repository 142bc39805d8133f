// SPDX-License-Identifier: GPL-2.0-only
#include "query/search.h"

#include "alias/tree.h"

bool search_may_be_words(const struct strings *operands)
{
	vec_each(operand, operands)
		if (strpbrk(*operand, "*?[/"))
			return false;
	return true;
}

struct search_terms search_by_words(struct arena *arena, const struct search_terms *terms)
{
	const char *all = arena_printf(arena, "%s %s", text_join(arena, &terms->words, " "),
				       text_join(arena, &terms->globs, " "));

	return (struct search_terms){ .words = text_split(arena, all, SPACES) };
}

static bool has_word(const char *text, const char *word)
{
	return text && strcasestr(text, word);
}

static bool search_finds_event(struct arena *arena, const struct search_terms *terms,
			       const struct encoding *alias)
{
	vec_each(word, &terms->words)
		if (!has_word(alias->name, *word) && !has_word(alias->event->brief, *word) &&
		    !has_word(alias->event->description, *word))
			return false;
	return alias_is_selected(arena, &terms->globs, alias);
}

static bool metric_has_word(const struct metric_table *table, const struct formula *formula,
			    const char *word)
{
	vec_each(rule, &table->metric_rules->tables[RULES_WORDS])
		if (!strcasecmp(rule->glob, word) && text_glob(rule->means, formula->name))
			return true;
	/*
	 * A long description often ends in a list of other metrics' names, so it is not searched.
	 */
	return has_word(formula->name, word) || has_word(formula_brief(formula), word) ||
	       formula_is_in(formula, word);
}

static bool search_finds_metric(const struct metric_table *table, const struct search_terms *terms,
				const struct formula *formula)
{
	vec_each(word, &terms->words)
		if (!metric_has_word(table, formula, *word))
			return false;
	vec_each(group, &formula->groups)
		if (text_any_glob(&terms->globs, *group))
			return true;
	return !terms->globs.n || text_any_glob(&terms->globs, formula->name) ||
	       text_any_glob(&terms->globs, arena_printf(table->arena, "%s/%s",
							 formula->metric->pmu, formula->name));
}

struct formulas metrics_found(const struct metric_table *table, const struct search_terms *terms)
{
	struct formulas found = {};

	vec_each(formula, &table->formulas)
		if (search_finds_metric(table, terms, *formula))
			vec_push(table->arena, &found, *formula);
	return found;
}

struct encodings events_found(struct arena *arena, const struct tree *tree,
			      const struct search_terms *terms)
{
	struct encodings found = {};

	vec_each(alias, &tree->aliases)
		if (search_finds_event(arena, terms, *alias))
			vec_push(arena, &found, *alias);
	return found;
}
