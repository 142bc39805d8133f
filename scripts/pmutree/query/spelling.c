// SPDX-License-Identifier: GPL-2.0-only
#include "query/spelling.h"

struct speller *speller_of(struct arena *arena, const struct selection *selection,
			   const char *sysfs)
{
	struct speller *speller = arena_new(arena, struct speller);
	struct diag *mute = arena_copy(arena, &(struct diag){ .mute = true }, sizeof(*mute));
	/* The selection has reported what is wrong with the lists and the machine. */
	struct ctx *ctx = arena_copy(arena, &(struct ctx){ arena, mute }, sizeof(*ctx));

	*speller = (struct speller){ arena, selection, selection->loaded, { sysfs } };
	if (sysfs && !sysfs_read(ctx, sysfs, SYSFS_TO_MATCH, &speller->loaded.machine))
		rules_name_discovered(&selection->registry->rules, speller->loaded.model.cpuid,
				      &speller->loaded.machine);
	speller->resolver.lookup =
		lookup_of(ctx, selection->db, &speller->loaded, sysfs ? &speller->sysfs : NULL);
	return speller;
}

bool spelling_is_config(const char *text)
{
	uint64_t config;

	return syntax_raw_config(text, &config) || (*text && strchr(DIGITS, *text));
}

bool spelling_is_more_than_a_name(const char *text)
{
	const char *slash = strchr(text, '/');

	if (strpbrk(text, "*?["))
		return false;
	return strpbrk(text, ":=,") || text_glob("*/*/?*", text) ||
	       text_glob("*/r[0-9a-f]*/", text) ||
	       (spelling_is_config(slash ? slash + 1 : text) && !strpbrk(text, "._"));
}

const char *spelling_on_pmu(struct arena *arena, const char *pmu, const char *text)
{
	const size_t length = strcspn(text, ":");

	return arena_printf(arena, "%s/%s%.*s/%s", pmu,
			    *text && strchr(DIGITS, *text) ? "config=" : "", (int)length, text,
			    text + length + !!text[length]);
}

const char *spelling_name(struct arena *arena, const char *text)
{
	struct syntax syntax;

	if (syntax_parse(MUTED(arena), text, &syntax))
		return NULL;
	if (syntax.kind == SYNTAX_COLONS && !strchr(syntax.name, '.'))
		return arena_printf(arena, "%s.%.*s", syntax.name,
				    (int)strcspn(syntax.after_colon, ":"), syntax.after_colon);
	return syntax.words.n ? syntax.words.v[0] : syntax.name;
}

/* Takes the bits of one field out of the terms, of which several may share them. */
static void clear_field(const struct format *format, const char *name, struct terms *terms)
{
	const struct field *cleared = format_find(format, name);
	size_t kept = 0;

	vec_each(term, terms) {
		const struct field *field = format_find(format, term->name);
		const bool overlaps =
			field && field->word == cleared->word && field->mask & cleared->mask;

		if (overlaps)
			term->value = field_gather(field, field_spread(field, term->value) &
								  ~cleared->mask);
		if (!overlaps || term->value)
			terms->v[kept++] = *term;
	}
	terms->n = kept;
}

static struct encoding *encoding_of(struct arena *arena, const struct resolved *resolved,
				    const struct instance *instance, const struct opening *opening)
{
	struct encoding encoding = { opening->event, resolved->name, .encoded = true };

	if (instance->listed) {
		encoding = *instance->listed;
	} else if (opening->event) {
		struct event *event = arena_copy(arena, opening->event, sizeof(*event));

		event->brief = "One of the names that the kernel's driver has by itself.";
		encoding.event = event;
		encoding.terms = event->terms;
	}
	encoding.terms = terms_copy(arena, &encoding.terms);
	vec_each(term, &resolved->syntax.terms) {
		const struct term *own = terms_find(&encoding.terms, term->name);

		if (resolved->syntax.replaces)
			clear_field(instance->pmu->format, term->name, &encoding.terms);
		else if (own && own->parameter)
			terms_remove(&encoding.terms, term->name);
		terms_merge(arena, &encoding.terms, *term);
	}
	encoding.text = terms_text(arena, &encoding.terms);
	memcpy(encoding.config, opening->config, sizeof(encoding.config));
	encoding.group = arena_new(arena, struct pmu_group);
	return arena_copy(arena, &encoding, sizeof(encoding));
}

