// SPDX-License-Identifier: LGPL-2.1-only
#include "util/diag.h"

#include <errno.h>

#include "util/text.h"

/* Messages quote the input, which may be as long as its file. */
#define MESSAGE_BYTES 1000

void diag_init(struct diag *diag, const struct check *table, size_t count)
{
	*diag = (struct diag){ .checks = table, .nr_checks = count };
	diag->severity[CHECK_NONE] = SEVERITY_ERROR;
	for (size_t i = CHECK_NONE + 1; i < count; i++)
		diag->severity[i] = table[i].elsewhere;
}

struct diag diag_holder(const struct diag *like)
{
	struct diag diag = { .checks = like->checks,
			     .nr_checks = like->nr_checks,
			     .checking = like->checking,
			     .itemizing = like->itemizing,
			     .holding = true };

	memcpy(diag.severity, like->severity, sizeof(diag.severity));
	return diag;
}

void diag_begin_checking(struct diag *diag)
{
	diag->checking = true;
	for (size_t i = CHECK_NONE + 1; i < diag->nr_checks; i++)
		diag->severity[i] = diag->checks[i].severity;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "off", "note", "warning", "error" };

	return names[severity];
}

const char *message_line(struct arena *arena, const struct diag *diag,
			 const struct message *message)
{
	const char *place = message->loc.file ? message->loc.file : "pmutree";
	const char *line;

	if (message->loc.line)
		place = arena_printf(arena, "%s:%" PRIu32, place, message->loc.line);
	line = arena_printf(arena, "%s: %s: %s", place, severity_name(message->severity),
			    message->text);
	if (message->check != CHECK_NONE)
		line = arena_printf(arena, "%s [%s]", line, diag->checks[message->check].name);
	return text_visible(arena, line);
}

void diag_emit(struct diag *diag, const struct message *message)
{
	struct message kept = *message;

	if (diag->mute)
		return;
	if (message->severity == SEVERITY_ERROR)
		++*(diag->checking && message->check ? &diag->faults : &diag->errors);
	diag->warnings += message->severity == SEVERITY_WARNING;
	if (!diag->holding) {
		diag->print(diag, message);
		return;
	}
	kept.loc.file = arena_strdup(&diag->arena, message->loc.file);
	kept.text = arena_strdup(&diag->arena, message->text);
	vec_push(&diag->arena, &diag->held, kept);
}

const char *loc_key(struct arena *arena, struct loc loc, const char *what)
{
	return arena_printf(arena, "%s:%" PRIu32 ":%s", loc.file ? loc.file : "", loc.line, what);
}

void diag_emit_once(struct ctx *ctx, struct map *said, const struct message *message)
{
	if (map_add(ctx->arena, said, loc_key(ctx->arena, message->loc, message->text)))
		diag_emit(ctx->diag, message);
}

void diag_report(struct ctx *ctx, enum severity severity, uint32_t check, struct loc loc,
		 const char *format, ...)
{
	char text[MESSAGE_BYTES];
	va_list args;

	if (severity == SEVERITY_OFF)
		return;
	va_start(args, format);
	if (vsnprintf(text, sizeof(text), format, args) >= MESSAGE_BYTES)
		memcpy(text + sizeof(text) - sizeof("..."), "...", sizeof("..."));
	va_end(args);
	diag_emit(ctx->diag, &(struct message){ loc, severity, check, text });
}

void diag_report_errno(struct ctx *ctx, const char *path, const char *action)
{
	if (errno == ENOMEM)
		out_of_memory();
	diag_error(ctx, IN_FILE(path), "cannot %s: %s", action, strerror(errno));
}
