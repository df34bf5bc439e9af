/* Builds a tree from the events of yajl, which parses several times faster than jansson. */
#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <yajl/yajl_parse.h>

#include "base/text.h"
#include "io/json.h"

/* A value takes some 50 bytes of memory, so a text of the smallest ones would grow 25 times. */
enum {
	MOST_VALUES = 3000000, /* more than fit in a fact */
	BYTES_A_VALUE = 8,
};

struct builder {
	struct arena *arena;
	struct json *root;
	const char *key;
	struct error *error;
	size_t values;
	size_t most_values;
	size_t depth;
	struct json **open; /* the arrays and objects being read, outermost first */
};

static struct json *
add_value(struct builder *b, enum json_type type)
{
	struct json *value = json_new(b->arena, type);

	if (b->depth)
		json_append(b->open[b->depth - 1], b->key, value);
	else
		b->root = value;
	b->key = NULL;
	return value;
}

static bool
count_value(struct builder *b)
{
	if (++b->values <= b->most_values)
		return true;
	error_fill(b->error, E_INPUT, "JSON has more values than the limit of %zu for its size",
	    b->most_values);
	return false;
}

static int
add_scalar(struct builder *b, enum json_type type, const void *text, size_t len)
{
	struct json *value = add_value(b, type);

	value->text = arena_copy(b->arena, text, len);
	value->len = (uint32_t)len;
	return count_value(b);
}

static int
on_null(void *builder)
{
	add_value(builder, JSON_NULL);
	return count_value(builder);
}

static int
on_bool(void *builder, int value)
{
	const char *text = value ? "true" : "false";

	return add_scalar(builder, JSON_BOOL, text, strlen(text));
}

static int
on_number(void *builder, const char *text, size_t len)
{
	return add_scalar(builder, JSON_NUMBER, text, len);
}

static int
on_string(void *builder, const unsigned char *text, size_t len)
{
	return add_scalar(builder, JSON_STRING, text, len);
}

static int
on_key(void *builder, const unsigned char *text, size_t len)
{
	struct builder *b = builder;

	b->key = arena_copy(b->arena, text, len);
	if (strlen(b->key) == len)
		return 1;
	error_fill(b->error, E_INPUT, "a key holds a NUL character");
	return 0;
}

static int
open_container(struct builder *b, enum json_type type)
{
	if (b->depth == JSON_MAX_DEPTH) {
		error_fill(b->error, E_INPUT, "JSON is nested deeper than the limit of %d levels",
		    JSON_MAX_DEPTH);
		return 0;
	}
	struct json *value = add_value(b, type);

	b->open[b->depth++] = value;
	return count_value(b);
}

static int
on_object(void *builder)
{
	return open_container(builder, JSON_OBJECT);
}

static int
on_array(void *builder)
{
	return open_container(builder, JSON_ARRAY);
}

static int
on_close(void *builder)
{
	((struct builder *)builder)->depth--;
	return 1;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
};

/* Whether an escape of a surrogate starts at `at`, with its second digit among `digits`. */
static bool
is_surrogate(const char *at, const char *end, const char *digits)
{
	return end - at >= 6 && strncasecmp(at, "\\ud", 3) == 0 && at[3] && strchr(digits, at[3]);
}

/* yajl would turn half of a surrogate pair into a question mark, or into invalid UTF-8. */
static bool
has_lone_surrogate(const char *text, size_t len)
{
	const char *end = text + len;

	for (const char *at = text; at < end && (at = memchr(at, '\\', (size_t)(end - at)));) {
		bool high = is_surrogate(at, end, "89abAB");

		if (high != is_surrogate(high ? at + 6 : at, end, "cdefCDEF"))
			return true;
		at += high ? 12 : 2;
	}
	return false;
}

struct place {
	char text[64];
};

/* Names the byte at `offset`, and its line if the text has several. */
static struct place
place_of(const char *text, size_t len, size_t offset)
{
	struct place place;
	size_t line = 1;
	size_t start = 0;

	for (size_t at = 0; at < offset; at++) {
		if (text[at] == '\n') {
			line++;
			start = at + 1;
		}
	}
	if (memchr(text, '\n', len))
		snprintf(
		    place.text, sizeof place.text, "line %zu, byte %zu", line, offset - start + 1);
	else
		snprintf(place.text, sizeof place.text, "byte %zu", offset + 1);
	return place;
}

static int
fail_syntax(yajl_handle parser, const char *text, size_t len, struct error *e)
{
	unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
	const char *cause = strchr((const char *)message, ':');
	size_t consumed = yajl_get_bytes_consumed(parser);

	cause = cause ? cause + 2 : (const char *)message;
	error_fill(e, E_INPUT, "invalid JSON at %s: %.*s",
	    place_of(text, len, consumed ? consumed - 1 : 0).text, (int)strcspn(cause, ".\n"),
	    cause);
	yajl_free_error(parser, message);
	return -1;
}

static int
check_encoding(const char *text, size_t len, struct error *e)
{
	size_t valid = text_valid_len(text, len);

	if (valid < len) {
		error_fill(e, E_INPUT, "text is not UTF-8 at %s", place_of(text, len, valid).text);
		return error_hint(e, "convert it first, as with \"iconv -f GBK -t UTF-8\"");
	}
	if (has_lone_surrogate(text, len))
		return error_set(e, E_INPUT, "a \\u escape is half of a surrogate pair");
	return 0;
}

static int
run_parser(yajl_handle parser, const char *text, size_t len, struct error *e)
{
	yajl_config(parser, yajl_dont_validate_strings, 1);
	/* yajl's own check misses an unclosed string after the value. */
	yajl_config(parser, yajl_allow_trailing_garbage, 1);
	yajl_status status = yajl_parse(parser, (const unsigned char *)text, len);
	size_t end = yajl_get_bytes_consumed(parser);

	if (status != yajl_status_ok)
		return status == yajl_status_error ? fail_syntax(parser, text, len, e) : -1;
	while (end < len && isspace((unsigned char)text[end]))
		end++;
	if (end < len)
		return error_set(e, E_INPUT, "invalid JSON at %s: text follows the value",
		    place_of(text, len, end).text);
	if (yajl_complete_parse(parser) != yajl_status_ok)
		return error_set(e, E_INPUT, "invalid JSON: it %s",
		    len ? "ends in the middle of a value" : "is empty");
	return 0;
}

struct json *
json_parse(struct arena *arena, const char *text, size_t len, struct error *e)
{
	struct json *open[JSON_MAX_DEPTH];
	struct builder builder = {.arena = arena, .error = e, .open = open};

	builder.most_values = len / BYTES_A_VALUE > MOST_VALUES ? len / BYTES_A_VALUE : MOST_VALUES;
	if (check_encoding(text, len, e) < 0)
		return NULL;
	yajl_handle parser = yajl_alloc(&callbacks, NULL, &builder);
	int result = run_parser(parser, text, len, e);

	yajl_free(parser);
	return result < 0 ? NULL : builder.root;
}

struct json *
json_of(struct arena *arena, const char *text)
{
	struct error ignored;

	return text ? json_parse(arena, text, strlen(text), &ignored) : NULL;
}
