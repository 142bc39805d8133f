// SPDX-License-Identifier: LGPL-2.1-only
/*
 * A name is tried as a generic event, then as a raw one, and then in the lists and among the
 * kernel's aliases. Where a PMU has it in both, the list's is taken, since that has been corrected.
 */
#include "encode/resolve.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "encode/libpfm.h"
#include "util/text.h"

struct search {
	struct ctx *ctx;
	struct resolver *resolver;
	const struct pmus *pmus;
	struct resolved *resolved;
	/* The PMUs that the user named. With none, any will do. */
	struct pmu_group chosen;
};

static void add_instance(struct search *search, struct instance instance)
{
	vec_push(search->ctx->arena, &search->resolved->instances, instance);
}

static bool is_chosen(const struct search *search, const struct pmu *pmu)
{
	return !search->chosen.pmus.n || group_has(&search->chosen, pmu);
}

static bool has_instance(const struct search *search, const struct pmu *pmu)
{
	vec_each(instance, &search->resolved->instances)
		if (instance->pmu == pmu)
			return true;
	return false;
}

size_t resolver_cores(const struct resolver *resolver)
{
	size_t cores = 0;

	vec_each(pmu, &resolver->lookup.loaded->machine.pmus)
		cores += pmu->core;
	return cores;
}

int resolver_prepare(struct resolver *resolver, const struct pmu *pmu)
{
	struct lookup *lookup = &resolver->lookup;
	struct pmus *pmus = &lookup->loaded->machine.pmus;

	if (lookup->sysfs && sysfs_complete(lookup->ctx, lookup->sysfs, &pmus->v[pmu - pmus->v]))
		return -EIO;
	return 0;
}

/* Where there are several kinds of core, each counts by itself. */
static void add_on_cores(struct search *search, struct generic generic)
{
	const bool is_plain = generic.type == PERF_TYPE_SOFTWARE ||
			      (resolver_cores(search->resolver) < 2 && !search->chosen.pmus.n);

	if (is_plain) {
		add_instance(search, (struct instance){ NULL, FROM_GENERIC, NULL, generic });
		return;
	}
	vec_each(pmu, search->pmus)
		if (pmu->core && !pmu_is_off(pmu) && is_chosen(search, pmu))
			add_instance(search, (struct instance){ pmu, FROM_GENERIC, NULL, generic });
}

static int read_kernel_aliases(struct resolver *resolver)
{
	struct arena *arena = resolver->lookup.ctx->arena;

	vec_each(pmu, &resolver->lookup.loaded->machine.pmus) {
		if (resolver->lookup.sysfs &&
		    sysfs_read_aliases(resolver->lookup.ctx, resolver->lookup.sysfs, pmu))
			return -EIO;
		vec_each(file, &pmu->kernel_events) {
			struct pmu_group *owners;

			if (name_attribute_length(file->name) || pmu_is_off(pmu))
				continue;
			owners = map_need(arena, &resolver->kernel_aliases,
					  text_lower(arena, file->name), struct pmu_group);
			vec_push(arena, &owners->pmus, pmu);
		}
	}
	resolver->has_kernel_aliases = true;
	return 0;
}

static int by_pmu(const void *left, const void *right)
{
	const struct instance *a = left, *b = right;

	return (a->pmu > b->pmu) - (a->pmu < b->pmu);
}

/* An alias of an earlier install may still be there for an event that cannot be counted. */
static bool is_ruled_out(const struct encodings *listed, const struct pmu *pmu)
{
	vec_each(encoding, listed)
		if (((*encoding)->left_out == REASON_KNOWN_WRONG ||
		     (*encoding)->left_out == REASON_NO_NODE) &&
		    group_has((*encoding)->group, pmu))
			return true;
	return false;
}

static int add_from_kernel(struct search *search, const char *name, const struct encodings *listed)
{
	struct resolver *resolver = search->resolver;
	const struct pmu_group *owners;

	if (!resolver->has_kernel_aliases && read_kernel_aliases(resolver))
		return -EIO;
	owners = map_get(&resolver->kernel_aliases, text_lower(search->ctx->arena, name));
	for (size_t i = 0; owners && i < owners->pmus.n; i++) {
		const struct pmu *pmu = owners->pmus.v[i];

		if (is_chosen(search, pmu) && !has_instance(search, pmu) &&
		    !is_ruled_out(listed, pmu))
			add_instance(search, (struct instance){ pmu, FROM_KERNEL });
	}
	for (size_t i = 0; !search->resolved->instances.n && i < search->pmus->n; i++) {
		struct instance instance = { &search->pmus->v[i], FROM_KERNEL };

		if (resolver_driver_terms(resolver, search->ctx->arena, instance.pmu, name,
					  &instance.driver_terms))
			return -EIO;
		if (instance.driver_terms && is_chosen(search, instance.pmu))
			add_instance(search, instance);
	}
	return 0;
}

