// SPDX-License-Identifier: LGPL-2.1-only
#include "pmu/format.h"

#include <ctype.h>

#include "util/text.h"

static const struct field words[NR_CONFIG_WORDS] = {
	{ "config", "config:0-63", 0, UINT64_MAX },   { "config1", "config1:0-63", 1, UINT64_MAX },
	{ "config2", "config2:0-63", 2, UINT64_MAX }, { "config3", "config3:0-63", 3, UINT64_MAX },
	{ "config4", "config4:0-63", 4, UINT64_MAX },
};

static bool take(const char **text, char wanted)
{
	*text += strspn(*text, SPACES);
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool take_bit(const char **text, uint64_t *bit)
{
	char *end;

	*text += strspn(*text, SPACES);
	if (!isdigit((uint8_t) * *text))
		return false;
	*bit = strtoull(*text, &end, 10);
	*text = end;
	return *bit < 64;
}

static const char *scan(const char *name, const char *text, struct field *field)
{
	const size_t length = strcspn(text, SPACES ":");

	*field = (struct field){ .name = name, .text = text, .word = NR_CONFIG_WORDS };
	for (uint32_t i = 0; i < NR_CONFIG_WORDS; i++)
		if (strlen(words[i].name) == length && !strncasecmp(text, words[i].name, length))
			field->word = i;
	text += length;
	if (field->word == NR_CONFIG_WORDS || !take(&text, ':'))
		return "does not start with config: or config1: to config4:";
	do {
		uint64_t low, high;

		if (!take_bit(&text, &low))
			return "needs bit numbers from 0 to 63";
		high = low;
		if (take(&text, '-') && (!take_bit(&text, &high) || high < low))
			return "needs ranges that rise, within bits 0 to 63";
		field->mask |= (UINT64_MAX >> (63 - high)) & (UINT64_MAX << low);
	} while (take(&text, ','));
	return *text ? "has text after its bits" : NULL;
}

bool field_parse(const char *name, const char *text, struct field *field)
{
	return !scan(name, text, field);
}

const char *field_fault(const char *text)
{
	struct field field;

	return scan("", text, &field);
}

uint32_t field_width(const struct field *field)
{
	return (uint32_t)__builtin_popcountll(field->mask);
}

bool field_holds(const struct field *field, uint64_t value)
{
	return field->mask == UINT64_MAX || !(value >> field_width(field));
}

uint64_t field_spread(const struct field *field, uint64_t value)
{
	uint64_t word = 0;

	for (uint64_t rest = field->mask; rest && value; rest &= rest - 1, value >>= 1)
		if (value & 1)
			word |= rest & -rest;
	return word;
}

uint64_t field_gather(const struct field *field, uint64_t word)
{
	uint64_t value = 0;

	for (uint64_t rest = field->mask, bit = 1; rest; rest &= rest - 1, bit <<= 1)
		if (word & rest & -rest)
			value |= bit;
	return value;
}

int field_compare(const struct field *a, const struct field *b)
{
	const int lowest = __builtin_ctzll(a->mask) - __builtin_ctzll(b->mask);

	if (a->word != b->word)
		return a->word < b->word ? -1 : 1;
	if (lowest)
		return lowest;
	if (field_width(a) != field_width(b))
		return field_width(a) > field_width(b) ? -1 : 1;
	return strcmp(a->name, b->name);
}

const struct field *field_of_word(uint32_t word)
{
	return &words[word];
}

const struct field *format_find(const struct format *format, const char *name)
{
	vec_each(field, format)
		if (!((*field->name ^ *name) & ~0x20) && !strcasecmp(field->name, name))
			return field;
	for (uint32_t i = 0; i < NR_CONFIG_WORDS; i++)
		if (!strcmp(words[i].name, name))
			return &words[i];
	return NULL;
}

bool format_same(const struct format *a, const struct format *b)
{
	if (a->n != b->n)
		return false;
	for (size_t i = 0; i < a->n; i++)
		if (strcmp(a->v[i].name, b->v[i].name) != 0 ||
		    strcmp(a->v[i].text, b->v[i].text) != 0)
			return false;
	return true;
}
