#include "source/clickhouse/definition.h"

#include <strings.h>

#include "base/secret.h"
#include "sql/lex.h"

/* A word, a string, a quoted name or one other character. At the end it is empty. */
struct piece {
	const char *text;
	size_t len;
};

static bool
is_in_word(char c)
{
	return char_is_letter(c) || char_is_digit(c) || (unsigned char)c > 127;
}

static struct piece
piece_at(const char *at)
{
	at += strspn(at, " \t\r\n");
	const char *end = at + (*at != '\0');

	if (*at && strchr("'`\"", *at)) {
		while (*end && (*end != *at || end[1] == *at))
			end += end[1] && (*end == '\\' || *end == *at) ? 2 : 1;
		end += *end != '\0';
	} else if (is_in_word(*at)) {
		while (is_in_word(*end))
			end++;
	}
	return (struct piece){at, (size_t)(end - at)};
}

static struct piece
after(struct piece p)
{
	return piece_at(p.text + p.len);
}

static bool
is(struct piece p, const char *text)
{
	return p.len == strlen(text) && strncmp(p.text, text, p.len) == 0;
}

/* Moves past a piece, or past all that a bracket holds. */
static struct piece
skip(struct piece p)
{
	int depth = 0;

	do {
		depth += (is(p, "(") || is(p, "[")) - (is(p, ")") || is(p, "]"));
		p = after(p);
	} while (depth > 0 && p.len);
	return p;
}

static const char *
unquote(struct arena *arena, struct piece p)
{
	struct buf text = {0};

	if (p.len < 2 || !strchr("'`\"", *p.text))
		return arena_copy(arena, p.text, p.len);
	lex_add_unquoted(&text, p.text, p.len, SQL_CLICKHOUSE);
	const char *copy = arena_strdup(arena, buf_text(&text));

	buf_free(&text);
	return copy;
}

const char *
definition_argument(struct arena *arena, const char *engine, size_t place)
{
	struct piece p = after(piece_at(engine));

	if (!is(p, "("))
		return NULL;
	for (p = after(p); place && p.len && !is(p, ")"); p = skip(p))
		place -= is(p, ",");
	return place == 0 && (is(after(p), ",") || is(after(p), ")")) ? unquote(arena, p) : NULL;
}

const char *
definition_setting(struct arena *arena, const char *engine, const char *key)
{
	for (struct piece p = piece_at(engine); p.len; p = after(p))
		if (is(p, key) && is(after(p), "=") && *after(after(p)).text == '\'')
			return unquote(arena, after(after(p)));
	return NULL;
}

static void
take_target(struct arena *arena, struct piece p, struct view_definition *view)
{
	if (is(after(p), ".")) {
		view->to_database = unquote(arena, p);
		p = after(after(p));
	}
	view->to_table = unquote(arena, p);
}

/* A newer server prints the view's COMMENT after its query. */
static const char *
take_query(struct arena *arena, struct piece first)
{
	struct piece p = first;

	while (p.len && !(is(p, "COMMENT") && *after(p).text == '\'' && !after(after(p)).len))
		p = skip(p);
	size_t len = (size_t)(p.text - first.text);

	while (len && char_is_space(first.text[len - 1]))
		len--;
	return arena_copy(arena, first.text, len);
}

struct view_definition
definition_of_view(struct arena *arena, const char *create)
{
	struct view_definition view = {0};
	bool has_engine = false; /* after which a TO is of a TTL */

	for (struct piece p = piece_at(create); p.len && !view.query; p = skip(p)) {
		struct piece next = after(p);

		has_engine |= is(p, "ENGINE");
		if (is(p, "TO") && !has_engine && !is(next, "INNER"))
			take_target(arena, next, &view);
		if (is(p, "AS") && (is(next, "SELECT") || is(next, "WITH") || is(next, "(")))
			view.query = take_query(arena, next);
	}
	return view;
}

/* How many first arguments of a table function say where it reads. A login may follow them. */
static size_t
open_arguments(struct piece name)
{
	static const struct {
		const char *prefix;
		size_t count;
	} functions[] = {{"mysql", 3}, {"postgresql", 3}, {"mongodb", 3}, {"remote", 3},
	    {"redis", 3}, {"s3Cluster", 2}, {"s3", 1}, {"gcs", 1}, {"oss", 1}, {"cosn", 1},
	    {"iceberg", 1}, {"deltaLake", 1}, {"hudi", 1}, {"azureBlobStorage", 0}, {"headers", 0}};

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		size_t len = strlen(functions[i].prefix);

		if (name.len >= len && strncasecmp(name.text, functions[i].prefix, len) == 0)
			return functions[i].count;
	}
	return SIZE_MAX;
}

/* Strings that start before `end` and from `start` on are secret. */
struct span {
	const char *start;
	const char *end;
};

static struct span
login_of_call(struct piece name)
{
	size_t open = is(after(name), "(") ? open_arguments(name) : SIZE_MAX;
	struct piece p = after(after(name));

	if (open == SIZE_MAX)
		return (struct span){name.text, name.text};
	for (; open && p.len && !is(p, ")"); p = skip(p))
		open -= is(p, ",");
	return (struct span){p.text, skip(after(name)).text};
}

const char *
definition_mask(struct arena *arena, const char *text)
{
	struct buf out = {0};
	struct span login = {text, text};
	const char *secret_value = NULL;

	for (struct piece p = piece_at(text); p.len; p = after(p)) {
		buf_add(&out, text, (size_t)(p.text - text));
		text = p.text + p.len;
		if (*p.text != '\'' || p.len < 2) {
			buf_add(&out, p.text, p.len);
		} else if (p.text == secret_value ||
		    (p.text >= login.start && p.text < login.end)) {
			buf_add_text(&out, "'***'");
		} else {
			buf_add_char(&out, '\'');
			secret_mask(&out, p.text + 1, p.len - 2);
			buf_add_char(&out, '\'');
		}
		if (is(after(p), "=") && secret_is_key(p.text, p.len))
			secret_value = after(after(p)).text;
		if (p.text >= login.end)
			login = login_of_call(p);
	}
	const char *masked = arena_strdup(arena, buf_text(&out));

	buf_free(&out);
	return masked;
}
