// SPDX-License-Identifier: GPL-2.0-only
/* Events as a list of tools/perf/pmu-events, in the keys that jevents.py reads. */
#include "formats/json-keys.h"
#include "util/file.h"
#include "util/text.h"
#include "write/buffer.h"
#include "write/write.h"

struct json_lister {
	struct ctx *ctx;
	const struct rules *rules;
	/* The keys of the event being written. */
	struct attributes keys;
	struct map written;
};

static void add(struct json_lister *lister, enum event_key key, const char *text)
{
	if (text)
		vec_push(lister->ctx->arena, &lister->keys,
			 (struct attribute){ event_keys[key].name, text });
}

static void add_number(struct json_lister *lister, enum event_key key, uint64_t value)
{
	add(lister, key,
	    arena_printf(lister->ctx->arena, key == KEY_PERIOD ? "%" PRIu64 : "0x%" PRIx64, value));
}

/* False for a term that has no key, and so goes in Filter. */
static bool add_term(struct json_lister *lister, const struct term *term, bool is_code,
		     bool *has_msr)
{
	const struct key_term *table = is_code ? code_terms : plain_terms;

	if (term->parameter)
		return false;
	for (; table->term; table++) {
		if (table->read_by_jevents && !strcmp(table->term, term->name)) {
			add_number(lister, table->key, term->value);
			return true;
		}
	}
	vec_each(msr, &lister->rules->msrs) {
		if (!*has_msr && !msr->later && !strcmp(msr->term, term->name)) {
			add_number(lister, KEY_MSR_INDEX, msr->index);
			add_number(lister, KEY_MSR_VALUE, term->value);
			*has_msr = true;
			return true;
		}
	}
	return false;
}

static void add_terms(struct json_lister *lister, const struct alias *alias)
{
	const struct term *code = terms_code(&alias->terms);
	struct arena *arena = lister->ctx->arena;
	struct terms filter = {};
	bool has_msr = false;

	/* Or the reader would add event=0, which the PMU may not have. */
	if (!code || code->parameter)
		add_number(lister, KEY_CONFIG_CODE, 0);
	vec_each(term, &alias->terms)
		if (strcmp(term->name, "period") != 0 &&
		    !add_term(lister, term, term == code, &has_msr))
			vec_push(arena, &filter, *term);
	add(lister, KEY_FILTER, filter.n ? terms_text(arena, &filter) : NULL);
	if (alias->event->period)
		add_number(lister, KEY_PERIOD, alias->event->period);
}

/* "" for the default core PMU, and NULL for a PMU that no Unit leads to. */
static const char *unit_of(struct json_lister *lister, const struct alias *alias)
{
	const char *pmu = alias->group->name;
	struct strings candidates = {};

	vec_each(rule, &lister->rules->units)
		if (text_same(rule->pmu, pmu) && strcmp(pmu, CORE_PMU) != 0)
			return rule->unit;
	if (!strcmp(pmu, CORE_PMU) ||
	    (alias->group->pmus.n && alias->group->pmus.v[0]->core && !pmu_name_is_core(pmu)))
		return "";
	if (text_starts(pmu, "uncore_"))
		vec_push(lister->ctx->arena, &candidates, pmu + strlen("uncore_"));
	vec_push(lister->ctx->arena, &candidates, pmu);
	vec_each(unit, &candidates)
		if (!strcmp(rules_pmu_of_unit(lister->ctx->arena, lister->rules, *unit), pmu))
			return *unit;
	return NULL;
}

/* Returns NULL, or why the format cannot hold the event. */
static const char *gather(struct json_lister *lister, const struct alias *alias)
{
	const struct event *event = alias->event;
	struct arena *arena = lister->ctx->arena;
	const char *unit = unit_of(lister, alias), *scale = event->scale ? event->scale : "1";
	const char *scale_unit =
		arena_printf(arena, "%s%s", scale, event->measure ? event->measure : "");

	if (!unit)
		return arena_printf(arena, "no Unit stands for the PMU %s", alias->group->name);
	if (text_decimal_length(scale_unit) != strlen(scale) ||
	    (event->measure && text_glob("[0-9,. ]*", event->measure)))
		return arena_printf(arena, "ScaleUnit cannot tell the unit \"%s\" from the scale",
				    event->measure);
	if (!map_add(arena, &lister->written,
		     arena_printf(arena, "%s/%s/%s", unit, alias->name,
				  event->compat ? event->compat : "")))
		return "another kind of core has the name, and a list is for one kind";
	lister->keys.n = 0;
	add(lister, KEY_NAME, alias_source_name(alias));
	add(lister, KEY_UNIT, *unit ? unit : NULL);
	add_terms(lister, alias);
	add(lister, KEY_SCALE_UNIT, event->scale || event->measure ? scale_unit : NULL);
	add(lister, KEY_PER_PKG, event->per_pkg ? "1" : NULL);
	add(lister, KEY_COMPAT, event->compat);
	add(lister, KEY_DEPRECATED, event->deprecated ? "1" : NULL);
	add(lister, KEY_EXPERIMENTAL, event->experimental ? "1" : NULL);
	add(lister, KEY_BRIEF, event->brief);
	add(lister, KEY_DESCRIPTION,
	    text_same(event->brief, event->description) ? NULL : event->description);
	return NULL;
}

static void warn_of_losses(struct json_lister *lister, const struct alias *alias)
{
	const struct counter_rule *rule = rules_counter(&lister->rules->core_fixed, alias->name);
	struct terms replaced =
		rule ? terms_copy(lister->ctx->arena, &rule->terms) : (struct terms){};
	const struct event *event = alias->event;

	terms_remove(&replaced, "period");
	if (rule && !rule->later && !terms_same(&replaced, &event->terms))
		diag_warning(lister->ctx, event->loc,
			     "%s: jevents.py replaces this encoding with %s, because of the name",
			     event->name, terms_text(lister->ctx->arena, &replaced));
	if (event->snapshot)
		diag_warning(lister->ctx, event->loc, "%s: Linux's JSON has no key for .snapshot",
			     event->name);
}

static int by_key(const void *a, const void *b)
{
	return strcmp(((const struct attribute *)a)->name, ((const struct attribute *)b)->name);
}

struct bytes write_linux_json(struct ctx *ctx, const struct rules *rules,
			      const struct aliases *aliases, struct tally *tally)
{
	struct json_lister lister = { .ctx = ctx, .rules = rules };
	struct buffer out = { .arena = ctx->arena };

	put(&out, "[");
	vec_each(alias, aliases) {
		const char *fault = gather(&lister, *alias);

		if (fault) {
			diag_warning(ctx, (*alias)->event->loc, "%s left out: %s",
				     (*alias)->event->name, fault);
			tally->left_out[REASON_NO_FORM]++;
			continue;
		}
		warn_of_losses(&lister, *alias);
		vec_sort(&lister.keys, by_key);
		put(&out, "%s\n    {", tally->written++ ? "," : "");
		vec_each(key, &lister.keys) {
			put(&out, "%s\n        \"%s\": ", key == lister.keys.v ? "" : ",",
			    key->name);
			put_json_string(&out, text_as_utf8(ctx->arena, key->text));
		}
		put(&out, "\n    }");
	}
	put(&out, "\n]\n");
	return buffer_bytes(&out);
}
