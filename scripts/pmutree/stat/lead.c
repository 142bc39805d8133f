// SPDX-License-Identifier: GPL-2.0-only
#include "stat/lead.h"

#include "find/usage.h"

#define RELATED "Related metrics:"

struct sampler {
	struct metric_table *table;
	struct arena *arena;
	bool user_only;
	/* The values of -e, and what the samples are to have besides. */
	struct strings events;
	bool addresses, weights;
};

struct formulas lead_children(struct metric_table *table, const struct formula *formula)
{
	struct formulas children = {};

	vec_each(child, &table->formulas) {
		struct walk walk = walk_of(table, *child);

		if ((*child)->parent != formula)
			continue;
		walk_formula(&walk, *child, &(*child)->value);
		if (!walk_unsupported(&walk))
			vec_push(table->arena, &children, *child);
	}
	return children;
}

static void name_children(struct metric_table *table, const struct formula *formula,
			  struct lead *lead)
{
	const struct formulas children = lead_children(table, formula);
	const char *group = arena_printf(table->arena, "%s" CHILDREN_SUFFIX, formula->name);
	struct strings names = {};
	bool is_group = true;

	vec_each(child, &children) {
		vec_push(table->arena, &names, (*child)->name);
		is_group &= formula_is_in(*child, group);
	}
	lead->child_count = children.n;
	if (children.n)
		lead->children = is_group ? group : text_join(table->arena, &names, ",");
}

/* A guest often has no precise sampling. A description is taken to have it. */
static bool samples_precisely(const struct sampler *sampler, const struct pmu *pmu)
{
	const char *most = NULL;

	if (sampler->table->sysfs)
		file_read_value(MUTED(sampler->arena),
				sysfs_pmu_dir(sampler->arena, sampler->table->sysfs, pmu->name),
				"caps/max_precise", &most);
	return !most || strtol(most, NULL, 10) >= 2;
}

static void add_event(struct sampler *sampler, const struct sample_event *sample)
{
	const struct encoding *alias = sample->encoding;
	const struct event *event = alias->event;
	const struct usage usage = usage_of(event);
	const struct pmu *pmu = alias->group->pmus.v[0];
	const bool is_latency = terms_value(&alias->terms, "ldlat");
	const bool precise = (sample->precise || usage.precise) && samples_precisely(sampler, pmu);
	const char *spelling, *leader = load_leader(sampler->table, alias);

	/* Slots and its parts are only there to be counted. */
	if (!pmu->core || terms_parameter(&alias->terms) ||
	    counters_role(reference_of(sampler->table, alias->group->name, event->name)) !=
		    ROLE_PLAIN ||
	    (!precise && (usage.precise_only || terms_value(&alias->terms, "frontend"))))
		return;
	spelling = arena_printf(
		sampler->arena, "%s/%s%s,name=%s/%s", pmu->name, alias->text,
		event->period ? arena_printf(sampler->arena, ",period=%" PRIu64, event->period) :
				"",
		alias->name, precise ? "pp" : "");
	vec_push(sampler->arena, &sampler->events,
		 leader ? arena_printf(sampler->arena, "{%s,%s}", leader, spelling) : spelling);
	sampler->addresses |= precise && (usage.data_address || is_latency);
	sampler->weights |= is_latency;
}

static void add_events(struct sampler *sampler, struct sample_events events)
{
	vec_each(event, &events)
		add_event(sampler, event);
}

/* IBS and SPE are PMUs of their own, which only a user who may sample the kernel can rely on. */
static void add_by_rules(struct sampler *sampler, const struct formula *formula, bool own_pmus)
{
	struct metric_table *table = sampler->table;

	vec_each(rule, &table->metric_rules->tables[RULES_LOCATE]) {
		if (sampler->events.n || !!rule->beside != own_pmus ||
		    !metric_rule_holds(rule, formula->name, table->cpuid))
			continue;
		if (!own_pmus)
			add_events(sampler, sample_events_named(
						    table, formula,
						    text_split(sampler->arena, rule->means, ";")));
		else if (!sampler->user_only && pmus_find(&table->machine->pmus, rule->beside))
			vec_push(sampler->arena, &sampler->events, rule->means);
	}
}

/* A rate of misses is sampled with its own events, less the instructions. */
static void add_misses(struct sampler *sampler, const struct line *line)
{
	vec_each(item, &line->references) {
		const struct reference *event = *item;

		if (event->frequency == FREQUENCY_TICKS)
			continue;
		if (event->encoding && !event->has_terms)
			add_event(sampler, &(struct sample_event){ event->encoding });
		else
			vec_push(sampler->arena, &sampler->events,
				 reference_spelling(sampler->arena, event, NULL, NULL));
	}
}

/* A metric with no event to sample takes its parent's, or else the cycles. */
static const char *record_options(struct metric_table *table, const struct formula *formula,
				  const struct line *misses, bool user_only)
{
	struct sampler sampler = { table, table->arena, user_only };
	const char *pmu = formula->metric->pmu;

	for (; formula && !sampler.events.n; formula = formula->parent) {
		add_by_rules(&sampler, formula, true);
		if (!sampler.events.n)
			add_events(&sampler, formula_sample_events(table, formula));
		add_by_rules(&sampler, formula, false);
	}
	if (misses && !sampler.events.n)
		add_misses(&sampler, misses);
	if (!sampler.events.n)
		vec_push(sampler.arena, &sampler.events,
			 text_starts(pmu, CORE_PMU "_") ?
				 arena_printf(sampler.arena, "%s/cycles/", pmu) :
				 "cycles");
	vec_each(event, &sampler.events)
		*event = text_shell_word(sampler.arena, *event);
	return arena_printf(sampler.arena, "-e %s%s%s",
			    text_join(sampler.arena, &sampler.events, " -e "),
			    sampler.addresses ? " -d" : "", sampler.weights ? " -W" : "");
}

/* Its description, without the lists of names that end Intel's. */
static const char *advice_of(struct arena *arena, const struct formula *formula)
{
	static const char *const endings[] = { SAMPLE_WITH, RELATED };
	const char *description = metric_text(formula->metric, "PublicDescription");
	char *text = arena_strdup(arena, description ? description : formula_brief(formula));

	for (size_t i = 0; text && i < ARRAY_SIZE(endings); i++)
		if (strstr(text, endings[i]))
			*strstr(text, endings[i]) = '\0';
	return text ? text_trim(text) : NULL;
}

void leads_find(struct plan *plan, bool user_only)
{
	struct metric_table *table = plan->table;

	vec_each(line, &plan->shown) {
		const struct formula *formula = (*line)->formula;
		const bool is_miss = formula->rank && text_ends(formula->name, "_mpki");
		const struct metric_rule *high;
		struct lead *lead;

		if ((*line)->unsupported ||
		    !(is_miss || (formula_is_top_down(formula) && unit_is_percent(formula->unit))))
			continue;
		if (!is_miss && formula->choice && formula->choice->twin)
			formula = formula->choice->twin;
		high = metric_rule(table->metric_rules, RULES_HIGH, formula->name, table->cpuid);
		if (!high || !*high->means)
			continue;
		(*line)->lead = lead = arena_new(table->arena, struct lead);
		name_children(table, formula, lead);
		lead->record = record_options(table, formula, is_miss ? *line : NULL, user_only);
		lead->advice = advice_of(table->arena, formula);
		lead->least = strtod(high->means, NULL);
	}
}
