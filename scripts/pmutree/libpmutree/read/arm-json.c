// SPDX-License-Identifier: LGPL-2.1-only
/* Reads the files in pmu/ of ARM-software/data. */
#include "pmu/cpuid.h"
#include "read/formats.h"
#include "util/text.h"

enum {
	ARM_NAME,
	ARM_CODE,
	ARM_DESCRIPTION,
	NR_ARM_KEYS
};

static const struct json_key keys[NR_ARM_KEYS] = {
	[ARM_NAME] = JSON_KEY("name"),
	[ARM_CODE] = JSON_KEY("code"),
	[ARM_DESCRIPTION] = JSON_KEY("description"),
};

bool is_arm_json(const struct input *input)
{
	const cJSON *root = input->json.root;

	return cJSON_IsObject(root) && cJSON_HasObjectItem(root, "events") &&
	       (cJSON_HasObjectItem(root, "_type") || cJSON_HasObjectItem(root, "cpuid") ||
		cJSON_HasObjectItem(root, "architecture"));
}

static int read_entry(struct reader *reader, const struct json *json, const cJSON *object)
{
	struct event event = { .pmu = reader->pmu, .loc = json_loc(json, object) };
	const cJSON *found[NR_ARM_KEYS];
	struct ctx *ctx = reader->ctx;
	uint64_t code = 0;

	/* The code is the whole encoding. The other keys cite manuals and name trace signals. */
	if (json_fields(json, object, keys, NR_ARM_KEYS, found, json_ignore_key, NULL) ||
	    json_text(json, found[ARM_NAME], &event.name) ||
	    json_text(json, found[ARM_DESCRIPTION], &event.brief))
		return -1;
	if (json_number(json, found[ARM_CODE], UINT64_MAX, &code))
		return -1;
	if (found[ARM_NAME] && found[ARM_CODE]) {
		event.loc = json_loc(json, found[ARM_NAME]);
		event.keys = json_entry_keys(json, object);
		terms_set(ctx->arena, &event.terms, "event", code);
		return list_add(ctx, reader->list, &event);
	}
	if (found[ARM_CODE])
		diag_finding(ctx, CHECK_INCOMPLETE, event.loc,
			     "event 0x%" PRIx64 " left out: it has no name", code);
	else
		diag_finding(ctx, CHECK_INCOMPLETE, event.loc, "%s left out: it has no code",
			     event.name ? event.name : "an entry");
	reader->list->tally.left_out[REASON_INCOMPLETE]++;
	return 0;
}

int read_arm_json(struct reader *reader, const struct input *input)
{
	const struct json *json = &input->json;
	int err = 0;
	const cJSON *events = cJSON_GetObjectItem(json->root, "events");

	if (json_expect(json, events, cJSON_Array))
		return -1;
	json_each(object, events) {
		if (json_expect(json, object, cJSON_Object) || reader->list->overflowed)
			return -1;
		err |= read_entry(reader, json, object);
	}
	return err;
}

int arm_json_rows(struct ctx *ctx, const struct input *input, struct rows *rows)
{
	const struct json *json = &input->json;
	const char *architecture =
		cJSON_GetStringValue(cJSON_GetObjectItem(json->root, "architecture"));
	const cJSON *item = cJSON_GetObjectItem(json->root, "cpuid");
	struct arena *arena = ctx->arena;
	uint64_t id = 0;

	if (!item || cJSON_IsNull(item))
		return 0;
	if (json_number(json, item, 0xfffff, &id))
		return -1;
	vec_push(arena, rows,
		 (struct row){ .kind = ROW_CORE,
			       .pattern = cpuid_of_midr(arena, id >> 12, id & 0xfff, 0, 0),
			       .path = json->path,
			       .model = path_stem(arena, json->path),
			       .arch = architecture && text_glob("armv[67]*", architecture) ?
					       "arm" :
					       "arm64",
			       .loc = json_loc(json, item) });
	return 0;
}
