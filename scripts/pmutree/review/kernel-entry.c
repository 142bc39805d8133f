// SPDX-License-Identifier: GPL-2.0-only
/* Checks each value of an entry for the use that jevents.py makes of it. */
#include <ctype.h>

#include "review/kernel.h"

enum use {
	/* Python parses the value as a number, as the first of a list, or as a decimal number. */
	USE_NUMBER,
	USE_FIRST_NUMBER,
	USE_DECIMAL,
	USE_MSR,
	/* The value becomes the value of a term, unchanged. */
	USE_TERM,
	/* The value goes into a C string, unchanged. */
	USE_TEXT,
	/*
	 * In the C string, a description has its quotes and line ends escaped, and a threshold has
	 * its backslashes doubled.
	 */
	USE_DESCRIPTION,
	USE_THRESHOLD,
	/* The value becomes one character of a packed record. */
	USE_FLAG,
	USE_CHOICE,
	USE_UNIT,
	USE_FORMULA,
};

/* The table is sorted without regard to letter case, for bsearch(). */
static const struct key_use {
	const char *key;
	enum use use;
	/* The values that the jevents.py of Linux 7.3 has in a table, between bars. */
	const char *choices;
} uses[] = {
	{ "AggregationMode", USE_CHOICE, "PerChip|PerCore" },
	{ "AnyThread", USE_TERM },
	{ "ArchStdEvent", USE_TEXT },
	{ "BriefDescription", USE_DESCRIPTION },
	{ "Compat", USE_TEXT },
	{ "ConfigCode", USE_NUMBER },
	{ "CounterMask", USE_TERM },
	{ "DefaultMetricgroupName", USE_TEXT },
	{ "DefaultShowEvents", USE_FLAG },
	{ "Deprecated", USE_FLAG },
	{ "EdgeDetect", USE_TERM },
	{ "EnAllCores", USE_TERM },
	{ "EnAllSlices", USE_TERM },
	{ "Errata", USE_TEXT },
	{ "EventCode", USE_FIRST_NUMBER },
	{ "EventidCode", USE_NUMBER },
	{ "EventName", USE_TEXT },
	{ "ExtSel", USE_DECIMAL },
	{ "FCMask", USE_TERM },
	{ "Filter", USE_TEXT },
	{ "Invert", USE_TERM },
	{ "LegacyCacheCode", USE_NUMBER },
	{ "LegacyConfigCode", USE_NUMBER },
	{ "MetricConstraint", USE_CHOICE,
	  "NO_GROUP_EVENTS|NO_GROUP_EVENTS_NMI|NO_NMI_WATCHDOG|NO_GROUP_EVENTS_SMT|NO_THRESHOLD_AND_NMI" },
	{ "MetricExpr", USE_FORMULA },
	{ "MetricGroup", USE_TEXT },
	{ "MetricgroupNoGroup", USE_TEXT },
	{ "MetricName", USE_TEXT },
	{ "MetricThreshold", USE_THRESHOLD },
	{ "MSRIndex", USE_MSR, "0x3F6|0x1A6|0x1A7|0x3E0|0x3E1|0x3E2|0x3E3|0x3F7" },
	{ "MSRValue", USE_TERM },
	{ "NodeType", USE_TERM },
	{ "PerPkg", USE_FLAG },
	{ "PortMask", USE_TERM },
	{ "PublicDescription", USE_DESCRIPTION },
	{ "RdWrMask", USE_TERM },
	{ "RetirementLatencyMax", USE_TERM },
	{ "RetirementLatencyMean", USE_TERM },
	{ "RetirementLatencyMin", USE_TERM },
	{ "SampleAfterValue", USE_TERM },
	{ "ScaleUnit", USE_TEXT },
	{ "SliceId", USE_TERM },
	{ "ThreadMask", USE_TERM },
	{ "UMask", USE_TERM },
	{ "Unit", USE_UNIT,
	  "CBO|QPI LL|SBO|iMPH-U|CPU-M-CF|CPU-M-SF|PAI-CRYPTO|PAI-EXT|UPI LL|hisi_sicl,cpa|"
	  "hisi_sccl,ddrc|hisi_sccl,hha|hisi_sccl,l3c|imx8_ddr|imx9_ddr|L3PMC|DFPMC|UMCPMC|"
	  "cpu_core|cpu_atom|ali_drw|arm_cmn|software|tool" },
};

struct value {
	struct ctx *ctx;
	const struct kernel_arch *arch;
	const struct key_use *use;
	const char *text;
	struct loc loc;
};

