// SPDX-License-Identifier: GPL-2.0-only
/* Checks that each file of a kernel's lists reaches one of perf's tables. */
#include "review/kernel.h"

static const struct kernel_file *first_list(const struct kernel_folder *folder)
{
	vec_each(file, &folder->files)
		vec_each(entry, &(*file)->entries)
			if (entry->event || entry->metric || entry->standard)
				return *file;
	return NULL;
}

/* Returns the C name that jevents.py gives to a folder's table. */
static const char *table_of(struct arena *arena, const char *name)
{
	char *table = arena_strdup(arena, name);

	for (char *c = table; (c = strpbrk(c, "-/")); c++)
		*c = '_';
	return table;
}

static void check_files(struct ctx *ctx, const struct kernel_folder *folder)
{
	vec_each(item, &folder->files) {
		const struct kernel_file *file = *item;
		const char *name = path_base(file->path);
		const struct loc loc = { file->path, 1 };

		if (!text_ends(name, ".json") && !name_is_clutter(name) && !name_is_backup(name) &&
		    (*folder->name || text_glob("*.js*", name)))
			diag_finding(
				ctx, CHECK_JEVENTS, loc,
				"jevents.py passes over a file whose name does not end in .json");
		else if (!*folder->name || !file->entries.n)
			continue;
		else if (folder->has_others)
			diag_finding(
				ctx, CHECK_JEVENTS, loc,
				"jevents.py makes no table of a folder that has a subfolder other than sys, so this file is lost or goes to another model");
		else if (folder->has_sys && strcmp(name, "sys") > 0)
			diag_finding(
				ctx, CHECK_JEVENTS, loc,
				"jevents.py puts a file whose name comes after \"sys\" in the table of that folder");
	}
}

/* Returns the field as Python's CSV reader would, provided that the line has no quotes. */
static const char *raw_field(struct arena *arena, const char *line, uint32_t number)
{
	for (; number && line; number--)
		line = strchr(line, ',') ? strchr(line, ',') + 1 : NULL;
	return line ? arena_copy(arena, line, strcspn(line, ",\r")) : NULL;
}

static void check_line(struct ctx *ctx, const char *line, struct loc loc, const struct row *row)
{
	struct arena *arena = ctx->arena;
	const char *id = raw_field(arena, line, 0), *path = raw_field(arena, line, 2);

	if (*line == '#' || !line[strspn(line, "\r")] || *line == '"')
		return;
	if (!path)
		diag_finding(
			ctx, CHECK_PERF_BUILD, loc,
			"jevents.py stops at a line with fewer than three fields; only an empty one, or one that starts with '#', is passed over");
	else if (row && row->pattern && strcmp(id, row->pattern) != 0)
		diag_finding(ctx, CHECK_JEVENTS, loc,
			     "jevents.py keeps the spaces of \"%s\", so no CPU matches it", id);
	else if (row && *path != '"' && strcmp(path, row->model) != 0)
		diag_finding(ctx, CHECK_JEVENTS, loc,
			     "jevents.py drops this row: it has no table named \"%s\"", path);
}

static void check_mapfile(struct ctx *ctx, const struct kernel_arch *arch,
			  const struct source *source, const struct map *filled)
{
	struct arena *arena = ctx->arena;
	struct loc loc = IN_FILE(path_join(arena, arch->path, MAPFILE));
	const struct row *row = source->rows.v, *end = row + source->rows.n;
	struct bytes content;

	if (!path_exists(loc.file))
		diag_finding(ctx, CHECK_PERF_BUILD, IN_FILE(arch->path),
			     "jevents.py stops at an architecture that has no " MAPFILE);
	if (file_read(MUTED(arena), loc.file, LIMIT_MAPFILE_BYTES, &content))
		return;
	if (text_utf8_length(content.data, content.size) != content.size) {
		diag_finding(ctx, CHECK_PERF_BUILD, ((struct loc){ loc.file, 1 }),
			     "jevents.py stops at this file: it must be UTF-8");
		return;
	}
	while (row < end && !text_same(row->root, arch->path))
		row++;
	for (const char *line; (line = strsep(&content.data, "\n"));) {
		const struct row *own;

		loc.line++;
		own = row < end && row->loc.line == loc.line ? row++ : NULL;
		if (loc.line > 1)
			check_line(ctx, line, loc, own);
		if (own && path_exists(own->path) &&
		    !map_get(filled, table_of(arena, own->model)) &&
		    !path_is_dir(path_join(arena, own->path, "sys")))
			diag_finding(
				ctx, CHECK_JEVENTS, loc,
				"jevents.py drops this row: %s is no folder with events or metrics",
				own->model);
	}
}

void kernel_check_layout(struct ctx *ctx, const struct kernel_arch *arch,
			 const struct source *source)
{
	struct arena *arena = ctx->arena;
	struct map filled = {}, mapped = {};

	vec_each(row, &source->rows)
		if (row->kind != ROW_SYS && text_same(row->root, arch->path))
			map_add(arena, &mapped, table_of(arena, row->model));
	vec_each(folder, &arch->folders) {
		const struct kernel_file *first = first_list(folder);
		const char *table = table_of(arena, folder->name);

		if (arch->is_whole || *folder->name)
			check_files(ctx, folder);
		if (!first || !*folder->name)
			continue;
		if (!text_only(table, ALNUM "_") || !map_add(arena, &filled, table))
			diag_finding(
				ctx, CHECK_PERF_BUILD, IN_FILE(folder->path),
				"perf does not compile: jevents.py makes a C name of this folder's, and it is taken or has other characters than letters, digits, '-' and '_'");
		else if (!kernel_is_sys(folder) && !kernel_is_shared(arch->name) &&
			 !map_get(&mapped, table) && arch->is_whole)
			diag_finding(ctx, CHECK_MAPFILE_NO_ROW, ((struct loc){ first->path, 1 }),
				     "no row of %s leads to %s, so no CPU gets its events", MAPFILE,
				     folder->name);
	}
	if (arch->is_whole && !kernel_is_shared(arch->name))
		check_mapfile(ctx, arch, source, &filled);
}