/* Leaves no instances if nothing has the name. *@unusable is then the list's event, if any. */
static int find_named(struct search *search, const char *name, const struct encoding **unusable)
{
	struct resolved *resolved = search->resolved;
	struct encodings listed;
	size_t from_first = 0;

	if (lookup_name(&search->resolver->lookup, search->ctx->arena, name, &listed))
		return -EIO;
	vec_each(item, &listed) {
		const struct encoding *encoding = *item;

		if (encoding->left_out || !encoding->encoded) {
			if (!search->chosen.pmus.n ||
			    group_has(encoding->group, search->chosen.pmus.v[0]))
				*unusable = encoding;
			continue;
		}
		/* An event of a later source may have taken some of its PMUs. */
		vec_each(pmu, &encoding->group->pmus)
			if (is_chosen(search, *pmu) && !(from_first && has_instance(search, *pmu)))
				add_instance(search,
					     (struct instance){ *pmu, FROM_LIST, encoding });
		if (!from_first)
			from_first = resolved->instances.n;
	}
	/* Reading every PMU's aliases takes long, and no driver has a list's name with a dot. */
	if ((!resolved->instances.n || !strchr(name, '.')) &&
	    add_from_kernel(search, name, &listed))
		return -EIO;
	if (resolved->instances.n > from_first)
		vec_sort(&resolved->instances, by_pmu);
	return 0;
}

static int explain_absence(struct search *search, const char *name, const struct encoding *unusable)
{
	struct ctx *ctx = search->ctx;
	const struct model *model = &search->resolver->lookup.loaded->model;

	if (unusable && unusable->why)
		return refuse(ctx, EOPNOTSUPP, "it cannot be counted here: %s", unusable->why);
	if (unusable && unusable->left_out)
		return refuse(ctx, EOPNOTSUPP, "it is left out, as an event %s",
			      reason_phrase(unusable->left_out));
	if (unusable)
		return refuse(ctx, EOPNOTSUPP, "there are no PMUs to encode it for");
	if (search->chosen.pmus.n)
		return refuse(ctx, ENOENT, "%s has no event or term named %s",
			      search->chosen.pmus.v[0]->name, name);
	if (!strcasecmp(name, "duration_time") || !strcasecmp(name, "user_time") ||
	    !strcasecmp(name, "system_time"))
		return refuse(ctx, EOPNOTSUPP,
			      "perf takes it from a clock, and the kernel has no such event");
	if (search->resolved->syntax.kind == SYNTAX_SLASHES)
		return refuse(ctx, ENOENT, "no PMU or event is named %s", name);
	return refuse(ctx, ENOENT, "no event has this name%s%s", model->name ? " on " : "",
		      model->name ? model->name : "");
}

static int find_anywhere(struct search *search, const char *name)
{
	const struct encoding *unusable = NULL;
	struct generic generic;
	uint64_t raw;

	search->resolved->name = name;
	if (generic_find(name, &generic))
		add_on_cores(search, generic);
	else if (syntax_raw_config(name, &raw))
		add_on_cores(search, (struct generic){ PERF_TYPE_RAW, raw });
	else if (find_named(search, name, &unusable))
		return -EIO;
	return search->resolved->instances.n ? 0 : explain_absence(search, name, unusable);
}

/* Between a PMU's slashes its own events go first, so that "read" is no raw event. */
static int find_on_chosen(struct search *search, const char *name)
{
	const struct encoding *unusable = NULL;
	struct generic generic = {};

	search->resolved->name = name;
	if (find_named(search, name, &unusable))
		return -EIO;
	if (search->resolved->instances.n)
		return 0;
	if (syntax_raw_config(name, &generic.config)) {
		vec_each(pmu, &search->chosen.pmus)
			add_instance(search, (struct instance){ *pmu, FROM_TERMS, NULL, generic });
	} else if (generic_find(name, &generic) &&
		   (generic.type != PERF_TYPE_SOFTWARE ||
		    !strcmp(search->chosen.pmus.v[0]->name, "software"))) {
		add_on_cores(search, generic);
	}
	return search->resolved->instances.n ? 0 : explain_absence(search, name, unusable);
}

static bool is_named(const char *wanted, const char *name)
{
	if (strpbrk(wanted, "*?["))
		return text_glob(wanted, name);
	return pmu_name_matches(wanted, name);
}

