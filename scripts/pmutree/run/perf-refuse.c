// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf takes an event that we leave out from its own lists, and every event of its own metrics. No
 * alias can change that, so a command that would count something wrong in this way is not run.
 */
#include "run/perf.h"

int perf_refuse_events(struct ctx *ctx, const struct perf_command *perf, const struct tree *tree)
{
	vec_each(name, &perf->names) {
		const struct encoding *wrong = NULL;
		bool usable = false;

		vec_each(alias, &tree->aliases) {
			if (strcasecmp((*alias)->name, name->name) != 0)
				continue;
			usable |= encoding_is_usable(*alias);
			if ((*alias)->left_out == REASON_KNOWN_WRONG)
				wrong = *alias;
		}
		if (wrong && !usable)
			return diag_error(ctx, wrong->event->loc, "%s cannot be counted: %s",
					  wrong->event->name, wrong->why);
	}
	return 0;
}

/* The first of the metric's events that is corrected or known to be wrong, or NULL. */
static const struct reference *wrong_event(struct metric_table *table, struct formula *formula)
{
	struct walk walk = walk_of(table, formula);

	walk_formula(&walk, formula, &formula->value);
	vec_each(reference, &walk.references) {
		const struct encoding *alias = (*reference)->own_encoding ?
						       (*reference)->own_encoding :
						       (*reference)->encoding;

		if (alias && (alias->event->listed || alias->left_out == REASON_KNOWN_WRONG))
			return *reference;
	}
	return NULL;
}

static bool any_is_wrong(struct metric_table *table)
{
	vec_each(formula, &table->formulas)
		if ((*formula)->metric->listed || wrong_event(table, *formula))
			return true;
	return false;
}

int perf_refuse_metrics(struct ctx *ctx, const struct perf_command *perf,
			struct metric_table *table)
{
	vec_each(word, &perf->metrics) {
		const struct formulas chosen = metrics_chosen(table, *word);

		if (!chosen.n && any_is_wrong(table))
			return diag_error(
				ctx, NOWHERE,
				"some of perf's metrics for this CPU count wrong events, and pmutree has no \"%s\" to tell by; 'pmutree list --metrics' shows what 'pmutree stat -M' can compute",
				*word);
		vec_each(formula, &chosen) {
			const struct reference *wrong = wrong_event(table, *formula);

			if ((*formula)->metric->listed)
				return diag_error(
					ctx, NOWHERE,
					"perf would compute %s from a wrong formula; use 'pmutree stat -M %s'",
					(*formula)->name, *word);
			if (wrong)
				return diag_error(
					ctx, NOWHERE,
					"perf would compute %s from a wrong encoding of %s; use 'pmutree stat -M %s'",
					(*formula)->name, wrong->name, *word);
		}
	}
	return 0;
}
