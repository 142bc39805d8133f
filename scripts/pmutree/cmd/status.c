// SPDX-License-Identifier: GPL-2.0-only
#include "status/status.h"

#include "cmd/cmd.h"
#include "ui/print.h"

#define WIDTH 80
#define LABEL "%-9s"
#define LABEL_WIDTH 9

/* Fills lines with the items, below a label. */
static void print_items(struct arena *arena, const char *label, const struct strings *items,
			const char *separator)
{
	size_t column = LABEL_WIDTH;

	if (!items->n)
		return;
	printf(LABEL, label);
	vec_each(item, items) {
		const char *text = text_visible(arena, *item);

		if (item != items->v && column + strlen(separator) + 1 + strlen(text) >= WIDTH) {
			printf("%s\n" LABEL, separator, "");
			column = LABEL_WIDTH;
		} else if (item != items->v) {
			column += (size_t)printf("%s ", separator);
		}
		column += (size_t)printf("%s", text);
	}
	putchar('\n');
}

static void print_paragraph(struct arena *arena, const char *label, const char *text)
{
	char *rest = arena_strdup(arena, text);
	struct strings words = {};

	for (const char *word; (word = strsep(&rest, " "));)
		vec_push(arena, &words, word);
	print_items(arena, label, &words, "");
}

/* Names the standard metrics that work, or the ones that do not if they are fewer. */
static void print_standard(struct arena *arena, const struct report *report)
{
	const struct strings *works = &report->standard, *lacks = &report->no_standard;
	const char *text;

	if (!works->n || !lacks->n)
		text = works->n ? "all the standard ones" : "none of the standard ones";
	else if (lacks->n < works->n)
		text = arena_printf(arena, "all the standard ones but %s",
				    text_join(arena, lacks, ", "));
	else
		text = arena_printf(arena, "of the standard ones, only %s",
				    text_join(arena, works, ", "));
	print_paragraph(arena, "Metrics", text);
}

static void print_report(struct arena *arena, const struct report *report)
{
	struct strings pmus = {}, sources = {};

	print_paragraph(arena, "CPU",
			arena_printf(arena, "%s%s%s", report->cpuid ? report->cpuid : "unknown",
				     report->model ? ", model " : "",
				     report->model ? report->model : ""));
	vec_each(source, &report->sources) {
		const bool installed =
			!strcmp(source->origin, "bundled") || !strcmp(source->origin, "linux");

		vec_push(arena, &sources,
			 arena_printf(arena, "%s%s%s", installed ? source->origin : source->path,
				      source->version ? " " : "",
				      source->version ? source->version : ""));
	}
	print_items(arena, "Sources", &sources, ";");
	vec_each(pmu, &report->pmus)
		if (pmu->instances)
			vec_push(arena, &pmus,
				 arena_printf(arena, "%s%s: %zu of %zu", pmu->name,
					      pmu->instances > 1 ? arena_printf(arena, " (x%zu)",
										pmu->instances) :
								   "",
					      pmu->fitting, pmu->listed));
	if (!pmus.n)
		vec_push(arena, &pmus, "none of the lists' events fit this machine");
	print_items(arena, "Events", &pmus, ";");
	print_items(arena, "No list", &report->others, ",");
	print_standard(arena, report);
	vec_each(problem, &report->problems) {
		print_paragraph(arena, "Missing",
				arena_printf(arena, "%s: %s", problem->what, problem->cause));
		if (problem->remedy)
			print_paragraph(arena, "  Try", problem->remedy);
	}
}

static void print_json(const struct report *report)
{
	struct json_writer out = json_results();

	json_open_object(&out, NULL, JSON_LINES);
	json_put_text(&out, "cpuid", report->cpuid);
	json_put_text(&out, "model", report->model);
	json_open_array(&out, "sources", JSON_INLINE);
	vec_each(source, &report->sources) {
		json_open_object(&out, NULL, JSON_LINES);
		json_put_text(&out, "origin", source->origin);
		json_put_text(&out, "path", source->path);
		json_put_text(&out, "version", source->version);
		json_close(&out);
	}
	json_close(&out);
	json_open_array(&out, "pmus", JSON_INLINE);
	vec_each(pmu, &report->pmus) {
		json_open_object(&out, NULL, JSON_LINES);
		json_put_text(&out, "name", pmu->name);
		json_put_number(&out, "instances", pmu->instances);
		json_put_number(&out, "listed", pmu->listed);
		json_put_number(&out, "fitting", pmu->fitting);
		json_close(&out);
	}
	json_close(&out);
	json_put_texts(&out, "other_pmus", &report->others);
	json_put_texts(&out, "standard_metrics", &report->standard);
	json_open_array(&out, "problems", JSON_INLINE);
	vec_each(problem, &report->problems) {
		json_open_object(&out, NULL, JSON_LINES);
		json_put_text(&out, "id", problem->id);
		json_put_text(&out, "what", problem->what);
		json_put_text(&out, "cause", problem->cause);
		json_put_text(&out, "remedy", problem->remedy);
		json_close(&out);
	}
	json_close(&out);
	json_close(&out);
}

static enum status status(struct ctx *ctx, const struct args *args)
{
	struct request request = select_request(args);
	struct report report = {};

	request.sysfs = args_sysfs(args);
	if (status_examine(ctx, request, &report))
		return STATUS_TROUBLE;
	if (arg(args, OPT_JSON))
		print_json(&report);
	else
		print_report(ctx->arena, &report);
	return STATUS_OK;
}

const struct command cmd_status = {
	.name = "status",
	.usage = "[OPTION...]",
	.summary = "Say what this machine can count, and why not more",
	.examples = "  pmutree status\n"
		    "  pmutree status --sysfs snb --json\n",
	.options = { OPT_JSON, OPT_MODEL, OPT_SOURCE, OPT_ADD, OPT_CPUID, OPT_SYSFS, OPT_QUIET },
	.run = status,
};
