// SPDX-License-Identifier: GPL-2.0-only
/* Writes the page's data, as data.js reads it. */
#include "page/page.h"

#include "find/usage.h"

/* One model on its way into the page. */
struct model_writer {
	struct page *page;
	const struct model *model;
	struct metric_table *table;
	struct arena *arena;
	/*
	 * From the address of an alias or a formula, and from a PMU's name, to its place in the
	 * model.
	 */
	struct map places;
};

static void put_text(struct page *page, const char *text)
{
	size_t *place = map_get(&page->places, text ? text : "");

	if (!place) {
		place = arena_copy(page->arena, &page->texts.n, sizeof(*place));
		vec_push(page->arena, &page->texts, arena_strdup(page->arena, text ? text : ""));
		*map_slot(page->arena, &page->places, page->texts.v[*place]) = place;
	}
	json_put_number(&page->out, NULL, *place);
}

static void set_place(struct model_writer *writer, const char *key, size_t place)
{
	*map_slot(writer->arena, &writer->places, key) =
		arena_copy(writer->arena, &place, sizeof(place));
}

/* Writes the place of a key, or nothing if the page does not have the key. */
static void put_place(struct model_writer *writer, const char *key)
{
	const size_t *place = map_get(&writer->places, key);

	if (place)
		json_put_number(&writer->page->out, NULL, *place);
}

static void put_pmus(struct model_writer *writer, const struct encodings *aliases)
{
	struct json_writer *out = &writer->page->out;
	size_t count = 0;

	json_open_array(out, "pmus", JSON_INLINE);
	vec_each(alias, aliases) {
		const struct pmu_group *group = (*alias)->group;
		const struct pmu *pmu = group->pmus.n ? group->pmus.v[0] : NULL;

		if (map_get(&writer->places, group->name))
			continue;
		set_place(writer, group->name, count++);
		json_open_object(out, NULL, JSON_INLINE);
		json_put_text(out, "name", group->name);
		json_put_bool(out, "core", pmu && pmu->core);
		json_put_bool(out, "small",
			      pmu && pmu->core &&
				      pmu != pmus_first_core(&writer->table->machine->pmus));
		json_put_hex(out, "control",
			     pmu ? decode_control_bits(writer->model->arch, pmu, UINT64_MAX) : 0);
		json_open_array(out, "fields", JSON_INLINE);
		for (size_t i = 0; pmu && i < pmu->format->n; i++) {
			json_open_array(out, NULL, JSON_INLINE);
			json_put_text(out, NULL, pmu->format->v[i].name);
			json_put_number(out, NULL, pmu->format->v[i].word);
			json_put_hex(out, NULL, pmu->format->v[i].mask);
			json_close(out);
		}
		json_close(out);
		json_close(out);
	}
	json_close(out);
}

static const char *words_of(struct arena *arena, const struct encoding *alias)
{
	struct strings words = {};
	size_t count = alias->encoded ? NR_CONFIG_WORDS : 0;

	while (count > 1 && !alias->config[count - 1])
		count--;
	for (size_t i = 0; i < count; i++)
		vec_push(arena, &words, arena_printf(arena, "0x%" PRIx64, alias->config[i]));
	return text_join(arena, &words, " ");
}

static const char *unit_in_words(struct arena *arena, const char *unit)
{
	return *unit == '%' ? arena_printf(arena, "percent%s", unit + 1) : unit;
}

static const char *count_in_words(struct arena *arena, const struct event *event)
{
	if (event->unit)
		return arena_printf(arena, "Each count is %s %s", event->scale ? event->scale : "1",
				    unit_in_words(arena, event->unit));
	return event->scale ? arena_printf(arena, "The count times %s", event->scale) : NULL;
}

static const char *result_in_words(struct arena *arena, const struct formula *formula)
{
	if (formula->scale == 1 && !*formula->unit)
		return NULL;
	return arena_printf(arena, "The formula's result%s%s%s",
			    formula->scale != 1 ? arena_printf(arena, " times %g", formula->scale) :
						  "",
			    !*formula->unit		       ? "" :
			    text_starts(formula->unit, "per ") ? ", " :
								 ", in ",
			    unit_in_words(arena, formula->unit));
}

