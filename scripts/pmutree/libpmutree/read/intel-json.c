// SPDX-License-Identifier: LGPL-2.1-only
/* Reads the event files of intel/perfmon. */
#include "read/event-json.h"
#include "util/text.h"

/* The driver takes a CHA's two filter registers as the two halves of config1. */
#define FILTER1_SHIFT 32
/* Every entry of one of Intel's files has the same keys, so the first few tell. */
#define PROBED_ENTRIES 8

struct intel_entry {
	struct event_json entry;
	/* Every event of a file has the same keys, so each unknown one is reported once. */
	struct map reported;
};

static const char *text_of(const cJSON *entry, const char *key)
{
	const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(entry, key));

	return text ? text : "";
}

/* Linux's lists are made from Intel's, and gain or lose these keys and values on the way. */
static bool only_linux_has(const cJSON *entry)
{
	return *text_of(entry, "PerPkg") || *text_of(entry, "ArchStdEvent") ||
	       *text_of(entry, "MetricName");
}

static bool only_intel_has(const cJSON *entry)
{
	const char *filter = text_of(entry, "Filter"), *name = text_of(entry, "EventName");

	if (!*name)
		return cJSON_HasObjectItem(entry, "MATRIX_VALUE") ||
		       cJSON_HasObjectItem(entry, "BitName");
	if (*text_of(entry, "Unit") &&
	    (*text_of(entry, "UMaskExt") || *text_of(entry, "CounterType") ||
	     (text_starts(name, "UNC_") && *text_of(entry, "Counter"))))
		return true;
	return (*filter &&
		(event_json_is_blank(filter) || text_glob("*Filter[01]*", filter) ||
		 strchr(filter, '[')) &&
		!strchr(filter, '=')) ||
	       strstr(name, ":request=") || !strcmp(text_of(entry, "TakenAlone"), "0") ||
	       !strcmp(text_of(entry, "Offcore"), "0");
}

/* Files from before November 2022 are a bare array, as Linux's are. */
static bool is_bare_intel_list(const cJSON *root)
{
	size_t left = PROBED_ENTRIES;

	json_each(entry, root) {
		if (!cJSON_IsObject(entry) || only_linux_has(entry) || !left--)
			return false;
		if (only_intel_has(entry))
			return true;
	}
	return false;
}

bool is_intel_json(const struct input *input)
{
	const cJSON *root = input->json.root;

	if (cJSON_IsArray(root))
		return is_bare_intel_list(root);
	return cJSON_IsObject(root) &&
	       (cJSON_HasObjectItem(root, "Events") || cJSON_HasObjectItem(root, "Metrics") ||
		(cJSON_HasObjectItem(root, "Platform") && cJSON_HasObjectItem(root, "Data")));
}

static bool means_absent(const cJSON *item)
{
	const char *text = cJSON_IsString(item) ? text_trim(item->valuestring) : NULL;

	return text && strnlen(text, 5) < 5 &&
	       (!strcmp(text, "0") || !strcasecmp(text, "0x0") || !strcasecmp(text, "0x00") ||
		event_json_is_blank(text));
}

static void unknown_key(const cJSON *item, void *data)
{
	struct intel_entry *intel = data;

	if (means_absent(item))
		return;
	if (map_add(intel->entry.reader->ctx->arena, &intel->reported, item->string) ||
	    event_json_risk(item))
		event_json_unknown_key(item, &intel->entry);
}

/* OFFCORE_RESPONSE:request=A:response=B becomes OFFCORE_RESPONSE.A.B, which perf can parse. */
static const char *dotted_name(struct arena *arena, const char *name)
{
	struct strings parts = {};
	char *rest = arena_strdup(arena, strchr(name, ':') ? name : NULL);

	for (const char *part; (part = strsep(&rest, ":"));)
		vec_push(arena, &parts, strchr(part, '=') ? strchr(part, '=') + 1 : part);
	return parts.n ? text_join(arena, &parts, ".") : name;
}

static void encode_free_running(struct event_json *entry)
{
	struct event *event = &entry->event;
	const struct counter_rule *rule =
		rules_counter(&entry->reader->rules->free_running, event->name);

	event->terms = (struct terms){};
	if (rule) {
		event_json_apply(entry, rule);
		return;
	}
	diag_finding(entry->reader->ctx, CHECK_INCOMPLETE, event->loc,
		     "%s left out: the driver's number for this free-running counter is not known",
		     event->name);
	event->unusable = REASON_INCOMPLETE;
}

static void encode_uncore(struct event_json *entry)
{
	const struct rules *rules = entry->reader->rules;
	const char *type = event_json_peek(entry, KEY_COUNTER_TYPE);
	struct arena *arena = entry->reader->ctx->arena;
	struct event *event = &entry->event;
	const struct counter_rule *rule;

	event->per_pkg = true;
	if (!strcasecmp(type, "FREERUN")) {
		encode_free_running(entry);
	} else if (event_json_on_fixed_counter(entry) || !strcasecmp(type, "FIXED")) {
		event->terms = (struct terms){};
		terms_set(arena, &event->terms, "event", UNCORE_FIXED_EVENT);
		rule = rules_counter(&rules->uncore_fixed, event->name);
		if (rule)
			event_json_apply(entry, rule);
	} else if (!strcasecmp(event_json_peek(entry, KEY_FILTER), "Filter1")) {
		uint64_t value = 0;

		if (json_number(entry->json, entry->keys[KEY_FILTER_VALUE], UINT32_MAX, &value))
			entry->failed = true;
		if (value)
			terms_set(arena, &event->terms, "config1", value << FILTER1_SHIFT);
	}
}

static int read_entry(struct intel_entry *intel, struct reader *reader, const struct json *json,
		      const cJSON *object)
{
	struct event_json *entry = &intel->entry;

	/* Rows of the offcore matrix, and definitions of bits. */
	if (cJSON_IsObject(object) && !cJSON_HasObjectItem(object, "EventName") &&
	    (cJSON_HasObjectItem(object, "MATRIX_VALUE") || cJSON_HasObjectItem(object, "BitName")))
		return 0;
	if (event_json_open(entry, reader, json, object, unknown_key))
		return -1;
	for (size_t key = 0; key < NR_USED_KEYS; key++)
		if (entry->keys[key] && key != KEY_NAME && means_absent(entry->keys[key]))
			entry->keys[key] = NULL;
	event_json_describe(entry);
	if (entry->event.name) {
		entry->event.name = dotted_name(reader->ctx->arena, entry->event.name);
		entry->event.experimental |= !!strcasestr(path_base(json->path), "experimental");
		event_json_encode(entry);
		if (strchr(event_json_peek(entry, KEY_FILTER), '='))
			event_json_filter(entry);
		if (entry->keys[KEY_UNIT] && !pmu_name_is_core(entry->event.pmu))
			encode_uncore(entry);
	}
	return event_json_finish(entry);
}

int read_intel_json(struct reader *reader, const struct input *input)
{
	const struct json *json = &input->json;
	int err;
	const cJSON *events =
		cJSON_IsArray(json->root) ? json->root : cJSON_GetObjectItem(json->root, "Events");
	struct intel_entry intel = {};

	if (json_expect(json, events, cJSON_Array))
		return -1;
	err = read_intel_metrics(reader, json, cJSON_GetObjectItem(json->root, "Metrics"));
	read_intel_latencies(reader, json, cJSON_GetObjectItem(json->root, "Data"));
	json_each(object, events) {
		if (json_expect(json, object, cJSON_Object) || reader->list->overflowed)
			return -1;
		err |= read_entry(&intel, reader, json, object);
	}
	return err;
}
