// SPDX-License-Identifier: GPL-2.0-only
#include "alias/fit.h"

#include "util/text.h"

/* Where the events of one PMU name and Compat go, which is worked out once. */
struct destination {
	struct pmu_groups groups;
	struct encoding template;
};

struct builder {
	struct arena *arena;
	const struct rules *rules;
	const struct tree_options *options;
	struct tree *tree;
	struct map destinations;
};

static const struct destination *destination_of(struct builder *builder, const struct event *event)
{
	const char *key = event->compat || event->instances ?
				  arena_printf(builder->arena, "%s/%s", event->pmu,
					       event_scope(builder->arena, event)) :
				  event->pmu;
	void **slot = map_slot(builder->arena, &builder->destinations, key);
	struct destination *destination = *slot;

	if (!destination) {
		*slot = destination = arena_new(builder->arena, struct destination);
		destination->groups = encode_find_pmus(
			builder->arena, builder->rules, builder->tree->machine, event,
			builder->options->needs_pmu, &destination->template);
	}
	return destination;
}

static const char *file_name(struct builder *builder, const struct event *event)
{
	char *name = event_is_imc(event) ? arena_strdup(builder->arena, event->name) :
					   text_lower(builder->arena, event->name);

	for (char *dot = name; builder->options->plain_names && (dot = strchr(dot, '.'));)
		*dot = '_';
	return name;
}

bool alias_is_selected(struct arena *arena, const struct strings *globs,
		       const struct encoding *alias)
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
			for (size_t i = 0; !pmu_matches && i < encoding_instances(alias); i++)
				pmu_matches = text_glob(pmu, encoding_instance(alias, i));
		}
		if (pmu_matches &&
		    (!*name || text_glob(name, alias->name) || text_glob(name, alias->event->name)))
			return true;
	}
	return !globs->n;
}

static void check_name(struct arena *arena, struct encoding *alias)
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

static bool is_spared(const struct builder *builder, const struct encoding *alias)
{
	const struct tree_options *options = builder->options;

	return options->spare_instances && alias->group->pmus.n > 1 && !options->only.n &&
	       !map_get(&options->named, text_lower(builder->arena, alias->name)) &&
	       !(options->with.n && alias_is_selected(builder->arena, &options->with, alias));
}

static void encode(const struct builder *builder, struct encoding *alias)
{
	const struct event *event = alias->event;

	if (event->unusable) {
		alias->left_out = event->unusable;
		alias->why = event->unusable == REASON_KNOWN_WRONG ?
				     fault_text(builder->arena, event->fault) :
				     NULL;
	}
	encode_terms(builder->arena, builder->rules, builder->options->period, alias);
	encode_filters(builder->arena, builder->rules, builder->options->cpuid, alias);
}

/* An update's event that does not fit yields to the one it replaced, or to what is known of it. */
static void encode_or_fall_back(const struct builder *builder, struct encoding *alias)
{
	const struct encoding blank = *alias;
	const struct event *stand_in;

	encode(builder, alias);
	stand_in = builder->options->cpuid ?
			   encode_stand_in(builder->arena, builder->rules, alias) :
			   NULL;
	if (stand_in) {
		*alias = blank;
		alias->event = stand_in;
		encode(builder, alias);
	}
	for (const struct event *event = blank.event->earlier; event && alias->left_out;
	     event = event->earlier) {
		struct encoding other = blank;

		other.event = event;
		encode(builder, &other);
		if (!other.left_out || other.left_out == REASON_KNOWN_WRONG)
			*alias = other;
	}
}

/* The readers that need whole words cannot fill in a parameter. */
static void use_whole_words(struct builder *builder, struct encoding *alias)
{
	uint32_t words;

	if (terms_parameter(&alias->terms)) {
		alias->left_out = REASON_NEEDS_VALUE;
		return;
	}
	words = alias->encoded ? encode_whole_words(builder->arena, alias) : 0;
	if (words > builder->tree->words)
		builder->tree->words = words;
}

