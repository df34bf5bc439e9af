#include "source/datax/lenient.h"

#include "base/secret.h"
#include "base/text.h"
#include "sql/sql.h"

struct reading {
	struct arena *arena;
	const char *text;
	const char *at;
	struct buf word;
	struct error *error;
};

static void
replace_variables(struct arena *arena, struct buf *out, const char *text, const struct json *values)
{
	for (const char *sign; out->len <= SQL_MAX_SCRIPT && (sign = strchr(text, '$'));) {
		bool is_braced = sign[1] == '{';
		const char *name = sign + 1 + is_braced;
		size_t len = is_braced ? strcspn(name, "${}\n") : text_name_len(name);
		const char *value = json_get_text(values, arena_copy(arena, name, len));

		if (!value || secret_is_key(name, len) || (is_braced && name[len] != '}')) {
			buf_add(out, text, (size_t)(name - text));
			text = name;
			continue;
		}
		buf_add(out, text, (size_t)(sign - text));
		buf_add_text(out, value);
		text = name + len + is_braced;
	}
	buf_add_text(out, text);
}

static struct json *
fail(const struct reading *r, const char *cause)
{
	size_t line = 1;

	for (const char *c = r->text; c < r->at; c++)
		line += *c == '\n';
	error_fill(r->error, E_INPUT, "line %zu: %s", line, *r->at ? cause : "the JSON ends early");
	return NULL;
}

static void
skip_blanks(struct reading *r)
{
	for (;;) {
		r->at += strspn(r->at, " \t\r\n\f");
		if (text_starts(r->at, "\u00A0") || text_starts(r->at, "\u3000")) {
			r->at += r->at[0] == '\xC2' ? strlen("\u00A0") : strlen("\u3000");
		} else if (text_starts(r->at, "//") || r->at[0] == '#') {
			r->at += strcspn(r->at, "\n");
		} else if (text_starts(r->at, "/*")) {
			const char *end = strstr(r->at + 2, "*/");

			r->at = end ? end + 2 : r->at + strlen(r->at);
		} else {
			return;
		}
	}
}

/* Respells the string strictly, and leaves its escapes to the strict parser. */
static struct json *
read_string(struct reading *r)
{
	char quote = *r->at;
	const char *c = r->at + 1;
	struct error ignored;

	buf_clear(&r->word);
	buf_add_char(&r->word, '"');
	for (; *c && *c != quote; c++) {
		if (*c == '\\' && c[1] && strchr("\"\\/bfnrtu", c[1]))
			buf_add(&r->word, c++, 2);
		else if (*c == '\\' && c[1] == '\'')
			buf_add_char(&r->word, *++c);
		else if ((unsigned char)*c < ' ' || *c == '"' || *c == '\\')
			buf_printf(&r->word, "\\u%04x", (unsigned)*c);
		else
			buf_add_char(&r->word, *c);
	}
	if (!*c)
		return fail(r, "a string is not closed");
	buf_add_char(&r->word, '"');
	struct json *value = json_parse(
	    r->arena, arena_copy(r->arena, r->word.data, r->word.len), r->word.len, &ignored);

	if (!value)
		return fail(r, "a string has a bad escape");
	r->at = c + 1;
	return value;
}

/* Numbers and truth values become texts too, as DataX takes either for the other. */
static struct json *
read_scalar(struct reading *r)
{
	const char *end = r->at;

	if (*r->at == '"' || *r->at == '\'')
		return read_string(r);
	for (;;) {
		if (text_starts(end, "${") && end[strcspn(end, "}\n")] == '}')
			end = strchr(end, '}') + 1;
		else if (text_name_len(end) || (*end && strchr("$.+-", *end)))
			end++;
		else
			break;
	}
	if (end == r->at)
		return fail(r, "a name or a value is expected");
	const char *word = arena_copy(r->arena, r->at, (size_t)(end - r->at));

	r->at = end;
	return text_equal(word, "null") ? json_new(r->arena, JSON_NULL)
					: json_new_text(r->arena, word);
}

static const char *
read_key(struct reading *r)
{
	const struct json *key = read_scalar(r);

	if (!key)
		return NULL;
	skip_blanks(r);
	if (*r->at != ':') {
		fail(r, "a colon is expected");
		return NULL;
	}
	r->at++;
	return json_text(key) ? key->text : "null";
}

static struct json *read_value(struct reading *r, unsigned depth);

static struct json *
read_members(struct reading *r, unsigned depth)
{
	bool is_object = *r->at++ == '{';
	char closer = is_object ? '}' : ']';
	struct json *parent = json_new(r->arena, is_object ? JSON_OBJECT : JSON_ARRAY);

	for (skip_blanks(r); *r->at != closer; skip_blanks(r)) {
		if (*r->at == ',') {
			r->at++;
			continue;
		}
		const char *key = is_object ? read_key(r) : NULL;
		struct json *value = key || !is_object ? read_value(r, depth + 1) : NULL;

		if (!value)
			return NULL;
		json_append(parent, key, value);
		skip_blanks(r);
		if (*r->at != ',' && *r->at != closer)
			return fail(r, "a comma or a closing bracket is expected");
	}
	r->at++;
	return parent;
}

static struct json *
read_value(struct reading *r, unsigned depth)
{
	skip_blanks(r);
	if (depth > JSON_MAX_DEPTH)
		return fail(r, "the JSON nests too deeply");
	return *r->at == '{' || *r->at == '[' ? read_members(r, depth) : read_scalar(r);
}

struct json *
lenient_parse(struct arena *arena, const char *text, const struct json *variables, struct error *e)
{
	struct buf bound = {0};

	replace_variables(arena, &bound, text, variables);
	struct reading r = {
	    .arena = arena, .text = buf_text(&bound), .at = buf_text(&bound), .error = e};
	struct json *value = bound.len > SQL_MAX_SCRIPT
	    ? fail(&r, "its variables make it larger than the limit")
	    : read_value(&r, 0);

	skip_blanks(&r);
	if (value && *r.at)
		value = fail(&r, "more follows the end of the JSON");
	buf_free(&r.word);
	buf_free(&bound);
	return value;
}
