// SPDX-License-Identifier: LGPL-2.1-only
/* Reads mapfile.csv, with Linux's four columns or Intel's seven. */
#include <errno.h>

#include "model/list.h"
#include "pmu/cpuid.h"
#include "source/source.h"
#include "util/file.h"
#include "util/text.h"

enum column {
	COLUMN_PATTERN,
	COLUMN_VERSION,
	COLUMN_PATH,
	COLUMN_TYPE,
	NR_COLUMNS
};

#define INTEL_ROLE_COLUMN 6

static const struct {
	const char *glob;
	enum row_kind kind;
} row_types[] = {
	{ "core", ROW_CORE },	      { "hybridcore", ROW_HYBRID },
	{ "uncore*", ROW_UNCORE },    { "imc", ROW_IMC },
	{ "pmus", ROW_PMUS },	      { "newest", ROW_NEWEST },
	{ "offcore", ROW_NO_EVENTS }, { "fp_arith_inst", ROW_NO_EVENTS },
	{ "metrics", ROW_METRICS },   { "retire?latency", ROW_METRICS },
};

enum row_kind row_kind_of(const char *type)
{
	for (size_t i = 0; i < ARRAY_SIZE(row_types); i++)
		if (text_glob(row_types[i].glob, type))
			return row_types[i].kind;
	return ROW_UNKNOWN;
}

struct mapfile {
	struct ctx *ctx;
	const char *root, *arch;
	struct loc loc;
	/* The numbers of these columns in the header, or 0 for a column that is absent. */
	size_t role_column, model_column;
};

/* Unquotes a field in place. Returns the text after it, or NULL if the quote is not closed. */
static char *unquote(char *field)
{
	char *from = field + 1, *to = field;

	while (*from && (*from != '"' || from[1] == '"')) {
		from += *from == '"';
		*to++ = *from++;
	}
	if (!*from)
		return NULL;
	*to = '\0';
	return from + 1 + strspn(from + 1, SPACES);
}

static int split(struct mapfile *map, char *line, struct strings *fields)
{
	while (line) {
		char *field = line + strspn(line, SPACES);

		line = *field == '"' ? unquote(field) : field;
		if (!line || (line != field && *line && *line != ','))
			return diag_invalid(map->ctx, CHECK_MAPFILE_INVALID, map->loc,
					    "a quoted field must end in a quote and a comma");
		strsep(&line, ",");
		vec_push(map->ctx->arena, fields, text_trim(field));
	}
	while (fields->n && !*fields->v[fields->n - 1])
		fields->n--;
	return 0;
}

static void read_header(struct mapfile *map, const struct strings *fields)
{
	map->role_column = 0;
	for (size_t i = NR_COLUMNS; i < fields->n; i++) {
		if (text_glob("Core?Role?Name", fields->v[i]))
			map->role_column = i;
		else if (text_glob("Model", fields->v[i]))
			map->model_column = i;
	}
}

static const char *optional_field(const struct strings *fields, size_t column)
{
	return column && column < fields->n && *fields->v[column] ? fields->v[column] : NULL;
}

/* Paths stay inside the collection, and models name the folders that --all writes. */
static int check_path(struct mapfile *map, const char *what, const char *path)
{
	char *rest = arena_strdup(map->ctx->arena, path);

	for (const char *part; (part = strsep(&rest, "/"));)
		if (name_fault(part))
			return diag_invalid(map->ctx, CHECK_MAPFILE_INVALID, map->loc,
					    "the %s \"%s\" has a part that %s", what, path,
					    name_fault(part));
	return 0;
}

static int read_path_and_model(struct mapfile *map, const struct strings *fields, struct row *row)
{
	struct arena *arena = map->ctx->arena;
	char *path = arena_strdup(arena, fields->v[COLUMN_PATH]);
	const bool from_root = *path == '/';

	path += from_root ? 1 : text_starts(path, "./") ? 2 : 0;
	if (text_ends(path, "/"))
		path[strlen(path) - 1] = '\0';
	row->path = path_join(arena, map->root, path);
	row->model = optional_field(fields, map->model_column);
	/* Intel's paths start with the platform: /SPR/events/sapphirerapids_core.json. */
	if (!row->model && from_root && strchr(path, '/'))
		row->model = arena_copy(arena, path, strcspn(path, "/"));
	if (!row->model && (text_glob("*.json", path) || text_glob("*.dts", path)))
		row->model = arena_copy(arena, path, (size_t)(strrchr(path, '.') - path));
	if (!row->model)
		row->model = path;
	if (check_path(map, "path", path) || check_path(map, "model", row->model))
		return -1;
	return 0;
}

static int read_row(struct mapfile *map, const struct strings *fields, struct row *row)
{
	struct ctx *ctx = map->ctx;
	const char *fault, *sample;

	if (fields->n < NR_COLUMNS)
		return diag_invalid(
			ctx, CHECK_MAPFILE_INVALID, map->loc,
			"a row needs four fields with commas between them%s: CPU id, version, path and type",
			strpbrk(fields->v[0], ";\t") ? ", not semicolons or tabs" : "");
	*row = (struct row){ .kind = row_kind_of(fields->v[COLUMN_TYPE]),
			     .pattern = fields->v[COLUMN_PATTERN],
			     .type = fields->v[COLUMN_TYPE],
			     .role = optional_field(fields, map->role_column),
			     .arch = map->arch,
			     .root = map->root,
			     .loc = map->loc };
	fault = *row->pattern ? pattern_fault(ctx->arena, row->pattern) : "is empty";
	if (fault)
		return diag_invalid(ctx, CHECK_MAPFILE_INVALID, map->loc, "the CPU id \"%s\" %s",
				    row->pattern, fault);
	if (!strcmp(row->pattern, "-"))
		row->pattern = NULL;
	sample =
		!row->arch && row->pattern ? pattern_sample(ctx->arena, row->pattern, false) : NULL;
	if (sample)
		row->arch = cpuid_arch(sample);
	return read_path_and_model(map, fields, row);
}

static int read_line(struct mapfile *map, char *line, struct rows *rows)
{
	struct strings fields = {};
	struct row row;

	if (line[strspn(line, SPACES)] == '#')
		return 0;
	if (split(map, line, &fields))
		return -1;
	if (!fields.n || *fields.v[0] == '#')
		return 0;
	if (text_glob("Family?model", fields.v[0]) ||
	    (fields.n >= NR_COLUMNS && text_glob("Event*Type", fields.v[COLUMN_TYPE]))) {
		read_header(map, &fields);
		return 0;
	}
	if (read_row(map, &fields, &row))
		return -1;
	vec_push(map->ctx->arena, rows, row);
	return 0;
}

int mapfile_parse(struct ctx *ctx, const char *path, char *text, struct rows *rows)
{
	struct mapfile map = { .ctx = ctx,
			       .root = path_dir(ctx->arena, path),
			       .loc = IN_FILE(path),
			       .role_column = INTEL_ROLE_COLUMN };
	const char *real = path_real(ctx->arena, map.root);
	/* Lines end in CR alone only where there is no LF at all. */
	const char *newline = strchr(text, '\n') ? "\n" : "\r";
	int err = 0;

	if (real && arch_known(path_base(real)))
		map.arch = path_base(real);
	for (char *line; (line = strsep(&text, newline));) {
		map.loc.line++;
		err |= read_line(&map, line, rows);
	}
	return err;
}

int row_require(struct ctx *ctx, const struct row *row)
{
	return path_exists(row->path) ?
		       0 :
		       diag_invalid(ctx, CHECK_MAPFILE_MISSING, row->loc, "cannot read %s: %s",
				    row->path, strerror(errno));
}
