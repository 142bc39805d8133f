// SPDX-License-Identifier: LGPL-2.1-only
/*
 * From a name in a formula to the event that is counted. The name is NAME:MODIFIERS,
 * NAME@TERMS@MODIFIERS or PMU@NAME,TERMS@MODIFIERS. Its event is looked for in the lists, among the
 * kernel's aliases, and among the generic events. Terms are parsed and encoded anew.
 */
#include "encode/encode.h"
#include "metric/metrics.h"
#include "util/text.h"

/* Those of perf's that choose whose work is counted. */
#define MODIFIERS "ukhHGI"

struct search {
	struct metric_table *table;
	struct arena *arena;
	/* The metric's PMU. */
	const char *home;
	/* The parts of the name. These may be NULL: @pmu, @event, and the value of a term "cpu". */
	const char *pmu, *event, *cpus;
	struct terms terms;
	struct reference *found;
};

const char *reference_kind_name(enum reference_kind kind)
{
	static const char *const names[COUNT_LATENCY] = { [COUNT_DURATION] = "duration_time",
							  [COUNT_USER_TIME] = "user_time",
							  [COUNT_SYSTEM_TIME] = "system_time" };

	return names[kind];
}

enum reference_kind reference_kind_of(const char *name)
{
	for (enum reference_kind kind = COUNT_DURATION; kind < COUNT_LATENCY; kind++)
		if (!strcasecmp(name, reference_kind_name(kind)))
			return kind;
	return COUNT_EVENT;
}

static bool rule_out(struct search *search, bool undefined, const char *why)
{
	search->found->unsupported = why;
	search->found->undefined = undefined;
	return true;
}

static bool parse_terms(struct search *search, const char *text, struct terms *terms)
{
	return !terms_parse(MUTED(search->arena), NOWHERE, "", text, terms);
}

/* Returns false for a name that has none of the forms. */
static bool split_name(struct search *search, const char *whole)
{
	char *rest = arena_strdup(search->arena, whole);
	const bool has_body = strchr(rest, '@');
	const char *head = strsep(&rest, has_body ? "@" : ":");
	const struct strings items =
		text_split(search->arena, has_body ? strsep(&rest, "@") : NULL, ",");

	search->found->modifiers = rest ? rest : "";
	if (!has_body || metric_events_named(search->table, head).n || strchr(head, '.'))
		search->event = head;
	else
		search->pmu = text_lower(search->arena, head);
	vec_each(item, &items) {
		if (!search->event && item == items.v && !strchr(*item, '='))
			search->event = *item;
		else if (text_starts(*item, "cpu="))
			search->cpus = *item + strlen("cpu=");
		else if (!text_starts(*item, "name=") &&
			 !parse_terms(search, *item, &search->terms))
			return false;
	}
	return text_is_name(head) && (rest || !has_body) &&
	       (search->event ? text_is_name(search->event) : search->terms.n > 0);
}

static struct pmu_groups groups_named(const struct search *search, const char *pmu)
{
	struct metric_table *table = search->table;
	const struct pmu_groups *known = map_get(&table->groups, pmu);
	struct pmu_groups groups;

	if (known)
		return *known;
	if (table->lookup && lookup_prepare(table->lookup, &(struct event){ .pmu = pmu }))
		table->failed = true;
	groups = encode_find_pmus(search->arena, table->rules, table->machine,
				  &(struct event){ .pmu = pmu }, false, &(struct encoding){});
	groups = groups.v[0].pmus.n ? groups : (struct pmu_groups){};
	*map_slot(search->arena, &table->groups, pmu) =
		arena_copy(search->arena, &groups, sizeof(groups));
	return groups;
}

/* On a hybrid CPU a metric that names no kind of core is shown for the first. */
static const struct pmu_group *home_core(const struct search *search)
{
	const struct pmu_groups groups = groups_named(search, search->home);

	if (groups.n && groups.v[0].pmus.v[0]->core)
		return groups.v;
	vec_each(pmu, &search->table->machine->pmus)
		if (pmu->core && !pmu_is_off(pmu))
			return groups_named(search, pmu->name).v;
	return NULL;
}

/*
 * Formulas name one instance by a number that the driver may not give it, and Arm's core as ACPI
 * does.
 */
static const struct pmu_group *group_of(const struct search *search, const char *pmu)
{
	const char *family = pmu_family(search->arena, pmu);
	struct pmu_groups groups;

	if (!strcmp(pmu, CORE_PMU) || text_starts(pmu, "armv8_pmuv3"))
		return home_core(search);
	groups = groups_named(search, pmu);
	if (groups.n || !strcmp(family, pmu))
		return groups.v;
	groups = groups_named(search, family);
	for (size_t i = 0; groups.n && i < groups.v[0].pmus.n; i++) {
		const struct pmu **instance = &groups.v[0].pmus.v[i];

		if (text_ends((*instance)->name, pmu + strlen(family)) ||
		    (groups.v[0].pmus.n == 1 && text_ends(pmu, "_0")))
			return arena_copy(
				search->arena,
				&(struct pmu_group){ (*instance)->name, { instance, 1, 1 } },
				sizeof(struct pmu_group));
	}
	return NULL;
}

