// SPDX-License-Identifier: GPL-2.0-only
/*
 * Picks out the findings that a baseline lacks. Two findings are the same if they have the same
 * text for the same model, whatever their files and lines. If several are the same, the findings
 * whose source lines read alike are paired first.
 */
#include "review/check.h"

struct side {
	struct findings findings;
	/* Maps a path to a struct strings with the file's lines. */
	struct map files;
	/* For each message, true if the other side has the same finding. */
	bool *paired;
};

/* In a message, a number after one of these words is a position in a file. */
static const char *const place_words[] = { "line ", "character " };

static size_t place_length(const char *at, const char *root)
{
	const size_t word = strcspn(at, " ,");

	for (size_t i = 0; i < ARRAY_SIZE(place_words); i++)
		if (text_starts(at, place_words[i]) && strspn(at + strlen(place_words[i]), DIGITS))
			return strlen(place_words[i]) + strspn(at + strlen(place_words[i]), DIGITS);
	/* A syntax error ends by quoting the text at its position, which may have moved. */
	if (text_starts(at, "before \""))
		return strlen(at);
	if (!text_starts(at, root) || !strchr("/: ,", at[strlen(root)]))
		return 0;
	return word > strlen(root) ? word : strlen(root) + strcspn(at + strlen(root), " ,");
}

static const char *without_places(struct arena *arena, const char *text, const char *root)
{
	char *kept = arena_strdup(arena, text), *end = kept;

	for (const char *at = text; *at;) {
		const size_t length = at == text || at[-1] == ' ' ? place_length(at, root) : 0;

		if (length)
			at += length;
		else
			*end++ = *at++;
	}
	*end = '\0';
	return kept;
}

static const char *line_at(struct arena *arena, struct side *side, struct loc loc)
{
	void **slot = map_slot(arena, &side->files, loc.file ? loc.file : "");
	struct strings *lines = *slot;

	if (!lines) {
		char *rest =
			loc.line ? file_read_text(MUTED(arena), loc.file, LIMIT_FILE_BYTES) : NULL;

		*slot = lines = arena_new(arena, struct strings);
		while (rest) {
			const char *line = text_trim(strsep(&rest, "\n"));

			vec_push(arena, lines, line);
		}
	}
	return loc.line && loc.line <= lines->n ? lines->v[loc.line - 1] : "";
}

static const char *identity(struct arena *arena, struct side *side, const struct message *message,
			    bool with_line)
{
	const char *root = side->findings.root, *file = message->loc.file;
	const char *dir = file ? path_dir(arena, file) : root;
	const char *line = with_line ? line_at(arena, side, message->loc) : "";

	return arena_printf(arena, "%" PRIu32 " %s %s %.*s", message->check,
			    path_within(dir, root) && strcmp(dir, root) != 0 ? path_base(dir) : "",
			    without_places(arena, message->text, root), LIMIT_NAME, line);
}

static void pair(struct arena *arena, struct side *old, struct side *new, bool with_line)
{
	struct map waiting = {};
	struct waiter {
		size_t index;
		struct waiter *next;
	};

	for (size_t i = old->findings.diag->held.n; i--;) {
		void **slot;

		if (old->paired[i])
			continue;
		slot = map_slot(arena, &waiting,
				identity(arena, old, &old->findings.diag->held.v[i], with_line));
		*slot = arena_copy(arena, &(struct waiter){ i, *slot }, sizeof(struct waiter));
	}
	for (size_t i = 0; i < new->findings.diag->held.n; i++) {
		const struct waiter *first;
		void **slot;

		if (new->paired[i])
			continue;
		slot = map_slot(arena, &waiting,
				identity(arena, new, &new->findings.diag->held.v[i], with_line));
		first = *slot;
		if (!first)
			continue;
		old->paired[first->index] = new->paired[i] = true;
		*slot = first->next;
	}
}

static struct side side_of(struct arena *arena, struct findings findings)
{
	findings.root = path_tidy(arena, findings.root);
	return (struct side){ .findings = findings,
			      .paired = arena_zeroed(arena, findings.diag->held.n * sizeof(bool)) };
}

void baseline_subtract(struct ctx *ctx, struct findings old, struct findings new)
{
	struct side before = side_of(ctx->arena, old), after = side_of(ctx->arena, new);

	pair(ctx->arena, &before, &after, true);
	pair(ctx->arena, &before, &after, false);
	for (size_t i = 0; i < new.diag->held.n; i++) {
		const struct message *message = &new.diag->held.v[i];

		/*
		 * A file that cannot be read is unchecked, so the baseline never hides the error.
		 */
		if (!after.paired[i] || (!message->check && message->severity == SEVERITY_ERROR))
			diag_emit(ctx->diag, message);
	}
}
