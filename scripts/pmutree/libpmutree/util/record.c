// SPDX-License-Identifier: GPL-2.0-only
#include "util/record.h"

#include "util/file.h"
#include "util/json-fields.h"
#include "util/json-writer.h"
#include "util/memfile.h"
#include "util/text.h"

enum {
	VERSION,
	DESCRIBED,
	MADE_ROOT,
	ENTRIES,
	NR_KEYS
};

const char *const manifest_anchors[NR_ANCHORS] = { "devices", "bus", "" };

/* What a manifest names gets removed, so it must lie inside the tree. */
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

static int read_root(const struct json *json, const char *version_key, struct manifest *manifest)
{
	const struct json_key keys[NR_KEYS] = { [VERSION] = { version_key, strlen(version_key) },
						[DESCRIBED] = JSON_KEY("described"),
						[MADE_ROOT] = JSON_KEY("made-root"),
						[ENTRIES] = JSON_KEY("entries") };
	uint64_t described = 0, made_root = 0;
	const cJSON *found[NR_KEYS];

	if (json_version(json, cJSON_GetObjectItem(json->root, version_key), 1) ||
	    json_fields(json, json->root, keys, NR_KEYS, found, NULL, NULL) ||
	    json_number(json, found[DESCRIBED], 1, &described) ||
	    json_number(json, found[MADE_ROOT], 1, &made_root) ||
	    json_expect(json, found[ENTRIES], cJSON_Array))
		return -1;
	*manifest = (struct manifest){ .described = described, .made_root = made_root };
	json_each(row, found[ENTRIES])
		if (read_entry(json, row, &manifest->entries))
			return -1;
	return 0;
}

int manifest_read(struct ctx *ctx, const char *dir, const char *name, struct manifest *manifest)
{
	const char *path = path_join(ctx->arena, dir, name);
	struct json json;
	int err;

	*manifest = (struct manifest){};
	if (!path_exists(path))
		return 0;
	err = json_load(&json, ctx, path);
	if (!err)
		err = read_root(&json, name + 1, manifest);
	json_free(&json);
	return err;
}

const char *manifest_text(struct arena *arena, const char *name, const struct manifest *manifest)
{
	struct memfile file;
	struct json_writer out = json_file(memfile_open(&file), "");

	json_open_object(&out, NULL, JSON_LINES);
	json_put_number(&out, name + 1, 1);
	if (!strcmp(name, MANIFEST_FILE)) {
		json_put_bool(&out, "described", manifest->described);
		json_put_bool(&out, "made-root", manifest->made_root);
	}
	json_open_array(&out, "entries", JSON_LINES);
	vec_each(entry, &manifest->entries) {
		json_open_array(&out, NULL, JSON_INLINE);
		json_put_text(&out, NULL, entry_kind_names[entry->kind]);
		json_put_text(&out, NULL, entry_path(arena, entry));
		json_put_text(&out, NULL, entry->text);
		json_close(&out);
	}
	json_close(&out);
	json_close(&out);
	return text_trim(memfile_close(arena, &file).data);
}
