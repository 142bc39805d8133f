// SPDX-License-Identifier: LGPL-2.1-only
#include "read/formats.h"

#include "util/text.h"

static bool is_anything(UNUSED const struct input *input)
{
	return true;
}

/* Whether the file is an array whose first entry has @key and no event code. */
static bool lists_without_codes(const struct input *input, const char *key)
{
	const cJSON *first = cJSON_IsArray(input->json.root) ? input->json.root->child : NULL;

	return cJSON_IsObject(first) && cJSON_HasObjectItem(first, key) &&
	       !cJSON_HasObjectItem(first, "EventCode") &&
	       !cJSON_HasObjectItem(first, "ConfigCode");
}

static bool is_perf_list(const struct input *input)
{
	return lists_without_codes(input, "EventType") || lists_without_codes(input, "Encoding");
}

static bool is_our_output(const struct input *input)
{
	return lists_without_codes(input, "terms");
}

static bool is_html(const struct input *input)
{
	return !strncasecmp(input->text + strspn(input->text, SPACES), "<!doctype html",
			    strlen("<!doctype html"));
}

static bool is_spreadsheet(const struct input *input)
{
	return text_ends_nocase(input->path, ".tsv") ||
	       (strstr(input->text, "EventName") && strstr(input->text, "EventCode") &&
		!strchr(input->text, '=')) ||
	       strstr(input->text, "\tEventName\t");
}

const struct file_format file_formats[] = {
	{ NULL, SHAPE_FOLDER, is_dt_dir, read_device_tree, .tree_form = TREE_FOLDER },
	{ "imc-partition", SHAPE_BYTES, is_partition, read_device_tree, .tree_form = TREE_PARTITION,
	  .rows = partition_rows, .mark = PARTITION_MAGIC },
	{ "dtbo", SHAPE_BYTES, is_dtbo, read_device_tree, .tree_form = TREE_BLOB },
	{ "dtb", SHAPE_BYTES, is_dtb, read_device_tree, .tree_form = TREE_BLOB },
	{ "imc-json", SHAPE_JSON, is_imc_json, read_imc_json, .read_whole = true },
	{ NULL, SHAPE_JSON, is_pmus_json, read_pmus_json },
	{ NULL, SHAPE_JSON, is_arm_telemetry_of_no_core,
	  .unread =
		  "this file of Arm's is for a unit beside the cores, such as SME2 or CMN, and does not say which PMU counts its events" },
	{ NULL, SHAPE_JSON, is_arm_telemetry, read_arm_telemetry, .rows = arm_telemetry_rows,
	  .mark = "\"product_configuration\"" },
	{ NULL, SHAPE_JSON, is_arm_json, read_arm_json, .rows = arm_json_rows,
	  .mark = "\"events\"" },
	{ NULL, SHAPE_JSON, is_perf_list,
	  .unread =
		  "the output of 'perf list --json' is not read; use the lists in perf's source" },
	{ NULL, SHAPE_JSON, is_our_output,
	  .unread =
		  "the output of 'pmutree list --json' is not read; 'pmutree convert' writes lists" },
	{ NULL, SHAPE_JSON, is_intel_json, read_intel_json },
	{ "json", SHAPE_JSON, is_linux_json, read_linux_json, .read_whole = true },
	{ NULL, SHAPE_JSON, is_anything,
	  .unread =
		  "this JSON is no event list (an array of events, or Intel's or Arm's file), IMC catalog or PMU description" },
	{ "html", SHAPE_TEXT, is_html,
	  .unread = "a web page is not read; if this was a download, fetch the raw file" },
	{ "dtso", SHAPE_TEXT, is_dtso, read_device_tree, .tree_form = TREE_SOURCE },
	{ "dts", SHAPE_TEXT, is_dts, read_device_tree, .tree_form = TREE_SOURCE },
	{ NULL, SHAPE_TEXT, is_spreadsheet,
	  .unread =
		  "tab-separated (TSV) and CSV lists are not read; Intel has the same events as JSON" },
	{ "legacy", SHAPE_TEXT, is_anything, read_legacy, .read_whole = true },
};

const size_t nr_file_formats = ARRAY_SIZE(file_formats);

static const struct file_format *probe(enum shape shape, const struct input *input)
{
	for (size_t i = 0; i < nr_file_formats; i++)
		if (file_formats[i].shape == shape && file_formats[i].probe(input))
			return &file_formats[i];
	return NULL;
}

static int load(struct ctx *ctx, const char *path, struct input *input)
{
	*input = (struct input){ .path = path };
	return file_read(&(struct ctx){ &input->scratch, ctx->diag }, path, LIMIT_FILE_BYTES,
			 &input->content);
}

static const struct file_format *identify(struct ctx *ctx, struct input *input)
{
	const struct file_format *format = probe(SHAPE_BYTES, input);
	char first;

	if (format)
		return format;
	/* Only an alias is padded. Zeros at the end of any other file are damage. */
	if (text_same(path_base(path_dir(&input->scratch, input->path)), "events") &&
	    !text_ends_nocase(input->path, ".json"))
		input->content = file_unpadded(input->content);
	input->text = file_decode(ctx, input->path, input->content);
	if (!input->text)
		return NULL;
	first = input->text[strspn(input->text, SPACES)];
	if (!text_ends_nocase(input->path, ".json") && first != '[' && first != '{')
		return probe(SHAPE_TEXT, input);
	if (json_parse(&input->json, ctx, input->path, input->text))
		return NULL;
	input->json.number_check = CHECK_BAD_NUMBER;
	return probe(SHAPE_JSON, input);
}

const struct file_format *input_open(struct ctx *ctx, const char *path, struct input *input)
{
	if (!load(ctx, path, input))
		input->format = identify(ctx, input);
	return input->format;
}

void input_close(struct input *input)
{
	json_free(&input->json);
	arena_free(&input->scratch);
}

const struct file_format *formats_of_folder(const char *path)
{
	return probe(SHAPE_FOLDER, &(struct input){ .path = path });
}

static bool has_mark(const struct input *input)
{
	for (size_t i = 0; i < nr_file_formats; i++)
		if (file_formats[i].mark &&
		    (file_formats[i].shape == SHAPE_BYTES ?
			     text_starts(input->content.data, file_formats[i].mark) :
			     !!strstr(input->content.data, file_formats[i].mark)))
			return true;
	return false;
}

int formats_rows(struct ctx *ctx, const char *path, struct rows *rows, enum cpu_naming *naming)
{
	const struct file_format *format = NULL;
	struct input input;
	int err = load(ctx, path, &input);

	/* A small object costs little to parse, and may be no list at all. */
	if (!err && (has_mark(&input) ||
		     (*input.content.data == '{' && input.content.size < LIMIT_SMALL_FILE_BYTES))) {
		format = identify(ctx, &input);
		err = format ? 0 : -1;
	}
	*naming = format && format->rows  ? NAMES_CPUS :
		  format && !format->read ? NAMES_NOTHING :
					    NAMES_NO_CPU;
	if (*naming == NAMES_CPUS)
		err = format->rows(ctx, &input, rows);
	input_close(&input);
	return err;
}
