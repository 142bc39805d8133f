// SPDX-License-Identifier: GPL-2.0-only
/* Reads device-tree source through dtc: once for the blob, and again for each node's line. */
#include "fdt/dtc.h"
#include "fdt/formats.h"

struct source_lines {
	struct loc *v;
	size_t n, cap;
};

/* Annotated source opens a node with: name { / * FILE:12:2-20:3 * /, at the end of the line. */
static void note_node(struct arena *arena, const char *path, char *line, struct source_lines *lines)
{
	struct loc loc = IN_FILE(path);
	char *brace = strchr(line, '{'), *colon;

	if (!brace || memchr(line, '=', (size_t)(brace - line)))
		return;
	colon = strchr(brace, ':');
	if (colon && text_starts(brace, "{ /* ")) {
		*colon = '\0';
		if (strcmp(brace + strlen("{ /* "), "<stdin>") != 0)
			loc.file = arena_strdup(arena, brace + strlen("{ /* "));
		loc.line = (uint32_t)strtoul(colon + 1, NULL, 10);
	}
	vec_push(arena, lines, loc);
}

/* The blob is in @scratch. */
static int compile(struct ctx *ctx, struct arena *scratch, const char *path, const char *text,
		   struct bytes *blob, struct source_lines *lines)
{
	struct ctx inner = { scratch, ctx->diag };
	const char *dir = path_dir(scratch, path);
	const char *const to_blob[] = { "-i", dir, "-I", "dts", "-O", "dtb", "-", NULL };
	const char *const to_source[] = {
		"-i", dir, "-I", "dts", "-O", "dts", "-T", "-T", "-", NULL
	};
	struct bytes source;

	if (dtc_run(&inner, path, to_blob, text, blob) ||
	    dtc_run(&inner, path, to_source, text, &source))
		return -1;
	for (char *line; (line = strsep(&source.data, "\n"));)
		note_node(ctx->arena, path, line, lines);
	return 0;
}

int read_dts(struct reader *reader, const struct input *input)
{
	struct source_lines lines = {};
	struct arena scratch = {};
	struct bytes blob;
	int err = compile(reader->ctx, &scratch, input->path, input->text, &blob, &lines);

	if (!err)
		err = dtb_unflatten(reader, input->path, blob, lines.v, lines.n);
	arena_free(&scratch);
	return err;
}

struct dt_node *dts_tree(struct ctx *ctx, const char *path, const char *text)
{
	struct source_lines lines = {};
	struct bytes blob;

	if (compile(ctx, ctx->arena, path, text, &blob, &lines))
		return NULL;
	return dtb_tree(ctx, path, blob, lines.v, lines.n);
}