/* By its whole name, or else without "uncore_" or the number of its instance, or by a glob. */
static void choose_pmus(struct search *search, const char *given)
{
	struct arena *arena = search->ctx->arena;
	const struct pmu *exact = pmus_find(search->pmus, given);
	const char *wanted = text_lower(arena, given);
	const bool any_core = !strcmp(wanted, CORE_PMU) && resolver_cores(search->resolver) == 1;

	vec_each(pmu, search->pmus) {
		bool matches = pmu == exact;

		if (!exact)
			matches = is_named(wanted, pmu->name) || (any_core && pmu->core) ||
				  (text_starts(pmu->name, UNCORE_PREFIX) &&
				   is_named(wanted, pmu->name + strlen(UNCORE_PREFIX)));
		if (matches && !pmu_is_off(pmu))
			vec_push(arena, &search->chosen.pmus, pmu);
	}
}

static void take_as_flag(struct search *search, const char *word)
{
	vec_push(search->ctx->arena, &search->resolved->syntax.terms, (struct term){ word, 1 });
}

static int find_with_slashes(struct search *search)
{
	const struct syntax *syntax = &search->resolved->syntax;
	const char *name = NULL;

	choose_pmus(search, syntax->name);
	if (!search->chosen.pmus.n) {
		vec_each(word, &syntax->words)
			take_as_flag(search, *word);
		return find_anywhere(search, syntax->name);
	}
	if (resolver_prepare(search->resolver, search->chosen.pmus.v[0]))
		return -EIO;
	vec_each(word, &syntax->words) {
		if (format_find(search->chosen.pmus.v[0]->format, *word))
			take_as_flag(search, *word);
		else if (name)
			return refuse(
				search->ctx, EINVAL,
				"at most one of %s and %s can be an event, and neither is a term",
				name, *word);
		else
			name = *word;
	}
	if (name)
		return find_on_chosen(search, name);
	vec_each(pmu, &search->chosen.pmus)
		add_instance(search, (struct instance){ *pmu, FROM_TERMS });
	return 0;
}

static int find_tracepoint(struct search *search)
{
	struct syntax *syntax = &search->resolved->syntax;
	const struct sysfs_reader *sysfs = search->resolver->lookup.sysfs;
	struct generic generic = { PERF_TYPE_TRACEPOINT };
	struct ctx *ctx = search->ctx;
	char *rest = arena_strdup(ctx->arena, syntax->after_colon);
	const char *inner = strsep(&rest, ":"), *path, *id = NULL;

	if (text_only(inner, EVENT_MODIFIERS "R") &&
	    syntax_modifiers(ctx, inner, &syntax->modifiers))
		return -EINVAL;
	if (strpbrk(syntax->name, "*?[") || strpbrk(inner, "*?[,"))
		return refuse(ctx, EINVAL, "give one event at a time, not a list or a glob");
	if (!*inner)
		return refuse(ctx, EINVAL,
			      "leave out libpfm4's %s::, or name the PMU as in PMU/EVENT/",
			      syntax->name);
	if (!sysfs || name_fault(syntax->name) || name_fault(inner))
		return refuse(
			ctx, ENOENT,
			"there is no such event or tracepoint, and \"%s\" is not made of modifiers",
			inner);
	path = arena_printf(ctx->arena, "%s/kernel/tracing/events/%s/%s", sysfs->root, syntax->name,
			    inner);
	if (file_read_value(ctx, path, "id", &id))
		return -EACCES;
	if (!id || !text_to_number(id, &generic.config))
		return refuse(
			ctx, ENOENT,
			"there is no event %s.%s and no %s, and \"%s\" is not made of modifiers",
			syntax->name, inner, path, inner);
	if (syntax_modifiers(ctx, rest ? rest : "", &syntax->modifiers))
		return -EINVAL;
	search->resolved->name = arena_printf(ctx->arena, "%s:%s", syntax->name, inner);
	add_instance(search, (struct instance){ NULL, FROM_GENERIC, NULL, generic });
	return 0;
}

int resolve(struct ctx *ctx, struct resolver *resolver, const char *text, struct resolved *resolved)
{
	struct search search = { ctx, resolver, &resolver->lookup.loaded->machine.pmus, resolved };

	*resolved = (struct resolved){};
	if (syntax_parse(ctx, text, &resolved->syntax) ||
	    libpfm_respell(ctx, &resolver->lookup, &resolved->syntax))
		return -EINVAL;
	switch (resolved->syntax.kind) {
	case SYNTAX_NAME:
		return find_anywhere(&search, resolved->syntax.name);
	case SYNTAX_SLASHES:
		return find_with_slashes(&search);
	case SYNTAX_COLONS:
		return find_tracepoint(&search);
	default:
		add_instance(&search, (struct instance){
					      NULL, FROM_GENERIC, NULL, { PERF_TYPE_BREAKPOINT } });
		return 0;
	}
}
