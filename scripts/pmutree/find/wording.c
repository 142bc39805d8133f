// SPDX-License-Identifier: GPL-2.0-only
#include "find/wording.h"

#include "os/self.h"

/* The first ending that fits a word is cut off, if a stem of this length is left. */
static const struct {
	const char *text;
	size_t shortest;
} endings[] = { { "ions", 4 }, { "ion", 4 }, { "ing", 4 }, { "ies", 4 },
		{ "es", 4 },   { "ed", 4 },  { "e", 4 },   { "s", 3 } };

static const char *stem_of(struct arena *arena, const char *word)
{
	const size_t length = strlen(word);

	for (size_t i = 0;
	     text_only(word, ALNUM) && !text_ends(word, "ss") && i < ARRAY_SIZE(endings); i++)
		if (text_ends(word, endings[i].text) &&
		    length >= strlen(endings[i].text) + endings[i].shortest)
			return arena_copy(arena, word, length - strlen(endings[i].text));
	return word;
}

static int read_texts(const struct json *json, const cJSON *array, struct strings *texts)
{
	const char *text = NULL;

	json_each(item, array) {
		if (json_text(json, item, &text))
			return -1;
		vec_push(json->ctx->arena, texts, text);
	}
	return 0;
}

static int read_file(const struct json *json, struct wording *wording)
{
	json_each(object, cJSON_GetObjectItem(json->root, "words")) {
		const cJSON *subject = cJSON_GetObjectItem(object, "for");
		struct word word = {};

		if (json_require(json, object, subject, "for") ||
		    json_text(json, subject, &word.stem) ||
		    read_texts(json, cJSON_GetObjectItem(object, "means"), &word.in_names))
			return -1;
		word.stem = stem_of(json->ctx->arena, word.stem);
		vec_push(json->ctx->arena, &wording->words, word);
	}
	return read_texts(json, cJSON_GetObjectItem(json->root, "common"), &wording->common);
}

int wording_read(struct ctx *ctx, struct wording *wording)
{
	const char *data = program_data(ctx);
	struct json json;
	int err;

	*wording = (struct wording){};
	if (!data)
		return -1;
	err = json_load(&json, ctx, path_join(ctx->arena, data, "events/pmus/wording.json"));
	if (!err)
		err = read_file(&json, wording);
	json_free(&json);
	return err;
}

struct words wording_apply(struct arena *arena, const struct wording *wording,
			   const struct strings *typed)
{
	const struct strings parts =
		text_split(arena, text_lower(arena, text_join(arena, typed, " ")), " -");
	struct words all = {}, telling = {};

	vec_each(part, &parts) {
		struct word word = { stem_of(arena, *part) };
		bool is_idle = false;

		vec_each(known, &wording->words) {
			if (strcmp(known->stem, word.stem) != 0)
				continue;
			word = *known;
			is_idle = !known->in_names.n;
		}
		vec_push(arena, &all, word);
		if (!is_idle)
			vec_push(arena, &telling, word);
	}
	return telling.n ? telling : all;
}
