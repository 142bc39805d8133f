// SPDX-License-Identifier: GPL-2.0-only
#include "read/event-json.h"

#include "types/cpuid.h"
#include "util/text.h"

const struct json_key event_keys[NR_EVENT_KEYS] = {
	[KEY_EVENT_CODE] = JSON_KEY("EventCode"),
	[KEY_CONFIG_CODE] = JSON_KEY("ConfigCode"),
	[KEY_EVENTID_CODE] = JSON_KEY("EventidCode"),
	[KEY_LEGACY_CONFIG_CODE] = JSON_KEY("LegacyConfigCode"),
	[KEY_LEGACY_CACHE_CODE] = JSON_KEY("LegacyCacheCode"),
	[KEY_EXT_SEL] = JSON_KEY("ExtSel"),
	[KEY_UMASK] = JSON_KEY("UMask"),
	[KEY_UMASK_EXT] = JSON_KEY("UMaskExt"),
	[KEY_UMASK2] = JSON_KEY("UMask2"),
	[KEY_ANY_THREAD] = JSON_KEY("AnyThread"),
	[KEY_PORT_MASK] = JSON_KEY("PortMask"),
	[KEY_COUNTER_MASK] = JSON_KEY("CounterMask"),
	[KEY_EDGE_DETECT] = JSON_KEY("EdgeDetect"),
	[KEY_FC_MASK] = JSON_KEY("FCMask"),
	[KEY_INVERT] = JSON_KEY("Invert"),
	[KEY_EQUAL] = JSON_KEY("Equal"),
	[KEY_NODE_TYPE] = JSON_KEY("NodeType"),
	[KEY_RD_WR_MASK] = JSON_KEY("RdWrMask"),
	[KEY_EN_ALL_CORES] = JSON_KEY("EnAllCores"),
	[KEY_EN_ALL_SLICES] = JSON_KEY("EnAllSlices"),
	[KEY_SLICE_ID] = JSON_KEY("SliceId"),
	[KEY_THREAD_MASK] = JSON_KEY("ThreadMask"),
	[KEY_MSR_INDEX] = JSON_KEY("MSRIndex"),
	[KEY_MSR_VALUE] = JSON_KEY("MSRValue"),
	[KEY_FILTER] = JSON_KEY("Filter"),
	[KEY_FILTER_VALUE] = JSON_KEY("FILTER_VALUE"),
	[KEY_UNIT] = JSON_KEY("Unit"),
	[KEY_SCALE_UNIT] = JSON_KEY("ScaleUnit"),
	[KEY_PER_PKG] = JSON_KEY("PerPkg"),
	[KEY_COMPAT] = JSON_KEY("Compat"),
	[KEY_STD_EVENT] = JSON_KEY("ArchStdEvent"),
	[KEY_NAME] = JSON_KEY("EventName"),
	[KEY_PERIOD] = JSON_KEY("SampleAfterValue"),
	[KEY_COUNTER] = JSON_KEY("Counter"),
	[KEY_COUNTER_TYPE] = JSON_KEY("CounterType"),
	[KEY_DEPRECATED] = JSON_KEY("Deprecated"),
	[KEY_EXPERIMENTAL] = JSON_KEY("Experimental"),
	[KEY_BRIEF] = JSON_KEY("BriefDescription"),
	[KEY_DESCRIPTION] = JSON_KEY("PublicDescription"),
	[KEY_METRIC_NAME] = JSON_KEY("MetricName"),
	[KEY_METRIC_EXPR] = JSON_KEY("MetricExpr"),
	[KEY_COUNTERS_GENERIC] = JSON_KEY("CountersNumGeneric"),
	JSON_KEY("AggregationMode"),
	JSON_KEY("CollectPEBSRecord"),
	JSON_KEY("CounterHTOff"),
	JSON_KEY("CountersNumFixed"),
	JSON_KEY("Data_LA"),
	JSON_KEY("DefaultMetricgroupName"),
	JSON_KEY("DefaultShowEvents"),
	JSON_KEY("ELLC"),
	JSON_KEY("Errata"),
	JSON_KEY("L1_Hit_Indication"),
	JSON_KEY("MetricConstraint"),
	JSON_KEY("MetricGroup"),
	JSON_KEY("MetricgroupNoGroup"),
	JSON_KEY("MetricThreshold"),
	JSON_KEY("Offcore"),
	JSON_KEY("Offmodule"),
	JSON_KEY("PDIR_COUNTER"),
	JSON_KEY("PDISTCounter"),
	JSON_KEY("PEBS"),
	JSON_KEY("PEBScounters"),
	JSON_KEY("Precise"),
	JSON_KEY("PRECISE_STORE"),
	JSON_KEY("ProgrammingRestriction"),
	JSON_KEY("RetirementLatencyMax"),
	JSON_KEY("RetirementLatencyMean"),
	JSON_KEY("RetirementLatencyMin"),
	JSON_KEY("Speculative"),
	[NR_EVENT_KEYS - 1] = JSON_KEY("TakenAlone"),
};