/* The instances of one uncore PMU go together. */
static struct pmu_group *group_to_join(struct arena *arena, const struct spelts *found,
				       const struct pmu *pmu, const struct opening *opening)
{
	const struct encoding *last = found->n ? found->v[found->n - 1].encoding : NULL;

	return last && !pmu->core && !memcmp(last->config, opening->config, sizeof(last->config)) &&
			       !strcmp(pmu_family(arena, last->group->name),
				       pmu_family(arena, pmu->name)) ?
		       (struct pmu_group *)last->group :
		       NULL;
}

static int add_instance(struct ctx *ctx, struct speller *speller, const struct resolved *resolved,
			struct instance instance, struct spelts *found)
{
	const char *letters = resolved->syntax.modifiers.letters;
	const bool is_raw =
		instance.origin == FROM_GENERIC && instance.generic.type == PERF_TYPE_RAW;
	struct spelt spelt = { .generic = instance.generic,
			       .name = resolved->name,
			       .added = resolved->syntax.terms,
			       .modifiers = letters ? letters : "" };
	struct pmu_group *group;
	struct opening opening;
	int err;

	if (is_raw && !instance.pmu)
		instance.pmu = pmus_first_core(&speller->loaded.machine.pmus);
	err = instance_encode(ctx, &speller->resolver, resolved, &instance, &opening);
	if (err)
		return err;
	if (!instance.pmu || (instance.origin == FROM_GENERIC && !is_raw)) {
		if (!found->n)
			vec_push(ctx->arena, found, spelt);
		return 0;
	}
	group = group_to_join(ctx->arena, found, instance.pmu, &opening);
	if (!group) {
		spelt.encoding = encoding_of(ctx->arena, resolved, &instance, &opening);
		spelt.name = opening.event ? spelt.name : NULL;
		spelt.listed = instance.listed ? instance.listed->event : NULL;
		group = (struct pmu_group *)spelt.encoding->group;
		vec_push(ctx->arena, found, spelt);
	}
	vec_push(ctx->arena, &group->pmus, instance.pmu);
	group->name =
		group->pmus.n > 1 ? pmu_family(ctx->arena, instance.pmu->name) : instance.pmu->name;
	return 0;
}

static int read_one(struct ctx *ctx, struct speller *speller, const char *text,
		    struct spelts *found)
{
	struct resolved resolved;
	int err = resolve(ctx, &speller->resolver, text, &resolved);

	for (size_t i = 0; !err && i < resolved.instances.n; i++)
		err = add_instance(ctx, speller, &resolved, resolved.instances.v[i], found);
	return err;
}

int spelling_read(struct ctx *ctx, struct speller *speller, const char *text, struct spelts *found)
{
	const char *head = arena_copy(ctx->arena, text, strcspn(text, ":/"));
	const struct pmus *pmus = &speller->loaded.machine.pmus;

	*found = (struct spelts){};
	if (!strchr(text, '/') && (strchr(head, '=') || text_to_number(head, &(uint64_t){ 0 })))
		text = spelling_on_pmu(ctx->arena, CORE_PMU, text);
	if (!text_glob(CORE_PMU "/*", text) || resolver_cores(&speller->resolver) < 2)
		return read_one(ctx, speller, text, found);
	/* A script from a CPU with one kind of core is asked of each kind. */
	vec_each(pmu, pmus)
		if (pmu->core)
			read_one(MUTED(ctx->arena), speller,
				 arena_printf(ctx->arena, "%s%s", pmu->name, strchr(text, '/')),
				 found);
	return found->n ? 0 :
			  read_one(ctx, speller,
				   arena_printf(ctx->arena, "%s%s", pmus_first_core(pmus)->name,
						strchr(text, '/')),
				   found);
}

struct encodings spelling_kernel_events(struct speller *speller, const char *wanted)
{
	struct arena *arena = speller->arena;
	struct encodings events = {};
	struct map seen = {};

	vec_each(pmu, &speller->loaded.machine.pmus) {
		const char *family = pmu->core || wanted ? pmu->name : pmu_family(arena, pmu->name);
		struct strings names;

		if ((wanted && strcmp(wanted, pmu->name) != 0) || !map_add(arena, &seen, family) ||
		    resolver_kernel_names(&speller->resolver, arena, pmu, &names))
			continue;
		vec_each(name, &names) {
			struct spelts found = {};

			read_one(MUTED(arena), speller,
				 arena_printf(arena, "%s/%s/", family, *name), &found);
			vec_each(spelt, &found)
				if (spelt->encoding && spelt->name && !spelt->listed)
					vec_push(arena, &events, spelt->encoding);
		}
	}
	return events;
}
