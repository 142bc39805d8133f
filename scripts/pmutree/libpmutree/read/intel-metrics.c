// SPDX-License-Identifier: LGPL-2.1-only
/* Intel's metric files. Their formulas are over lettered aliases, and are respelt as perf's. */
#include "model/suffix.h"
#include "read/formats.h"
#include "util/memfile.h"
#include "util/text.h"

#define WORD_CHARACTERS ALNUM "_.#"
#define LEGACY_PREFIX "metric_"

/* Events and constants that perf knows by other names. */
static const struct attribute spellings[] = {
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown\\-fe\\-bound" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown\\-bad\\-spec" },
	{ "PERF_METRICS.RETIRING", "topdown\\-retiring" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown\\-be\\-bound" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown\\-br\\-mispredict" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown\\-heavy\\-ops" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown\\-fetch\\-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown\\-mem\\-bound" },
	{ "TSC", "msr@tsc@" },
	{ "HYPERTHREADING_ON", "#SMT_on" },
	{ "THREADS_PER_CORE", "(#num_cpus_online / #num_cores)" },
	{ "SOCKET_COUNT", "#num_packages" },
	{ "CHAS_PER_SOCKET", "source_count(UNC_CHA_CLOCKTICKS)" },
	{ "CORES_PER_SOCKET", "(#num_cores / #num_packages)" },
	{ "SYSTEM_TSC_FREQ", "#SYSTEM_TSC_FREQ" },
	{ "DURATIONTIMEINSECONDS", "duration_time" },
	{ "DURATIONTIMEINMILLISECONDS", "(duration_time * 1000)" },
	{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	{ "#NA", "NaN" },
};

struct translator {
	struct arena *arena;
	const struct json *json;
	/* From a metric's LegacyName to its name, and the names of those that have children. */
	struct map by_legacy_name, parents;
};

static const char *text_of(const cJSON *object, const char *key)
{
	char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));

	return text ? text_trim(text) : "";
}

static const char *perfs_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (!strcasecmp(spellings[i].name, name))
			return spellings[i].text;
	return name;
}

/* An unknown suffix stays, as a term that no PMU has, so that the metric is refused. */
static void add_terms(struct arena *arena, const char *event, const char *suffix,
		      struct strings *texts)
{
	struct terms terms = {};

	if (!suffix_terms(arena, event, suffix, &terms))
		vec_push(arena, texts, suffix);
	vec_each(term, &terms)
		vec_push(arena, texts,
			 arena_printf(arena, "%s\\=0x%" PRIx64, term->name, term->value));
}

/* The count of one unit of a kind is taken to be the mean of them all, on every socket. */
static const char *of_one_unit(struct arena *arena, const char *event)
{
	return arena_printf(arena, "(%s / source_count(%s) / #num_dies)", event, event);
}

static const char *spelling_of(struct arena *arena, const char *given)
{
	const struct strings parts = text_split(arena, given, ":");
	const char *name = parts.n ? parts.v[0] : "", *mods = "";
	struct strings terms = {};
	bool one_unit = false;

	for (size_t i = 1; i < parts.n; i++) {
		const char *suffix = text_lower(arena, parts.v[i]);

		if (!strcmp(suffix, "one_unit"))
			one_unit = true;
		else if (suffix_modifiers(suffix))
			mods = arena_printf(arena, "%s%s", mods, suffix_modifiers(suffix));
		else
			add_terms(arena, name, suffix, &terms);
	}
	name = perfs_name(name);
	if (terms.n)
		name = arena_printf(arena, "%s@%s@%s", name, text_join(arena, &terms, "\\,"), mods);
	else if (*mods)
		name = arena_printf(arena, "%s:%s", name, mods);
	return one_unit ? of_one_unit(arena, name) : name;
}

/* The words and signs of a formula. A LegacyName may end in "(%)". */
static struct strings tokens_of(struct arena *arena, const char *at)
{
	struct strings tokens = {};