struct key_term {
	enum event_key key;
	const char *term;
};

/* The first that is present is the event code. */
static const struct key_term codes[] = {
	{ KEY_CONFIG_CODE, "config" },
	{ KEY_EVENTID_CODE, "eventid" },
	{ KEY_LEGACY_CONFIG_CODE, "legacy-hardware-config" },
	{ KEY_LEGACY_CACHE_CODE, "legacy-cache-config" },
};

static const struct key_term plain_terms[] = {
	{ KEY_ANY_THREAD, "any" },
	{ KEY_PORT_MASK, "ch_mask" },
	{ KEY_COUNTER_MASK, "cmask" },
	{ KEY_EDGE_DETECT, "edge" },
	{ KEY_FC_MASK, "fc_mask" },
	{ KEY_INVERT, "inv" },
	{ KEY_EQUAL, "eq" },
	{ KEY_NODE_TYPE, "type" },
	{ KEY_RD_WR_MASK, "rdwrmask" },
	{ KEY_EN_ALL_CORES, "enallcores" },
	{ KEY_EN_ALL_SLICES, "enallslices" },
	{ KEY_SLICE_ID, "sliceid" },
	{ KEY_THREAD_MASK, "threadmask" },
};

int event_json_open(struct event_json *entry, struct reader *reader, const struct json *json,
		    const cJSON *object, void (*unknown)(const cJSON *item, void *entry))
{
	entry->reader = reader;
	entry->json = json;
	entry->failed = false;
	entry->event = (struct event){ .pmu = reader->pmu,
				       .optional = reader->optional,
				       .loc = json_loc(json, object) };
	if (json_fields(json, object, event_keys, NR_EVENT_KEYS, entry->keys, unknown, entry))
		return -1;
	/* The line that a search for the name finds. */
	if (entry->keys[KEY_NAME] || entry->keys[KEY_STD_EVENT])
		entry->event.loc = json_loc(
			json, entry->keys[entry->keys[KEY_NAME] ? KEY_NAME : KEY_STD_EVENT]);
	return 0;
}

void event_json_unknown_key(const cJSON *item, void *data)
{
	struct event_json *entry = data;
	const int near = json_key_suggest(event_keys, NR_EVENT_KEYS, item->string);
	const struct loc loc = json_loc(entry->json, item);
	struct ctx *ctx = entry->reader->ctx;

	if (near < 0) {
		diag_finding(ctx, CHECK_UNKNOWN_KEY, loc, "unknown key \"%s\"", item->string);
		return;
	}
	/* Without what the author meant to say, the event would count something else. */
	if (near < NR_MEANING_KEYS)
		entry->event.unusable = REASON_MISSPELT;
	diag_finding(ctx, CHECK_UNKNOWN_KEY, loc, "unknown key \"%s\"%s; did you mean \"%s\"?",
		     item->string, near < NR_MEANING_KEYS ? ", so the event is left out" : "",
		     event_keys[near].name);
}

const char *event_json_peek(struct event_json *entry, enum event_key key)
{
	const cJSON *item = entry->keys[key];

	if (!item)
		return "";
	if (!json_expect(entry->json, item, cJSON_String))
		return text_trim(item->valuestring);
	entry->keys[key] = NULL;
	entry->failed = true;
	return "";
}

const char *event_json_text(struct event_json *entry, enum event_key key)
{
	const char *text = event_json_peek(entry, key);

	return *text ? arena_strdup(entry->reader->ctx->arena, text) : NULL;
}

