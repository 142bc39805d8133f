// SPDX-License-Identifier: GPL-2.0-only
/* Tells the formats apart, and walks a model's directory. */
#include <libfdt.h>

#include "formats/folder.h"
#include "formats/reader.h"
#include "util/text.h"

static const struct {
	bool (*claims)(const cJSON *root);
	int (*read)(struct reader *reader, const struct json *json);
} json_formats[] = {
	{ is_linux_json, read_linux_json }, { is_imc_json, read_imc_json },
	{ is_pmus_json, read_pmus_json },   { is_arm_json, read_arm_json },
	{ is_intel_json, read_intel_json },
};

static int dispatch_json(struct reader *reader, const struct json *json)
{
	for (size_t i = 0; i < ARRAY_SIZE(json_formats); i++)
		if (json_formats[i].claims(json->root))
			return json_formats[i].read(reader, json);
	return diag_error(
		reader->ctx, json_loc(json, json->root),
		"this JSON is no event list (an array of events, or Intel's or Arm's file), IMC catalog or PMU description");
}

static int read_json(struct reader *reader, const char *path, const char *text)
{
	struct json json;
	int err = json_parse(&json, reader->ctx, path, text);

	if (!err)
		err = dispatch_json(reader, &json);
	json_free(&json);
	return err;
}

static int read_content(struct reader *reader, const char *path, struct bytes content)
{
	const char *text;
	char first;

	if (is_partition(content))
		return read_partition(reader, path, content);
	if ((content.size >= sizeof(fdt32_t) && fdt_magic(content.data) == FDT_MAGIC) ||
	    text_ends_nocase(path, ".dtb") || text_ends_nocase(path, ".dtbo"))
		return read_dtb(reader, path, content, NULL, 0);
	text = file_decode(reader->ctx, path, content);
	if (!text)
		return -1;
	first = text[strspn(text, SPACES)];
	if (text_ends_nocase(path, ".json") || first == '[' || first == '{')
		return read_json(reader, path, text);
	if (text_ends_nocase(path, ".dts") || text_ends_nocase(path, ".dtso") ||
	    strstr(text, "/dts-v1/"))
		return read_dts(reader, path, text);
	return read_legacy(reader, path, text);
}

/* The file's bytes are freed at once; readers copy what they keep. */
static int read_file(struct reader *reader, const char *path)
{
	struct arena scratch = {};
	struct bytes content;
	int err = file_read(&(struct ctx){ &scratch, reader->ctx->diag }, path, LIMIT_FILE_BYTES,
			    &content);

	if (!err)
		err = read_content(reader, path, content);
	arena_free(&scratch);
	return err;
}

/* NAME.scale and its like are read with NAME. */
static bool belongs_to_event(struct ctx *ctx, const char *path)
{
	const size_t suffix = name_attribute_length(path_base(path));

	if (!suffix)
		return false;
	if (!path_exists(arena_copy(ctx->arena, path, strlen(path) - suffix)))
		diag_finding(
			ctx, CHECK_INCOMPLETE, (struct loc){ path, 1 },
			"left out: the name ends in %s, and there is no event file that it describes",
			path + strlen(path) - suffix);
	return true;
}

/* An event may be named "type" too, but its file holds no bare number. */
static bool has_type(struct arena *arena, const char *dir)
{
	struct diag silent = { .holding = true };
	const char *text = NULL;

	file_read_value(&(struct ctx){ arena, &silent }, dir, "type", &text);
	arena_free(&silent.arena);
	return text && text_only(text, DIGITS);
}

static bool is_sysfs_pmu(struct arena *arena, const char *dir)
{
	return has_type(arena, dir) || path_is_dir(path_join(arena, dir, "events"));
}

/* The PMU that a folder of events is named for, or NULL. */
static const char *pmu_of_dir(struct arena *arena, const char *dir)
{
	const char *real = path_real(arena, dir), *name;

	/* Instances may share events/ through a link, which must not lead to another's name. */
	if (!strcmp(path_base(dir), "events"))
		real = path_real(arena, path_dir(arena, dir));
	else if (real && !strcmp(path_base(real), "events"))
		real = path_dir(arena, real);
	if (!real)
		return NULL;
	name = path_base(real);
	if (has_type(arena, real))
		return name;
	name = text_lower(arena, name);
	return pmu_name_is_imc(name) || text_starts(name, "uncore_") || !strcmp(name, "cpu_core") ||
			       !strcmp(name, "cpu_atom") || !strcmp(name, "cpu_lowpower") ?
		       name :
		       NULL;
}

static int read_dir(struct reader *reader, const char *path, bool top);

static int read_pmu_dir(struct reader *reader, const char *path, const char *pmu)
{
	struct arena *arena = reader->ctx->arena;
	struct reader inner = *reader;

	inner.pmu = pmu;
	if (is_sysfs_pmu(arena, path)) {
		path = path_join(arena, path, "events");
		if (!path_exists(path))
			return 0;
	}
	return read_dir(&inner, path, false);
}

static int read_subdir(struct reader *reader, const struct dir_entry *entry, bool top)
{
	struct reader inner = *reader;

	if (!top)
		return diag_error(
			reader->ctx, IN_FILE(entry->path),
			"a folder among a PMU's events; name one model's folder, or add a mapfile.csv");
	if (strcmp(entry->name, "sys") != 0)
		return read_pmu_dir(reader, entry->path,
				    is_sysfs_pmu(reader->ctx->arena, entry->path) ?
					    entry->name :
					    text_lower(reader->ctx->arena, entry->name));
	return reader->in_collection ? 0 : read_dir(&inner, entry->path, false);
}

static int read_dir(struct reader *reader, const char *path, bool top)
{
	struct dir_entries entries;
	int err = dir_list(reader->ctx, path, &entries);

	vec_each(entry, &entries) {
		if (name_is_clutter(entry->name))
			continue;
		if (entry->is_dir)
			err |= read_subdir(reader, entry, top);
		else if (!belongs_to_event(reader->ctx, entry->path))
			err |= read_file(reader, entry->path);
		if (err && reader->list->events.n == LIMIT_EVENTS)
			break;
	}
	return err;
}

int read_path(struct reader *reader, const char *path)
{
	struct arena *arena = reader->ctx->arena;
	const char *devices = path_join(arena, path, PMU_DEVICES);
	const bool is_dir = path_is_dir(path);
	const char *pmu = NULL;
	struct reader inner = *reader;

	if (is_dir && path_is_dir(devices))
		return read_dir(reader, devices, true);
	if (is_dir && is_dt_dir(arena, path))
		return read_dt_dir(reader, path);
	if (!reader->in_collection)
		pmu = pmu_of_dir(arena, is_dir ? path : path_dir(arena, path));
	if (is_dir && pmu)
		return read_pmu_dir(reader, path, pmu);
	if (pmu)
		inner.pmu = pmu;
	if (is_dir)
		return read_dir(&inner, path, true);
	return read_file(&inner, path);
}
