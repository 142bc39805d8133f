// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf's build runs scripts that write more metrics. They name events as Event("A", "B"), which
 * takes the first name that the model has, and raises an exception if it has none or if no model
 * has one of them. They also open some of a model's files by name. The scripts are read here and
 * not run, so a name that they compute is not seen.
 */
#include <ctype.h>

#include "review/kernel.h"

#define CALL "Event("
/* In the path that a script opens, what stands before the name of a model's file. */
#define OF_MODEL ".model}/"
/* With fewer, that all of them have an event says little. */
#define FEWEST_OTHERS 3

/* A model has the first script whose pattern matches it. */
static const struct generator {
	const char *script, *arch, *models;
} generators[] = {
	{ "amd_metrics.py", "x86", "amdzen*" },
	{ "intel_metrics.py", "x86", "*" },
	{ "arm64_metrics.py", "arm64", "arm/*" },
};

/* The scripts take these for granted. */
static const char *const given_names[] = { "cycles", "instructions", "duration_time", "*\\\\*" };
static const char *const given_pmus[] = { "amd", "arm", "cpu", "msr", "power", "cha", "uncore" };

struct call {
	/* Without modifiers and terms. */
	struct strings names;
	/* For a call of open(), which has no names. Else NULL. */
	const char *file;
	/* A name with terms satisfies any model. */
	bool always_found;
	/* The exception is caught, and only costs the metrics. */
	bool is_guarded;
	/* An "if" may keep some models from reaching it. */
	bool is_conditional;
	struct loc loc;
};

struct calls {
	struct call *v;
	size_t n, cap;
};

struct model_names {
	const struct kernel_folder *folder;
	const struct generator *generator;
	struct map names;
};

struct survey {
	struct ctx *ctx;
	const struct kernel_arch *arch;
	struct generator_inputs *inputs;
	VEC(struct model_names) models;
};

static void add_name(struct arena *arena, struct call *call, const char *text)
{
	const size_t length = strcspn(text, strchr(text, ':') ? ":" : "/");
	const char *name = arena_copy(arena, text, length);
	bool is_given = false;

	for (size_t i = 0; i < ARRAY_SIZE(given_names); i++)
		is_given |= text_glob(given_names[i], name);
	for (size_t i = 0; text[length] == '/' && i < ARRAY_SIZE(given_pmus); i++)
		is_given |= text_starts(name, given_pmus[i]);
	call->always_found |= is_given || text[length] == '/';
	if (!is_given)
		vec_push(arena, &call->names, name);
}

/* Fails unless every argument is a plain string. */
static bool read_arguments(struct arena *arena, const char *at, struct call *call)
{
	for (at += strspn(at, SPACES); *at != ')'; at += strspn(at, SPACES ",")) {
		const char *end = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;

		if (!end)
			return false;
		add_name(arena, call, arena_copy(arena, at + 1, (size_t)(end - at - 1)));
		at = end + 1;
	}
	return true;
}

/* The indents of the outermost "try" and "if" that are open, or SIZE_MAX. */
struct blocks {
	size_t guard, condition;
	/* The function may have returned already. */
	bool may_be_over;
};

static void enter_line(struct blocks *blocks, const char *code)
{
	const size_t indent = strspn(code, " \t");

	code += indent;
	if (!*code)
		return;
	if (indent <= blocks->guard)
		blocks->guard = text_starts(code, "try:") ? indent : SIZE_MAX;
	if (indent <= blocks->condition)
		blocks->condition =
			text_starts(code, "if ") || text_starts(code, "el") ? indent : SIZE_MAX;
	blocks->may_be_over = indent && (blocks->may_be_over || text_starts(code, "return None"));
}

static struct calls read_calls(struct arena *arena, const char *path)
{
	const char *line = file_read_text(MUTED(arena), path, LIMIT_MAPFILE_BYTES);
	struct blocks blocks = { SIZE_MAX, SIZE_MAX };
	struct loc loc = { path, 1 };
	struct calls calls = {};

	for (; line && *line; loc.line++) {
		const char *code = arena_copy(arena, line, strcspn(line, "#\r\n"));
		const char *file = strstr(code, "open(") ? strstr(code, OF_MODEL) : NULL;
		struct call here = { .loc = loc };

		enter_line(&blocks, code);
		here.is_guarded = blocks.guard != SIZE_MAX;
		here.is_conditional =
			blocks.condition != SIZE_MAX || blocks.may_be_over || strstr(code, " if ");
		for (const char *at = code; (at = strstr(at, CALL)); at++) {
			struct call call = here;

			if ((at == code || !isalnum((uint8_t)at[-1])) &&
			    read_arguments(arena, line + (at - code) + strlen(CALL), &call))
				vec_push(arena, &calls, call);
		}
		if (file) {
			file += strlen(OF_MODEL);
			here.file = arena_copy(arena, file, strspn(file, NAME_CHARACTERS));
			vec_push(arena, &calls, here);
		}
		line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
	}
	return calls;
}

static bool has_any(const struct model_names *model, const struct call *call)
{
	vec_each(name, &call->names)
		if (map_get(&model->names, *name))
			return true;
	return false;
}

