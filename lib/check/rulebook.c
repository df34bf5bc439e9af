/* From rules as they are written to checked ones. */
#include "check/rulebook.h"

#include <strings.h>

#include "base/text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *const severity_names[] = {"off", "info", "warning", "error", NULL};

static int expand(
    struct rulebook *b, const char *text, int depth, struct buf *out, struct error *e);

static int
expand_name(struct rulebook *b, const char *name, int depth, struct buf *out, struct error *e)
{
	const char *definition = json_get_text(b->definitions, name);
	struct suggestion nearest = {.typed = name};

	if (!definition) {
		JSON_EACH(known, b->definitions)
			suggestion_offer(&nearest, known->key);
		error_fill(e, E_INPUT, "$%s is not defined", name);
		return nearest.best ? error_hint(e, "did you mean $%s?", nearest.best) : -1;
	}
	if (depth == RULEBOOK_MAX_NESTING)
		return error_set(e, E_INPUT,
		    "$%s is defined by itself, or over %d definitions deep", name,
		    RULEBOOK_MAX_NESTING);
	buf_add_char(out, '(');
	if (expand(b, definition, depth + 1, out, e) < 0)
		return -1;
	buf_add_char(out, ')');
	return 0;
}

/* Appends a condition with each $NAME outside quotes replaced. */
static int
expand(struct rulebook *b, const char *text, int depth, struct buf *out, struct error *e)
{
	char quote = 0;

	while (*text) {
		if (out->len > RULEBOOK_MAX_CONDITION)
			return error_set(e, E_INPUT,
			    "with its definitions, the condition is over %d MiB",
			    RULEBOOK_MAX_CONDITION >> 20);
		if (*text == '$' && !quote) {
			size_t len = strspn(++text, NAME_LETTERS);

			if (expand_name(b, arena_copy(&b->arena, text, len), depth, out, e) < 0)
				return -1;
			text += len;
			continue;
		}
		if (*text == quote)
			quote = 0;
		else if (!quote && strchr("'\"`", *text))
			quote = *text;
		buf_add_char(out, *text++);
	}
	return 0;
}

static int
add_expanded(struct rulebook *b, const char *text, strings *conditions, struct error *e)
{
	struct buf expanded = {0};
	int result = expand(b, text, 0, &expanded, e);

	VEC_PUSH(conditions, arena_strdup(&b->arena, buf_text(&expanded)));
	buf_free(&expanded);
	return result;
}

static int
take_severity(struct rule *rule, const char *name, struct error *e)
{
	for (rule->severity = 0; rule->severity < SEVERITIES; rule->severity++)
		if (strcasecmp(name ? name : "warning", severity_names[rule->severity]) == 0)
			return 0;
	return error_set(
	    e, E_INPUT, "the severity \"%s\" is not error, warning, info or off", name);
}

static int
add_place(struct rulebook *b, struct rule *rule, const char *name, struct error *e)
{
	struct message_piece *piece = VEC_ADD(&rule->message);

	if (text_equal(name, "related"))
		piece->kind = PIECE_RELATED;
	else if (rule->is_of_downgrades && text_equal(name, "level"))
		piece->kind = PIECE_LEVEL;
	else if (rule->is_of_downgrades && text_equal(name, "from_level"))
		piece->kind = PIECE_FROM_LEVEL;
	else
		piece->kind = PIECE_PATH;
	return piece->kind == PIECE_PATH ? path_parse(&b->arena, name, OF_ENTITIES, &piece->path, e)
					 : 0;
}

static int
take_message(struct rulebook *b, struct rule *rule, const char *text, struct error *e)
{
	while (*text) {
		const char *open = strchrnul(text, '{');
		const char *close = strchr(open, '}');
		bool is_escape = *open && open[1] == '{';
		size_t len = (size_t)(open - text) + is_escape;

		VEC_PUSH(&rule->message,
		    ((struct message_piece){.text = arena_copy(&b->arena, text, len)}));
		text += len + is_escape;
		if (!*open || is_escape)
			continue;
		if (!close)
			return error_set(
			    e, E_INPUT, "message: a { has no }; write {{ for the sign itself");
		if (add_place(b, rule, arena_copy(&b->arena, open + 1, (size_t)(close - open - 1)),
			e) < 0)
			return error_wrap(e, "message");
		text = close + 1;
	}
	return 0;
}

