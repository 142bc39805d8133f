// SPDX-License-Identifier: GPL-2.0-only
#include "stat/compare.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stat/input.h"
#include "stat/saved.h"

#define START_BYTES 1024

struct comparison {
	struct ctx *ctx;
	struct result_changes *changes;
	struct map by_key;
	bool is_new;
	/* For each file, how many rows have had a name, PMU and part so far. */
	struct map copies[2];
};

/* stat writes "name" first and "value" second. No list has either key. */
bool compare_is_result(struct arena *arena, const char *path)
{
	char *start = arena_zeroed(arena, START_BYTES);
	struct stat st;
	const int fd =
		!stat(path, &st) && S_ISREG(st.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	const bool has_text = fd >= 0 && read(fd, start, START_BYTES - 1) > 0;

	if (fd >= 0)
		close(fd);
	start += text_starts(start, "\xef\xbb\xbf") ? 3 : 0;
	if (!has_text || saved_is(start))
		return has_text;
	start += strspn(start, SPACES "[");
	start[strcspn(start, "}")] = '\0';
	return *start == '{' && strstr(start, "\"name\"") && strstr(start, "\"value\"") &&
	       !strstr(start, "\"pmutree-");
}

/* Rows may share a name, as an event does that is in two groups. They are paired in their order. */
static int add(struct comparison *comparison, struct loc loc, struct result_change named,
	       struct measured measured, bool is_interval)
{
	struct arena *arena = comparison->ctx->arena;
	const char *key = arena_printf(arena, "%s\n%s\n%s", named.name, named.pmu,
				       part_text(arena, &named.part));
	const size_t copy =
		++*map_need(arena, &comparison->copies[comparison->is_new], key, size_t);
	struct result_change *change =
		map_need(arena, &comparison->by_key, arena_printf(arena, "%s\n%zu", key, copy),
			 struct result_change);

	if (copy > 1 && is_interval)
		return diag_error(comparison->ctx, loc,
				  "%s is there twice; results for intervals cannot be compared",
				  named.name);
	if (!change->name) {
		*change = named;
		change->old = change->new = (struct measured){ NAN, NAN };
		vec_push(arena, comparison->changes, change);
	}
	change->whole_machine |= named.whole_machine;
	*(comparison->is_new ? &change->new : &change->old) = measured;
	return 0;
}

static int add_object(struct comparison *comparison, const struct json *json, const cJSON *object)
{
	struct measured measured = { NAN, NAN, true, saved_flag(object, "user_only"), "" };
	struct result_change named = { .pmu = "",
				       .whole_machine = saved_flag(object, "whole_machine") };

	if (json_expect(json, object, cJSON_Object) ||
	    json_require(json, object, cJSON_GetObjectItem(object, "name"), "name") ||
	    json_require(json, object, cJSON_GetObjectItem(object, "value"), "value") ||
	    json_text(json, cJSON_GetObjectItem(object, "name"), &named.name) ||
	    json_text(json, cJSON_GetObjectItem(object, "pmu"), &named.pmu) ||
	    json_text(json, cJSON_GetObjectItem(object, "unit"), &measured.unit) ||
	    json_real(json, object, "value", &measured.value) ||
	    json_real(json, object, "spread", &measured.spread) ||
	    part_read(json, object, &named.part))
		return -1;
	return add(comparison, json_loc(json, object), named, measured,
		   cJSON_HasObjectItem(object, "time"));
}

static int add_json(struct comparison *comparison, struct loc loc, const char *text)
{
	struct json json;
	int err = json_parse_from(&json, comparison->ctx, loc, text);

	if (!err && !cJSON_IsArray(json.root))
		err = add_object(comparison, &json, json.root);
	else if (!err)
		json_each(object, json.root)
			err = err || add_object(comparison, &json, object);
	json_free(&json);
	return err ? -1 : 0;
}

static int accept_any(UNUSED struct stat_job *job)
{
	return 0;
}

/* Intervals are taken as runs, which gives their mean and their spread. */
static int take_run(struct stat_job *job, UNUSED struct arena *arena, const struct samples *samples)
{
	report_add(job->ctx->arena, &job->plan, samples, job->data);
	return 0;
}

static int add_saved(struct comparison *comparison, const struct counts_file *file)
{
	struct report report = {};
	struct stat_job job = { comparison->ctx, .accept = accept_any, .take = take_run,
				.data = &report };

	if (stat_from_saved(&job, file))
		return -1;
	vec_each(figures, &report.parts) {
		vec_each(figure, figures) {
			const struct result *result = &figure->result;
			const struct line *line = result->line;

			if (line->asked && !result->elsewhere &&
			    add(comparison, IN_FILE(file->path),
				(struct result_change){ line->name, line->pmu, figures->part,
							line->whole_machine },
				(struct measured){ result->value, figure->spread, true,
						   result->user_only, line->formula->unit },
				false))
				return -1;
		}
	}
	return 0;
}

static int add_file(struct comparison *comparison, const char *path)
{
	struct ctx *ctx = comparison->ctx;
	struct counts_file file;
	const char *whole;

	if (counts_file_read(ctx, path, &file))
		return -1;
	if (!compare_is_result(ctx->arena, path))
		return diag_error(ctx, IN_FILE(path), "not a result of stat, as the other file is");
	if (counts_file_is_saved(&file))
		return add_saved(comparison, &file);
	whole = text_join(ctx->arena, &file.lines, "\n");
	if (whole[strspn(whole, SPACES)] == '[')
		return add_json(comparison, (struct loc){ path, 1 }, whole);
	vec_each(line, &file.lines)
		if (**line && add_json(comparison, counts_file_loc(&file, line), *line))
			return -1;
	return 0;
}

int compare_results(struct ctx *ctx, const char *old, const char *new,
		    struct result_changes *changes)
{
	struct comparison comparison = { ctx, changes };

	*changes = (struct result_changes){};
	if (add_file(&comparison, old))
		return -1;
	comparison.is_new = true;
	return add_file(&comparison, new);
}

enum verdict change_verdict(const struct result_change *change)
{
	const struct measured *old = &change->old, *new = &change->new;
	/* JSON has fifteen digits. */
	const double distance = fabs(new->value - old->value) > 1e-14 * fabs(old->value) ?
					fabs(new->value - old->value) :
					0;

	if (old->is_there && new->is_there && isnan(old->value) && isnan(new->value))
		return VERDICT_SAME;
	if (isnan(old->value) || isnan(new->value) || old->user_only != new->user_only ||
	    strcmp(old->unit, new->unit) != 0)
		return VERDICT_UNLIKE;
	if (distance == 0)
		return VERDICT_SAME;
	if (isnan(old->spread) || isnan(new->spread))
		return VERDICT_CHANGED;
	return distance > old->spread + new->spread ? VERDICT_BEYOND : VERDICT_WITHIN;
}