static uint64_t bad_number(struct event_json *entry, enum event_key key, const char *fault)
{
	const cJSON *item = entry->keys[key];

	diag_finding(entry->reader->ctx, CHECK_BAD_NUMBER, json_loc(entry->json, item),
		     "%s \"%s\" %s", item->string, item->valuestring, fault);
	entry->keys[key] = NULL;
	entry->failed = true;
	return 0;
}

/* An event that several MSRs can serve lists a value for each: "0xB7, 0xBB". */
static uint64_t list_item(struct event_json *entry, enum event_key key, uint64_t wanted)
{
	const char *text = event_json_peek(entry, key);
	uint64_t chosen = 0, value;
	char *rest;

	if (!entry->keys[key])
		return 0;
	rest = arena_strdup(entry->reader->ctx->arena, strchr(text, ',') ? text : NULL);
	/* In "2,000,003" and "1,5" the commas belong to one number. */
	if (rest && strncasecmp(text, "0x", 2) != 0)
		return bad_number(entry, key, "is not a number (a list needs hex items)");
	for (uint64_t i = 0; rest || !i; i++) {
		const char *fault =
			text_number(rest ? text_trim(strsep(&rest, ",")) : text, &value);

		if (fault)
			return bad_number(entry, key, fault);
		if (!i || i == wanted)
			chosen = value;
	}
	return chosen;
}

uint64_t event_json_number(struct event_json *entry, enum event_key key)
{
	return entry->keys[key] ? list_item(entry, key, 0) : 0;
}

/* The value of a key whose bits go above the eight of another. */
static uint64_t extension(struct event_json *entry, enum event_key key)
{
	const uint64_t value = event_json_number(entry, key);

	return value >> 56 ? bad_number(entry, key, "is a number wider than 56 bits") : value << 8;
}

static void read_flag(struct event_json *entry, enum event_key key, bool *flag)
{
	const char *text = event_json_peek(entry, key);

	if (!strcasecmp(text, "true") || !strcasecmp(text, "false"))
		*flag = !strcasecmp(text, "true");
	else if (*text)
		*flag = event_json_number(entry, key);
}

static void read_text(struct event_json *entry, enum event_key key, const char **text)
{
	const char *own = event_json_text(entry, key);

	if (own)
		*text = own;
}

static void read_scale_unit(struct event_json *entry)
{
	struct arena *arena = entry->reader->ctx->arena;
	const char *text = event_json_peek(entry, KEY_SCALE_UNIT);
	const size_t length = text_decimal_length(text);
	const char *unit = text + length + strspn(text + length, " ");

	if (!*text)
		return;
	/* "0x40Bytes" and "1,5MB" start with a number too, but not with the one that is meant. */
	if (!length || text_glob("0x[0-9a-f]*", text) || text_glob("[0-9,.]*", unit)) {
		bad_number(entry, KEY_SCALE_UNIT, "is not a decimal number followed by a unit");
		return;
	}
	entry->event.scale = arena_copy(arena, text, length);
	entry->event.unit = *unit ? arena_strdup(arena, unit) : NULL;
}

void event_json_describe(struct event_json *entry)
{
	struct ctx *ctx = entry->reader->ctx;
	const char *unit = event_json_peek(entry, KEY_UNIT), *fault;
	struct event *event = &entry->event;

	if (entry->keys[KEY_NAME])
		event->name = arena_strdup(ctx->arena, event_json_peek(entry, KEY_NAME));
	if (*unit)
		event->pmu = rules_pmu_of_unit(ctx->arena, entry->reader->rules, unit);
	read_text(entry, KEY_BRIEF, &event->brief);
	read_text(entry, KEY_DESCRIPTION, &event->description);
	read_text(entry, KEY_COMPAT, &event->compat);
	read_flag(entry, KEY_PER_PKG, &event->per_pkg);
	read_flag(entry, KEY_DEPRECATED, &event->deprecated);
	read_flag(entry, KEY_EXPERIMENTAL, &event->experimental);
	read_scale_unit(entry);
	fault = entry->keys[KEY_COMPAT] && event->compat ?
			pattern_fault(ctx->arena, event->compat) :
			NULL;
	if (fault)
		entry->failed = diag_finding(ctx, CHECK_BAD_VALUE,
					     json_loc(entry->json, entry->keys[KEY_COMPAT]),
					     "Compat \"%s\" %s", event->compat, fault);
}