static bool
is_about_parts(const struct query_text *text)
{
	struct query trial = {.limit = -1};
	struct error ignored; /* the real one is prepared next */
	bool is_so = query_prepare(&trial, text, &ignored) == 0 &&
	    (strings_contain(&trial.types, "field") || strings_contain(&trial.types, "partition"));

	query_free(&trial);
	return is_so;
}

/*
 * A rule is about tables, unless it or its condition names a type. A part's table may meet the
 * narrowing for it, since a finding shows the table's owner.
 */
static int
take_query(struct rulebook *b, struct rule *rule, const struct json *fields, struct error *e)
{
	const char *where = json_get_text(fields, "where");
	const char *type = json_get_text(fields, "type");
	struct query_text text = {0};
	int result = where ? add_expanded(b, where, &text.where, e) : 0;

	if (type)
		VEC_PUSH(&text.types, type);
	if (result == 0 && where) {
		rule->own_condition =
		    condition_parse(&b->arena, text.where.items[0], OF_ENTITIES, e);
		result = rule->own_condition ? 0 : error_wrap(e, "where");
	}
	bool of_parts =
	    result == 0 && b->narrowing.count && (rule->is_of_downgrades || is_about_parts(&text));

	VEC_EACH(condition, &b->narrowing)
		VEC_PUSH(&text.where,
		    of_parts ? arena_printf(&b->arena, "(%s) OR tab(%s)", *condition, *condition)
			     : *condition);
	rule->query.limit = -1;
	if (result == 0)
		result = query_prepare(&rule->query, &text, e);
	if (!rule->query.types.count)
		VEC_PUSH(&rule->query.types, "tab");
	VEC_FREE(&text.where);
	VEC_FREE(&text.types);
	return result;
}

static int
prepare_rule(struct rulebook *b, const struct json *fields, struct error *e)
{
	struct rule *rule = VEC_ADD(&b->rules);
	const char *among = json_get_text(fields, "among");
	const char *message = json_get_text(fields, "message");

	rule->code = json_get_text(fields, "code");
	rule->hint = json_get_text(fields, "hint");
	rule->is_of_downgrades = among != NULL;
	if (take_severity(rule, json_get_text(fields, "severity"), e) < 0)
		return -1;
	if (among && !text_equal(among, "downgraded"))
		return error_set(e, E_INPUT, "\"among\" can only be \"downgraded\"");
	if (!among && !json_get(fields, "where")) {
		error_fill(e, E_INPUT, "a rule needs a \"where\"");
		return error_hint(
		    e, "to change a default rule, give --defaults and its exact code");
	}
	if (rule->severity == SEVERITY_OFF) {
		b->rules.count--;
		return 0;
	}
	if (take_query(b, rule, fields, e) < 0)
		return -1;
	return take_message(b, rule, message ? message : "{name} breaks this rule", e);
}

static int
take_narrowing(struct rulebook *b, const strings *where, struct error *e)
{
	strings *narrowing = &b->narrowing;

	VEC_EACH(text, where) {
		if (add_expanded(b, *text, narrowing, e) == 0 &&
		    condition_parse(
			&b->arena, narrowing->items[narrowing->count - 1], OF_ENTITIES, e))
			continue;
		e->status = E_USAGE;
		return error_wrap(e, "--where");
	}
	return 0;
}

int
rulebook_prepare(struct rulebook *b, const strings *where, struct error *e)
{
	int result = take_narrowing(b, where, e);

	for (size_t i = 0; result == 0 && i < b->written.count; i++) {
		const struct written_rule *written = &b->written.items[i];

		if (prepare_rule(b, written->fields, e) == 0)
			continue;
		e->status = E_INPUT;
		result = error_wrap(
		    e, "%s (%s)", written->place, json_get_text(written->fields, "code"));
	}
	if (result == 0 && !b->written.count)
		return error_set(e, E_INPUT, "the files hold no rule");
	if (result == 0 && !b->rules.count)
		return error_set(e, E_INPUT, "every rule is off");
	return result;
}

void
rulebook_free(struct rulebook *b)
{
	VEC_EACH(rule, &b->rules) {
		query_free(&rule->query);
		VEC_FREE(&rule->message);
	}
	VEC_FREE(&b->rules);
	VEC_FREE(&b->written);
	VEC_FREE(&b->narrowing);
	arena_free(&b->arena);
}