/* The list's event of that name on @group. Without one, on the metric's core PMU or on no core. */
static const struct encoding *listed(const struct search *search, const char *name,
				     const struct pmu_group *group)
{
	const struct encodings encodings = metric_events_named(search->table, name);
	const struct pmu_group *wanted = group ? group : home_core(search);
	const struct encoding *other = NULL;

	for (size_t i = 0; i < encodings.n; i++) {
		const struct encoding *encoding = encodings.v[i];
		const bool homeless = !encoding->group->pmus.n;

		if (encoding->left_out == REASON_REPEATED)
			continue;
		if (wanted && group_has(encoding->group, wanted->pmus.v[0]))
			return encoding;
		if (!group && (homeless || !encoding->group->pmus.v[0]->core) &&
		    (!other || !other->group->pmus.n))
			other = encoding;
	}
	return other;
}

/* The formula's own terms replace the event's. They may bring a known fault, or take one away. */
static struct event *with_own_terms(const struct search *search, const struct event *event,
				    const struct pmu_group *group)
{
	const struct metric_table *table = search->table;
	const bool corrects_again = search->terms.n && !group->pmus.v[0]->core;
	struct event *own = arena_copy(search->arena, event, sizeof(*event));

	own->terms =
		terms_copy(search->arena,
			   corrects_again && event->listed ? &event->listed->terms : &event->terms);
	vec_each(term, &search->terms) {
		terms_remove(&own->terms, term->name);
		terms_merge(search->arena, &own->terms, *term);
	}
	if (search->terms.n) {
		own->listed = own->earlier = NULL;
		own->fault = own->caveat = NULL;
	}
	if (corrects_again)
		correct_events(search->arena, table->corrector,
			       &(struct list){ .events = { &own, 1, 1 } });
	return own;
}

/* Instances whose fields differ are in groups of their own, and one group's count is not the total.
 */
static bool is_one_of_several(const struct search *search, const struct pmu_group *group)
{
	const struct pmu_groups all =
		group->pmus.v[0]->core ? (struct pmu_groups){} : groups_named(search, group->name);

	return all.n > 1 && text_same(all.v[0].name, all.v[1].name);
}

static bool encode(struct search *search, struct event event, const struct pmu_group *group)
{
	const struct metric_table *table = search->table;
	const struct event *own = with_own_terms(search, &event, group);
	struct encoding *own_encoding = arena_new(search->arena, struct encoding);
	const struct term *parameter = terms_parameter(&own->terms);

	*own_encoding = (struct encoding){ .event = own, .name = event.name, .group = group };
	encode_terms(search->arena, table->rules, false, own_encoding);
	if (table->corrector->how == CORRECT_ALL)
		encode_filters(search->arena, table->rules, table->cpuid, own_encoding);
	search->found->own_encoding = own_encoding;
	search->found->group = group;
	search->found->terms = own_encoding->text;
	search->found->has_opening = true;
	search->found->opening.event = own;
	memcpy(search->found->opening.config, own_encoding->config, sizeof(own_encoding->config));
	if (own->unusable)
		return rule_out(search, false, fault_text(search->arena, own->fault));
	if (own_encoding->left_out)
		return rule_out(search, table->machine->origin == MACHINE_DESCRIBED,
				own_encoding->why);
	if (is_one_of_several(search, group))
		return rule_out(search, false, "the instances of its PMU have different fields");
	if (parameter)
		return rule_out(
			search, false,
			arena_printf(search->arena, "it needs a value for %s", parameter->name));
	return true;
}

static bool find_in_lists(struct search *search, const struct pmu_group *group)
{
	const struct encoding *encoding = listed(search, search->event, group);

	if (!encoding)
		return false;
	search->found->encoding = encoding;
	search->found->group = encoding->group;
	search->found->terms = encoding->text;
	/* An alias may be left out for its name alone, which raw terms do not need. */
	if (!encoding->encoded || encoding->left_out == REASON_NOT_ON_ALL ||
	    encoding->event->unusable)
		return rule_out(search, false,
				encoding->why ? encoding->why :
				!encoding->left_out ?
						"there are no PMUs to encode it for" :
						arena_printf(search->arena,
							     "it is left out, as an event %s",
							     reason_phrase(encoding->left_out)));
	return encode(search, *encoding->event, group ? group : encoding->group);
}