static void add_term(struct event_json *entry, const char *name, uint64_t value)
{
	if (value)
		terms_set(entry->reader->ctx->arena, &entry->event.terms, name, value);
}

static void read_code(struct event_json *entry, uint64_t item)
{
	struct arena *arena = entry->reader->ctx->arena;
	uint64_t code = list_item(entry, KEY_EVENT_CODE, item);

	code |= extension(entry, KEY_EXT_SEL);
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		if (entry->keys[codes[i].key]) {
			terms_set(arena, &entry->event.terms, codes[i].term,
				  event_json_number(entry, codes[i].key));
			return;
		}
	}
	terms_set(arena, &entry->event.terms, "event", code);
}

static void read_umask(struct event_json *entry, uint64_t item)
{
	const struct terms *terms = &entry->event.terms;
	uint64_t umask = list_item(entry, KEY_UMASK, item);

	umask |= extension(entry, KEY_UMASK2);
	/* Beside a port or function mask, UMaskExt only repeats them. */
	if (!terms_find(terms, "ch_mask") && !terms_find(terms, "fc_mask"))
		umask |= extension(entry, KEY_UMASK_EXT);
	add_term(entry, "umask", umask);
}

static const struct msr_rule *find_msr(struct event_json *entry)
{
	const uint64_t index = event_json_number(entry, KEY_MSR_INDEX);
	const struct msr_rule *msr = rules_msr(entry->reader->rules, index);

	if (msr || entry->failed || (!index && !event_json_number(entry, KEY_MSR_VALUE)))
		return msr;
	if (index)
		diag_finding(entry->reader->ctx, CHECK_UNKNOWN_MSR, entry->event.loc,
			     "%s left out: no term is known for MSR %#" PRIx64, entry->event.name,
			     index);
	else
		diag_finding(entry->reader->ctx, CHECK_UNKNOWN_MSR, entry->event.loc,
			     "%s left out: it has an MSRValue and no MSRIndex", entry->event.name);
	entry->event.unusable = REASON_UNKNOWN_MSR;
	return NULL;
}

bool event_json_on_fixed_counter(struct event_json *entry)
{
	return !strncasecmp(event_json_peek(entry, KEY_COUNTER), "fixed", strlen("fixed"));
}

void event_json_apply(struct event_json *entry, const struct counter_rule *rule)
{
	struct event *event = &entry->event;

	terms_remove(&event->terms, "umask");
	vec_each(term, &rule->terms) {
		if (!strcmp(term->name, "period"))
			event->period = term->value;
		else
			terms_set(entry->reader->ctx->arena, &event->terms, term->name,
				  term->value);
	}
	if (rule->pmu)
		event->pmu = rule->pmu;
}

/* A fixed counter has no event code; lists give 0 or a placeholder. */
static void encode_fixed(struct event_json *entry)
{
	const struct event *event = &entry->event;
	const struct term *code = terms_find(&event->terms, "event");
	const struct counter_rule *rule;

	if (!code || (code->value && !event_json_on_fixed_counter(entry)) ||
	    !pmu_name_is_core(event->pmu))
		return;
	rule = rules_counter(&entry->reader->rules->core_fixed, event->name);
	if (rule)
		event_json_apply(entry, rule);
}

void event_json_encode(struct event_json *entry)
{
	const struct msr_rule *msr = find_msr(entry);
	const uint64_t item = msr ? msr->item : 0;

	read_code(entry, item);
	for (size_t i = 0; i < ARRAY_SIZE(plain_terms); i++)
		add_term(entry, plain_terms[i].term, event_json_number(entry, plain_terms[i].key));
	read_umask(entry, item);
	if (msr)
		add_term(entry, msr->term, event_json_number(entry, KEY_MSR_VALUE));
	entry->event.period = event_json_number(entry, KEY_PERIOD);
	encode_fixed(entry);
}

int event_json_finish(struct event_json *entry)
{
	struct reader *reader = entry->reader;

	if (entry->failed)
		return 0;
	if (entry->event.name)
		return catalog_add(reader->ctx, reader->catalog, &entry->event);
	diag_finding(reader->ctx, CHECK_INCOMPLETE, entry->event.loc,
		     "an entry with no EventName is left out");
	reader->catalog->tally.left_out[REASON_INCOMPLETE]++;
	return 0;
}
