// SPDX-License-Identifier: GPL-2.0-only
/* IMC catalogs as source. dtc could print a blob, but not with labels for the lists. */
#include <ctype.h>

#include "imc/catalog.h"
#include "util/text.h"
#include "write/buffer.h"
#include "write/write.h"

struct printer {
	struct buffer out;
	/* From a list's name to its label. */
	struct map labels;
};

static void label_lists(struct printer *printer, struct dt_node *catalog)
{
	struct arena *arena = printer->out.arena;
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

static void put_string(struct buffer *out, const char *text)
{
	put(out, "\"");
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			put(out, "\\%c", *text);
		else if (isprint((uint8_t)*text))
			put(out, "%c", *text);
		else
			put(out, "\\x%02x", (uint8_t)*text);
	}
	put(out, "\"");
}

static void put_value(struct buffer *out, const struct dt_property *property)
{
	if (!strcmp(property->name, "events")) {
		/* It leads nowhere, and must not come to lead to a list that dtc numbers. */
		put(out, "<0x0>");
	} else if (dt_is_text(property)) {
		put_string(out, property->data);
	} else if (property->size % sizeof(uint32_t)) {
		for (size_t i = 0; i < property->size; i++)
			put(out, "%s%02x", i ? " " : "[", (uint8_t)property->data[i]);
		put(out, "]");
	} else {
		for (size_t i = 0; i < property->size / sizeof(uint32_t); i++)
			put(out, "%s0x%" PRIx32, i ? " " : "<", dt_cell(property, i));
		put(out, ">");
	}
}

static void put_node(struct printer *printer, const struct dt_node *node, const char *name,
		     uint32_t depth, uint32_t list_depth)
{
	const char *label = depth == list_depth ? map_get(&printer->labels, node->name) : NULL;
	struct buffer *out = &printer->out;

	put_tabs(out, depth);
	put(out, "%s%s%s {\n", label ? label : "", label ? ": " : "", name);
	vec_each(property, &node->properties) {
		put_tabs(out, depth + 1);
		put(out, "%s%s", property->name, property->size ? " = " : "");
		if (property->size)
			put_value(out, property);
		put(out, ";\n");
	}
	if (node->events) {
		put_tabs(out, depth + 1);
		put(out, "events = <&%s>;\n",
		    (const char *)map_get(&printer->labels, node->events->name));
	}
	vec_each(child, &node->children) {
		put(out, "\n");
		put_node(printer, *child, (*child)->name, depth + 1, list_depth);
	}
	put_tabs(out, depth);
	put(out, "};\n");
}

int write_dts(struct ctx *ctx, struct dt_node *catalog, struct bytes *text)
{
	struct printer printer = { .out.arena = ctx->arena };

	label_lists(&printer, catalog);
	put(&printer.out, "/dts-v1/;\n\n");
	put_node(&printer, catalog, "/", 0, 1);
	*text = buffer_bytes(&printer.out);
	return 0;
}

int write_dtso(struct ctx *ctx, struct dt_node *catalog, struct bytes *text)
{
	struct printer printer = { .out.arena = ctx->arena };

	label_lists(&printer, catalog);
	put(&printer.out, "/dts-v1/;\n/plugin/;\n\n&{/} {\n");
	put_node(&printer, catalog, IMC_NODE, 1, 2);
	put(&printer.out, "};\n");
	*text = buffer_bytes(&printer.out);
	return 0;
}
