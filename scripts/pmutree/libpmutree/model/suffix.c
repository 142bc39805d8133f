// SPDX-License-Identifier: LGPL-2.1-only
#include "model/suffix.h"

#include "util/text.h"

static const struct {
	const char *word, *modifiers;
} words[] = {
	{ "sup", "k" },		{ "user", "u" },   { "retire_latency", "R" },
	{ "perf_metrics", "" }, { "percore", "" },
};

/* A number follows each prefix. */
static const struct {
	const char *prefix, *term;
} prefixes[] = {
	{ "c", "cmask" },	   { "e", "edge" },	     { "i", "inv" },
	{ "u", "umask" },	   { "eq", "eq" },	     { "amt", "any" },
	{ "opc=", "filter_opc" },  { "tid=", "filter_tid" }, { "ocr_msr_val=", "offcore_rsp" },
	{ "filter1=", "config1" }, { "config=", "config" },  { "config1=", "config1" },
	{ "config2=", "config2" },
};

const char *suffix_modifiers(const char *suffix)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(suffix, words[i].word))
			return words[i].modifiers;
	return NULL;
}

bool suffix_terms(struct arena *arena, const char *event, const char *suffix, struct terms *terms)
{
	struct term term = {};

	for (size_t i = 0; !term.name && i < ARRAY_SIZE(prefixes); i++)
		if (text_starts(suffix, prefixes[i].prefix) &&
		    text_to_number(suffix + strlen(prefixes[i].prefix), &term.value))
			term.name = prefixes[i].term;
	if (!term.name)
		return false;
	/* A server's uncore has the counter mask under another name. */
	if (!strcmp(term.name, "cmask") && text_glob("unc_*", event) &&
	    !text_glob("unc_arb*", event))
		term.name = "thresh";
	/* The second filter register is the upper half of config1. */
	if (text_starts(suffix, "filter1=")) {
		if (term.value > UINT32_MAX)
			return false;
		term.value <<= 32;
	}
	terms_set(arena, terms, term.name, term.value);
	if (!strcmp(term.name, "filter_tid"))
		terms_set(arena, terms, "tid_en", 1);
	return true;
}
