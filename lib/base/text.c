#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/control.h"

enum {
	LONGEST_SUGGESTION = 256,
};

static utf8proc_ssize_t
decode(const char *text, size_t len, utf8proc_int32_t *code)
{
	return utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)len, code);
}

/* How much of the text's start is ASCII, in whole blocks. */
static size_t
ascii_blocks_len(const char *text, size_t len)
{
	uint64_t block[2];
	size_t at = 0;

	for (; len - at >= sizeof block; at += sizeof block) {
		memcpy(block, text + at, sizeof block);
		if ((block[0] | block[1]) & UINT64_C(0x8080808080808080))
			break;
	}
	return at;
}

size_t
text_valid_len(const char *text, size_t len)
{
	size_t at = 0;

	while ((at += ascii_blocks_len(text + at, len - at)) < len) {
		utf8proc_int32_t code;
		utf8proc_ssize_t size = text[at] & 0x80 ? decode(text + at, len - at, &code) : 1;

		if (size < 0)
			break;
		at += (size_t)size;
	}
	return at;
}

size_t
text_width(const char *text)
{
	size_t len = strlen(text);
	size_t width = 0;

	for (size_t at = 0; at < len;) {
		utf8proc_int32_t code;
		utf8proc_ssize_t size = decode(text + at, len - at, &code);

		width += size > 0 ? (size_t)utf8proc_charwidth(code) : 1;
		at += size > 0 ? (size_t)size : 1;
	}
	return width;
}

/* Returns how many bytes at the start need no lowering, as all of most names' do. */
static size_t
lower_ascii_len(const char *text, size_t len)
{
	size_t at = 0;

	while (at < len && !(text[at] & 0x80) && (text[at] < 'A' || text[at] > 'Z'))
		at++;
	return at;
}

static void
add_lower(struct buf *out, const char *text, size_t len, utf8proc_int32_t lowest)
{
	size_t at = lower_ascii_len(text, len);

	if (at)
		buf_add(out, text, at);
	while (at < len) {
		utf8proc_int32_t code;
		utf8proc_uint8_t bytes[4];
		utf8proc_ssize_t size = text[at] & 0x80 ? decode(text + at, len - at, &code) : -1;

		if (size < 0) {
			buf_add_char(out, (char)tolower((unsigned char)text[at++]));
			continue;
		}
		if (utf8proc_tolower(code) >= lowest)
			code = utf8proc_tolower(code);
		buf_add(out, bytes, (size_t)utf8proc_encode_char(code, bytes));
		at += (size_t)size;
	}
}

void
text_add_lower(struct buf *out, const char *text, size_t len)
{
	add_lower(out, text, len, 0);
}

void
text_add_folded(struct buf *out, const char *text, size_t len)
{
	add_lower(out, text, len, 0x80);
}

char *
text_lower(struct arena *arena, const char *text)
{
	struct buf lower = {0};

	if (!text)
		return NULL;
	text_add_lower(&lower, text, strlen(text));
	return text_take(arena, &lower);
}

char *
text_folded(struct arena *arena, const char *text)
{
	struct buf folded = {0};

	if (!text)
		return NULL;
	text_add_folded(&folded, text, strlen(text));
	return text_take(arena, &folded);
}

char *
text_trimmed(struct arena *arena, const char *start, const char *end)
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	return arena_copy(arena, start, (size_t)(end - start));
}

char *
text_take(struct arena *arena, struct buf *text)
{
	char *copy = arena_copy(arena, buf_text(text), text->len);

	buf_free(text);
	return copy;
}

bool
text_is_among(const char *text, const char *const *words)
{
	for (; text && *words; words++)
		if (text_equal(*words, text))
			return true;
	return false;
}

bool
text_is_blank(const char *text)
{
	return !text || !text[strspn(text, " \t\r\n")];
}

bool
text_is_word(const char *text, const char *word)
{
	return text && strcasecmp(text, word) == 0;
}

size_t
text_name_len(const char *text)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || text[len] == '_')
		len++;
	return len;
}

void
text_add_quoted(struct buf *out, const char *name, char quote)
{
	buf_add_char(out, quote);
	for (; *name; name++) {
		if (*name == quote)
			buf_add_char(out, quote);
		buf_add_char(out, *name);
	}
	buf_add_char(out, quote);
}

void
text_add_printable(struct buf *out, const char *text)
{
	size_t len = strlen(text);

	for (size_t at = 0; at < len;) {
		utf8proc_int32_t code;
		utf8proc_ssize_t size = decode(text + at, len - at, &code);

		if (size < 0 || (text_is_control(code) && code <= UINT8_MAX)) {
			buf_printf(out, "\\x%02x", (unsigned char)text[at++]);
			continue;
		}
		if (text_is_control(code))
			buf_printf(out, "\\u%04x", (unsigned)code);
		else
			buf_add(out, text + at, (size_t)size);
		at += (size_t)size;
	}
}

bool
text_add_percent_decoded(struct buf *out, const char *text, size_t len)
{
	for (size_t at = 0; at < len; at++) {
		if (text[at] != '%') {
			buf_add_char(out, text[at]);
			continue;
		}
		if (len - at < 3 || !isxdigit((unsigned char)text[at + 1]) ||
		    !isxdigit((unsigned char)text[at + 2]))
			return false;
		const char digits[] = {text[at + 1], text[at + 2], '\0'};
		long byte = strtol(digits, NULL, 16);

		if (byte == 0)
			return false;
		buf_add_char(out, (char)byte);
		at += 2;
	}
	return true;
}

static size_t
smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Levenshtein's distance, in bytes and whatever the case. b is at most LONGEST_SUGGESTION long. */
static size_t
edit_distance(const char *a, const char *b, size_t b_len)
{
	size_t row[LONGEST_SUGGESTION + 1];

	for (size_t j = 0; j <= b_len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_len; j++) {
			bool differ =
			    tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
			size_t best = smaller(diagonal + differ, smaller(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[b_len];
}

void
suggestion_offer(struct suggestion *s, const char *word)
{
	size_t len = strlen(s->typed);

	if (len == 0 || len > LONGEST_SUGGESTION)
		return;
	size_t distance = edit_distance(word, s->typed, len);

	if (text_starts(word, s->typed))
		distance = smaller(distance, 2);
	if (distance > 2 + len / 6 || (s->best && distance >= s->distance))
		return;
	s->best = word;
	s->distance = distance;
}

int64_t
text_to_int(const char *text, char **end)
{
	const size_t most_digits = 18;
	int64_t number = 0;
	size_t len = 0;

	while (len < most_digits && text[len] >= '0' && text[len] <= '9')
		number = number * 10 + (text[len++] - '0');
	if (len == 0 || text[len])
		return strtoll(text, end, 10);
	if (end)
		*end = (char *)text + len;
	return number;
}