/* Every key of every entry is looked up, and the first letter settles most comparisons. */
static int by_key(const void *key, const void *use)
{
	const char *wanted = key, *known = ((const struct key_use *)use)->key;
	const int order = tolower((uint8_t)*wanted) - tolower((uint8_t)*known);

	return order ? order : strcasecmp(wanted, known);
}

static void stop(const struct value *value, const char *cause)
{
	diag_finding(value->ctx, CHECK_PERF_BUILD, value->loc, "jevents.py stops at %s \"%s\": %s",
		     value->use->key, value->text, cause);
}

static void report_c_text(struct ctx *ctx, struct loc loc, const char *key, const char *fault)
{
	diag_finding(ctx, CHECK_PERF_BUILD, loc,
		     "jevents.py copies \"%s\" into a C string, which it breaks with %s", key,
		     fault);
}

void kernel_check_c_text(struct ctx *ctx, const struct json *json, const cJSON *item,
			 const char *unsafe)
{
	const char *text = item->valuestring, *backslash = strchr(text, '\\');

	while (backslash && backslash[1] && strchr("\\nrt'", backslash[1]))
		backslash = strchr(backslash + 2, '\\');
	if (strpbrk(text, unsafe))
		report_c_text(ctx, json_loc(json, item), item->string, "a quote or a line's end");
	else if (backslash)
		report_c_text(ctx, json_loc(json, item), item->string,
			      "a backslash that is not doubled");
}

static bool parse_number(const struct value *value, uint64_t *number)
{
	const enum use use = value->use->use;
	const char *text = text_trim(arena_copy(
		value->ctx->arena, value->text,
		strcspn(value->text, use == USE_FIRST_NUMBER || use == USE_MSR ? "," : "")));

	if (!text_to_number(text, number))
		stop(value, "it is no number");
	else if (use == USE_DECIMAL && !text_only(text, DIGITS))
		stop(value, "it must be decimal");
	else if (use != USE_DECIMAL && *number && *text == '0' && text_only(text, DIGITS))
		stop(value, "a decimal number cannot start with 0");
	else
		return true;
	return false;
}

static bool is_choice(const struct value *value, const char *word)
{
	const struct strings choices = text_split(value->ctx->arena, value->use->choices, "|");

	return text_among(&choices, word);
}

/* A patch may teach jevents.py a new word, so a script that has accepted the lists is right. */
static bool was_built(const struct value *value)
{
	return value->arch->built_pmus->n;
}

static void check_msr(const struct value *value)
{
	uint64_t index;

	if (*value->text && parse_number(value, &index) && !was_built(value) &&
	    !is_choice(value, arena_printf(value->ctx->arena, "0x%" PRIX64, index)))
		stop(value, "Linux 7.3 has no term for this MSR");
}

static void check_choice(const struct value *value)
{
	struct arena *arena = value->ctx->arena;
	const struct strings choices = text_split(arena, value->use->choices, "|");

	if (!*value->text || was_built(value) || text_among(&choices, value->text))
		return;
	stop(value, arena_printf(arena, "Linux 7.3 has no such word; did you mean %s?",
				 text_nearest(arena, value->text, &choices, 1).v[0]));
}

static void check_term(const struct value *value)
{
	const char *text = value->text;

	if (text_starts(text, "0x") ? text_only(text + 2, HEX_DIGITS) : text_only(text, DIGITS "."))
		return;
	diag_finding(
		value->ctx, CHECK_JEVENTS, value->loc,
		"jevents.py copies %s \"%s\" into the alias as it is, and perf takes it for no number",
		value->use->key, text);
}

/* Returns the unit's PMU. jevents.py makes up a name for a unit that is not in its table. */
static const char *check_unit(const struct value *value)
{
	struct arena *arena = value->ctx->arena;
	const char *ours = rules_pmu_of_unit(arena, value->arch->rules,
					     text_trim(arena_strdup(arena, value->text)));
	const char *theirs = arena_printf(arena, "uncore_%s", text_lower(arena, value->text));

	if (text_only(value->text, ALNUM "_,") && !strcmp(ours, theirs))
		return theirs;
	if (is_choice(value, value->text) ||
	    (was_built(value) && !map_get(value->arch->built_pmus, theirs)))
		return ours;
	if (!text_only(value->text, ALNUM "_,"))
		diag_finding(value->ctx, CHECK_PERF_BUILD, value->loc,
			     "perf does not compile: jevents.py makes a C name of Unit \"%s\"",
			     value->text);
	else
		diag_finding(value->ctx, CHECK_JEVENTS, value->loc,
			     "jevents.py takes Unit \"%s\" for the PMU %s, not %s", value->text,
			     theirs, ours);
	return theirs;
}

