// SPDX-License-Identifier: GPL-2.0-only
/* Checks that Python reads a file as the JSON that jevents.py expects. */
#include "review/kernel.h"

static void check_encoding(struct ctx *ctx, const struct input *input)
{
	if (strlen(input->text) != input->content.size ||
	    memcmp(input->text, input->content.data, input->content.size) != 0)
		diag_finding(
			ctx, CHECK_PERF_BUILD, ((struct loc){ input->path, 1 }),
			"jevents.py stops at this file: it must be UTF-8 with no byte-order mark");
}

/* A newline does not count. glibc has a fast search only for sets of up to 16 characters. */
static bool has_controls(const char *text)
{
	return strpbrk(text, "\1\2\3\4\5\6\7\10\t\13\14\r\16\17\20") ||
	       strpbrk(text, "\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37");
}

/* cJSON takes a control character anywhere. Python takes only white space, between values. */
static void check_controls(struct ctx *ctx, const struct input *input)
{
	struct loc loc = { input->path, 1 };
	bool in_string = false;

	if (!has_controls(input->text))
		return;
	for (const char *c = input->text; *c; c++) {
		if (in_string && *c == '\\')
			c++;
		else if (*c == '"')
			in_string = !in_string;
		else if (*c == '\n')
			loc.line++;
		else if ((uint8_t)*c < ' ' && (in_string || !strchr(SPACES, *c)))
			diag_finding(ctx, CHECK_PERF_BUILD, loc, "jevents.py stops at a raw %s%s",
				     *c == '\t' ? "tab" : "control character",
				     in_string ? " in a string" : "");
	}
}

/* jevents.py copies a group's name and description into C strings and a comment, unchanged. */
static void check_groups(struct ctx *ctx, const struct json *json)
{
	if (!cJSON_IsObject(json->root) && (!cJSON_IsArray(json->root) || json->root->child)) {
		diag_finding(
			ctx, CHECK_PERF_BUILD, json_loc(json, json->root),
			"jevents.py stops at this file: it must be an object, from each group to its description");
		return;
	}
	json_each(item, json->root) {
		if (strlen(item->string) < 2 || strpbrk(item->string, "\"\\\n\r"))
			diag_finding(
				ctx, CHECK_PERF_BUILD, json_loc(json, item),
				"perf's build stops at the group \"%s\": a name needs two characters, and no quote or backslash",
				item->string);
		else if (!cJSON_IsString(item) || json_was_literal(item))
			diag_finding(ctx, CHECK_JEVENTS, json_loc(json, item),
				     "jevents.py needs the value of \"%s\" in quotes",
				     item->string);
		else if (strstr(item->valuestring, "*/"))
			diag_finding(
				ctx, CHECK_PERF_BUILD, json_loc(json, item),
				"perf does not compile: jevents.py puts this in a C comment, which its \"*/\" ends");
		else
			kernel_check_c_text(ctx, json, item, "\"\n\r");
	}
}

void kernel_check_file(struct kernel_file *file, const struct input *input)
{
	struct ctx ctx = { &file->said.arena, &file->said };
	const struct json *json = &input->json;

	if (!json->root)
		return;
	check_encoding(&ctx, input);
	check_controls(&ctx, input);
	/* At the top of an architecture, every file is taken for standard events. */
	if (kernel_has_groups(file->path) &&
	    strcmp(path_dir(ctx.arena, file->path), file->arch->path) != 0) {
		check_groups(&ctx, json);
		return;
	}
	if (!cJSON_IsArray(json->root)) {
		diag_finding(&ctx, CHECK_PERF_BUILD, json_loc(json, json->root),
			     "jevents.py stops at this file: it must be an array of objects");
		return;
	}
	json_each(object, json->root) {
		if (cJSON_IsObject(object))
			kernel_check_entry(&ctx, file, json, object);
		else
			diag_finding(&ctx, CHECK_PERF_BUILD, json_loc(json, object),
				     "jevents.py stops at an entry that is no object");
	}
}
