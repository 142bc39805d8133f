// SPDX-License-Identifier: LGPL-2.1-only
#include "util/json-writer.h"

#include <math.h>

#include "util/text.h"

struct json_writer json_file(FILE *out, const char *indent)
{
	return (struct json_writer){ .out = out, .indent = indent, .colon = ": " };
}

/* Writes the character at @text, which is not plain ASCII, and returns its size. */
static size_t put_special(const struct json_writer *writer, const char *text)
{
	static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
	const char *known = strchr(escaped, *text);
	uint32_t code;
	const size_t size = text_character(text, &code);

	if (known)
		fprintf(writer->out, "\\%c", letters[known - escaped]);
	else if (!size)
		fprintf(writer->out, "\\\\x%02x", (uint8_t)*text);
	/* JSON allows DEL and the C1 controls, but a terminal acts on them. */
	else if (code >= 0xa0 && !writer->ascii)
		fwrite(text, 1, size, writer->out);
	else if (code <= 0xffff)
		fprintf(writer->out, "\\u%04" PRIx32, code);
	else
		fprintf(writer->out, "\\u%04" PRIx32 "\\u%04" PRIx32, 0xd7c0 + (code >> 10),
			0xdc00 + (code & 0x3ff));
	return size ? size : 1;
}

static void put_string(const struct json_writer *writer, const char *text)
{
	putc_unlocked('"', writer->out);
	while (*text) {
		size_t plain = 0;

		while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' &&
		       text[plain] != '\\')
			plain++;
		fwrite_unlocked(text, 1, plain, writer->out);
		text += plain;
		if (*text)
			text += put_special(writer, text);
	}
	putc_unlocked('"', writer->out);
}

static void new_line(const struct json_writer *writer)
{
	putc_unlocked('\n', writer->out);
	for (uint32_t i = 0; *writer->indent && i < writer->depth; i++)
		fputs_unlocked(writer->indent, writer->out);
}

static void begin_value(struct json_writer *writer, const char *key)
{
	if (writer->depth) {
		const bool lines = writer->open[writer->depth - 1].layout == JSON_LINES;

		if (writer->open[writer->depth - 1].has_members)
			fputs_unlocked(lines || writer->tight ? "," : ", ", writer->out);
		writer->open[writer->depth - 1].has_members = true;
		if (lines)
			new_line(writer);
	}
	if (key) {
		put_string(writer, key);
		fputs_unlocked(writer->colon, writer->out);
	}
}

static void open_value(struct json_writer *writer, const char *key, enum json_layout layout,
		       const char *brackets)
{
	begin_value(writer, key);
	putc_unlocked(brackets[0], writer->out);
	writer->open[writer->depth].layout = layout;
	writer->open[writer->depth].closer = brackets[1];
	writer->open[writer->depth++].has_members = false;
}

void json_open_object(struct json_writer *writer, const char *key, enum json_layout layout)
{
	open_value(writer, key, layout, "{}");
}

void json_open_array(struct json_writer *writer, const char *key, enum json_layout layout)
{
	open_value(writer, key, layout, "[]");
}

void json_close(struct json_writer *writer)
{
	if (writer->open[--writer->depth].layout == JSON_LINES)
		new_line(writer);
	putc_unlocked(writer->open[writer->depth].closer, writer->out);
	if (!writer->depth)
		putc_unlocked('\n', writer->out);
}

void json_put_text(struct json_writer *writer, const char *key, const char *text)
{
	if (!text)
		return;
	begin_value(writer, key);
	put_string(writer, text);
}

void json_put_texts(struct json_writer *writer, const char *key, const struct strings *texts)
{
	json_open_array(writer, key, JSON_INLINE);
	vec_each(text, texts)
		json_put_text(writer, NULL, *text);
	json_close(writer);
}

void json_put_number(struct json_writer *writer, const char *key, uint64_t value)
{
	begin_value(writer, key);
	fprintf(writer->out, "%" PRIu64, value);
}

void json_put_real(struct json_writer *writer, const char *key, double value)
{
	begin_value(writer, key);
	if (isfinite(value))
		fprintf(writer->out, "%.15g", value);
	else
		fputs("null", writer->out);
}

void json_put_hex(struct json_writer *writer, const char *key, uint64_t value)
{
	begin_value(writer, key);
	fprintf(writer->out, "\"0x%" PRIx64 "\"", value);
}

void json_put_bool(struct json_writer *writer, const char *key, bool value)
{
	json_put_raw(writer, key, value ? "true" : "false");
}

void json_put_raw(struct json_writer *writer, const char *key, const char *json)
{
	begin_value(writer, key);
	fputs_unlocked(json, writer->out);
}
