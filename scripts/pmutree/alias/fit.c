// SPDX-License-Identifier: GPL-2.0-only
#include "alias/fit.h"

#include "util/text.h"

/* Where the events of one PMU name and Compat go, which is worked out once. */
struct destination {
	struct pmu_groups groups;
	struct alias template;
};

struct fitter {
	struct arena *arena;
	const struct rules *rules;
	const struct fit_options *options;
	struct tree *tree;
	struct map destinations;
};

static const struct destination *destination_of(struct fitter *fitter, const struct event *event)
{
	const char *key = event->compat || event->instances ?
				  arena_printf(fitter->arena, "%s/%s", event->pmu,
					       event_scope(fitter->arena, event)) :
				  event->pmu;
	void **slot = map_slot(fitter->arena, &fitter->destinations, key);
	struct destination *destination = *slot;

	if (!destination) {
		*slot = destination = arena_new(fitter->arena, struct destination);
		destination->groups =
			fit_find_pmus(fitter->arena, fitter->rules, fitter->tree->machine, event,
				      fitter->options->needs_pmu, &destination->template);
	}
	return destination;
}

static const char *file_name(struct fitter *fitter, const struct event *event)
{
	char *name = event_is_imc(event) ? arena_strdup(fitter->arena, event->name) :
					   text_lower(fitter->arena, event->name);

	for (char *dot = name; fitter->options->plain_names && (dot = strchr(dot, '.'));)
		*dot = '_';
	return name;
}

bool fit_selects(struct arena *arena, const struct strings *globs, const struct alias *alias)
{
	vec_each(glob, globs) {
		const char *slash = strchr(*glob, '/'), *name = *glob;
		bool pmu_matches = !slash;

		if (slash) {
			const char *pmu = arena_copy(arena, *glob, (size_t)(slash - *glob));

			/* perf's spelling ends in a second slash. */
			name = arena_copy(arena, slash + 1, strcspn(slash + 1, "/"));
			pmu_matches = text_glob(pmu, alias->group->name) ||
				      text_glob(pmu, alias->event->pmu);
			for (size_t i = 0; !pmu_matches && i < alias_instances(alias); i++)
				pmu_matches = text_glob(pmu, alias_instance(alias, i));
		}
		if (pmu_matches &&
		    (!*name || text_glob(name, alias->name) || text_glob(name, alias->event->name)))
			return true;
	}
	return !globs->n;
}

static void check_name(struct arena *arena, struct alias *alias)
{
	const size_t suffix = name_attribute_length(alias->name);

	if (suffix)
		alias->why = arena_printf(
			arena, "perf takes a file that ends in %s for part of another event",
			alias->name + strlen(alias->name) - suffix);
	else if (!text_is_name(alias->name) && !alias->event->catalog)
		alias->why = "perf's event names have only letters, digits, '_', '.' and '-'";
	else
		return;
	alias->left_out = REASON_NAME;
}

static bool is_spared(const struct fitter *fitter, const struct alias *alias)
{
	const struct fit_options *options = fitter->options;

	return options->spare_instances && alias->group->pmus.n > 1 && !options->only.n &&
	       !map_get(&options->named, text_lower(fitter->arena, alias->name)) &&
	       !(options->with.n && fit_selects(fitter->arena, &options->with, alias));
}

static void encode(const struct fitter *fitter, struct alias *alias)
{
	const struct event *event = alias->event;

	if (event->unusable) {
		alias->left_out = event->unusable;
		alias->why = event->unusable == REASON_KNOWN_WRONG ?
				     fault_text(fitter->arena, event->fault) :
				     NULL;
	}
	fit_terms(fitter->arena, fitter->rules, fitter->options->period, alias);
	fit_filters(fitter->arena, fitter->rules, fitter->options->cpuid, alias);
}

/* An update's event that does not fit yields to the one it replaced, or to what is known of it. */
static void encode_or_fall_back(const struct fitter *fitter, struct alias *alias)
{
	const struct alias blank = *alias;
	const struct event *stand_in;

	encode(fitter, alias);
	stand_in =
		fitter->options->cpuid ? fit_stand_in(fitter->arena, fitter->rules, alias) : NULL;
	if (stand_in) {
		*alias = blank;
		alias->event = stand_in;
		encode(fitter, alias);
	}
	for (const struct event *event = blank.event->earlier; event && alias->left_out;
	     event = event->earlier) {
		struct alias other = blank;

		other.event = event;
		encode(fitter, &other);
		if (!other.left_out || other.left_out == REASON_KNOWN_WRONG)
			*alias = other;
	}
}

/* The readers that need whole words cannot fill in a parameter. */
static void use_whole_words(struct fitter *fitter, struct alias *alias)
{
	uint32_t words;

	if (terms_parameter(&alias->terms)) {
		alias->left_out = REASON_NEEDS_VALUE;
		return;
	}
	words = alias->encoded ? fit_whole_words(fitter->arena, alias) : 0;
	if (words > fitter->tree->words)
		fitter->tree->words = words;
}

static void fit_event(struct fitter *fitter, const struct event *event)
{
	const struct destination *destination = destination_of(fitter, event);
	const char *name = file_name(fitter, event);

	vec_each(group, &destination->groups) {
		struct alias alias = destination->template;

		alias.event = event;
		alias.group = group;
		alias.name = name;
		if (event->optional && !group->pmus.n)
			continue;
		if (!fit_selects(fitter->arena, &fitter->options->only, &alias)) {
			fitter->tree->tally.left_out[REASON_UNSELECTED]++;
			continue;
		}
		fitter->tree->tally.selected++;
		encode_or_fall_back(fitter, &alias);
		if (!alias.left_out && fitter->options->whole_words)
			use_whole_words(fitter, &alias);
		if (!alias.left_out)
			check_name(fitter->arena, &alias);
		if (!alias.left_out && is_spared(fitter, &alias))
			alias.left_out = REASON_NOT_NAMED;
		vec_push(fitter->arena, &fitter->tree->aliases,
			 arena_copy(fitter->arena, &alias, sizeof(alias)));
	}
}

