#include "source/scheduler/template.h"

#include <ctype.h>

#include "base/mem.h"
#include "base/secret.h"
#include "base/text.h"
#include "sql/sql.h"

enum {
	MOST_ROUNDS = 4, /* of values within values */
	LONGEST_NAME = 200,
};

struct jinja {
	struct arena *arena;
	const struct json *values;
	struct buf out;
	size_t depth;  /* of the blocks that are open */
	size_t hidden; /* the depth of the block that is being left out, or 0 */
};

/* One word of letters, digits and underscores, which a shell takes as a name too. */
static void
add_variable(struct buf *out, const char *expression)
{
	bool is_apart = false;

	buf_add_text(out, isalpha((unsigned char)expression[0]) ? "${" : "${_");
	for (const char *c = expression; *c; c++) {
		bool is_kept = isalnum((unsigned char)*c);

		if (is_kept && is_apart)
			buf_add_char(out, '_');
		if (is_kept)
			buf_add_char(out, *c);
		is_apart = !is_kept;
	}
	buf_add_char(out, '}');
}

/* Past the limit of a script, it no longer grows. */
static const char *
find_value(const struct buf *out, const struct json *values, const char *name)
{
	if (out->len > SQL_MAX_SCRIPT || secret_is_key(name, strlen(name)))
		return NULL;
	return json_get_text(values, name);
}

static void
add_lines(struct buf *out, const char *text, const char *end)
{
	for (; text < end; text++)
		if (*text == '\n')
			buf_add_char(out, '\n');
}

static void
add_shown(struct jinja *j, const char *text, const char *end)
{
	if (j->hidden)
		add_lines(&j->out, text, end);
	else
		buf_add(&j->out, text, (size_t)(end - text));
}

static bool
starts_with_word(const char *text, const char *word)
{
	return text_starts(text, word) && !isalnum((unsigned char)text[strlen(word)]);
}

static bool
prints_nothing(const char *statement)
{
	if (starts_with_word(statement, "set"))
		return !strchr(statement, '=');
	return starts_with_word(statement, "macro") ||
	    (starts_with_word(statement, "if") && strstr(statement, "not loop."));
}

static void
take_statement(struct jinja *j, const char *statement)
{
	static const char *const openers[] = {
	    "if", "for", "raw", "with", "filter", "call", "block"};
	bool opens = prints_nothing(statement);

	for (size_t i = 0; i < COUNT_OF(openers); i++)
		opens |= starts_with_word(statement, openers[i]);
	j->depth += opens;
	if (text_starts(statement, "end") && j->depth) {
		if (j->hidden == j->depth)
			j->hidden = 0;
		j->depth--;
	} else if (!j->hidden && (prints_nothing(statement) || text_starts(statement, "el"))) {
		j->hidden = j->depth;
	}
}

/* params['x'] is params.x. */
static void
take_expression(struct jinja *j, const char *expression)
{
	size_t len = strcspn(expression, "[");
	const char *quoted = expression[len] ? expression + len + 1 : "";
	size_t inner = *quoted ? strcspn(quoted + 1, "'\"") : 0;
	const char *name = inner && strlen(quoted) == inner + strlen("'']")
	    ? arena_printf(j->arena, "%.*s.%.*s", (int)len, expression, (int)inner, quoted + 1)
	    : expression;
	const char *value = find_value(&j->out, j->values, name);

	if (value)
		buf_add_text(&j->out, value);
	else
		add_variable(&j->out, name);
}

static const char *
trim(struct arena *arena, const char *text, const char *end)
{
	while (text < end && strchr(" \t\r\n-+", *text))
		text++;
	while (end > text && strchr(" \t\r\n-+", end[-1]))
		end--;
	return arena_copy(arena, text, (size_t)(end - text));
}

/* The ${#list} of a shell script opens no comment. */
static const char *
find_tag(const char *start, const char *at)
{
	for (; (at = strchr(at, '{')); at++)
		if (at[1] == '{' || at[1] == '%' ||
		    (at[1] == '#' && (at == start || at[-1] != '$')))
			return at;
	return NULL;
}

const char *
template_flatten_jinja(struct arena *arena, const char *text, const struct json *values)
{
	struct jinja j = {.arena = arena, .values = values};
	const char *at = text;

	for (const char *open; (open = find_tag(text, at));) {
		const char closer[] = {open[1] == '{' ? '}' : open[1], '}', '\0'};
		const char *close = strstr(open + 2, closer);

		if (!close)
			break;
		add_shown(&j, at, open);
		if (open[1] == '%')
			take_statement(&j, trim(arena, open + 2, close));
		else if (open[1] == '{' && !j.hidden)
			take_expression(&j, trim(arena, open + 2, close));
		add_lines(&j.out, open, close);
		at = close + 2;
	}
	buf_add_text(&j.out, at);
	return text_take(arena, &j.out);
}

static bool
is_one_word(const char *value)
{
	return value[0] && (value[0] == '$' || !strpbrk(value, " \t\n'\":,;()/"));
}

/* The name in the brackets that open at `at`, or NULL. */
static const char *
bracketed(struct arena *arena, const char *at)
{
	char closer = at[0] == '{' ? '}' : ']';
	size_t len = 1;

	if (at[0] != '{' && at[0] != '[')
		return NULL;
	while (len < LONGEST_NAME && at[len] && at[len] != closer && !strchr("\n${", at[len]))
		len++;
	return at[len] == closer && len > 1 ? arena_copy(arena, at + 1, len - 1) : NULL;
}

/* Says whether any value was put in. A shell's own ${name:-x} stays as it is. */
static bool
replace_dollars(
    struct arena *arena, struct buf *out, const char *text, const struct json *values, bool is_sql)
{
	bool has_replaced = false;

	for (const char *sign; (sign = strpbrk(text, is_sql ? "$!" : "$"));) {
		const char *name =
		    *sign == '$' || sign[1] == '{' ? bracketed(arena, sign + 1) : NULL;
		const char *value = name ? find_value(out, values, name) : NULL;
		const char *end = sign + 1 + (name ? strlen(name) + 2 : 0);

		buf_add(out, text, (size_t)(sign - text));
		if (value && (!is_sql || *sign == '!' || is_one_word(value))) {
			buf_add_text(out, value);
			has_replaced = true;
		} else if (name &&
		    (*sign == '!' || sign[1] == '[' || text_starts(name, "system."))) {
			add_variable(out, name);
		} else {
			buf_add(out, sign, (size_t)(end - sign));
		}
		text = end;
	}
	buf_add_text(out, text);
	return has_replaced;
}

const char *
template_flatten_dollars(
    struct arena *arena, const char *text, const struct json *values, bool is_sql)
{
	bool has_replaced = true;

	for (int round = 0; has_replaced && round < MOST_ROUNDS; round++) {
		struct buf out = {0};

		has_replaced = replace_dollars(arena, &out, text, values, is_sql);
		text = text_take(arena, &out);
	}
	return text;
}