	while (*(at += strspn(at, SPACES))) {
		size_t length = strspn(at, WORD_CHARACTERS);

		if (length && strchr(DIGITS, *at) && text_decimal_length(at) > length)
			length = text_decimal_length(at);
		if (length && (text_starts(at + length, "(%)") || text_starts(at + length, "[0]")))
			length += 3;
		vec_push(arena, &tokens, arena_copy(arena, at, length ? length : 1));
		at += text_starts(at, "&&") || text_starts(at, "||");
		at += length ? length : 1;
	}
	return tokens;
}

static const char *word_of(const struct translator *translator, const struct map *aliases,
			   const char *token)
{
	struct arena *arena = translator->arena;
	const char *known = map_get(aliases, token);

	if (known)
		return known;
	if (text_ends(token, "[0]"))
		return of_one_unit(arena, word_of(translator, aliases,
						  arena_copy(arena, token, strcspn(token, "["))));
	/* Thresholds that name metrics in this way take percentages as fractions. */
	known = map_get(&translator->by_legacy_name, token);
	if (known)
		return text_ends(token, "(%)") ? arena_printf(arena, "(%s / 100)", known) : known;
	return perfs_name(token);
}

/* Whether the tokens start with "( a >= b )" or "( a <= b )", which perf has no signs for. */
static bool is_loose_comparison(const char *const *tokens, size_t count)
{
	return count >= 6 && *tokens[0] == '(' && strchr("<>", *tokens[2]) && *tokens[3] == '=' &&
	       *tokens[5] == ')';
}

static const char *translate(const struct translator *translator, const struct map *aliases,
			     const char *formula)
{
	const struct strings tokens =
		tokens_of(translator->arena, strlen(formula) > LIMIT_FORMULA_BYTES ? "" : formula);
	struct memfile file;
	FILE *out = memfile_open(&file);

	for (size_t i = 0; i < tokens.n && ftell(out) <= LIMIT_FORMULA_BYTES; i++) {
		const char *const *at = tokens.v + i;

		if (i && *at[-1] != '(' && !strchr("),", **at) &&
		    !(**at == '(' && (!strcmp(at[-1], "min") || !strcmp(at[-1], "max"))))
			fputc(' ', out);
		if (is_loose_comparison(at, tokens.n - i)) {
			fprintf(out, "(1 - (%s %c %s))", word_of(translator, aliases, at[1]),
				*at[2] == '>' ? '<' : '>', word_of(translator, aliases, at[4]));
			i += 5;
		} else {
			fputs(word_of(translator, aliases, *at), out);
		}
	}
	/* The parser refuses what is too long. */
	if (!tokens.n)
		fputs(formula, out);
	return memfile_close(translator->arena, &file).data;
}

static void add_formulas(const struct translator *translator, const cJSON *object,
			 struct metric *metric)
{
	static const char *const tables[] = { "Events", "Constants" };
	const cJSON *formula = cJSON_GetObjectItem(object, "Formula");
	const cJSON *threshold = cJSON_GetObjectItem(object, "Threshold");
	struct arena *arena = translator->arena;
	struct map aliases = {}, metrics = {};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		json_each(item, cJSON_GetObjectItem(object, tables[i]))
			*map_slot(arena, &aliases, text_of(item, "Alias")) =
				(void *)spelling_of(arena, text_of(item, "Name"));
	/* In top-down formulas it stands for one CPU's ticks over the whole measurement. */
	json_each(item, cJSON_GetObjectItem(object, "Constants"))
		if (metric->linux_name && !strcmp(text_of(item, "Name"), "SYSTEM_TSC_FREQ"))
			*map_slot(arena, &aliases, text_of(item, "Alias")) =
				(void *)"(#SYSTEM_TSC_FREQ * duration_time)";
	if (formula)
		metric_put(arena, metric, "MetricExpr",
			   translate(translator, &aliases, text_of(object, "Formula")),
			   json_loc(translator->json, formula));
	json_each(item, cJSON_GetObjectItem(threshold, "ThresholdMetrics"))
		*map_slot(arena, &metrics, text_of(item, "Alias")) =
			map_get(&translator->by_legacy_name, text_of(item, "Value"));
	if (threshold)
		metric_put(arena, metric, "MetricThreshold",
			   translate(translator, &metrics, text_of(threshold, "Formula")),
			   json_loc(translator->json, threshold));
}

