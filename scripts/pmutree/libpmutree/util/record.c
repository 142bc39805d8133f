// SPDX-License-Identifier: LGPL-2.1-only
#include "util/record.h"

#include "util/file.h"
#include "util/json-fields.h"
#include "util/json-writer.h"
#include "util/memfile.h"
#include "util/text.h"

#define MOST_FIELDS 5

struct record_field {
	const char *key;
	enum {
		AS_TEXT,
		AS_FLAG,
		AS_ENTRIES
	} type;
	size_t offset;
	bool required;
};

#define AT(member) offsetof(struct record, member)

/* The fields are in the order in which they are written. */
static const struct record_kind {
	const char *name;
	struct record_field fields[MOST_FIELDS + 1];
} kinds[] = {
	{ MARKER_FILE, { { "model", AS_TEXT, AT(model) }, { "cpuid", AS_TEXT, AT(cpuid) } } },
	{ MANIFEST_FILE,
	  { { "described", AS_FLAG, AT(described) },
	    { "made-root", AS_FLAG, AT(made_root) },
	    { "entries", AS_ENTRIES, AT(entries) } } },
	{ FILES_FILE, { { "entries", AS_ENTRIES, AT(entries) } } },
	{ SUMS_FILE, { { "entries", AS_ENTRIES, AT(entries) } } },
	{ UPDATE_FILE,
	  { { "from", AS_TEXT, AT(from), true },
	    { "commit", AS_TEXT, AT(commit), true },
	    { "date", AS_TEXT, AT(date), true },
	    { "pinned", AS_FLAG, AT(pinned) },
	    { "checksum", AS_TEXT, AT(checksum) } } },
};

static const struct record_kind *const marker = kinds;

static const struct record_kind *kind_named(const char *name)
{
	const struct record_kind *kind = kinds;

	while (strcmp(kind->name, name) != 0)
		kind++;
	return kind;
}

/* What a record names gets removed, so it must lie inside the tree. */
static bool stays_inside(const char *path)
{
	return *path && !text_glob("/*", path) && !text_glob("*/", path) && !strstr(path, "//") &&
	       strcmp(path, "..") != 0 && !text_starts(path, "../") && !strstr(path, "/../") &&
	       !text_ends(path, "/..");
}

/* [kind, path, text] */
static int read_entry(const struct json *json, const cJSON *row, struct entries *entries)
{
	const char *kind = cJSON_GetStringValue(cJSON_GetArrayItem(row, 0));
	const char *path = cJSON_GetStringValue(cJSON_GetArrayItem(row, 1));
	const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(row, 2));
	struct arena *arena = json->ctx->arena;

	for (enum entry_kind i = 0;
	     kind && path && text && stays_inside(path) && i < NR_ENTRY_KINDS; i++) {
		if (strcmp(kind, entry_kind_names[i]) != 0)
			continue;
		entries_add(arena, entries, i, strchr(path, '/') ? path_dir(arena, path) : "",
			    arena_strdup(arena, path_base(path)), arena_strdup(arena, text));
		return 0;
	}
	return diag_error(json->ctx, json_loc(json, row),
			  "expected [kind, a path inside the tree, text]");
}

static int read_field(const struct json *json, const struct record_field *field, const cJSON *item,
		      void *value)
{
	uint64_t flag = 0;

	if (field->required && json_require(json, json->root, item, field->key))
		return -1;
	if (field->type == AS_TEXT)
		return json_text(json, item, value);
	if (field->type == AS_FLAG) {
		if (json_number(json, item, 1, &flag))
			return -1;
		*(bool *)value = flag;
		return 0;
	}
	if (json_expect(json, item, cJSON_Array))
		return -1;
	json_each(row, item)
		if (read_entry(json, row, value))
			return -1;
	return 0;
}

static int read_root(const struct json *json, const struct record_kind *kind, struct record *record)
{
	struct json_key keys[1 + MOST_FIELDS] = { { kind->name + 1, strlen(kind->name + 1) } };
	const cJSON *found[1 + MOST_FIELDS];
	size_t count = 1;

	for (const struct record_field *field = kind->fields; field->key; field++)
		keys[count++] = (struct json_key){ field->key, strlen(field->key) };
	if (json_version(json, cJSON_GetObjectItem(json->root, keys[0].name), 1) ||
	    json_fields(json, json->root, keys, count, found, NULL, NULL))
		return -1;
	for (size_t i = 1; i < count; i++)
		if (read_field(json, &kind->fields[i - 1], found[i],
			       (char *)record + kind->fields[i - 1].offset))
			return -1;
	return 0;
}

static int read_marker(struct ctx *ctx, const char *dir, struct record *record)
{
	const char *text;

	if (file_read_value(ctx, dir, MARKER_FILE, &text))
		return -1;
	record->model = text_value_of(ctx->arena, text, "model");
	record->cpuid = text_value_of(ctx->arena, text, "cpuid");
	return 0;
}

int record_read(struct ctx *ctx, const char *dir, const char *name, struct record *record)
{
	const struct record_kind *kind = kind_named(name);
	const char *path = path_join(ctx->arena, dir, name);
	struct json json;
	int err;

	*record = (struct record){};
	if (kind == marker)
		return read_marker(ctx, dir, record);
	if (!kind->fields[0].required && !path_exists(path))
		return 0;
	err = json_load(&json, ctx, path);
	if (!err)
		err = read_root(&json, kind, record);
	json_free(&json);
	return err;
}

static void write_field(struct arena *arena, struct json_writer *out,
			const struct record_field *field, const void *value)
{
	const struct entries *entries = value;

	if (field->type == AS_TEXT) {
		json_put_text(out, field->key, *(const char *const *)value);
	} else if (field->type == AS_FLAG) {
		json_put_bool(out, field->key, *(const bool *)value);
	} else {
		json_open_array(out, field->key, JSON_LINES);
		vec_each(entry, entries) {
			json_open_array(out, NULL, JSON_INLINE);
			json_put_text(out, NULL, entry_kind_names[entry->kind]);
			json_put_text(out, NULL, entry_path(arena, entry));
			json_put_text(out, NULL, entry->text);
			json_close(out);
		}
		json_close(out);
	}
}

static const char *marker_text(struct arena *arena, const struct record *record)
{
	const char *text = MARKER_START "1";

	for (const struct record_field *field = marker->fields; field->key; field++) {
		const char *value = *(const char *const *)((const char *)record + field->offset);

		if (value)
			text = arena_printf(arena, "%s\n%s: %s", text, field->key,
					    text_visible(arena, value));
	}
	return text;
}

const char *record_text(struct arena *arena, const char *name, const struct record *record)
{
	const struct record_kind *kind = kind_named(name);
	struct json_writer out;
	struct memfile file;

	if (kind == marker)
		return marker_text(arena, record);
	/* Lists of entries are long, so they are not indented. */
	out = json_file(memfile_open(&file), strcmp(name, UPDATE_FILE) != 0 ? "" : "\t");
	json_open_object(&out, NULL, JSON_LINES);
	json_put_number(&out, name + 1, 1);
	for (const struct record_field *field = kind->fields; field->key; field++)
		write_field(arena, &out, field, (const char *)record + field->offset);
	json_close(&out);
	return text_trim(memfile_close(arena, &file).data);
}
