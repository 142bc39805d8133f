// SPDX-License-Identifier: LGPL-2.1-only
/* Reads the legacy format, which has a file for each event as a PMU's events/ directory does. */
#include "read/formats.h"
#include "util/text.h"

static int read_terms(struct ctx *ctx, struct event *event, const char *text)
{
	char *rest = arena_strdup(ctx->arena, text);
	struct loc loc = { event->loc.file, 0 };

	for (char *line; (line = strsep(&rest, "\n"));) {
		loc.line++;
		line = text_trim(line);
		if (!*line || *line == '#')
			continue;
		if (!event->terms.n)
			event->loc = loc;
		if (terms_parse(ctx, loc, "", line, &event->terms))
			return -1;
	}
	return event->terms.n ?
		       0 :
		       diag_invalid(ctx, CHECK_BAD_VALUE, event->loc, "there are no terms");
}

static const char *attribute_path(struct reader *reader, const char *path, const char *suffix)
{
	if (!reader->attributes || !reader->attributes->n)
		return NULL;
	return map_get(reader->attributes,
		       arena_printf(reader->ctx->arena, "%s.%s", path_base(path), suffix));
}

static int read_attribute(struct reader *reader, const char *path, const char *suffix,
			  const char **text)
{
	const char *file = attribute_path(reader, path, suffix);
	char *content = file ? file_read_text(reader->ctx, file, LIMIT_SMALL_FILE_BYTES) : NULL;

	*text = content ? text_trim(content) : NULL;
	return file && !content ? -1 : 0;
}

static int read_flag(struct reader *reader, const char *path, const char *suffix, bool *flag)
{
	const char *text;

	if (read_attribute(reader, path, suffix, &text))
		return -1;
	/* perf looks only at whether the file exists, so a "0" could mean either. */
	if (text && *text && strcmp(text, "1") != 0)
		return diag_error(reader->ctx,
				  (struct loc){ attribute_path(reader, path, suffix), 1 },
				  "expected 1; remove the file to switch it off");
	*flag = text;
	return 0;
}

int read_legacy(struct reader *reader, const struct input *input)
{
	const char *path = input->path, *text = input->text;
	struct ctx *ctx = reader->ctx;
	struct event event = { .pmu = reader->pmu,
			       .instances = reader->instances,
			       .loc = { path, 1 } };

	if (strlen(text) > LIMIT_SMALL_FILE_BYTES)
		return diag_error(
			ctx, event.loc,
			"not JSON or DTS, and larger than the limit of %d KiB for one event",
			LIMIT_SMALL_FILE_BYTES >> 10);
	event.name = text_trim(arena_strdup(ctx->arena, path_base(path)));
	reader->list->tally.trimmed += strchr(text, '#') != NULL;
	if (read_terms(ctx, &event, text))
		return -1;
	if (name_fault(event.name))
		return list_add(ctx, reader->list, &event);
	if (read_attribute(reader, path, "scale", &event.scale) ||
	    read_attribute(reader, path, "unit", &event.unit) ||
	    read_flag(reader, path, "per-pkg", &event.per_pkg) ||
	    read_flag(reader, path, "snapshot", &event.snapshot))
		return -1;
	if (text_same(event.unit, ""))
		event.unit = NULL;
	event.period = terms_value(&event.terms, "period");
	terms_remove(&event.terms, "period");
	if (!event.terms.n)
		return diag_invalid(ctx, CHECK_BAD_VALUE, event.loc,
				    "there is no term but the period");
	return list_add(ctx, reader->list, &event);
}