/* As in Linux's lists, a node of the top-down tree is in its level's group and its parent's. */
static const char *groups_of(const struct translator *translator, const cJSON *object)
{
	struct arena *arena = translator->arena;
	struct strings groups = text_split(arena, text_of(object, "MetricGroup"), ";,");
	const char *parent = text_of(object, "ParentCategory");

	if (*parent || map_get(&translator->parents, text_of(object, "MetricName")))
		vec_push(arena, &groups,
			 arena_printf(arena, "TopdownL%s", text_of(object, "Level")));
	if (*parent)
		vec_push(arena, &groups,
			 arena_printf(arena, "tma_%s_group", text_lower(arena, parent)));
	return text_join(arena, &groups, ";");
}

static void read_metric(struct reader *reader, const struct translator *translator,
			const cJSON *object)
{
	const cJSON *name = cJSON_GetObjectItem(object, "MetricName");
	const char *unit = text_of(object, "UnitOfMeasure"),
		   *samples = text_of(object, "LocateWith");
	const char *brief = text_of(object, "BriefDescription");
	struct arena *arena = translator->arena;
	struct metric metric = { .name = arena_strdup(arena, text_of(object, "MetricName")),
				 .pmu = reader->pmu,
				 .given = json_entry_keys(translator->json, object),
				 .optional = reader->optional,
				 .loc = json_loc(translator->json, name ? name : object) };

	if (!strcasecmp(text_of(object, "Category"), "TMA"))
		metric.linux_name = arena_printf(arena, "tma_%s", text_lower(arena, metric.name));
	metric_put(arena, &metric, "MetricName", metric.name, metric.loc);
	metric_put(arena, &metric, "BriefDescription", keys_text(&metric.given, "BriefDescription"),
		   metric.loc);
	if (*samples && strcmp(samples, "#NA") != 0)
		metric_put(arena, &metric, "PublicDescription",
			   arena_printf(arena, "%s%s " SAMPLE_WITH "%s", brief,
					text_ends(brief, ".") ? "" : ".", samples),
			   metric.loc);
	metric_put(arena, &metric, "MetricGroup", groups_of(translator, object), metric.loc);
	if (*unit)
		metric_put(
			arena, &metric, "ScaleUnit",
			arena_printf(arena, "1%s", strcasecmp(unit, "percent") != 0 ? unit : "%"),
			metric.loc);
	add_formulas(translator, object, &metric);
	list_add_metric(arena, reader->list, &metric);
}

int read_intel_metrics(struct reader *reader, const struct json *json, const cJSON *metrics)
{
	struct translator translator = { .arena = reader->ctx->arena, .json = json };

	if (json_expect(json, metrics, cJSON_Array))
		return -1;
	json_each(object, metrics) {
		if (json_expect(json, object, cJSON_Object))
			return -1;
		if (text_starts(text_of(object, "LegacyName"), LEGACY_PREFIX))
			*map_slot(translator.arena, &translator.by_legacy_name,
				  text_of(object, "LegacyName")) =
				(void *)text_of(object, "MetricName");
		map_add(translator.arena, &translator.parents, text_of(object, "ParentCategory"));
	}
	json_each(object, metrics)
		read_metric(reader, &translator, object);
	return 0;
}

void read_intel_latencies(struct reader *reader, const struct json *json, const cJSON *latencies)
{
	struct arena *arena = reader->ctx->arena;

	json_each(item, latencies) {
		struct event *event =
			list_find(arena, reader->list,
				  &(struct event){ .pmu = reader->pmu,
						   .name = item->string ? item->string : "" });
		struct key mean = { "RetirementLatencyMean",
				    arena_strdup(arena, text_of(item, "MEAN")),
				    json_loc(json, item) };

		if (event)
			event->keys =
				keys_merged(arena, &event->keys, &(struct keys){ &mean, 1, 1 });
	}
}
