// SPDX-License-Identifier: LGPL-2.1-only
/*
 * A number takes seven bits to a byte, lowest first. A text starts with a number, which is 0 for
 * NULL. Otherwise its low two bits are an enum text_flag, and the rest is the size of the text that
 * follows, or the place of an earlier copy. The very last byte is a NUL, so a text at any place has
 * an end.
 */
#include "util/codec.h"

#include "util/text.h"

#define MORE 0x80U
/* No UTF-8 has this byte. */
#define HOME_MARK "\xff"

enum text_flag {
	TEXT_EARLIER = 1,
	TEXT_HAS_HOME = 2,
	TEXT_FLAGS = 4,
};

static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new)
{
	const size_t old_length = strlen(old), new_length = strlen(new);
	const char *found;
	size_t count = 0;
	char *result, *end;

	for (found = strstr(text, old); found; found = strstr(found + old_length, old))
		count++;
	if (!count)
		return text;
	end = result = arena_raw(arena, strlen(text) + count * new_length + 1);
	for (; (found = strstr(text, old)); text = found + old_length)
		end = mempcpy(mempcpy(end, text, (size_t)(found - text)), new, new_length);
	memcpy(end, text, strlen(text) + 1);
	return result;
}

const char *codec_homeless(struct arena *arena, const char *text, const char *home)
{
	return home ? replaced(arena, text, home, HOME_MARK) : text;
}

struct codec codec_reader(struct arena *arena, struct bytes bytes, const char *home)
{
	const uint8_t *start = (const uint8_t *)bytes.data;

	if (!bytes.size || start[bytes.size - 1])
		return (struct codec){ arena, true, true };
	return (struct codec){ arena, true, false, start, start, start + bytes.size, .home = home };
}

struct codec codec_writer(struct arena *arena, const char *home)
{
	return (struct codec){ arena, .home = home };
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

/* Consumes the next @size bytes and returns them, or returns NULL. */
static const char *take(struct codec *codec, uint64_t size)
{
	if (!size || size > (uint64_t)(codec->end - codec->at)) {
		fail(codec);
		return NULL;
	}
	codec->at += size;
	return (const char *)codec->at - size;
}

static const char *stored_text(struct codec *codec, uint64_t number)
{
	if (!(number & TEXT_EARLIER))
		return take(codec, number / TEXT_FLAGS);
	if (number / TEXT_FLAGS < (uint64_t)(codec->end - codec->start))
		return (const char *)codec->start + number / TEXT_FLAGS;
	fail(codec);
	return NULL;
}

static const char *read_text(struct codec *codec)
{
	const uint64_t number = read_number(codec);
	const char *text = number ? stored_text(codec, number) : NULL;
	struct homed_text *homed;

	if (!text || !(number & TEXT_HAS_HOME) || !codec->home)
		return text;
	homed = &codec->homed[(size_t)(text - (const char *)codec->start) %
			      ARRAY_SIZE(codec->homed)];
	if (homed->stored != text)
		*homed = (struct homed_text){ text, replaced(codec->arena, text, HOME_MARK,
							     codec->home) };
	return homed->read;
}

static void write_text(struct codec *codec, const char *text)
{
	size_t *place = map_need(codec->arena, &codec->places, text, size_t);
	const char *stored = codec_homeless(codec->arena, text, codec->home);
	const size_t size = strlen(stored) + 1, flags = stored != text ? TEXT_HAS_HOME : 0;

	if (flags && strcmp(replaced(codec->arena, stored, HOME_MARK, codec->home), text) != 0)
		fail(codec);
	write_number(codec,
		     flags | (*place ? TEXT_FLAGS * *place | TEXT_EARLIER : TEXT_FLAGS * size));
	if (*place)
		return;
	*place = codec->written.n;
	append(codec, stored, size);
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

void *codec_items(struct codec *codec, void *items, size_t *count, size_t *cap, size_t size)
{
	if (!codec->reading) {
		write_number(codec, *count);
		return items;
	}
	/* Each item takes at least a byte, which limits the count. */
	*cap = *count = (size_t)codec_number(codec, 0, (uint64_t)(codec->end - codec->at));
	return *count ? arena_zeroed(codec->arena, *count * size) : NULL;
}
