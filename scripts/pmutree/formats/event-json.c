// SPDX-License-Identifier: GPL-2.0-only
#include "formats/event-json.h"

#include "source/cpuid.h"
#include "util/text.h"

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
	entry->event.measure = *unit ? arena_strdup(arena, unit) : NULL;
}

static const char *pmu_of_unit(struct reader *reader, const char *unit)
{
	if (!text_same(unit, reader->last_unit)) {
		reader->last_unit = arena_strdup(reader->ctx->arena, unit);
		reader->last_unit_pmu = rules_pmu_of_unit(reader->ctx->arena, reader->rules, unit);
	}
	return reader->last_unit_pmu;
}

void event_json_describe(struct event_json *entry)
{
	struct ctx *ctx = entry->reader->ctx;
	const char *unit = event_json_peek(entry, KEY_UNIT), *fault;
	struct event *event = &entry->event;

	if (entry->keys[KEY_NAME])
		event->name = arena_strdup(ctx->arena, event_json_peek(entry, KEY_NAME));
	if (*unit)
		event->pmu = pmu_of_unit(entry->reader, unit);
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
		entry->failed = diag_invalid(ctx, CHECK_BAD_VALUE,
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
	const struct key_term *code = code_terms;
	uint64_t value;

	/* Lists leave out an EventCode of zero. */
	while (code->key != KEY_EVENT_CODE && !entry->keys[code->key])
		code++;
	value = list_item(entry, code->key, item);
	if (code->key == KEY_EVENT_CODE)
		value |= extension(entry, KEY_EXT_SEL);
	terms_set(entry->reader->ctx->arena, &entry->event.terms, code->term, value);
}

static void extend_umask(struct event_json *entry)
{
	const struct terms *terms = &entry->event.terms;
	uint64_t umask = terms_value(terms, "umask") | extension(entry, KEY_UMASK2);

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
	struct event *event = &entry->event;
	const struct term *code = terms_find(&event->terms, "event");
	const struct counter_rule *rule;

	event->fixed_counter = event_json_on_fixed_counter(entry) ||
			       (code && !code->value &&
				rules_counter(&entry->reader->rules->core_fixed, event->name));
	if (!code || (code->value && !event->fixed_counter) || !pmu_name_is_core(event->pmu))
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
	for (const struct key_term *plain = plain_terms; plain->term; plain++)
		if (entry->keys[plain->key])
			add_term(entry, plain->term, list_item(entry, plain->key, item));
	extend_umask(entry);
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
		return list_add(reader->ctx, reader->list, &entry->event);
	diag_finding(reader->ctx, CHECK_INCOMPLETE, entry->event.loc,
		     "an entry with no EventName is left out");
	reader->list->tally.left_out[REASON_INCOMPLETE]++;
	return 0;
}
