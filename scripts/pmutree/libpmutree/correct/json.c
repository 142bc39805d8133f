// SPDX-License-Identifier: LGPL-2.1-only
/* Reads the files of events/corrections/. */
#include "correct/corrections.h"
#include "util/file.h"
#include "util/json-fields.h"
#include "util/pattern.h"
#include "util/text.h"

#define VERSION_KEY "pmutree-corrections"

enum {
	FILE_VERSION,
	FILE_ORIGIN,
	FILE_KINDS,
	FILE_IDS,
	FILE_GROUPS,
	FILE_FORMULAS,
	NR_FILE_KEYS
};

static const struct json_key file_keys[NR_FILE_KEYS] = {
	[FILE_VERSION] = JSON_KEY(VERSION_KEY),	 [FILE_ORIGIN] = JSON_KEY("origin"),
	[FILE_KINDS] = JSON_KEY("kinds"),	 [FILE_IDS] = JSON_KEY("cpu-ids"),
	[FILE_GROUPS] = JSON_KEY("corrections"), [FILE_FORMULAS] = JSON_KEY("formulas"),
};

enum {
	KIND,
	CPUS,
	PMU,
	FOR,
	WRONG,
	HAS,
	LACKS,
	KEY,
	RIGHT,
	KEEP,
	SHIFT,
	RIGHT_PMU,
	ALSO,
	OMIT,
	ADVICE,
	EVENTS,
	NR_KEYS
};

static const struct json_key keys[NR_KEYS] = {
	[KIND] = JSON_KEY("kind"),     [CPUS] = JSON_KEY("cpus"),
	[PMU] = JSON_KEY("pmu"),       [FOR] = JSON_KEY("for"),
	[WRONG] = JSON_KEY("wrong"),   [HAS] = JSON_KEY("has"),
	[LACKS] = JSON_KEY("lacks"),   [KEY] = JSON_KEY("key"),
	[RIGHT] = JSON_KEY("right"),   [KEEP] = JSON_KEY("keep"),
	[SHIFT] = JSON_KEY("shift"),   [RIGHT_PMU] = JSON_KEY("right-pmu"),
	[ALSO] = JSON_KEY("also"),     [ADVICE] = JSON_KEY("advice"),
	[EVENTS] = JSON_KEY("events"), [OMIT] = JSON_KEY("omit"),
};

struct corrections_parser {
	const struct json *json;
	struct corrections *corrections;
	struct map *kinds;
};

static int read_terms(const struct json *json, const cJSON *item, struct terms *terms)
{
	if (!item)
		return 0;
	*terms = (struct terms){};
	if (json_expect(json, item, cJSON_String))
		return -1;
	return terms_parse(json->ctx, json_loc(json, item), "", item->valuestring, terms);
}

static int read_pattern(const struct json *json, const cJSON *item, const char **pattern)
{
	const char *fault;

	if (json_text(json, item, pattern))
		return -1;
	fault = item ? pattern_fault(json->ctx->arena, *pattern) : NULL;
	return fault ? diag_error(json->ctx, json_loc(json, item), "\"%s\" %s", *pattern, fault) :
		       0;
}

static int read_kind(const struct corrections_parser *parser, const cJSON *item,
		     const struct fault_kind **kind)
{
	if (!item)
		return 0;
	*kind = cJSON_IsString(item) ? map_get(parser->kinds, item->valuestring) : NULL;
	return *kind ? 0 :
		       diag_error(parser->json->ctx, json_loc(parser->json, item),
				  "\"kinds\" has no such kind");
}

/* Sets the fields that the object has keys for, and leaves the other fields alone. */
static int read_correction(const struct corrections_parser *parser, const cJSON *const *found,
			   struct correction *c)
{
	const struct json *json = parser->json;
	uint64_t omits = c->omits;
	struct terms key = {};

	if (read_kind(parser, found[KIND], &c->fault.kind) ||
	    json_text(json, found[ADVICE], &c->fault.advice) ||
	    json_text(json, found[PMU], &c->pmu) || json_text(json, found[FOR], &c->name) ||
	    json_text(json, found[RIGHT_PMU], &c->right_pmu) ||
	    json_text(json, found[ALSO], &c->also_named) ||
	    json_number(json, found[OMIT], 1, &omits) ||
	    read_terms(json, found[WRONG], &c->wrong) || read_terms(json, found[HAS], &c->has) ||
	    read_terms(json, found[LACKS], &c->lacks) || read_terms(json, found[KEY], &key) ||
	    read_terms(json, found[RIGHT], &c->right) || read_terms(json, found[KEEP], &c->keep) ||
	    read_terms(json, found[SHIFT], &c->shift))
		return -1;
	if (key.n) {
		c->key = key.v[0].name;
		c->key_value = key.v[0].value;
	}
	vec_each(term, &c->shift)
		if (term->value > 63)
			return diag_error(json->ctx, json_loc(json, found[SHIFT]),
					  "a shift is at most 63");
	c->omits = omits;
	c->is_caveat = !omits && !c->right.n && !c->keep.n && !c->shift.n && !c->right_pmu &&
		       !c->also_named;
	return 0;
}

