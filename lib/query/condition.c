/* From the text of a condition, through lib/sql's tree, to a checked one. */
#include "query/condition.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "model/name.h"
#include "sql/expr.h"

/* Standard SQL: a backslash in a string is a backslash, and double quotes hold a name. */
#define DIALECT SQL_TRINO

enum {
	/* With each step of a path as a level. Evaluation recurses this deep. */
	MOST_LEVELS = 200,
};

struct translator {
	struct arena *arena;
	const char *text;
	enum domain domain;
	size_t depth;
	struct error *e;
	const strings *keys; /* if set, the only names */
};

static struct condition *translate(struct translator t, const struct expr *x);

static const char *
spelling(const struct translator *t, const struct expr *x)
{
	return arena_copy(t->arena, t->text + x->start, x->end - x->start);
}

static struct condition *
new_node(const struct translator *t, enum condition_kind kind, struct condition *operands)
{
	struct condition *node = arena_alloc(t->arena, sizeof *node);

	node->kind = kind;
	node->operands = operands;
	return node;
}

static struct condition *
negate_if(const struct translator *t, bool is_negated, struct condition *c)
{
	return c && is_negated ? new_node(t, CONDITION_NOT, c) : c;
}

static struct condition *
at_end_of(const struct translator *t, const struct path *path, struct condition *c)
{
	for (size_t i = path->step_count; c && i > 0; i--) {
		c = new_node(t, CONDITION_SOME, c);
		c->step = path->steps[i - 1];
	}
	return c;
}

static bool
is_name(const struct expr *x)
{
	while (x->kind == EXPR_MEMBER)
		x = x->args;
	return x->kind == EXPR_NAME;
}

