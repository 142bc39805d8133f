// SPDX-License-Identifier: GPL-2.0-only
/* A config word in binary, with a row for the bits of each term. */
#include "ui/print.h"

#define STRAY_LABEL "in no field"

struct picture {
	struct arena *arena;
	uint64_t value;
	int bytes, label_width;
};

static void print_bits(const struct picture *picture, const char *label, uint64_t mask,
		       uint64_t shown)
{
	printf("  %-*s", picture->label_width, text_visible(picture->arena, label));
	for (int bit = picture->bytes * 8 - 1; bit >= 0; bit--)
		printf(bit % 8 == 7 ? " %c" : "%c", !(mask >> bit & 1)	      ? '.' :
						    picture->value >> bit & 1 ? '1' :
										'0');
	printf("  0x%" PRIx64 "\n", shown);
}

static const struct field *field_in(const struct format *format, const struct term *term,
				    uint32_t word)
{
	const struct field *field = format_find(format, term->name);

	return field && field->word == word && field != field_of_word(word) ? field : NULL;
}

void print_word(struct arena *arena, const struct format *format, const struct terms *terms,
		uint32_t word, uint64_t value, uint64_t stray)
{
	struct picture picture = { .arena = arena, .value = value, .bytes = 2 };
	size_t widest = strlen(stray ? STRAY_LABEL : "config1");

	while (picture.bytes < 8 && value >> picture.bytes * 8)
		picture.bytes++;
	vec_each(term, terms)
		if (strlen(term->name) > widest)
			widest = strlen(term->name);
	picture.label_width = (int)widest + 1;
	printf("\n  %*s", picture.label_width, "");
	for (int byte = picture.bytes - 1; byte >= 0; byte--)
		printf(" %-4d%4d", byte * 8 + 7, byte * 8);
	putchar('\n');
	print_bits(&picture, field_of_word(word)->name, UINT64_MAX, value);
	vec_each(term, terms)
		if (field_in(format, term, word))
			print_bits(&picture, term->name, field_in(format, term, word)->mask,
				   term->value);
	if (stray)
		print_bits(&picture, STRAY_LABEL, stray, stray);
}
