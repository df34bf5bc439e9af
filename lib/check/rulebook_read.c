/* Files of rules, as they are written: JSON, a rule a line, or a spreadsheet. */
#include "base/text.h"
#include "check/rulebook.h"
#include "io/bundle.h"
#include "io/json_write.h"
#include "io/sheet.h"

static const char built_in[] = {
#include <check/rules.json.inc>
};

static const char *const rule_keys[] = {
    "code", "severity", "where", "message", "type", "hint", "among"};

/* Returns the key that a folded one stands for, or NULL. */
static const char *
find_key(const char *folded)
{
	if (text_equal(folded, "name") || text_equal(folded, "id"))
		return "code";
	for (size_t i = 0; i < COUNT_OF(rule_keys); i++)
		if (text_equal(folded, rule_keys[i]))
			return rule_keys[i];
	return NULL;
}

static int
refuse_key(const char *key, struct error *e)
{
	struct suggestion nearest = {.typed = key};

	for (size_t i = 0; i < COUNT_OF(rule_keys); i++)
		suggestion_offer(&nearest, rule_keys[i]);
	error_fill(e, E_INPUT, "a rule has no \"%s\"", key);
	if (text_equal(key, "kind"))
		return error_hint(e, "earlier findings go after --known");
	return nearest.best ? error_hint(e, "did you mean \"%s\"?", nearest.best) : -1;
}

static int
copy_fields(struct rulebook *b, const struct json *from, struct json *to, struct error *e)
{
	if (from->type != JSON_OBJECT)
		return error_set(
		    e, E_INPUT, "a rule is an object, and not %s", json_type_name(from->type));
	JSON_EACH(field, from) {
		const char *key = find_key(field->key);

		if (!key)
			return refuse_key(field->key, e);
		if (field->type == JSON_NULL)
			continue;
		if (!json_text(field))
			return error_set(e, E_INPUT, "\"%s\" must be text, and is %s", field->key,
			    json_type_name(field->type));
		const char *text = field->text;
		size_t len = sheet_trim(&text, field->len);

		json_set(to, key, json_new_text(&b->arena, arena_copy(&b->arena, text, len)));
	}
	return json_get(to, "code")
	    ? 0
	    : error_set(e, E_INPUT, "a rule needs a \"code\", by which its findings are known");
}

/* `seen` has the codes of the same file. */
static int
add_rule(struct rulebook *b, const struct json *given, const char *place, struct keyset *seen,
    struct error *e)
{
	struct json *fields = json_new(&b->arena, JSON_OBJECT);

	if (copy_fields(b, given, fields, e) < 0)
		return error_wrap(e, "%s", place);
	const char *code = json_get_text(fields, "code");

	if (!keyset_insert(seen, code, strlen(code)))
		return error_set(e, E_INPUT, "%s: the code \"%s\" comes twice", place, code);
	VEC_EACH(earlier, &b->written) {
		if (!text_equal(json_get_text(earlier->fields, "code"), code))
			continue;
		earlier->place = place;
		return copy_fields(b, fields, earlier->fields, e);
	}
	if (b->written.count == RULEBOOK_MAX_RULES)
		return error_set(
		    e, E_INPUT, "%s: there are over %d rules", place, RULEBOOK_MAX_RULES);
	VEC_PUSH(&b->written, ((struct written_rule){fields, place}));
	return 0;
}

static int
add_definitions(
    struct rulebook *b, const struct json *definitions, const char *path, struct error *e)
{
	if (definitions && definitions->type != JSON_OBJECT)
		return error_set(
		    e, E_INPUT, "%s: \"define\" must be an object of conditions", path);
	JSON_EACH(definition, definitions) {
		if (!json_text(definition))
			return error_set(e, E_INPUT, "%s: the definition of \"%s\" must be text",
			    path, definition->key);
		json_set(
		    b->definitions, definition->key, json_new_text(&b->arena, definition->text));
	}
	return 0;
}

/* Takes a whole book, a list of rules, or one rule. */
static int
add_value(struct rulebook *b, const struct json *value, const char *place, struct keyset *seen,
    struct error *e)
{
	const struct json *rules = value->type == JSON_ARRAY ? value : json_get(value, "rules");
	const struct json *definitions = json_get(value, "define");
	size_t number = 0;

