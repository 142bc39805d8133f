// SPDX-License-Identifier: LGPL-2.1-only
#include "encode/scan.h"

#include "util/text.h"

#define EVENT_ENDS ",{}"

struct scanner {
	struct arena *arena;
	const char *text;
	struct scanned_list list;
	/* The next character to read in the copy, and the character that ended the last part. */
	char *at, stop;
};

/* Ends a part at the first of the @stops that is not between two of the same of the @quotes. */
static const char *cut(struct scanner *scanner, const char *stops, const char *quotes)
{
	char *start = scanner->at, *at = start, open = '\0';

	for (; *at && (open || !strchr(stops, *at)); at++) {
		if (*at == open)
			open = '\0';
		else if (!open && strchr(quotes, *at))
			open = *at;
	}
	scanner->stop = *at;
	scanner->at = at + (*at != '\0');
	*at = '\0';
	return text_trim(start);
}

static void scan_slashes(struct scanner *scanner, struct scanned_event *event)
{
	event->has_slashes = true;
	do {
		const char *item = cut(scanner, ",/", "'");

		if (*item || scanner->stop == ',')
			vec_push(scanner->arena, &event->items, item);
	} while (scanner->stop == ',');
	if (scanner->stop == '/')
		event->tail = cut(scanner, EVENT_ENDS, "'");
}

static struct scanned_event scan_event(struct scanner *scanner)
{
	const char *start = scanner->at;
	struct scanned_event event = { .head = cut(scanner, "/:" EVENT_ENDS, "'") };

	if (scanner->stop == '/') {
		scan_slashes(scanner, &event);
	} else if (scanner->stop == ':') {
		/* A tracepoint may have terms in slashes. A breakpoint's slash is never closed. */
		event.tail =
			cut(scanner, EVENT_ENDS, !strcmp(event.head, BREAKPOINT_HEAD) ? "'" : "'/");
	}
	event.text =
		text_trim(arena_copy(scanner->arena, scanner->text + (start - scanner->list.copy),
				     (size_t)(scanner->at - start) - (scanner->stop != '\0')));
	return event;
}

/* Reads what follows the closing brace, and gives those modifiers to each member. */
static void close_group(struct scanner *scanner, size_t group)
{
	const char *rest = cut(scanner, ",", "");

	scanner->list.has_bad_group |= !group || (*rest && *rest != ':');
	if (!*rest || !rest[1])
		return;
	vec_each(event, &scanner->list.events) {
		const bool ends_in_modifiers =
			event->has_slashes ||
			(event->tail && text_only(event->tail, EVENT_MODIFIERS));

		if (event->group == group)
			event->text = arena_printf(scanner->arena, "%s%s", event->text,
						   rest + ends_in_modifiers);
	}
}

struct scanned_list scan_events(struct arena *arena, const char *text)
{
	struct scanner scanner = { arena, text, .at = arena_strdup(arena, text) };
	struct scanned_list *list = &scanner.list;
	size_t groups = 0, group = 0;

	list->copy = scanner.at;
	do {
		struct scanned_event event = scan_event(&scanner);

		event.group = group;
		if (scanner.stop == '{') {
			list->has_bad_group |= group || *event.text;
			group = ++groups;
		} else if (*event.text) {
			vec_push(arena, &list->events, event);
		}
		if (scanner.stop == '}') {
			close_group(&scanner, group);
			group = 0;
		}
	} while (scanner.stop);
	list->has_bad_group |= group != 0;
	return *list;
}
