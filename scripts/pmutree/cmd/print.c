// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/print.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "util/text.h"

/* config, config1 and config2. Words are strings, as JSON numbers stop at 53 bits. */
#define ALWAYS_SHOWN_WORDS 3

void print_styled(struct arena *arena, enum style style, const char *text)
{
	const char *no_color = getenv("NO_COLOR");

	if ((no_color && *no_color) || text_same(getenv("TERM"), "dumb") || !isatty(STDOUT_FILENO))
		fputs(text_visible(arena, text), stdout);
	else
		printf("\033[%dm%s\033[0m", style, text_visible(arena, text));
}

size_t print_columns(void)
{
	struct winsize size;

	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) ? 0 : size.ws_col;
}

void print_marks(struct arena *arena, const struct event *event)
{
	if (event->deprecated)
		print_styled(arena, STYLE_YELLOW, "  [deprecated]");
	if (event->experimental)
		print_styled(arena, STYLE_YELLOW, "  [experimental]");
}

const char *changes_text(struct arena *arena, const struct changes *changes)
{
	struct strings parts = {};

	vec_each(change, changes)
		vec_push(arena, &parts,
			 arena_printf(arena, "%s %s -> %s", change->what,
				      change->old ? change->old : "none",
				      change->new ? change->new : "none"));
	return text_join(arena, &parts, ", ");
}

static cJSON *json_of_text(struct arena *arena, const char *text)
{
	return cJSON_CreateString(text_as_utf8(arena, text));
}

void json_add_text(struct arena *arena, cJSON *object, const char *key, const char *text)
{
	if (text)
		cJSON_AddItemToObject(object, key, json_of_text(arena, text));
}

cJSON *json_texts(struct arena *arena, const struct strings *texts)
{
	cJSON *array = cJSON_CreateArray();

	vec_each(text, texts)
		cJSON_AddItemToArray(array, json_of_text(arena, *text));
	return array;
}

cJSON *alias_json(struct arena *arena, const struct alias *alias)
{
	const struct event *event = alias->event;
	cJSON *object = cJSON_CreateObject(), *instances;

	json_add_text(arena, object, "pmu", alias->group->name);
	json_add_text(arena, object, "name", alias->name);
	json_add_text(arena, object, "terms", alias->text);
	json_add_text(arena, object, "scale", event->scale);
	json_add_text(arena, object, "unit", event->measure);
	json_add_text(arena, object, "description",
		      event->brief ? event->brief : event->description);
	for (uint32_t word = 0; alias->encoded && word < NR_CONFIG_WORDS; word++)
		if (word < ALWAYS_SHOWN_WORDS || alias->config[word])
			json_add_text(arena, object, field_of_word(word)->name,
				      arena_printf(arena, "0x%" PRIx64, alias->config[word]));
	cJSON_AddBoolToObject(object, "per_pkg", event->per_pkg);
	cJSON_AddBoolToObject(object, "deprecated", event->deprecated);
	cJSON_AddBoolToObject(object, "experimental", event->experimental);
	instances = cJSON_AddArrayToObject(object, "instances");
	vec_each(pmu, &alias->group->pmus)
		cJSON_AddItemToArray(instances, json_of_text(arena, (*pmu)->name));
	json_add_text(arena, object, "file", event->loc.file);
	cJSON_AddNumberToObject(object, "line", event->loc.line);
	return object;
}

cJSON *changes_json(struct arena *arena, const struct changes *changes)
{
	cJSON *array = cJSON_CreateArray();

	vec_each(change, changes) {
		cJSON *object = cJSON_CreateObject();

		json_add_text(arena, object, "what", change->what);
		json_add_text(arena, object, "old", change->old);
		json_add_text(arena, object, "new", change->new);
		cJSON_AddItemToArray(array, object);
	}
	return array;
}

void print_json(const cJSON *root)
{
	/* cJSON escapes the C0 controls. A terminal also acts on DEL and on C1. */
	for (const uint8_t *c = (const uint8_t *)cJSON_Print(root); *c; c++) {
		if (*c == 0x7f || (*c == 0xc2 && c[1] < 0xa0))
			printf("\\u%04x", *c == 0x7f ? *c : *++c);
		else
			putchar_unlocked(*c);
	}
	putchar('\n');
}