static void report(const struct survey *survey, const struct call *call, const char *what)
{
	const char *outcome = "perf's build stops";

	if (call->is_guarded)
		outcome = "the metrics that need it are lost";
	else if (call->is_conditional)
		outcome = "perf's build stops if it comes here";
	diag_finding(survey->ctx, call->is_guarded ? CHECK_JEVENTS : CHECK_PERF_BUILD, call->loc,
		     "this generator names %s, so %s", what, outcome);
}

/* Gives false after a finding. */
static bool check_known(const struct survey *survey, const struct call *call)
{
	vec_each(name, &call->names) {
		bool is_known = false;

		vec_each(model, &survey->models)
			is_known |= map_get(&model->names, *name) != NULL;
		if (is_known)
			continue;
		report(survey, call,
		       arena_printf(survey->ctx->arena, "%s, which no list has", *name));
		return false;
	}
	return true;
}

/*
 * Which calls a model reaches cannot be told without running the script. So a model must have what
 * it had in the baseline, and what every other model has if nothing seems to stand before the call.
 */
static void check_models(const struct survey *survey, const struct generator *generator,
			 const struct call *call)
{
	struct arena *arena = survey->ctx->arena;
	const char *names = text_join(arena, &call->names, " or ");
	size_t having = 0, lacking = 0;
	bool is_needed;

	vec_each(model, &survey->models)
		if (model->generator == generator)
			++*(has_any(model, call) ? &having : &lacking);
	is_needed = lacking == 1 && having >= FEWEST_OTHERS && !call->is_guarded &&
		    !call->is_conditional;
	vec_each(model, &survey->models) {
		const char *key;

		if (model->generator != generator)
			continue;
		key = arena_printf(arena, "%s/%s %s", survey->arch->name, model->folder->name,
				   names);
		if (has_any(model, call))
			map_add(arena, &survey->inputs->now, key);
		else if (is_needed || map_get(&survey->inputs->before, key))
			report(survey, call,
			       arena_printf(arena, "%s, which %s lacks", names,
					    model->folder->name));
	}
}

static void check_opened(const struct survey *survey, const struct generator *generator,
			 const struct call *call)
{
	struct arena *arena = survey->ctx->arena;

	/* A script that catches the exception expects some models to lack the file. */
	if (call->is_guarded)
		return;
	vec_each(model, &survey->models)
		if (model->generator == generator &&
		    !path_exists(path_join(arena, model->folder->path, call->file)))
			report(survey, call,
			       arena_printf(arena, "%s, which %s lacks", call->file,
					    model->folder->name));
}

/* @name is a path below the architecture's folder. Gives NULL if no script is run for it. */
static const struct generator *generator_of(const struct kernel_arch *arch, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(generators); i++)
		if (!strcmp(generators[i].arch, arch->name) &&
		    text_glob(generators[i].models, name))
			return &generators[i];
	return NULL;
}

/* The build takes the models from "ls", which shows files too. */
static void check_strays(struct ctx *ctx, const struct kernel_arch *arch,
			 const struct generator *generator)
{
	const char *parent =
		strchr(generator->models, '/') ? path_dir(ctx->arena, generator->models) : "";

	vec_each(folder, &arch->folders) {
		if (strcmp(folder->name, parent) != 0)
			continue;
		vec_each(file, &folder->files) {
			const char *name = path_base((*file)->path);

			if (*name != '.' && !strstr(name, MAPFILE) &&
			    generator_of(arch, path_join(ctx->arena, parent, name)) == generator)
				diag_finding(
					ctx, CHECK_PERF_BUILD, ((struct loc){ (*file)->path, 1 }),
					"perf's build stops: it takes this file for a model, and runs %s on it",
					generator->script);
		}
	}
}

static void add_model(struct survey *survey, const struct kernel_folder *folder)
{
	struct arena *arena = survey->ctx->arena;
	struct model_names model = { folder };

	if (*folder->name && !folder->has_sys && !kernel_is_sys(folder) &&
	    path_is_dir(folder->path))
		model.generator = generator_of(survey->arch, folder->name);
	vec_each(file, &folder->files)
		vec_each(entry, &(*file)->entries)
			if (entry->event || entry->standard)
				map_add(arena, &model.names,
					entry->event ? entry->event : entry->standard);
	vec_push(arena, &survey->models, model);
}

void kernel_check_generators(struct ctx *ctx, const struct kernel_arch *arch,
			     struct generator_inputs *inputs)
{
	struct survey survey = { ctx, arch, inputs };

	for (size_t i = 0; i < ARRAY_SIZE(generators); i++) {
		const struct generator *generator = &generators[i];
		const char *path = path_join(ctx->arena, arch->scripts, generator->script);
		struct calls calls;

		if (strcmp(generator->arch, arch->name) != 0 || !path_exists(path))
			continue;
		if (arch->is_whole)
			check_strays(ctx, arch, generator);
		calls = read_calls(ctx->arena, path);
		for (size_t folder = survey.models.n; calls.n && folder < arch->folders.n; folder++)
			add_model(&survey, &arch->folders.v[folder]);
		vec_each(call, &calls) {
			if (call->file)
				check_opened(&survey, generator, call);
			else if ((!arch->is_whole || check_known(&survey, call)) &&
				 !call->always_found)
				check_models(&survey, generator, call);
		}
	}
}
