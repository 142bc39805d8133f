// SPDX-License-Identifier: GPL-2.0-only
/* Collections with no mapfile, in which each file names its own CPU. */
#include "formats/reader.h"
#include "source/source.h"
#include "util/text.h"

/* MIDR's "architecture" field, which Arm's five digits of implementer and part leave out. */
#define MIDR_ARCHITECTURE UINT64_C(0xf0000)

/* Firmware compares the PVR less its chip type and its minor revision. */
static struct row pvr_row(struct arena *arena, const char *path, const char *model, uint64_t pvr)
{
	return (struct row){ .kind = ROW_IMC,
			     .pattern = arena_printf(arena, "0x%04" PRIx64 ".%" PRIx64 "..",
						     pvr >> 16, pvr >> 8 & 0xf),
			     .path = path,
			     .model = model,
			     .arch = "powerpc",
			     .loc = IN_FILE(path) };
}

static int add_partition_rows(struct ctx *ctx, const char *path, struct rows *rows)
{
	struct partition_entries entries = {};
	struct arena scratch = {};
	struct bytes content;
	int err = file_read(&(struct ctx){ &scratch, ctx->diag }, path, LIMIT_FILE_BYTES, &content);

	if (!err && is_partition(content))
		err = partition_entries(ctx, path, content, &entries);
	arena_free(&scratch);
	vec_each(entry, &entries) {
		struct row row =
			pvr_row(ctx->arena, path,
				arena_printf(ctx->arena, "%06" PRIX32, entry->pvr), entry->pvr);

		row.pvr = entry->pvr;
		vec_push(ctx->arena, rows, row);
	}
	return err;
}

/* open-power/ima-catalog names a catalog for its PVR: 81E00612.4E0200.dts. */
static bool add_pvr_row(struct arena *arena, const char *path, struct rows *rows)
{
	const char *stem = path_stem(arena, path), *dot = strrchr(stem, '.');

	if (!(text_glob("*.dt[sb]", path) || text_glob("*.dt[sb]o", path) ||
	      text_glob("*.json", path)) ||
	    !dot || strlen(dot + 1) != 6 || !text_only(dot + 1, HEX_DIGITS) ||
	    !text_glob(".[4-9]????0", dot))
		return false;
	vec_push(arena, rows, pvr_row(arena, path, stem, strtoull(dot + 1, NULL, 16)));
	return true;
}

static int add_arm_row(const struct json *json, struct rows *rows)
{
	const char *architecture =
		cJSON_GetStringValue(cJSON_GetObjectItem(json->root, "architecture"));
	const cJSON *item = cJSON_GetObjectItem(json->root, "cpuid");
	struct arena *arena = json->ctx->arena;
	uint64_t id = 0;

	if (!item || cJSON_IsNull(item))
		return 0;
	if (json_number(json, item, 0xfffff, &id))
		return -1;
	vec_push(arena, rows,
		 (struct row){ .kind = ROW_CORE,
			       .pattern = arena_printf(arena, "0x%016" PRIx64,
						       id >> 12 << 24 | MIDR_ARCHITECTURE |
							       (id & 0xfff) << 4),
			       .path = json->path,
			       .model = path_stem(arena, json->path),
			       .arch = architecture && text_glob("armv[67]*", architecture) ?
					       "arm" :
					       "arm64",
			       .loc = json_loc(json, item) });
	return 0;
}

/* Sets *@is_arm. Whatever is wrong with another format's file, its reader will say. */
static int try_arm_file(struct ctx *ctx, const char *path, struct rows *rows, bool *is_arm)
{
	struct arena scratch = {};
	struct json json = {};
	struct bytes content;
	const char *text;
	int err = file_read(&(struct ctx){ &scratch, ctx->diag }, path, LIMIT_FILE_BYTES, &content);

	*is_arm = !err && (strstr(content.data, "\"cpuid\"") || strstr(content.data, "\"_type\""));
	if (*is_arm) {
		text = file_decode(ctx, path, content);
		err = text ? json_parse(&json, ctx, path, text) : -1;
		*is_arm = !err && is_arm_json(json.root);
	}
	if (*is_arm)
		err = add_arm_row(&json, rows);
	json_free(&json);
	arena_free(&scratch);
	return err;
}

int self_described_rows(struct ctx *ctx, const char *path, struct rows *rows)
{
	struct dir_entries entries = {};
	size_t arm_files = 0, others = 0;

	if (!path_is_dir(path) && !text_ends_nocase(path, ".json") &&
	    add_partition_rows(ctx, path, rows))
		return -1;
	if (!path_is_dir(path))
		vec_push(ctx->arena, &entries,
			 (struct dir_entry){ .name = path_base(path), .path = path });
	else if (dir_list(ctx, path, &entries))
		return -1;
	vec_each(entry, &entries) {
		bool is_arm;

		if (entry->is_dir || add_pvr_row(ctx->arena, entry->path, rows) ||
		    !text_ends_nocase(entry->name, ".json") ||
		    text_ends(entry->name, "schema.json"))
			continue;
		if (try_arm_file(ctx, entry->path, rows, &is_arm))
			return -1;
		arm_files += is_arm;
		others += !is_arm;
		if (others > arm_files)
			break;
	}
	/* With other lists beside them, the files are parts of one model's folder. */
	if (others)
		rows->n = 0;
	return 0;
}