static void
add_words(struct buf *name, const struct expr *x)
{
	if (x->kind == EXPR_MEMBER) {
		add_words(name, x->args);
		buf_add_char(name, '.');
	}
	buf_add_char(name, '"');
	for (const char *c = x->name->text; *c; c++)
		buf_add(name, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
	buf_add_char(name, '"');
}

static size_t
place_of_key(const strings *keys, const char *name)
{
	size_t place = 0;

	while (place < keys->count && strcasecmp(keys->items[place], name) != 0)
		place++;
	return place;
}

static int
read_key(const struct translator *t, const struct expr *x, struct path *path)
{
	const char *name =
	    x->kind == EXPR_NAME ? arena_strdup(t->arena, x->name->text) : spelling(t, x);
	struct suggestion nearest = {.typed = name};
	struct buf all = {0};

	*path = (struct path){.name = name, .attribute = {.kind = ATTRIBUTE_RECORD, .name = name}};
	if (place_of_key(t->keys, name) < t->keys->count)
		return 0;
	VEC_EACH(key, t->keys) {
		suggestion_offer(&nearest, *key);
		buf_printf(&all, "%s%s", all.len ? ", " : "", *key);
	}
	error_fill(t->e, E_USAGE, "unknown partition key \"%s\"", name);
	if (nearest.best)
		error_add_hint(t->e, "did you mean \"%s\"?", nearest.best);
	else
		error_add_hint(t->e, "the keys are: %s", all.len ? all.data : "none");
	buf_free(&all);
	return -1;
}

static int
read_path(const struct translator *t, const struct expr *x, struct path *path)
{
	struct buf name = {0};

	if (!is_name(x))
		return error_set(t->e, E_USAGE, "expected a name, found \"%s\"", spelling(t, x));
	if (t->keys)
		return read_key(t, x, path);
	add_words(&name, x);
	int result = path_parse(t->arena, buf_text(&name), t->domain, path, t->e);

	buf_free(&name);
	return result;
}

bool
condition_read_number(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end != text && !text[strspn(text, "0123456789+-.eE")] && !*end && isfinite(*number);
}

/* Gives a literal's text, and the type that its spelling has. */
static int
read_constant(const struct translator *t, const struct expr *x, struct literal *l)
{
	const char *sign = "";
	const struct expr *value = x;

	if (x->kind == EXPR_OPERATOR && (x->op == '-' || x->op == '+') && !x->args->next &&
	    x->args->op == T_NUMBER) {
		sign = x->op == '-' ? "-" : "";
		value = x->args;
	} else if (x->kind == EXPR_CAST && !x->name && x->args->op == T_STRING &&
	    strncasecmp(t->text + x->start, "interval", strlen("interval")) != 0) {
		value = x->args; /* DATE '2024-05-01' */
	} else if (x->kind == EXPR_LIST && expr_count(x->args) == 1) {
		return read_constant(t, x->args, l);
	}
	if (value->kind != EXPR_LITERAL) {
		error_fill(t->e, E_USAGE, "expected a value, found %s", spelling(t, x));
		return is_name(x) ? error_hint(t->e, "text goes in single quotes, as 'etl'") : -1;
	}
	/* Some dialects join them. Here a comma is more likely to be missing. */
	if (value->op == T_STRING && value->args && value->args->next) {
		error_fill(t->e, E_USAGE, "texts stand side by side in %s", spelling(t, x));
		return error_hint(t->e, "a list is written IN ('a', 'b')");
	}
	if (value->op == KW_NULL) {
		error_fill(t->e, E_USAGE, "nothing can be compared with NULL");
		return error_hint(t->e, "use IS NULL or IS NOT NULL");
	}
	l->text = arena_printf(
	    t->arena, "%s%s", sign, sql_literal_text(t->arena, t->text, value, DIALECT));
	l->type = value->op == T_STRING ? VALUE_TEXT : VALUE_NUMBER;
	if (value->op == KW_TRUE || value->op == KW_FALSE)
		l->type = VALUE_BOOLEAN;
	return 0;
}

/* What a person may type for a URN stands for it. */
static const char *
spell_urn(const struct translator *t, const char *text)
{
	struct name name;
	struct error ignored;

	return name_parse(t->arena, text, &name, &ignored) == 0 ? name_urn(t->arena, name) : text;
}

static int
check_type_name(const struct translator *t, const char *type)
{
	const char *section = t->domain == OF_ENTITIES ? "types" : "relations";

	if (json_get(dictionary_section(section), type))
		return 0;
	return dictionary_unknown(section, type, E_USAGE, t->e);
}

static int
convert_text(const struct translator *t, const struct condition *test, struct literal *l)
{
	bool is_exact = test->kind == CONDITION_EQUAL;

	if (t->keys)
		return 0;
	if (is_exact && test->attribute.kind == ATTRIBUTE_URN)
		l->text = spell_urn(t, l->text);
	l->text = text_folded(t->arena, l->text);
	if (is_exact && text_equal(test->attribute.name, "type"))
		return check_type_name(t, l->text);
	return 0;
}

static int
convert(const struct translator *t, const struct condition *test, struct literal *l)
{
	const char *name = test->attribute.name;

	if (test->attribute.type != VALUE_ANY)
		l->type = test->attribute.type;
	switch (l->type) {
	case VALUE_NUMBER:
		if (condition_read_number(l->text, &l->number))
			return 0;
		return error_set(
		    t->e, E_USAGE, "%s needs a number, and \"%s\" is none", name, l->text);
	case VALUE_TIME:
		if (timestamp_parse(l->text, NULL, &l->time))
			return 0;
		error_fill(t->e, E_USAGE, "%s needs a time, and \"%s\" is none", name, l->text);
		return error_hint(t->e, "write '2024-05-01' or '2024-05-01 08:00+08:00'");
	case VALUE_BOOLEAN:
		l->number = strcasecmp(l->text, "true") == 0;
		if (l->number != 0 || strcasecmp(l->text, "false") == 0)
			return 0;
		return error_set(
		    t->e, E_USAGE, "%s needs TRUE or FALSE, not \"%s\"", name, l->text);
	default:
		return convert_text(t, test, l);
	}
}

static struct condition *
new_test(const struct translator *t, enum condition_kind kind, const struct path *path)
{
	const struct attribute *a = &path->attribute;
	struct condition *test = new_node(t, kind, NULL);

	test->attribute = *a;
	test->key = t->keys ? place_of_key(t->keys, a->name) : 0;
	if (a->type != VALUE_OBJECT || kind == CONDITION_PRESENT)
		return test;
	error_fill(t->e, E_USAGE, "%s is no plain value, and takes only IS NULL", a->name);
	error_add_hint(t->e, "name one of its members, as in schema.columns.name");
	return NULL;
}

/* A test against `count` values from `value` on. */
static struct condition *
compare(struct translator t, enum condition_kind kind, const struct path *path,
    const struct expr *value, size_t count)
{
	struct condition *test = new_test(&t, kind, path);

	if (!test)
		return NULL;
	if (path->step_count)
		t.domain = OF_ENTITIES;
	for (struct literal **tail = &test->literals; count--; tail = &(*tail)->next) {
		*tail = arena_alloc(t.arena, sizeof **tail);
		if (read_constant(&t, value, *tail) < 0 || convert(&t, test, *tail) < 0)
			return NULL;
		value = value->next;
	}
	return test;
}

/* Respells SQL's pattern. `escape` is one character, or empty. */
static int
respell_pattern(const struct translator *t, const char *from, const char *escape, struct buf *to)
{
	while (*from) {
		bool is_escaped = *escape && text_starts(from, escape);

		from += is_escaped ? strlen(escape) : 0;
		if (!*from)
			return error_set(t->e, E_USAGE, "a pattern ends with its escape character");
		if (!is_escaped && (*from == '%' || *from == '_')) {
			buf_add_char(to, *from++ == '%' ? '*' : '?');
			continue;
		}
		if (strchr("*?\\", *from))
			buf_add_char(to, '\\');
		buf_add_char(to, *from++);
	}
	return 0;
}

static bool
is_one_character(const char *text)
{
	size_t starts = 0;

	for (; *text; text++)
		starts += (*text & 0xc0) != 0x80;
	return starts == 1;
}

static struct condition *
like(const struct translator *t, const struct path *path, const struct expr *value, bool folds)
{
	enum value_type type = path->attribute.type;
	struct condition *test = new_test(t, CONDITION_LIKE, path);
	struct literal *pattern = arena_alloc(t->arena, sizeof *pattern);
	struct literal escape = {.text = ""};
	struct buf respelt = {0};

	if (!test || read_constant(t, value, pattern) < 0 ||
	    (value->next && read_constant(t, value->next, &escape) < 0))
		return NULL;
	int result = -1;

	if (type != VALUE_TEXT && type != VALUE_ANY)
		error_fill(t->e, E_USAGE, "LIKE takes text, and %s is none", path->attribute.name);
	else if (value->next && !is_one_character(escape.text))
		error_fill(t->e, E_USAGE, "ESCAPE takes one character");
	else
		result = respell_pattern(t, pattern->text, escape.text, &respelt);
	*pattern = (struct literal){
	    .type = VALUE_TEXT, .text = arena_strdup(t->arena, buf_text(&respelt))};
	if (folds)
		pattern->text = text_folded(t->arena, pattern->text);
	test->ignores_case = folds;
	test->literals = pattern;
	buf_free(&respelt);
	return result < 0 ? NULL : test;
}

static struct condition *
between(const struct translator *t, const struct path *path, const struct expr *low)
{
	struct condition *first = compare(*t, CONDITION_MORE_EQUAL, path, low, 1);

	if (!first)
		return NULL;
	first->next = compare(*t, CONDITION_LESS_EQUAL, path, low->next, 1);
	return first->next ? new_node(t, CONDITION_AND, first) : NULL;
}

static struct condition *
no_condition(const struct translator *t, const struct expr *x)
{
	error_fill(t->e, E_USAGE, "\"%s\" is not a condition", spelling(t, x));
	error_add_hint(t->e, "test a name with =, !=, <, <=, >, >=, LIKE, IN, BETWEEN or IS NULL");
	return NULL;
}

/* x IS TRUE is never unknown. */
static struct condition *
is_truth(const struct translator *t, const struct path *path, const struct expr *truth)
{
	struct condition *present = new_test(t, CONDITION_PRESENT, path);

	if (!present)
		return NULL;
	present->next = compare(*t, CONDITION_EQUAL, path, truth, 1);
	return present->next ? new_node(t, CONDITION_AND, present) : NULL;
}

static enum condition_kind
kind_of(int op, bool is_mirrored)
{
	switch (op) {
	case '<':
		return is_mirrored ? CONDITION_MORE : CONDITION_LESS;
	case '>':
		return is_mirrored ? CONDITION_LESS : CONDITION_MORE;
	case T_LESS_EQUAL:
		return is_mirrored ? CONDITION_MORE_EQUAL : CONDITION_LESS_EQUAL;
	case T_MORE_EQUAL:
		return is_mirrored ? CONDITION_LESS_EQUAL : CONDITION_MORE_EQUAL;
	default:
		return CONDITION_EQUAL;
	}
}

static struct condition *
translate_comparison(const struct translator *t, const struct expr *x)
{
	bool is_mirrored = !is_name(x->args) && is_name(x->args->next);
	struct path path;

	if (read_path(t, is_mirrored ? x->args->next : x->args, &path) < 0)
		return NULL;
	struct condition *test = compare(
	    *t, kind_of(x->op, is_mirrored), &path, is_mirrored ? x->args : x->args->next, 1);

	return negate_if(t, x->op == T_NOT_EQUAL, at_end_of(t, &path, test));
}

static struct condition *
translate_keyword(const struct translator *t, const struct expr *x)
{
	const struct expr *value = x->args->next;
	bool is_null = x->op == KW_IS && value && value->op == KW_NULL;
	struct condition *test;
	struct path path;

	if (read_path(t, x->args, &path) < 0)
		return NULL;
	if (!value) {
		error_fill(t->e, E_USAGE, "the list in \"%s\" is empty", spelling(t, x));
		return NULL;
	}
	if (is_null)
		test = new_test(t, CONDITION_PRESENT, &path);
	else if (x->op == KW_IS)
		test = is_truth(t, &path, value);
	else if (x->op == KW_IN)
		test = compare(*t, CONDITION_EQUAL, &path, value, expr_count(value));
	else if (x->op == KW_BETWEEN)
		test = between(t, &path, value);
	else
		test = like(t, &path, value, !t->keys || x->op == KW_ILIKE);
	return negate_if(t, x->is_negated != is_null, at_end_of(t, &path, test));
}

static struct condition *
translate_logic(const struct translator *t, enum condition_kind kind, const struct expr *x)
{
	struct condition *node = new_node(t, kind, NULL);
	struct condition **tail = &node->operands;

	for (const struct expr *operand = x->args; operand; operand = operand->next) {
		*tail = translate(*t, operand);
		if (!*tail)
			return NULL;
		tail = &(*tail)->next;
	}
	return node;
}

/* A boolean name is a condition by itself. */
static struct condition *
translate_name(const struct translator *t, const struct expr *x)
{
	struct path path;

	if (read_path(t, x, &path) < 0)
		return NULL;
	if (path.attribute.type != VALUE_BOOLEAN)
		return no_condition(t, x);
	struct condition *test = new_node(t, CONDITION_EQUAL, NULL);

	test->attribute = path.attribute;
	test->literals = arena_alloc(t->arena, sizeof *test->literals);
	*test->literals = (struct literal){.type = VALUE_BOOLEAN, .text = "true", .number = 1};
	return at_end_of(t, &path, test);
}

/* steps(condition). The parser keeps only a function's last name, so the text gives the steps. */
static struct condition *
translate_call(struct translator t, const struct expr *x)
{
	const char *start = t.text + x->start + strspn(t.text + x->start, "( \t\r\n");
	const char *steps = arena_printf(t.arena, "%.*s.urn", (int)strcspn(start, "("), start);
	struct path path;

	if (t.keys || expr_count(x->args) != 1 || x->extras)
		return no_condition(&t, x);
	if (path_parse(t.arena, steps, t.domain, &path, t.e) < 0)
		return NULL;
	if (path.attribute.kind != ATTRIBUTE_URN)
		return no_condition(&t, x);
	t.domain = OF_ENTITIES;
	t.depth += path.step_count;
	return at_end_of(&t, &path, translate(t, x->args));
}

static struct condition *
translate(struct translator t, const struct expr *x)
{
	if (++t.depth > MOST_LEVELS) {
		error_fill(t.e, E_USAGE, "nested deeper than the limit of %d levels", MOST_LEVELS);
		return NULL;
	}
	if (is_name(x))
		return translate_name(&t, x);
	if (x->kind == EXPR_CALL)
		return translate_call(t, x);
	switch (x->kind == EXPR_OPERATOR ? x->op : 0) {
	case KW_AND:
		return translate_logic(&t, CONDITION_AND, x);
	case KW_OR:
		return translate_logic(&t, CONDITION_OR, x);
	case KW_NOT:
		return translate_logic(&t, CONDITION_NOT, x);
	case '=':
	case '<':
	case '>':
	case T_NOT_EQUAL:
	case T_LESS_EQUAL:
	case T_MORE_EQUAL:
		return translate_comparison(&t, x);
	case KW_IS:
	case KW_IN:
	case KW_BETWEEN:
	case KW_LIKE:
	case KW_ILIKE:
		return translate_keyword(&t, x);
	default:
		return no_condition(&t, x);
	}
}

static struct condition *
parse_text(struct translator t)
{
	/* The tree holds all of SQL's keywords, too much to keep for each of many rules. */
	struct arena tree = {0};
	const struct expr *x = sql_parse_expression(&tree, t.text, DIALECT, t.e);
	struct condition *condition = x ? translate(t, x) : NULL;

	if (!x)
		t.e->status = E_USAGE;
	arena_free(&tree);
	return condition;
}

struct condition *
condition_parse(struct arena *arena, const char *text, enum domain domain, struct error *e)
{
	return parse_text(
	    (struct translator){.arena = arena, .text = text, .domain = domain, .e = e});
}

struct condition *
condition_parse_keys(struct arena *arena, const char *text, const strings *keys, struct error *e)
{
	return parse_text((struct translator){.arena = arena, .text = text, .e = e, .keys = keys});
}

bool
condition_takes_steps(const struct condition *c)
{
	for (const struct condition *operand = c->operands; operand; operand = operand->next)
		if (condition_takes_steps(operand))
			return true;
	return c->kind == CONDITION_SOME;
}