/* Each of a group's "events" inherits the group's keys. A group with none is one correction. */
static int read_group(const struct corrections_parser *parser, const cJSON *object)
{
	const struct json *json = parser->json;
	struct correction shared = { .name = "*" };
	struct arena *arena = json->ctx->arena;
	struct correction_group group = {};
	const cJSON *found[NR_KEYS];

	if (json_fields(json, object, keys, NR_KEYS, found, NULL, NULL) ||
	    json_require(json, object, found[KIND], "kind") ||
	    json_require(json, object, found[CPUS], "cpus") ||
	    read_pattern(json, found[CPUS], &group.cpus) ||
	    json_expect(json, found[EVENTS], cJSON_Array) ||
	    read_correction(parser, found, &shared))
		return -1;
	if (!found[EVENTS])
		vec_push(arena, &group.corrections, shared);
	json_each(row, found[EVENTS]) {
		struct correction correction = shared;
		const cJSON *own[NR_KEYS];

		if (json_fields(json, row, keys, NR_KEYS, own, NULL, NULL) ||
		    read_correction(parser, own, &correction))
			return -1;
		vec_push(arena, &group.corrections, correction);
	}
	vec_push(arena, &parser->corrections->groups, group);
	return 0;
}

static int read_id(const struct corrections_parser *parser, const cJSON *object)
{
	const struct json *json = parser->json;
	const cJSON *found[NR_KEYS];
	struct id_correction id = {};

	if (json_fields(json, object, keys, NR_KEYS, found, NULL, NULL) ||
	    json_require(json, object, found[FOR], "for") ||
	    json_require(json, object, found[WRONG], "wrong") ||
	    json_require(json, object, found[KIND], "kind") ||
	    read_kind(parser, found[KIND], &id.kind) || json_text(json, found[FOR], &id.model) ||
	    json_text(json, found[WRONG], &id.wrong) ||
	    read_pattern(json, found[RIGHT], &id.right) ||
	    read_pattern(json, found[ALSO], &id.also))
		return -1;
	vec_push(json->ctx->arena, &parser->corrections->ids, id);
	return 0;
}

static int read_formula(const struct corrections_parser *parser, const cJSON *object)
{
	const struct json *json = parser->json;
	struct formula_correction formula = {};
	const cJSON *found[NR_KEYS];

	if (json_fields(json, object, keys, NR_KEYS, found, NULL, NULL) ||
	    json_require(json, object, found[KIND], "kind") ||
	    json_require(json, object, found[WRONG], "wrong") ||
	    (!found[OMIT] && json_require(json, object, found[RIGHT], "right")) ||
	    read_kind(parser, found[KIND], &formula.fault.kind) ||
	    json_text(json, found[FOR], &formula.name) ||
	    json_text(json, found[CPUS], &formula.cpus) ||
	    json_text(json, found[WRONG], &formula.wrong) ||
	    json_text(json, found[RIGHT], &formula.right))
		return -1;
	vec_push(json->ctx->arena, &parser->corrections->formulas, formula);
	return 0;
}

static int read_root(const struct corrections_parser *parser)
{
	const struct json *json = parser->json;
	struct arena *arena = json->ctx->arena;
	const cJSON *found[NR_FILE_KEYS];

	if (json_version(json, cJSON_GetObjectItem(json->root, VERSION_KEY), 1) ||
	    json_fields(json, json->root, file_keys, NR_FILE_KEYS, found, NULL, NULL) ||
	    json_expect(json, found[FILE_KINDS], cJSON_Object))
		return -1;
	json_each(item, found[FILE_KINDS]) {
		struct fault_kind *kind = arena_new(arena, struct fault_kind);

		kind->name = arena_strdup(arena, item->string);
		*map_slot(arena, parser->kinds, kind->name) = kind;
		if (json_text(json, item, &kind->why))
			return -1;
	}
	json_each(object, found[FILE_IDS])
		if (read_id(parser, object))
			return -1;
	json_each(object, found[FILE_FORMULAS])
		if (read_formula(parser, object))
			return -1;
	json_each(object, found[FILE_GROUPS])
		if (read_group(parser, object))
			return -1;
	return 0;
}

int corrections_parse(struct ctx *ctx, void *data)
{
	static const char *const files[] = { "rules.json", "derived.json" };
	struct corrections *corrections = data;
	struct map kinds = {};
	int err = 0;

	*corrections = (struct corrections){ corrections->dir };
	for (size_t i = 0; !err && i < ARRAY_SIZE(files); i++) {
		struct json json;

		err = json_load(&json, ctx, path_join(ctx->arena, corrections->dir, files[i]));
		if (!err)
			err = read_root(&(struct corrections_parser){ &json, corrections, &kinds });
		json_free(&json);
	}
	return err;
}

int corrections_read(struct ctx *ctx, const struct registry *registry,
		     struct corrections *corrections)
{
	corrections->dir = path_join(ctx->arena, registry->data, "events/corrections");
	return index_get(ctx, &registry->indexes,
			 &(struct cached){ corrections->dir, corrections_parse, corrections,
					   corrections_code, corrections });
}