static bool encode_text(struct search *search, const char *text, const struct pmu_group *group)
{
	struct event event = { .pmu = group->name, .name = search->event };

	return parse_terms(search, text, &event.terms) && encode(search, event, group);
}

/* A description has no aliases of its driver's, so rules stand in for them. */
static bool find_in_driver(struct search *search, const struct pmu_group *group)
{
	const struct pmu *pmu = group->pmus.v[0];
	const struct driver_event_rule *rule;
	struct event event;

	if (search->table->sysfs &&
	    map_get(&pmu->kernel_names, text_lower(search->arena, search->event))) {
		if (kernel_event_read(MUTED(search->arena), search->table->sysfs, pmu,
				      search->event, &event))
			return rule_out(search, false, "the kernel's alias for it cannot be read");
		event.pmu = group->name;
		return encode(search, event, group);
	}
	rule = rules_driver_event(search->table->rules, search->event, search->table->cpuid);
	if (!rule)
		return false;
	/* Every driver of an x86 core has this alias, so a sysfs that has it is a real machine's.
	 */
	if (search->table->topology.is_host || map_get(&pmu->kernel_names, "cpu-cycles") ||
	    (rule->beside && !listed(search, rule->beside, group)))
		return rule_out(search, false, "the kernel does not offer it here");
	return encode_text(search, rule->terms, group);
}

static bool leave_by_name(struct search *search, const struct pmu_group *group)
{
	search->found->group = group;
	search->found->terms =
		search->terms.n ?
			arena_printf(search->arena, "%s%s%s", search->event ? search->event : "",
				     search->event ? "," : "",
				     terms_text(search->arena, &search->terms)) :
			search->event;
	return true;
}

static const struct pmu_group *group_of_none(struct arena *arena, const char *name)
{
	return arena_copy(arena, &(struct pmu_group){ .name = name }, sizeof(struct pmu_group));
}

static bool find_generic(struct search *search, const struct pmu_group *core)
{
	struct reference *found = search->found;
	struct generic generic;
	size_t cores = 0;

	if (!generic_find(search->event, &generic))
		return !core && rules_driver_event(search->table->rules, search->event, NULL) &&
		       rule_out(search, false, "the machine has no core PMU");
	if (search->terms.n)
		return rule_out(search, false, "a generic event takes no terms");
	found->has_opening = found->is_generic = true;
	found->opening = (struct opening){ generic.type, { generic.config } };
	if (generic.type == PERF_TYPE_SOFTWARE)
		return leave_by_name(search, group_of_none(search->arena, NULL));
	if (!core)
		return rule_out(search, false, "the machine has no core PMU");
	vec_each(pmu, &search->table->machine->pmus)
		cores += pmu->core;
	if (cores > 1) {
		found->opening.config[0] |= (uint64_t)core->pmus.v[0]->type << PERF_PMU_TYPE_SHIFT;
		return leave_by_name(search, core);
	}
	return leave_by_name(search, arena_copy(search->arena,
						&(struct pmu_group){ NULL, { core->pmus.v, 1, 1 } },
						sizeof(*core)));
}

static bool find_anywhere(struct search *search)
{
	const struct pmu_group *core = home_core(search);
	bool found = find_in_lists(search, NULL) || (core && find_in_driver(search, core)) ||
		     find_generic(search, core);

	vec_each(pmu, &search->table->machine->pmus) {
		const struct lookup *lookup = search->table->lookup;
		const struct pmu_group *group;

		if (found || pmu->core)
			continue;
		if (lookup && lookup->sysfs && sysfs_read_aliases(lookup->ctx, lookup->sysfs, pmu))
			search->table->failed = true;
		if (!map_get(&pmu->kernel_names, text_lower(search->arena, search->event)))
			continue;
		group = group_of(search, pmu_family(search->arena, pmu->name));
		found = group && find_in_driver(search, group);
	}
	return found;
}

static bool find_on_pmu(struct search *search)
{
	struct metric_table *table = search->table;
	const enum machine_origin origin = table->machine->origin;
	const struct pmu_group *group = group_of(search, search->pmu);
	const bool is_drivers =
		metric_rule(table->metric_rules, RULES_DRIVER_PMUS, search->pmu, NULL);

	if (group && !search->event)
		return encode(search, (struct event){ .pmu = group->name, .name = "" }, group);
	if (group && (find_in_lists(search, group) || find_in_driver(search, group)))
		return true;
	if (search->event &&
	    (!strcmp(search->pmu, "software") || (group && group->pmus.v[0]->core)))
		return find_generic(search, group);
	if (is_drivers && origin != MACHINE_SYSFS)
		return leave_by_name(search,
				     group ? group : group_of_none(search->arena, search->pmu));
	if (group)
		return is_drivers && rule_out(search, false, "the kernel does not offer it here");
	if (search->event && !is_drivers && !metric_events_named(table, search->event).n &&
	    !pmu_name_is_core(search->pmu))
		return false;
	return rule_out(search, false,
			arena_printf(search->arena, "the machine has no PMU %s", search->pmu));
}