/* A unit is checked once in each file. */
static const char *pmu_of(struct kernel_file *file, const struct value *value)
{
	struct arena *arena = value->ctx->arena;

	if (!map_get(&file->pmus, value->text))
		*map_slot(arena, &file->pmus, arena_strdup(arena, value->text)) =
			(void *)check_unit(value);
	return map_get(&file->pmus, value->text);
}

static void check_value(const struct value *value, const struct json *json, const cJSON *item)
{
	uint64_t number;

	switch (value->use->use) {
	case USE_NUMBER:
	case USE_FIRST_NUMBER:
	case USE_DECIMAL:
		parse_number(value, &number);
		break;
	case USE_MSR:
		check_msr(value);
		break;
	case USE_TERM:
		check_term(value);
		break;
	case USE_TEXT:
		kernel_check_c_text(value->ctx, json, item, "\"\n\r");
		break;
	case USE_DESCRIPTION:
		kernel_check_c_text(value->ctx, json, item, "");
		break;
	case USE_THRESHOLD:
		if (strpbrk(value->text, "\"\n\r"))
			report_c_text(value->ctx, value->loc, value->use->key,
				      "a quote or a line's end");
		break;
	case USE_FLAG:
		if (*value->text && strcmp(value->text, "0") != 0 && strcmp(value->text, "1") != 0)
			diag_finding(
				value->ctx, CHECK_PERF_BUILD, value->loc,
				"perf misreads this entry: %s must be \"0\" or \"1\", not \"%s\"",
				value->use->key, value->text);
		break;
	case USE_CHOICE:
		check_choice(value);
		break;
	case USE_FORMULA:
		kernel_check_formula(value->ctx, value->loc, value->text);
		break;
	case USE_UNIT:
		break;
	}
}

/* Python's JSON has no number such as 01 or 1., which cJSON takes. */
static bool is_bad_literal(const cJSON *item)
{
	const char *text = item->valuestring;

	if (item->valuedouble != JSON_WAS_NUMBER)
		return false;
	text += *text == '-';
	return text_glob("0[0-9]*", text) || text_glob("*.", text) || text_glob("*.e*", text) ||
	       *text == '.';
}

/* Returns false if jevents.py ignores the item, or cannot use it. */
static bool open_value(const struct json *json, const cJSON *item, struct value *value)
{
	struct ctx *ctx = value->ctx;

	value->use = bsearch(item->string, uses, ARRAY_SIZE(uses), sizeof(*uses), by_key);
	value->text = item->valuestring;
	value->loc = json_loc(json, item);
	if (is_bad_literal(item))
		diag_finding(ctx, CHECK_PERF_BUILD, value->loc,
			     "jevents.py stops at %s, which is no number of JSON",
			     item->valuestring);
	else if (!value->use)
		return false;
	else if (strcmp(item->string, value->use->key) != 0)
		diag_finding(ctx, CHECK_JEVENTS, value->loc, "jevents.py ignores the key \"%s\"",
			     item->string);
	else if (cJSON_IsString(item) && !json_was_literal(item))
		return true;
	else if (value->use->use != USE_TERM && value->use->use != USE_DECIMAL)
		diag_finding(ctx, CHECK_PERF_BUILD, value->loc,
			     "jevents.py needs the value of \"%s\" in quotes", item->string);
	else if (item->valuedouble != JSON_WAS_NUMBER)
		diag_finding(ctx, CHECK_JEVENTS, value->loc, "jevents.py needs a number for \"%s\"",
			     item->string);
	return false;
}

void kernel_check_entry(struct ctx *ctx, struct kernel_file *file, const struct json *json,
			const cJSON *object)
{
	struct kernel_entry entry = { .pmu = "", .loc = json_loc(json, object) };

	json_each(item, object) {
		struct value value = { ctx, file->arch };
		const char **name;

		entry.has_formula |= !strcmp(item->string, "MetricExpr");
		if (!open_value(json, item, &value))
			continue;
		check_value(&value, json, item);
		if (value.use->use == USE_UNIT && *value.text)
			entry.pmu = pmu_of(file, &value);
		if (value.use->use != USE_TEXT || !*value.text)
			continue;
		if (!strcmp(item->string, "EventName"))
			name = &entry.event;
		else if (!strcmp(item->string, "MetricName"))
			name = &entry.metric;
		else if (!strcmp(item->string, "ArchStdEvent"))
			name = &entry.standard;
		else
			continue;
		*name = arena_strdup(ctx->arena, value.text);
		entry.loc = value.loc;
	}
	/* The reader's copy of the path is freed with its model. */
	entry.loc.file = file->path;
	vec_push(ctx->arena, &file->entries, entry);
}
