// SPDX-License-Identifier: LGPL-2.1-only
/* Reads the files below data/pmu/ of Arm's telemetry-solution, one for each core and revision. */
#include "pmu/cpuid.h"
#include "read/formats.h"
#include "util/text.h"

#define PRODUCT "product_configuration"

enum {
	CODE,
	TITLE,
	DESCRIPTION,
	ACCESSES,
	NR_KEYS
};

static const struct json_key keys[NR_KEYS] = { [CODE] = JSON_KEY("code"),
					       [TITLE] = JSON_KEY("title"),
					       [DESCRIPTION] = JSON_KEY("description"),
					       [ACCESSES] = JSON_KEY("accesses") };

static const cJSON *of_product(const struct input *input, const char *key)
{
	return cJSON_GetObjectItem(cJSON_GetObjectItem(input->json.root, PRODUCT), key);
}

static bool is_product(const struct input *input, const char *key, const char *glob)
{
	const char *text = cJSON_GetStringValue(of_product(input, key));

	return text && text_glob(glob, text);
}

bool is_arm_telemetry(const struct input *input)
{
	return cJSON_IsObject(input->json.root) && cJSON_HasObjectItem(input->json.root, PRODUCT);
}

bool is_arm_telemetry_of_no_core(const struct input *input)
{
	return is_arm_telemetry(input) &&
	       (is_product(input, "product_name", "*SME*") ||
		is_product(input, "product_name", "*CMN*") ||
		!cJSON_IsObject(cJSON_GetObjectItem(input->json.root, "events")));
}

/* Some events are signals for the trace unit alone. */
static bool reaches_pmu(const cJSON *accesses)
{
	json_each(access, accesses)
		if (cJSON_IsString(access) && !strcasecmp(text_trim(access->valuestring), "PMU"))
			return true;
	return !accesses || !accesses->child;
}

static int read_event(struct reader *reader, const struct json *json, const cJSON *object)
{
	struct ctx *ctx = reader->ctx;
	struct event event = { .pmu = reader->pmu,
			       .name = text_trim(arena_strdup(ctx->arena, object->string)),
			       .loc = json_loc(json, object) };
	const cJSON *found[NR_KEYS];
	uint64_t code = 0;

	/* The code is the whole encoding. The other keys say who defined the event. */
	if (json_fields(json, object, keys, NR_KEYS, found, json_ignore_key, NULL) ||
	    json_text(json, found[TITLE], &event.brief) ||
	    json_text(json, found[DESCRIPTION], &event.description) ||
	    json_number(json, found[CODE], UINT64_MAX, &code))
		return -1;
	if (!found[CODE] || !reaches_pmu(found[ACCESSES])) {
		diag_finding(ctx, CHECK_INCOMPLETE, event.loc,
			     "%s left out: it has no code for the PMU", event.name);
		event.unusable = REASON_INCOMPLETE;
	}
	event.keys = json_entry_keys(json, object);
	terms_set(ctx->arena, &event.terms, "event", code);
	return list_add(ctx, reader->list, &event);
}

static void join_group(struct arena *arena, struct map *groups, const cJSON *metric,
		       const char *group)
{
	struct strings *own;

	if (!cJSON_IsString(metric) || !group)
		return;
	own = map_need(arena, groups, metric->valuestring, struct strings);
	vec_push(arena, own, group);
}

static const cJSON *tree_nodes(const cJSON *root)
{
	const cJSON *method = cJSON_GetObjectItem(cJSON_GetObjectItem(root, "methodologies"),
						  "topdown_methodology");

	return cJSON_GetObjectItem(cJSON_GetObjectItem(method, "decision_tree"), "metrics");
}

/* Maps metrics to groups. As in Linux, a top-down child joins the group "<parent>_group". */
static struct map metric_groups(struct arena *arena, const cJSON *root)
{
	struct map groups = {};

	json_each(group, cJSON_GetObjectItem(cJSON_GetObjectItem(root, "groups"), "metrics"))
		json_each(member, cJSON_GetObjectItem(group, "metrics"))
			join_group(arena, &groups, member, group->string);
	json_each(node, tree_nodes(root)) {
		const char *parent = cJSON_GetStringValue(cJSON_GetObjectItem(node, "name"));

		json_each(child, cJSON_GetObjectItem(node, "next_items"))
			join_group(arena, &groups, child,
				   parent ? arena_printf(arena, "%s_group", parent) : NULL);
	}
	return groups;
}