/* Namesakes end up side by side, the one from the latest source first. */
static int by_name(const void *left, const void *right)
{
	const struct alias *a = *(struct alias *const *)left, *b = *(struct alias *const *)right;
	int order = strcmp(a->name, b->name);

	if (!order && a->event->priority != b->event->priority)
		order = a->event->priority > b->event->priority ? -1 : 1;
	if (!order)
		order = strcmp(a->event->name, b->event->name);
	return order ? order : strcmp(a->event->pmu, b->event->pmu);
}

/* Keeps the order of each PMU's aliases, and is much cheaper than sorting them again. */
static void order_by_pmu(struct arena *arena, struct aliases *aliases)
{
	struct strings names = {};
	struct map buckets = {};

	vec_each(alias, aliases) {
		void **bucket = map_slot(arena, &buckets, (*alias)->group->name);

		if (!*bucket) {
			*bucket = arena_new(arena, struct aliases);
			vec_push(arena, &names, (*alias)->group->name);
		}
		vec_push(arena, (struct aliases *)*bucket, *alias);
	}
	vec_sort(&names, text_compare);
	aliases->n = 0;
	vec_each(name, &names) {
		const struct aliases *bucket = map_get(&buckets, *name);

		vec_each(alias, bucket)
			aliases->v[aliases->n++] = *alias;
	}
}

static bool share_a_pmu(const struct pmu_group *a, const struct pmu_group *b)
{
	vec_each(one, &a->pmus)
		vec_each(other, &b->pmus)
			if (*one == *other)
				return true;
	return a == b;
}

static void lose_name(struct arena *arena, struct alias *loser, const struct alias *other)
{
	loser->left_out = REASON_CONFLICT;
	loser->why = arena_printf(
		arena, "its file name %s collides with that of %s (%s:%" PRIu32 ")", loser->name,
		other->event->name, other->event->loc.file, other->event->loc.line);
}

/* Two events want one file: through --plain-names, or through two names for one PMU. */
static void settle_collision(struct arena *arena, struct alias *first, struct alias *second)
{
	const bool same_name = !strcasecmp(first->event->name, second->event->name);

	if (same_name && (first->event->priority != second->event->priority ||
			  !strcmp(first->text, second->text))) {
		/* The wider group keeps its other PMUs. */
		if (second->group->pmus.n <= first->group->pmus.n)
			second->left_out = REASON_REPEATED;
		return;
	}
	/* The event that really has the name keeps it. Any other choice would be a guess. */
	if (same_name || strcasecmp(first->event->name, first->name) != 0)
		lose_name(arena, first, second);
	if (same_name || strcasecmp(second->event->name, second->name) != 0)
		lose_name(arena, second, first);
}

static bool in_running(const struct alias *alias)
{
	return !alias->left_out || (alias->left_out == REASON_CONFLICT && alias->why);
}

static void settle_collisions(struct arena *arena, const struct aliases *aliases)
{
	for (size_t i = 0; i < aliases->n; i++) {
		struct alias *first = aliases->v[i];

		for (size_t j = i + 1; j < aliases->n && !strcmp(first->name, aliases->v[j]->name);
		     j++)
			if (in_running(first) && in_running(aliases->v[j]) &&
			    share_a_pmu(first->group, aliases->v[j]->group))
				settle_collision(arena, first, aliases->v[j]);
	}
}

static void place(struct arena *arena, struct tree *tree, struct alias *alias)
{
	const char *lower = NULL;
	size_t kernel_has = 0;

	vec_each(pmu, &alias->group->pmus) {
		struct aliases *placed = &tree->placed[*pmu - tree->machine->pmus.v];

		if ((*pmu)->kernel_names.n && !lower)
			lower = text_lower(arena, alias->name);
		if (lower && map_get(&(*pmu)->kernel_names, lower))
			kernel_has++;
		else if (!placed->n || strcmp(placed->v[placed->n - 1]->name, alias->name) != 0)
			vec_push(arena, placed, alias);
	}
	if (kernel_has && kernel_has == alias->group->pmus.n)
		alias->left_out = REASON_KERNEL_HAS;
}

void fit(struct arena *arena, const struct rules *rules, const struct list *list,
	 const struct machine *machine, const struct fit_options *options, struct tree *tree)
{
	struct fitter fitter = { .arena = arena, .rules = rules, .options = options, .tree = tree };

	*tree = (struct tree){ .machine = machine,
			       .placed =
				       arena_zeroed(arena, machine->pmus.n * sizeof(*tree->placed)),
			       .words = options->whole_words ? 2 : 0,
			       .tally = list->tally };
	vec_each(event, &list->events)
		fit_event(&fitter, *event);
	vec_sort(&tree->aliases, by_name);
	settle_collisions(arena, &tree->aliases);
	vec_each(alias, &tree->aliases) {
		if (!(*alias)->left_out)
			place(arena, tree, *alias);
		if ((*alias)->left_out)
			tree->tally.left_out[(*alias)->left_out]++;
		else
			tree->tally.written++;
		tree->tally.corrected += !(*alias)->left_out && (*alias)->event->listed;
		tree->tally.caveats += !(*alias)->left_out && (*alias)->event->caveat;
	}
	order_by_pmu(arena, &tree->aliases);
}
