#include "io/json_write.h"

#include <math.h>

#include "base/control.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"

static void
add_escape(struct buf *out, unsigned char c)
{
	static const char plain[] = "\"\\\n\r\t";
	static const char letters[] = "\"\\nrt";
	const char *known = c ? strchr(plain, c) : NULL;

	if (known) {
		buf_add_char(out, '\\');
		buf_add_char(out, letters[known - plain]);
	} else {
		buf_printf(out, "\\u%04x", c);
	}
}

/* The size of a control character past ASCII at the start of valid text, or 0. */
static size_t
wide_control_len(const unsigned char *text)
{
	if (text[0] == 0xc2)
		return text_is_control(text[1]) ? 2 : 0;
	if (text[0] == 0xe2)
		return text_is_control(0x2000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f)) ? 3 : 0;
	return 0;
}

static void
add_escaped(struct buf *out, const char *text, size_t len)
{
	size_t copied = 0;

	for (size_t at = 0; at < len; at++) {
		unsigned char c = (unsigned char)text[at];
		size_t wide = wide_control_len((const unsigned char *)text + at);

		if (c >= ' ' && c != '"' && c != '\\' && c != 0x7f && !wide)
			continue;
		buf_add(out, text + copied, at - copied);
		if (wide)
			text_add_printable_lines(out, text + at, wide);
		else
			add_escape(out, c);
		copied = at + (wide ? wide : 1);
	}
	buf_add(out, text + copied, len - copied);
}

static void
add_any_string(struct buf *out, const char *text, size_t len)
{
	buf_add_char(out, '"');
	for (size_t at = 0; at < len; at++) {
		size_t valid = text_valid_len(text + at, len - at);

		add_escaped(out, text + at, valid);
		at += valid;
		if (at < len)
			buf_add_text(out, "\uFFFD");
	}
	buf_add_char(out, '"');
}

/* Nonzero if one of eight bytes needs an escape, or is not ASCII. */
static inline uint64_t
special_bytes(uint64_t bytes)
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	uint64_t below_space = bytes - ones * ' ';
	uint64_t quote = (bytes ^ ones * '"') - ones;
	uint64_t backslash = (bytes ^ ones * '\\') - ones;

	return (bytes | (bytes + ones) | below_space | quote | backslash) & ones * 0x80;
}

/* Copies a block of at most eight bytes, and returns whether it is plain. */
static inline bool
copy_block(char *to, const char *text, size_t size)
{
	uint64_t bytes = UINT64_C(0x2020202020202020);

	memcpy(&bytes, text, size);
	memcpy(to, text, size);
	return !special_bytes(bytes);
}

/* Most strings are plain ASCII, and are checked as they are copied. The last block may overlap. */
static inline bool
copy_plain(char *to, const char *text, size_t len)
{
	if (len < 4)
		return !len ||
		    (copy_block(to, text, 1) && copy_block(to + len / 2, text + len / 2, 1) &&
			copy_block(to + len - 1, text + len - 1, 1));
	if (len < 8)
		return copy_block(to, text, 4) && copy_block(to + len - 4, text + len - 4, 4);
	for (size_t at = 0; at < len - 8; at += 8) {
		if (!copy_block(to + at, text + at, 8))
			return false;
	}
	return copy_block(to + len - 8, text + len - 8, 8);
}

void
json_add_string(struct buf *out, const char *text, size_t len)
{
	char *room = buf_room(out, len + 2);

	if (!copy_plain(room + 1, text, len)) {
		add_any_string(out, text, len);
		return;
	}
	room[0] = '"';
	room[len + 1] = '"';
	buf_set_len(out, out->len + len + 2);
}

static void
start_value(struct buf *out, const char *key)
{
	char last = out->len ? out->data[out->len - 1] : '\n';

	if (last != '{' && last != '[' && last != '\n')
		buf_add_char(out, ',');
	if (key) {
		json_add_string(out, key, strlen(key));
		buf_add_char(out, ':');
	}
}

void
json_open_object(struct buf *out, const char *key)
{
	json_put_raw(out, key, "{");
}

void
json_close_object(struct buf *out)
{
	buf_add_char(out, '}');
}

void
json_open_array(struct buf *out, const char *key)
{
	json_put_raw(out, key, "[");
}

void
json_close_array(struct buf *out)
{
	buf_add_char(out, ']');
}

void
json_put_text(struct buf *out, const char *key, const char *text)
{
	if (text)
		json_put_bytes(out, key, text, strlen(text));
}

void
json_put_bytes(struct buf *out, const char *key, const char *text, size_t len)
{
	start_value(out, key);
	json_add_string(out, text, len);
}

void
json_put_masked(struct buf *out, const char *key, const char *text)
{
	struct buf masked = {0};

	if (!text)
		return;
	secret_mask(&masked, text, strlen(text));
	json_put_text(out, key, buf_text(&masked));
	buf_free(&masked);
}

void
json_put_time(struct buf *out, const char *key, int64_t time)
{
	if (time)
		json_put_text(out, key, timestamp_format(time).text);
}

void
json_put_int(struct buf *out, const char *key, int64_t number)
{
	start_value(out, key);
	buf_add_int(out, number);
}

void
json_put_number(struct buf *out, const char *key, double number)
{
	start_value(out, key);
	if (isfinite(number))
		buf_printf(out, "%.15g", number);
	else
		buf_add_text(out, "null");
}

void
json_put_bool(struct buf *out, const char *key, bool value)
{
	json_put_raw(out, key, value ? "true" : "false");
}

void
json_put_strings(struct buf *out, const char *key, const strings *list)
{
	if (!list->count)
		return;
	json_open_array(out, key);
	VEC_EACH(text, list)
		json_put_text(out, NULL, *text);
	json_close_array(out);
}

void
json_put_value(struct buf *out, const char *key, const struct json *value)
{
	if (!value)
		return;
	switch (value->type) {
	case JSON_NULL:
		json_put_raw(out, key, "null");
		break;
	case JSON_BOOL:
	case JSON_NUMBER:
		json_put_raw(out, key, value->text);
		break;
	case JSON_STRING:
		json_put_bytes(out, key, value->text, value->len);
		break;
	case JSON_ARRAY:
	case JSON_OBJECT:
		json_put_raw(out, key, value->type == JSON_ARRAY ? "[" : "{");
		JSON_EACH(item, value)
			json_put_value(out, item->key, item);
		buf_add_char(out, value->type == JSON_ARRAY ? ']' : '}');
		break;
	}
}

void
json_put_raw(struct buf *out, const char *key, const char *json)
{
	start_value(out, key);
	buf_add_text(out, json);
}

void
json_put_members(struct buf *out, const char *object)
{
	size_t len = strlen(object);

	if (len <= 2)
		return;
	start_value(out, NULL);
	buf_add(out, object + 1, len - 2);
}