/* Returns an event's rarer facts as one JSON text, which many events can share. */
static const char *notes_of(const struct model_writer *writer, const struct encoding *alias)
{
	const struct event *event = alias->event;
	const struct usage usage = usage_of(event);
	struct arena *arena = writer->arena;
	struct memfile file;
	struct json_writer out = json_file(memfile_open(&file), "");

	json_open_object(&out, NULL, JSON_INLINE);
	json_put_text(&out, "Counters", usage.counters);
	json_put_text(&out, "Alone", usage.alone ? ALONE_TEXT : NULL);
	json_put_text(&out, "Precise", usage_precision(arena, &usage));
	json_put_text(&out, "Errata", usage.errata);
	json_put_text(&out, "Period",
		      event->period ? arena_printf(arena, "%" PRIu64, event->period) : NULL);
	json_put_text(&out, "Value", count_in_words(arena, event));
	json_put_text(&out, "Marked",
		      event->deprecated	  ? "deprecated" :
		      event->experimental ? "experimental" :
					    NULL);
	json_put_text(&out, event->listed ? "Corrected" : "Wrong",
		      event->fault && !event->unusable ? fault_text(arena, event->fault) : NULL);
	json_put_text(&out, "Listed as", listed_spelling(arena, event));
	json_put_text(&out, "Caveat", event->caveat ? fault_text(arena, event->caveat) : NULL);
	json_put_text(&out, "Basis", alias->basis);
	json_put_text(&out, "Left out",
		      encoding_is_usable(alias) ? NULL : encoding_left_out(alias));
	json_close(&out);
	return text_trim(memfile_close(arena, &file).data);
}

static void put_event(struct model_writer *writer, const struct encoding *alias)
{
	const struct event *event = alias->event;
	struct page *page = writer->page;

	json_open_array(&page->out, NULL, JSON_INLINE);
	put_text(page, alias->name);
	put_text(page, event_brief(event));
	put_text(page, event->brief && !text_same(event->brief, event->description) ?
			       event->description :
			       NULL);
	put_place(writer, alias->group->name);
	put_text(page, alias->text);
	put_text(page, words_of(writer->arena, alias));
	put_text(page, notes_of(writer, alias));
	json_close(&page->out);
}

/* Words that find the metric, besides its name and description. */
static const char *keywords_of(const struct model_writer *writer, const struct formula *formula)
{
	struct strings words = {};

	vec_each(rule, &writer->table->metric_rules->tables[RULES_WORDS])
		if (text_glob(rule->means, formula->name))
			vec_push(writer->arena, &words, rule->glob);
	return text_join(writer->arena, &words, " ");
}

static const char *metric_notes(const struct model_writer *writer, const struct formula *formula,
				const char *text)
{
	const struct metric *metric = formula->metric;
	const char *uncorrected = metric_text(metric, "MetricExpr");
	struct arena *arena = writer->arena;
	struct memfile file;
	struct json_writer out = json_file(memfile_open(&file), "");

	json_open_object(&out, NULL, JSON_INLINE);
	if (metric->fault)
		json_put_text(&out, metric->listed ? "Corrected" : "Wrong",
			      fault_text(arena, metric->fault));
	else if (!text_same(text, uncorrected))
		json_put_text(&out, "Corrected",
			      "The list gives one of its events terms that are known to be wrong.");
	if (formula->choice) {
		json_put_text(&out, "Approximate", formula->choice->approximate);
		json_put_text(&out, "No value", formula->choice->lacking);
	}
	json_put_text(&out, "Value", result_in_words(arena, formula));
	json_put_text(&out, "High if", metric_text(metric, "MetricThreshold"));
	json_close(&out);
	return text_trim(memfile_close(arena, &file).data);
}

static void add_pmu(const struct model_writer *writer, const struct pmu *pmu, struct strings *names)
{
	const char *name = map_get(&writer->places, pmu->name) ?
				   pmu->name :
				   pmu_family(writer->arena, pmu->name);

	if (!text_among(names, name))
		vec_push(writer->arena, names, name);
}

/* Returns the PMUs that count a metric's events. A metric with no events gets its core PMU. */
static const char *pmus_of(const struct model_writer *writer, struct formula *formula)
{
	const struct pmu *home = pmus_find(&writer->table->machine->pmus, formula->metric->pmu);
	struct walk walk = walk_of(writer->table, formula);
	struct strings names = {};

	walk_formula(&walk, formula, &formula->value);
	vec_each(reference, &walk.references)
		if ((*reference)->group && (*reference)->group->pmus.n)
			add_pmu(writer, (*reference)->group->pmus.v[0], &names);
	home = home ? home : pmus_first_core(&writer->table->machine->pmus);
	if (!names.n && home)
		add_pmu(writer, home, &names);
	return text_join(writer->arena, &names, " ");
}

