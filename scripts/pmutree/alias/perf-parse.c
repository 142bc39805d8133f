// SPDX-License-Identifier: GPL-2.0-only
/* Finds the events on a perf command line. */
#include "alias/perf.h"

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

static void add_name(struct scanner *scanner, const char *at, size_t length, struct perf_name name)
{
	name.word = scanner->word;
	name.start = (size_t)(at - scanner->text);
	name.length = length;
	name.name = text_lower(scanner->arena, arena_copy(scanner->arena, at, length));
	vec_push(scanner->arena, &scanner->perf->names, name);
}

/* The length of the term at @at, which may have a value in quotes. */
static size_t term_length(const char *at)
{
	size_t length = 0;

	for (bool quoted = false; at[length] && (quoted || !strchr(",/", at[length])); length++)
		quoted ^= at[length] == '\'';
	return length;
}

/* NAME/TERM,.../, where NAME is a PMU or an event. Returns what follows. */
static const char *scan_slashes(struct scanner *scanner, const char *name, size_t length)
{
	const char *terms = name + length + 1, *at;
	bool is_named = false;

	for (at = terms; *at && *at != '/'; at += term_length(at), at += *at == ',')
		is_named |= text_starts(at, "name=");
	add_name(scanner, name, length,
		 (struct perf_name){ .opens_slashes = true, .is_named = is_named });
	for (at = terms; *at && *at != '/'; at += term_length(at), at += *at == ',')
		if (term_length(at) && strspn(at, NAME_CHARACTERS) == term_length(at))
			add_name(scanner, at, term_length(at),
				 (struct perf_name){ .in_slashes = true, .is_named = is_named });
	return at + (*at == '/');
}

/* "SUBSYSTEM:NAME" is a tracepoint, and "NAME:upp" has modifiers. */
static bool is_tracepoint(const char *rest)
{
	return *rest == ':' && strspn(rest + 1, "ukhpPGHSDIWebRX") < strcspn(rest + 1, ",}: ");
}

static void scan_events(struct scanner *scanner, const char *at)
{
	for (at += strspn(at, ",{ "); *at; at += strcspn(at, ","), at += strspn(at, ",{ ")) {
		const size_t length = strspn(at, NAME_CHARACTERS "*?");

		if (at[length] == '/')
			at = scan_slashes(scanner, at, length);
		else if (length && !is_tracepoint(at + length))
			add_name(scanner, at, length, (struct perf_name){});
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
		scan_events(scanner, value);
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
			scan_events(scanner, take_value(scanner, command, attached));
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
