// SPDX-License-Identifier: GPL-2.0-only
/* Writes the page's tables of what people call CPUs, and of how they word a search. */
#include "page/page.h"

static void put_name(struct page *page, const struct registry *registry, const struct cpu_name *row)
{
	const struct models models = models_meant(page->arena, registry, &page->names, row);

	json_open_array(&page->out, NULL, JSON_INLINE);
	json_put_text(&page->out, NULL, row->pattern);
	vec_each(model, &models)
		json_put_text(&page->out, NULL, model->name);
	json_close(&page->out);
}

void page_put_names(struct page *page, const struct registry *registry)
{
	json_put_text(&page->out, "ignored", page->names.ignored);
	json_open_array(&page->out, "nameTables", JSON_INLINE);
	vec_each(table, &page->names.tables) {
		json_open_object(&page->out, NULL, JSON_INLINE);
		json_put_bool(&page->out, "afterAnyWords", table->after_any_words);
		json_open_array(&page->out, "names", JSON_INLINE);
		vec_each(row, &table->names)
			put_name(page, registry, row);
		json_close(&page->out);
		json_close(&page->out);
	}
	json_close(&page->out);
}

void page_put_wording(struct page *page, const struct wording *wording)
{
	json_open_object(&page->out, "abbreviations", JSON_INLINE);
	vec_each(word, &wording->words)
		json_put_texts(&page->out, word->stem, &word->in_names);
	json_close(&page->out);
	json_put_texts(&page->out, "common", &wording->common);
}