	if (!rules && !definitions)
		return add_rule(b, value, place, seen, e);
	if (rules && rules->type != JSON_ARRAY)
		return error_set(e, E_INPUT, "%s: \"rules\" must be a list", place);
	if (value->type == JSON_OBJECT && value->len > (unsigned)!!rules + !!definitions)
		return error_set(
		    e, E_INPUT, "%s: a file of rules has only \"define\" and \"rules\"", place);
	JSON_EACH(rule, rules)
		if (add_rule(b, rule, arena_printf(&b->arena, "%s: rule %zu", place, ++number),
			seen, e) < 0)
			return -1;
	return add_definitions(b, definitions, place, e);
}

static int
read_lines(struct rulebook *b, struct input *in, struct keyset *seen, struct error *e)
{
	int found;

	while ((found = input_next(in, e)) > 0) {
		const struct json *value = input_object(in, &b->arena, e);

		if (!value ||
		    add_value(b, value,
			arena_printf(&b->arena, "%s:%ld", in->name, in->line_number), seen, e) < 0)
			return -1;
	}
	return found;
}

/* A file whose first line is a whole object has one on each line. */
static int
read_json(struct rulebook *b, struct input *in, struct keyset *seen, struct error *e)
{
	if (input_read_ahead(in, INPUT_MAX_LINE, e) < 0)
		return -1;
	if (!in->at_end)
		return error_set(e, E_INPUT, "%s is over %d MiB", in->name, INPUT_MAX_LINE >> 20);
	size_t start = in->taken + text_mark_len(buf_text(&in->pending) + in->taken);
	const char *text = buf_text(&in->pending) + start;
	const char *first = text + strspn(text, " \t\r\n");

	if (json_is(json_parse(&b->arena, first, strcspn(first, "\n"), e), JSON_OBJECT))
		return read_lines(b, in, seen, e);
	const struct json *value = json_parse(&b->arena, text, in->pending.len - start, e);

	return value ? add_value(b, value, arena_strdup(&b->arena, in->name), seen, e)
		     : error_wrap(e, "%s", in->name);
}

static bool
knows_header(const char *folded, const void *context)
{
	(void)context;
	return find_key(folded) != NULL;
}

static int
add_row(struct rulebook *b, const struct sheet *s, struct keyset *seen, struct error *e)
{
	struct json *rule = json_new(&b->arena, JSON_OBJECT);

	if (sheet_check_row(s, e) < 0)
		return -1;
	for (size_t i = 0; i < s->keys.count; i++)
		if (*s->cells.items[i] && find_key(s->keys.items[i]))
			json_append(rule, s->keys.items[i],
			    json_new_text(&b->arena, arena_strdup(&b->arena, s->cells.items[i])));
	return add_rule(b, rule, arena_printf(&b->arena, "%s:%ld", s->name, s->line), seen, e);
}

static int
read_sheet(struct rulebook *b, const char *path, struct keyset *seen, struct error *e)
{
	struct sheet s = {.encoding = b->encoding, .knows = knows_header};
	int found = sheet_open(&s, path, e);

	for (size_t i = 0; found >= 0 && i < s.keys.count; i++)
		if (*s.keys.items[i] && !find_key(s.keys.items[i]))
			notice("%s: the column \"%s\" is no part of a rule, and is passed over",
			    s.name, s.headers.items[i]);
	while (found >= 0 && (found = sheet_next(&s, e)) > 0)
		found = add_row(b, &s, seen, e);
	sheet_close(&s);
	return found;
}

int
rulebook_read(struct rulebook *b, const char *path, struct error *e)
{
	static const char *const sheets[] = {".csv", ".tsv", NULL};
	struct keyset seen = {0};
	struct input in;
	int result;

	if (bundle_has_extension(path, sheets)) {
		result = read_sheet(b, path, &seen, e);
	} else {
		result = input_open(&in, path, e) < 0 ? -1 : read_json(b, &in, &seen, e);
		input_close(&in);
	}
	keyset_free(&seen);
	return result;
}

int
rulebook_begin(struct rulebook *b, bool with_defaults, struct error *e)
{
	struct json *book = json_parse(&b->arena, built_in, sizeof built_in, e);
	struct keyset seen = {0};

	b->definitions = json_new(&b->arena, JSON_OBJECT);
	if (book && !with_defaults)
		json_remove(book, "rules");
	int result = book ? add_value(b, book, "the default rules", &seen, e) : -1;

	keyset_free(&seen);
	return result;
}

void
rulebook_write(const struct rulebook *b, struct output *out)
{
	json_open_object(&out->text, NULL);
	json_put_value(&out->text, "define", b->definitions);
	json_open_array(&out->text, "rules");
	VEC_EACH(rule, &b->written)
		json_put_value(&out->text, NULL, rule->fields);
	json_close_array(&out->text);
	json_close_object(&out->text);
	output_end_line(out);
}
