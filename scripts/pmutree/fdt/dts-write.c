// SPDX-License-Identifier: GPL-2.0-only
/* Writes an IMC catalog as source. dtc could print a blob, but not with labels for the lists. */
#include <ctype.h>

#include "fdt/formats.h"

struct printer {
	struct arena *arena;
	FILE *out;
	/* From a list's name to its label. */
	struct map labels;
};

static void label_lists(struct printer *printer, struct dt_node *catalog)
{
	struct arena *arena = printer->arena;
	struct dt_nodes nodes = {};
	struct map taken = {};

	dt_flatten(arena, catalog, &nodes);
	vec_each(node, &nodes) {
		const struct dt_node *list = (*node)->events;
		char *base, *label;

		if (!list || map_get(&printer->labels, list->name))
			continue;
		/* The prefix keeps an overlay's labels apart from its base's. */
		label = base = arena_printf(arena, "imc_%s", list->name);
		for (char *c = base; *c; c++)
			*c = isalnum((uint8_t)*c) ? *c : '_';
		for (uint32_t n = 2; !map_add(arena, &taken, label); n++)
			label = arena_printf(arena, "%s_%" PRIu32, base, n);
		*map_slot(arena, &printer->labels, list->name) = label;
	}
}

static void put_tabs(FILE *out, uint32_t depth)
{
	while (depth--)
		putc('\t', out);
}

static void put_string(FILE *out, const char *text)
{
	fprintf(out, "\"");
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fprintf(out, "\\%c", *text);
		else if (isprint((uint8_t)*text))
			fprintf(out, "%c", *text);
		else
			fprintf(out, "\\x%02x", (uint8_t)*text);
	}
	fprintf(out, "\"");
}

static void put_value(FILE *out, const struct dt_property *property)
{
	if (!strcmp(property->name, "events")) {
		/* A dangling phandle becomes 0, or it could match a list that dtc numbers. */
		fprintf(out, "<0x0>");
	} else if (dt_is_text(property)) {
		put_string(out, property->data);
	} else if (property->size % sizeof(uint32_t)) {
		for (size_t i = 0; i < property->size; i++)
			fprintf(out, "%s%02x", i ? " " : "[", (uint8_t)property->data[i]);
		fprintf(out, "]");
	} else {
		for (size_t i = 0; i < property->size / sizeof(uint32_t); i++)
			fprintf(out, "%s0x%" PRIx32, i ? " " : "<", dt_cell(property, i));
		fprintf(out, ">");
	}
}

static void put_node(struct printer *printer, const struct dt_node *node, const char *name,
		     uint32_t depth, uint32_t list_depth)
{
	const char *label = depth == list_depth ? map_get(&printer->labels, node->name) : NULL;
	FILE *out = printer->out;

	put_tabs(out, depth);
	fprintf(out, "%s%s%s {\n", label ? label : "", label ? ": " : "", name);
	vec_each(property, &node->properties) {
		put_tabs(out, depth + 1);
		fprintf(out, "%s%s", property->name, property->size ? " = " : "");
		if (property->size)
			put_value(out, property);
		fprintf(out, ";\n");
	}
	if (node->events) {
		put_tabs(out, depth + 1);
		fprintf(out, "events = <&%s>;\n",
			(const char *)map_get(&printer->labels, node->events->name));
	}
	vec_each(child, &node->children) {
		fprintf(out, "\n");
		put_node(printer, *child, (*child)->name, depth + 1, list_depth);
	}
	put_tabs(out, depth);
	fprintf(out, "};\n");
}

int write_dts(struct ctx *ctx, struct dt_node *catalog, struct bytes *text)
{
	struct memfile file;
	struct printer printer = { .arena = ctx->arena, .out = memfile_open(&file) };

	label_lists(&printer, catalog);
	fprintf(printer.out, "/dts-v1/;\n\n");
	put_node(&printer, catalog, "/", 0, 1);
	*text = memfile_close(ctx->arena, &file);
	return 0;
}

int write_dtso(struct ctx *ctx, struct dt_node *catalog, struct bytes *text)
{
	struct memfile file;
	struct printer printer = { .arena = ctx->arena, .out = memfile_open(&file) };

	label_lists(&printer, catalog);
	fprintf(printer.out, "/dts-v1/;\n/plugin/;\n\n&{/} {\n");
	put_node(&printer, catalog, IMC_NODE, 1, 2);
	fprintf(printer.out, "};\n");
	*text = memfile_close(ctx->arena, &file);
	return 0;
}