/* Returns the events to sample, with ";" between them as in Linux's descriptions. */
static const char *sample_events(struct arena *arena, const cJSON *root, const char *metric)
{
	struct strings names = {};

	json_each(node, tree_nodes(root))
		json_each(event, cJSON_GetObjectItem(node, "sample_events"))
			if (cJSON_IsString(event) &&
			    text_same(cJSON_GetStringValue(cJSON_GetObjectItem(node, "name")),
				      metric))
				vec_push(arena, &names, event->valuestring);
	return text_join(arena, &names, ";");
}

static void read_metric(struct reader *reader, const struct json *json, const cJSON *object,
			const struct strings *groups)
{
	static const struct attribute same_keys[] = { { "formula", "MetricExpr" },
						      { "title", "BriefDescription" },
						      { "description", "PublicDescription" } };
	struct arena *arena = reader->ctx->arena;
	struct metric metric = { .name = text_trim(arena_strdup(arena, object->string)),
				 .pmu = reader->pmu,
				 .given = json_entry_keys(json, object),
				 .loc = json_loc(json, object) };
	const char *unit = keys_text(&metric.given, "units");
	const char *samples = sample_events(arena, json->root, object->string);

	metric_put(arena, &metric, "MetricName", metric.name, metric.loc);
	for (size_t i = 0; i < ARRAY_SIZE(same_keys); i++) {
		const struct key *key = keys_find(&metric.given, same_keys[i].name);

		if (key)
			metric_put(arena, &metric, same_keys[i].text, key->text, key->loc);
	}
	if (*samples && metric_text(&metric, "PublicDescription"))
		keys_set(arena, &metric.keys, "PublicDescription",
			 arena_printf(arena, "%s " SAMPLE_WITH "%s",
				      metric_text(&metric, "PublicDescription"), samples));
	metric_put(arena, &metric, "MetricGroup", groups ? text_join(arena, groups, ";") : NULL,
		   metric.loc);
	metric_put(arena, &metric, "ScaleUnit", unit ? arena_printf(arena, "1%s", unit) : NULL,
		   metric.loc);
	list_add_metric(arena, reader->list, &metric);
}

int read_arm_telemetry(struct reader *reader, const struct input *input)
{
	const struct json *json = &input->json;
	const cJSON *events = cJSON_GetObjectItem(json->root, "events");
	const cJSON *metrics = cJSON_GetObjectItem(json->root, "metrics");
	const struct map groups = metric_groups(reader->ctx->arena, json->root);
	int err = 0;

	if (json_expect(json, events, cJSON_Object) || json_expect(json, metrics, cJSON_Object))
		return -1;
	json_each(object, events) {
		if (json_expect(json, object, cJSON_Object) || reader->list->overflowed)
			return -1;
		err |= read_event(reader, json, object);
	}
	json_each(object, metrics) {
		if (json_expect(json, object, cJSON_Object))
			return -1;
		read_metric(reader, json, object, map_get(&groups, object->string));
	}
	return err;
}

/* Returns c1-ultra for arm-c1-ultra-r0p0-pmu.json. A later revision stays in the name. */
static const char *model_of(struct arena *arena, const char *path)
{
	static const char *const endings[] = { "-pmu", "_pmu", "-r0p0", "_r0p0" };
	char *name = path_stem(arena, path);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (text_ends_nocase(name, endings[i]) && strlen(name) > strlen(endings[i]))
			name[strlen(name) - strlen(endings[i])] = '\0';
	return text_glob("arm[-_][!.]*", name) ? name + strlen("arm-") : name;
}

int arm_telemetry_rows(struct ctx *ctx, const struct input *input, struct rows *rows)
{
	const cJSON *part_item = of_product(input, "part_num"),
		    *maker_item = of_product(input, "implementer");
	uint64_t maker = 0, part = 0, variant = 0, revision = 0;
	const struct json *json = &input->json;

	if (!part_item || !maker_item)
		return 0;
	if (json_number(json, maker_item, 0xff, &maker) ||
	    json_number(json, part_item, 0xfff, &part) ||
	    json_number(json, of_product(input, "major_revision"), 0xf, &variant) ||
	    json_number(json, of_product(input, "minor_revision"), 0xf, &revision))
		return -1;
	vec_push(ctx->arena, rows,
		 (struct row){ .kind = ROW_CORE,
			       .pattern = cpuid_of_midr(ctx->arena, maker, part, variant, revision),
			       .path = input->path,
			       .model = model_of(ctx->arena, input->path),
			       .arch = "arm64",
			       .loc = json_loc(json, part_item) });
	return 0;
}
