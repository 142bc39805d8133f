// SPDX-License-Identifier: GPL-2.0-only
/* Finds the events on a perf command line. */
#include "run/perf.h"

/* The short options that take their value from the next word. */
static const struct {
	const char *name, *letters;
} subcommands[] = {
	{ "stat", "bCDeGIMoprtx" },
	{ "record", "cCDeFGjkmoprtu" },
	{ "top", "cCdeEfFGjkmMprstuw" },
	{ "trace", "CDeGimoptu" },
};

static const char *const metric_options[] = { "--topdown",  "--td-level*", "--transaction",
					      "--smi-cost", "--iostat*",   "--detailed" };

struct scanner {
	struct arena *arena;
	struct perf_command *perf;
	const char *text;
	size_t word;
};

/* @text lies in a copy of the word, where it starts at @start. */
static void add_name(struct scanner *scanner, const char *text, size_t start, struct perf_name name)
{
	if (!text_only(text, NAME_CHARACTERS "*?"))
		return;
	name.word = scanner->word;
	name.start = start;
	name.length = strlen(text);
	name.name = text_lower(scanner->arena, text);
	vec_push(scanner->arena, &scanner->perf->names, name);
}

/* "SUBSYSTEM:NAME" is a tracepoint, and "NAME:upp" has modifiers. */
static bool is_tracepoint(const struct scanned_event *event)
{
	return !event->has_slashes && event->tail &&
	       strspn(event->tail, EVENT_MODIFIERS "R") < strcspn(event->tail, ": ");
}

static void add_names(struct scanner *scanner, const char *value)
{
	const struct scanned_list list = scan_events(scanner->arena, value);
	const size_t start = (size_t)(value - scanner->text);

	vec_each(event, &list.events) {
		bool is_named = false;

		vec_each(item, &event->items)
			is_named |= text_starts(*item, "name=");
		if (!is_tracepoint(event))
			add_name(scanner, event->head, start + (size_t)(event->head - list.copy),
				 (struct perf_name){ .opens_slashes = event->has_slashes,
						     .is_named = is_named });
		vec_each(item, &event->items)
			add_name(scanner, *item, start + (size_t)(*item - list.copy),
				 (struct perf_name){ .in_slashes = true, .is_named = is_named });
	}
}

static void scan_metrics(struct scanner *scanner, const char *text)
{
	const struct strings words = text_split(scanner->arena, text, ",");

	scanner->perf->has_metrics = true;
	vec_each(word, &words)
		vec_push(scanner->arena, &scanner->perf->metrics, *word);
}

static const char *letters_of(const char *subcommand)
{
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (!strcmp(subcommands[i].name, subcommand))
			return subcommands[i].letters;
	return NULL;
}

/* Moves on to the option's value: the rest of this word at @attached, or else the next word. */
static const char *take_value(struct scanner *scanner, const struct strings *command,
			      const char *attached)
{
	if (*attached || scanner->word + 1 == command->n)
		return attached;
	return scanner->text = command->v[++scanner->word];
}

static void scan_short(struct scanner *scanner, const struct strings *command, const char *letters,
		       bool stat)
{
	const char *letter = scanner->text + 1, *value;

	for (; *letter && !strchr(letters, *letter); letter++)
		scanner->perf->has_metrics |= stat && (*letter == 'T' || *letter == 'd');
	if (!*letter)
		return;
	value = take_value(scanner, command, letter + 1);
	if (stat && *letter == 'M')
		scan_metrics(scanner, value);
	if (*letter == 'e')
		add_names(scanner, value);
}

static bool is_option(const char *word, const char *option)
{
	return text_starts(word, option) && strchr("=", word[strlen(option)]);
}

/* Options end at the workload. Which long ones take a value is not known, so any may. */
static void scan_options(struct scanner *scanner, const struct strings *command,
			 const char *letters, bool stat)
{
	bool may_be_value =
		scanner->word < command->n && !strcmp(command->v[scanner->word], "record");

	for (; scanner->word < command->n; scanner->word++) {
		const char *word = scanner->text = command->v[scanner->word];
		const char *attached = word + strcspn(word, "=") + !!strchr(word, '=');

		if (!strcmp(word, "--") || (*word != '-' && !may_be_value))
			return;
		may_be_value = text_starts(word, "--") && !strchr(word, '=') &&
			       !is_option(word, "--event") && !is_option(word, "--metrics");
		for (size_t i = 0; i < ARRAY_SIZE(metric_options); i++)
			scanner->perf->has_metrics |= text_glob(metric_options[i], word);
		if (is_option(word, "--event"))
			add_names(scanner, take_value(scanner, command, attached));
		else if (is_option(word, "--metrics"))
			scan_metrics(scanner, take_value(scanner, command, attached));
		else if (word[0] == '-' && word[1] != '-')
			scan_short(scanner, command, letters, stat);
	}
}

static bool resets_environment(const struct strings *command, size_t end)
{
	static const char *const words[] = { "sudo", "doas",	"pkexec", "run0",
					     "su",   "runuser", "-i",	  "--reset-env" };

	for (size_t i = 0; i < end; i++)
		for (size_t j = 0; j < ARRAY_SIZE(words); j++)
			if (!strcmp(path_base(command->v[i]), words[j]))
				return true;
	return false;
}

struct perf_command perf_parse(struct arena *arena, const struct strings *command)
{
	struct perf_command perf = {};
	struct scanner scanner = { arena, &perf };

	/* It may follow a wrapper, such as taskset. Distributions add a version to its name. */
	for (size_t i = 0; i < command->n && !perf.found; i++) {
		const char *base = path_base(command->v[i]), *letters;
		size_t sub = i + 1;

		if (strcmp(base, "perf") != 0 && !text_glob("perf[-_.][0-9]*", base))
			continue;
		while (sub < command->n && *command->v[sub] == '-')
			sub++;
		letters = sub < command->n ? letters_of(command->v[sub]) : NULL;
		perf.found = !i || letters;
		perf.direct = perf.found && !resets_environment(command, i);
		if (!letters)
			continue;
		scanner.word = sub + 1;
		scan_options(&scanner, command, letters, !strcmp(command->v[sub], "stat"));
	}
	return perf;
}

bool perf_name_is_vendors(const char *name)
{
	return strpbrk(name, "._") && !text_ends(name, "_time") && !strpbrk(name, "*?");
}