static void use_mean_latency(struct search *search)
{
	struct reference *found = search->found;
	const char *mean = found->encoding ? keys_text(&found->encoding->event->keys,
						       "RetirementLatencyMean") :
					     NULL;

	found->kind = COUNT_LATENCY;
	if (mean && text_decimal_length(mean))
		found->mean = strtod(mean, NULL);
	else
		rule_out(search, false,
			 "a retirement latency needs sampling, and the list gives no mean");
}

/* On a hybrid CPU, one kind of core's events are set against the time spent on that kind. */
static void keep_to_one_kind(struct search *search)
{
	struct reference *found = search->found;
	const struct pmu *kind = pmus_find(&search->table->machine->pmus,
					   search->cpus ? search->cpus : search->home);
	const bool is_software = found->is_generic && found->opening.type == PERF_TYPE_SOFTWARE;
	const bool is_msr = text_same(search->pmu, "msr");
	const bool is_tsc = is_msr && text_same(search->event, "tsc");

	if (kind && kind->cpus && (search->cpus ? is_tsc : is_software || (is_msr && !is_tsc)))
		found->only_on = kind;
	else if (search->cpus)
		rule_out(search, false,
			 "its term \"cpu\" is known only for the TSC of one kind of core");
}

static void find(struct search *search, const char *name)
{
	struct reference *found = search->found;

	found->kind = reference_kind_of(name);
	if (found->kind != COUNT_EVENT)
		return;
	/* Intel's files and older lists name it without its PMU. */
	if (!split_name(search, strcasecmp(name, "tsc") != 0 ? name : "msr@tsc@"))
		rule_out(search, true, "it is not an event's name, or a PMU with terms");
	else if (pmu_is_off(pmus_find(&search->table->machine->pmus, search->home)))
		rule_out(search, false,
			 arena_printf(search->arena, "all the CPUs of %s are switched off",
				      search->home));
	else if (*found->modifiers && !text_only(found->modifiers, MODIFIERS) &&
		 strcmp(found->modifiers, "R") != 0)
		rule_out(search, true,
			 arena_printf(search->arena, "\"%s\" is no modifier for counting",
				      found->modifiers));
	else if (!(search->pmu ? find_on_pmu(search) : find_anywhere(search)))
		rule_out(search, true, "no event or metric has this name");
	else if (!found->unsupported && !strcmp(found->modifiers, "R"))
		use_mean_latency(search);
	else if (!found->unsupported)
		keep_to_one_kind(search);
	found->has_terms = search->terms.n;
	if (!found->unsupported && found->kind == COUNT_EVENT)
		syntax_modifiers(MUTED(search->arena), found->modifiers, &found->syntax.modifiers);
	found->any_core = found->group && found->group->pmus.n && found->group->pmus.v[0]->core &&
			  (!search->pmu || !strcmp(search->pmu, CORE_PMU));
}

const struct reference *reference_of(struct metric_table *table, const char *pmu, const char *name)
{
	struct arena *arena = table->arena;
	const char *key = arena_printf(arena, "%s %s", pmu, name);
	struct reference *found = map_get(&table->references, key);
	struct search search = { .table = table, .arena = arena, .home = pmu };
	char *shown;

	if (found)
		return found;
	shown = arena_strdup(arena, name);
	for (char *at = shown; (at = strchr(at, '@'));)
		*at = '/';
	found = arena_copy(arena, &(struct reference){ .name = shown, .modifiers = "" },
			   sizeof(*found));
	search.found = found;
	find(&search, name);
	reference_finish(table, found, search.event);
	if (table->prober && found->kind == COUNT_EVENT && !found->unsupported)
		found->unsupported = table->prober->refusal(table->prober, found);
	*map_slot(arena, &table->references, key) = found;
	return found;
}

const char *reference_spelling(struct arena *arena, const struct reference *reference,
			       const char *instance, const char *label)
{
	const char *pmu = instance ? instance : reference->group->name,
		   *mods = reference->modifiers;

	if (pmu)
		return arena_printf(arena, "%s/%s%s%s/%s", pmu, reference->terms,
				    label ? ",name=" : "", label ? label : "", mods);
	if (label)
		return arena_printf(arena, "%s/name=%s/%s", reference->terms, label, mods);
	return arena_printf(arena, "%s%s%s", reference->terms, *mods ? ":" : "", mods);
}