static void put_metric(struct model_writer *writer, struct formula *formula)
{
	const struct walk walk = walk_shallow(writer->table, formula, &formula->value);
	const struct metric *metric = formula->metric;
	const char *text = formula_text(writer->table, formula);
	struct page *page = writer->page;

	json_open_array(&page->out, NULL, JSON_INLINE);
	put_text(page, formula->name);
	put_text(page, formula_brief(formula));
	put_text(page, formula_description(writer->table, formula));
	put_text(page, metric->pmu);
	put_text(page, text);
	put_text(page, pmus_of(writer, formula));
	put_text(page, metric_notes(writer, formula, text));
	put_text(page, text_join(writer->arena, &formula->groups, ", "));
	put_text(page, keywords_of(writer, formula));
	put_text(page, formula->parent ? formula->parent->name : NULL);
	json_put_number(&page->out, NULL, formula->rank);
	json_open_array(&page->out, NULL, JSON_INLINE);
	vec_each(reference, &walk.references)
		if ((*reference)->encoding)
			put_place(writer, encoding_key(writer->arena, (*reference)->encoding));
	vec_each(other, &walk.formulas)
		put_place(writer, map_key_of(writer->arena, *other));
	json_close(&page->out);
	json_close(&page->out);
	page->tally.metrics++;
}

void page_add_model(struct page *page, const char *name, const struct selection *selection,
		    struct metric_table *table)
{
	const struct model *model = &selection->context->loaded.model;
	const struct model_facts facts = cpu_names_facts(&page->names, name);
	struct model_writer writer = { page, model, table, table->arena };
	struct encodings aliases = {}, kernels = {};
	struct formulas formulas = {};

	vec_each(alias, table->events) {
		if ((*alias)->left_out == REASON_REPEATED ||
		    ((*alias)->event->optional && !encoding_is_usable(*alias)))
			continue;
		set_place(&writer, encoding_key(writer.arena, *alias), aliases.n);
		vec_push(writer.arena, &aliases, *alias);
		page->tally.written++;
		page->tally.corrected += !!(*alias)->event->listed;
	}
	if (!selection->tree.tally.left_out[REASON_UNSELECTED])
		kernels = driver_aliases(&selection->context->lookup, writer.arena, NULL);
	vec_each(alias, &kernels)
		vec_push(writer.arena, &aliases, *alias);
	vec_each(formula, &table->formulas) {
		/* Linux's metrics for every CPU use no event of a list. */
		if (metric_is_borrowed((*formula)->metric) &&
		    !metric_text((*formula)->metric, "Compat"))
			continue;
		set_place(&writer, map_key_of(writer.arena, *formula), aliases.n + formulas.n);
		vec_push(writer.arena, &formulas, *formula);
	}
	json_open_object(&page->out, NULL, JSON_INLINE);
	json_put_text(&page->out, "name", name);
	json_put_text(&page->out, "arch", model->arch ? model->arch : "other");
	json_put_number(&page->out, "year", facts.year);
	json_put_text(&page->out, "products", facts.products);
	put_pmus(&writer, &aliases);
	json_open_array(&page->out, "events", JSON_INLINE);
	vec_each(alias, &aliases)
		put_event(&writer, *alias);
	json_close(&page->out);
	json_open_array(&page->out, "metrics", JSON_INLINE);
	vec_each(formula, &formulas)
		put_metric(&writer, *formula);
	json_close(&page->out);
	json_close(&page->out);
	page->tally.selected += selection->tree.tally.selected;
}

int page_begin(struct ctx *ctx, const struct registry *registry, struct page *page)
{
	struct wording wording;

	*page = (struct page){ .arena = ctx->arena };
	if (cpu_names_read(ctx, registry->data, &page->names) || wording_read(ctx, &wording))
		return -1;
	page->out = json_file(memfile_open(&page->file), "");
	page->out.tight = true;
	json_open_object(&page->out, NULL, JSON_INLINE);
	page_put_names(page, registry);
	page_put_wording(page, &wording);
	json_open_array(&page->out, "models", JSON_INLINE);
	return 0;
}

struct bytes page_end(struct page *page)
{
	json_close(&page->out);
	json_put_texts(&page->out, "texts", &page->texts);
	json_close(&page->out);
	return page_assemble(page->arena, memfile_close(page->arena, &page->file).data);
}
