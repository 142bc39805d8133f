// SPDX-License-Identifier: GPL-2.0-only
#include "firmware/riscv/node.h"

#define NODE_NAME "pmu"
#define MOST_CELLS 5

struct table_row {
	uint32_t cells[MOST_CELLS];
	const char *remark;
};

struct cell_table {
	const char *name;
	size_t width;
	VEC(struct table_row) rows;
};

struct cell_tables {
	struct cell_table v[3];
};

static struct cell_tables tables_of(struct arena *arena, const struct riscv_node *node)
{
	struct cell_tables all = {
		{ { RISCV_SELECTORS, 3 }, { RISCV_RANGES, 3 }, { RISCV_RAW_ROWS, MOST_CELLS } }
	};

	vec_each(row, &node->selectors)
		vec_push(arena, &all.v[0].rows,
			 (struct table_row){
				 { row->index, (uint32_t)(row->value >> 32), (uint32_t)row->value },
				 row->remark });
	vec_each(row, &node->ranges)
		vec_push(arena, &all.v[1].rows,
			 (struct table_row){ { row->first, row->last, row->counters },
					     row->remark });
	vec_each(row, &node->raw_rows)
		vec_push(arena, &all.v[2].rows,
			 (struct table_row){ { (uint32_t)(row->match >> 32), (uint32_t)row->match,
					       (uint32_t)(row->mask >> 32), (uint32_t)row->mask,
					       row->counters },
					     row->remark });
	return all;
}

struct dt_node *riscv_to_tree(struct arena *arena, const struct riscv_node *node)
{
	const struct cell_tables all = tables_of(arena, node);
	struct dt_node *tree = dt_add_node(arena, NULL, NODE_NAME, NOWHERE);

	dt_set_string(arena, tree, "compatible", RISCV_COMPATIBLE);
	for (const struct cell_table *table = all.v; table < all.v + ARRAY_SIZE(all.v); table++) {
		VEC(uint32_t) cells = {};

		vec_each(row, &table->rows)
			for (size_t i = 0; i < table->width; i++)
				vec_push(arena, &cells, row->cells[i]);
		if (cells.n)
			dt_set_cells(arena, tree, table->name, cells.v, cells.n);
	}
	return tree;
}

/* A remark has the names of events, which must not end their comment. */
static void put_remark(FILE *out, const char *remark)
{
	fputs("\t\t\t/* ", out);
	for (const char *c = remark; *c; c++)
		putc(strchr(NAME_CHARACTERS " :|,", *c) ? *c : '?', out);
	fputs(" */\n", out);
}

static void put_matrix(FILE *out, const struct cell_table *table)
{
	if (table->rows.n)
		fprintf(out, "\t\t%s =\n", table->name);
	vec_each(row, &table->rows) {
		put_remark(out, row->remark);
		for (size_t i = 0; i < table->width; i++)
			fprintf(out, "%s0x%" PRIx32, i ? " " : "\t\t\t<", row->cells[i]);
		fputs(row + 1 < table->rows.v + table->rows.n ? ">,\n" : ">;\n", out);
	}
}

struct bytes riscv_to_source(struct arena *arena, const struct riscv_node *node, bool is_overlay)
{
	const struct cell_tables all = tables_of(arena, node);
	struct memfile file;
	FILE *out = memfile_open(&file);

	fprintf(out,
		"/dts-v1/;\n%s {\n\t" NODE_NAME " {\n\t\tcompatible = \"" RISCV_COMPATIBLE "\";\n",
		is_overlay ? "/plugin/;\n\n&{/}" : "\n/");
	for (size_t i = 0; i < ARRAY_SIZE(all.v); i++)
		put_matrix(out, &all.v[i]);
	fputs("\t};\n};\n", out);
	return memfile_close(arena, &file);
}