static void add_event(struct builder *builder, const struct event *event)
{
	const struct destination *destination = destination_of(builder, event);
	const char *name = file_name(builder, event);

	vec_each(group, &destination->groups) {
		struct encoding alias = destination->template;

		alias.event = event;
		alias.group = group;
		alias.name = name;
		if (event->optional && !group->pmus.n)
			continue;
		if (!alias_is_selected(builder->arena, &builder->options->only, &alias)) {
			builder->tree->tally.left_out[REASON_UNSELECTED]++;
			continue;
		}
		builder->tree->tally.selected++;
		encode_or_fall_back(builder, &alias);
		if (!alias.left_out && builder->options->whole_words)
			use_whole_words(builder, &alias);
		if (!alias.left_out)
			check_name(builder->arena, &alias);
		if (!alias.left_out && is_spared(builder, &alias))
			alias.left_out = REASON_NOT_NAMED;
		vec_push(builder->arena, &builder->tree->aliases,
			 arena_copy(builder->arena, &alias, sizeof(alias)));
	}
}

/* Namesakes end up side by side, the one from the latest source first. */
static int by_name(const void *left, const void *right)
{
	const struct encoding *a = *(struct encoding *const *)left,
			      *b = *(struct encoding *const *)right;
	int order = strcmp(a->name, b->name);

	if (!order && a->event->priority != b->event->priority)
		order = a->event->priority > b->event->priority ? -1 : 1;
	if (!order)
		order = strcmp(a->event->name, b->event->name);
	return order ? order : strcmp(a->event->pmu, b->event->pmu);
}

/* Keeps the order of each PMU's aliases, and is much cheaper than sorting them again. */
static void order_by_pmu(struct arena *arena, struct encodings *aliases)
{
	struct strings names = {};
	struct map buckets = {};

	vec_each(alias, aliases) {
		void **bucket = map_slot(arena, &buckets, (*alias)->group->name);

		if (!*bucket) {
			*bucket = arena_new(arena, struct encodings);
			vec_push(arena, &names, (*alias)->group->name);
		}
		vec_push(arena, (struct encodings *)*bucket, *alias);
	}
	vec_sort(&names, text_compare);
	aliases->n = 0;
	vec_each(name, &names) {
		const struct encodings *bucket = map_get(&buckets, *name);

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

static void lose_name(struct arena *arena, struct encoding *loser, const struct encoding *other)
{
	loser->left_out = REASON_CONFLICT;
	loser->why = arena_printf(
		arena, "its file name %s collides with that of %s (%s:%" PRIu32 ")", loser->name,
		other->event->name, other->event->loc.file, other->event->loc.line);
}

/* Two events want one file: through --plain-names, or through two names for one PMU. */
static void settle_collision(struct arena *arena, struct encoding *first, struct encoding *second)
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

static bool in_running(const struct encoding *alias)
{
	return !alias->left_out || (alias->left_out == REASON_CONFLICT && alias->why);
}

static void settle_collisions(struct arena *arena, const struct encodings *aliases)
{
	for (size_t i = 0; i < aliases->n; i++) {
		struct encoding *first = aliases->v[i];

		for (size_t j = i + 1; j < aliases->n && !strcmp(first->name, aliases->v[j]->name);
		     j++)
			if (in_running(first) && in_running(aliases->v[j]) &&
			    share_a_pmu(first->group, aliases->v[j]->group))
				settle_collision(arena, first, aliases->v[j]);
	}
}

static void place(struct arena *arena, struct tree *tree, struct encoding *alias)
{
	const char *lower = NULL;
	size_t kernel_has = 0;

	vec_each(pmu, &alias->group->pmus) {
		struct encodings *placed = &tree->placed[*pmu - tree->machine->pmus.v];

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

void tree_build(struct arena *arena, const struct rules *rules, const struct list *list,
		const struct machine *machine, const struct tree_options *options,
		struct tree *tree)
{
	struct builder builder = {
		.arena = arena, .rules = rules, .options = options, .tree = tree
	};

	*tree = (struct tree){ .machine = machine,
			       .placed =
				       arena_zeroed(arena, machine->pmus.n * sizeof(*tree->placed)),
			       .words = options->whole_words ? 2 : 0,
			       .tally = list->tally };
	vec_each(event, &list->events)
		add_event(&builder, *event);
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
