// SPDX-License-Identifier: LGPL-2.1-only
/*
 * A number takes seven bits to a byte, lowest first. A text is a number: 0 for NULL, an odd one for
 * the place of an earlier text, or an even one for the size of the text that follows. The last byte
 * of all is a NUL, so any place starts a text that ends.
 */
#include "util/codec.h"

#include <string.h>

#define MORE 0x80U

struct codec codec_reader(struct arena *arena, struct bytes bytes)
{
	const uint8_t *start = (const uint8_t *)bytes.data;

	if (!bytes.size || start[bytes.size - 1])
		return (struct codec){ arena, true, true };
	return (struct codec){ arena, true, false, start, start, start + bytes.size };
}

struct codec codec_writer(struct arena *arena)
{
	return (struct codec){ arena };
}

static void append(struct codec *codec, const void *data, size_t size)
{
	if (codec->written.cap - codec->written.n < size) {
		const size_t used = codec->written.n;

		codec->written.cap = 2 * (used + size);
		codec->written.v = memcpy(arena_raw(codec->arena, codec->written.cap),
					  used ? codec->written.v : data, used);
	}
	memcpy(codec->written.v + codec->written.n, data, size);
	codec->written.n += size;
}

struct bytes codec_end(struct codec *codec)
{
	append(codec, "", 1);
	return (struct bytes){ (char *)codec->written.v, codec->written.n };
}

static uint64_t fail(struct codec *codec)
{
	codec->failed = true;
	codec->at = codec->end;
	return 0;
}

static void write_number(struct codec *codec, uint64_t value)
{
	uint8_t digits[10];
	size_t count = 0;

	for (; value >= MORE; value >>= 7)
		digits[count++] = (uint8_t)(value | MORE);
	digits[count++] = (uint8_t)value;
	append(codec, digits, count);
}

static uint64_t read_number(struct codec *codec)
{
	uint64_t value = 0;

	for (uint32_t shift = 0; codec->at != codec->end && shift < 64; shift += 7) {
		const uint8_t digit = *codec->at++;

		value |= (uint64_t)(digit & ~MORE) << shift;
		if (!(digit & MORE))
			return value;
	}
	return fail(codec);
}

uint64_t codec_number(struct codec *codec, uint64_t value, uint64_t most)
{
	if (codec->reading)
		value = read_number(codec);
	else
		write_number(codec, value);
	return value <= most ? value : fail(codec);
}

/* The next @size bytes, or NULL. */
static const char *take(struct codec *codec, uint64_t size)
{
	if (!size || size > (uint64_t)(codec->end - codec->at)) {
		fail(codec);
		return NULL;
	}
	codec->at += size;
	return (const char *)codec->at - size;
}

static const char *read_text(struct codec *codec)
{
	const uint64_t number = read_number(codec);

	if (!(number & 1))
		return number ? take(codec, number / 2) : NULL;
	if (number / 2 < (uint64_t)(codec->end - codec->start))
		return (const char *)codec->start + number / 2;
	fail(codec);
	return NULL;
}

static void write_text(struct codec *codec, const char *text)
{
	size_t *place = map_need(codec->arena, &codec->places, text, size_t);
	const size_t size = strlen(text) + 1;

	write_number(codec, *place ? 2 * *place + 1 : 2 * size);
	if (*place)
		return;
	*place = codec->written.n;
	append(codec, text, size);
}

void code_optional(struct codec *codec, const char **text)
{
	if (codec->reading)
		*text = read_text(codec);
	else if (*text)
		write_text(codec, *text);
	else
		write_number(codec, 0);
}

void code_text(struct codec *codec, const char **text)
{
	code_optional(codec, text);
	if (*text)
		return;
	fail(codec);
	if (codec->reading)
		*text = "";
}

void code_bytes(struct codec *codec, struct bytes *bytes)
{
	code_number(codec, bytes->size, UINT32_MAX);
	if (codec->reading)
		bytes->data = bytes->size ? (char *)take(codec, bytes->size) : NULL;
	else if (bytes->size)
		append(codec, bytes->data, bytes->size);
	if (!bytes->data)
		bytes->size = 0;
}

void *codec_items(struct codec *codec, void *items, size_t *count, size_t *cap, size_t size)
{
	if (!codec->reading) {
		write_number(codec, *count);
		return items;
	}
	/* Each takes at least a byte. */
	*cap = *count = (size_t)codec_number(codec, 0, (uint64_t)(codec->end - codec->at));
	return *count ? arena_zeroed(codec->arena, *count * size) : NULL;
}
