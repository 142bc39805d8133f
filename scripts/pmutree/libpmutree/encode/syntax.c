// SPDX-License-Identifier: LGPL-2.1-only
#include "encode/syntax.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>

#include "util/text.h"

#define MOST_PRECISE 3
#define LONGEST_EVENT 4096
#define FORMULA_MODIFIERS "ukhHGI"

/* These tell perf how to label or add up the counts, and are no part of an attr. */
static const char *const reporting_terms[] = { "name", "metric-id", "percore" };

bool syntax_raw_config(const char *word, uint64_t *config)
{
	const char *digits = word + (text_starts(word, "r0x") ? 3 : 1);

	if (*word != 'r' || !text_only(digits, HEX_DIGITS) || strlen(digits) > 16)
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

static int check_modifiers(struct ctx *ctx, const char *text, enum dialect dialect)
{
	if (dialect == DIALECT_FORMULA) {
		if (!text_only(text, FORMULA_MODIFIERS) && strcmp(text, "R") != 0)
			return diag_refuse(ctx, EINVAL, "\"%s\" is no modifier for counting", text);
		return 0;
	}
	if (strchr(text, 'R'))
		return diag_refuse(
			ctx, EINVAL,
			"the modifier R asks for a latency that perf gets by sampling, not for an event");
	/* A colon is left where a group's modifiers follow those of a breakpoint or tracepoint. */
	if (!text_only(text, EVENT_MODIFIERS ":"))
		return diag_refuse(ctx, EINVAL,
				   "\"%s\" is not made of the modifiers " EVENT_MODIFIERS, text);
	return 0;
}

int syntax_modifiers(struct ctx *ctx, const char *text, struct syntax *syntax)
{
	size_t precise = 0;

	if (!*text)
		return 0;
	if (check_modifiers(ctx, text, syntax->dialect))
		return -1;
	for (const char *c = text; *c; c++)
		precise += *c == 'p';
	if (precise > MOST_PRECISE)
		return diag_refuse(ctx, EINVAL, "the modifier p can be given at most %d times",
				   MOST_PRECISE);
	syntax->modifiers = (struct modifiers){
		.user = strchr(text, 'u'),
		.kernel = strchr(text, 'k'),
		.hypervisor = strchr(text, 'h'),
		.guest = strchr(text, 'G'),
		.host = strchr(text, 'H'),
		.non_idle = strchr(text, 'I'),
		.pinned = strchr(text, 'D'),
		.exclusive = strchr(text, 'e'),
		.precise = strchr(text, 'P') ? MOST_PRECISE : (uint8_t)precise,
		.letters = text,
	};
	return 0;
}

static int parse_item(struct ctx *ctx, const char *text, struct syntax *syntax)
{
	char *item = arena_strdup(ctx->arena, text);
	const char *name = text_trim(strsep(&item, "=")), *value = item ? text_trim(item) : NULL;
	struct term term = { text_lower(ctx->arena, name) };

	if (value && !strcmp(term.name, "name"))
		syntax->label = *value == '\'' ?
					arena_copy(ctx->arena, value + 1, strcspn(value + 1, "'")) :
					value;
	for (size_t i = 0; i < ARRAY_SIZE(reporting_terms); i++)
		if (!strcmp(term.name, reporting_terms[i]))
			return 0;
	if (!*name)
		return diag_refuse(ctx, EINVAL, "a term has no name");
	if (!value) {
		vec_push(ctx->arena, &syntax->words, name);
		return 0;
	}
	if (syntax->dialect == DIALECT_FORMULA && !strcmp(term.name, "cpu")) {
		syntax->cpus = value;
		return 0;
	}
	if (text_to_number(value, &term.value)) {
		if (syntax->replaces && terms_find(&syntax->terms, term.name) &&
		    terms_value(&syntax->terms, term.name) != term.value)
			return diag_refuse(ctx, EINVAL, "%s is given twice, with two values", name);
		if (!strcmp(term.name, "period"))
			syntax->period = term.value;
		else
			vec_push(ctx->arena, &syntax->terms, term);
		return 0;
	}
	/* "event=NAME" is another way to name an alias. */
	if (!strcmp(term.name, "event") && term_name_valid(value) &&
	    !text_only(value, HEX_DIGITS)) {
		vec_push(ctx->arena, &syntax->words, value);
		return 0;
	}
	return diag_refuse(ctx, EINVAL, "%s \"%s\" %s", name, value, text_number_fault(value));
}

static int parse_slashes(struct ctx *ctx, const struct scanned_event *event, struct syntax *syntax)
{
	syntax->kind = SYNTAX_SLASHES;
	if (!event->tail)
		return diag_refuse(ctx, EINVAL, "the terms need a closing '/'");
	vec_each(item, &event->items)
		if (parse_item(ctx, *item, syntax))
			return -1;
	return syntax_modifiers(ctx, event->tail + (*event->tail == ':'), syntax);
}

static int parse_breakpoint(struct ctx *ctx, char *rest, struct syntax *syntax)
{
	char *length = strsep(&rest, ":");
	const char *address = strsep(&length, "/"), *access = "rw";

	syntax->kind = SYNTAX_BREAKPOINT;
	if (!text_to_number(address, &syntax->address))
		return diag_refuse(ctx, EINVAL, "the address \"%s\" %s", address,
				   text_number_fault(address));
	if (length && !text_to_number(length, &syntax->length))
		return diag_refuse(ctx, EINVAL, "the length \"%s\" %s", length,
				   text_number_fault(length));
	if (rest && *rest && strspn(rest, "rwx") == strcspn(rest, ":"))
		access = strsep(&rest, ":");
	syntax->access = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
			 (strchr(access, 'w') ? HW_BREAKPOINT_W : 0) |
			 (strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
	if (!syntax->length)
		syntax->length =
			syntax->access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	return syntax_modifiers(ctx, rest ? rest : "", syntax);
}

/* What follows the colon is modifiers if it can be, as in perf. */
static int parse_colon(struct ctx *ctx, const char *rest, struct syntax *syntax)
{
	syntax->after_colon = rest;
	if (!*rest || text_only(rest, EVENT_MODIFIERS) || syntax->dialect == DIALECT_FORMULA)
		return syntax_modifiers(ctx, rest, syntax);
	syntax->kind = SYNTAX_COLONS;
	return 0;
}

const char *syntax_with_slashes(struct arena *arena, const char *name)
{
	char *text = arena_strdup(arena, name);

	for (char *at = text; (at = strchr(at, '@'));)
		*at = '/';
	return text;
}

/* Rewrites the forms that only a dialect has as perf's -e takes them. */
static const char *in_plain_syntax(struct arena *arena, const char *text, enum dialect dialect)
{
	const char *bracket = strstr(text, " ["), *colon;

	if (dialect == DIALECT_FORMULA)
		return syntax_with_slashes(arena, text);
	if (dialect == DIALECT_USER)
		return text;
	if (bracket)
		text = arena_printf(arena, "%.*s/%.*s/", (int)strcspn(bracket + 2, "]"),
				    bracket + 2, (int)(bracket - text), text);
	colon = strchr(text, ':');
	if (!colon || !text_ends(text, "/"))
		return text;
	return arena_printf(arena, "%.*s/%.*s", (int)(colon - text), text, (int)strlen(colon) - 2,
			    colon + 1);
}

int syntax_parse(struct ctx *ctx, const char *text, enum dialect dialect, struct syntax *syntax)
{
	const struct scanned_event *event;
	struct scanned_list list;

	*syntax = (struct syntax){ dialect, .replaces = dialect == DIALECT_FORMULA };
	if (strnlen(text, LONGEST_EVENT) == LONGEST_EVENT)
		return diag_refuse(ctx, EINVAL, "the event is longer than the limit of %d bytes",
				   LONGEST_EVENT - 1);
	list = scan_events(ctx->arena, in_plain_syntax(ctx->arena, text, dialect));
	event = list.events.v;
	if (list.events.n > 1 || list.has_bad_group || (list.events.n && event->group))
		return diag_refuse(ctx, EINVAL, "give one event at a time, not a list or a group");
	if (!list.events.n || !*event->head)
		return diag_refuse(ctx, EINVAL, "the event has no name");
	syntax->name = event->head;
	if (event->has_slashes)
		return parse_slashes(ctx, event, syntax);
	if (!event->tail)
		return 0;
	if (!strcmp(event->head, BREAKPOINT_HEAD) && dialect != DIALECT_FORMULA)
		return parse_breakpoint(ctx, arena_strdup(ctx->arena, event->tail), syntax);
	return parse_colon(ctx, event->tail, syntax);
}
