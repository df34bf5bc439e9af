#include "io/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/mem.h"
#include "base/text.h"
#include "base/timestamp.h"

struct json *
json_get(const struct json *object, const char *key)
{
	if (!json_is(object, JSON_OBJECT))
		return NULL;
	JSON_EACH(member, object)
		if (member->key[0] == key[0] && text_equal(member->key, key))
			return member;
	return NULL;
}

const char *
json_text(const struct json *value)
{
	return json_is(value, JSON_STRING) ? value->text : NULL;
}

const char *
json_get_text(const struct json *object, const char *key)
{
	return json_text(json_get(object, key));
}

const char *
json_get_filled(const struct json *object, const char *key)
{
	const char *text = json_get_text(object, key);

	return text && text[0] ? text : NULL;
}

int64_t
json_get_time(const struct json *object, const char *key, int64_t fallback)
{
	const char *text = json_get_text(object, key);
	int64_t time;

	return text && timestamp_parse(text, NULL, &time) ? time : fallback;
}

bool
json_is_true(const struct json *value)
{
	return json_is(value, JSON_BOOL) && value->text[0] == 't';
}

bool
json_is_false(const struct json *value)
{
	return json_is(value, JSON_BOOL) && value->text[0] == 'f';
}

double
json_number(const struct json *value, double fallback)
{
	if (!json_is(value, JSON_NUMBER))
		return fallback;
	/* Lists of counts are mostly single digits, for which strtod is slow. */
	return value->text[0] && !value->text[1] ? value->text[0] - '0' : strtod(value->text, NULL);
}

const char *
json_type_name(enum json_type type)
{
	static const char *const names[] = {
	    "null", "true or false", "a number", "a string", "a list", "an object"};

	return names[type];
}

struct json *
json_new(struct arena *arena, enum json_type type)
{
	struct json *value = arena_alloc(arena, sizeof *value);

	value->type = type;
	return value;
}

static struct json *
new_scalar(struct arena *arena, enum json_type type, const char *text)
{
	struct json *value = json_new(arena, type);

	value->text = text;
	value->len = (uint32_t)strlen(text);
	return value;
}

struct json *
json_new_text(struct arena *arena, const char *text)
{
	return new_scalar(arena, JSON_STRING, text);
}

struct json *
json_new_int(struct arena *arena, int64_t number)
{
	return new_scalar(arena, JSON_NUMBER, arena_printf(arena, "%" PRId64, number));
}

struct json *
json_new_bool(struct arena *arena, bool value)
{
	return new_scalar(arena, JSON_BOOL, value ? "true" : "false");
}

void
json_append(struct json *parent, const char *key, struct json *value)
{
	value->key = key;
	value->next = NULL;
	if (parent->last)
		parent->last->next = value;
	else
		parent->first = value;
	parent->last = value;
	parent->len++;
}

void
json_set(struct json *object, const char *key, struct json *value)
{
	struct json *member = json_get(object, key);

	if (!member) {
		json_append(object, key, value);
		return;
	}
	value->key = key;
	value->next = member->next;
	*member = *value;
}

struct json *
json_remove(struct json *object, const char *key)
{
	struct json *before = NULL;

	JSON_EACH(member, object) {
		if (text_equal(member->key, key)) {
			*(before ? &before->next : &object->first) = member->next;
			if (object->last == member)
				object->last = before;
			object->len--;
			return member;
		}
		before = member;
	}
	return NULL;
}

bool
json_equal(const struct json *a, const struct json *b)
{
	if (!a || !b)
		return a == b;
	if (a->type != b->type || a->len != b->len)
		return false;
	if (a->type < JSON_ARRAY)
		return a->len == 0 || memcmp(a->text, b->text, a->len) == 0;
	for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
		if ((a->key && !text_equal(a->key, b->key)) || !json_equal(a, b))
			return false;
	return true;
}

static int
key_rank(const char *key)
{
	if (key[0] == 'n' && text_equal(key, "name"))
		return 0;
	return key[0] == 't' && text_equal(key, "type") ? 1 : 2;
}

static int
compare_keys(const char *a, const char *b)
{
	int order = key_rank(a) - key_rank(b);

	return order ? order : strcmp(a, b);
}

static int
compare_members(const void *a, const void *b)
{
	return compare_keys((*(struct json *const *)a)->key, (*(struct json *const *)b)->key);
}

static bool
is_sorted(const struct json *object)
{
	JSON_EACH(member, object)
		if (member->next && compare_keys(member->key, member->next->key) >= 0)
			return false;
	return true;
}

static int
sort_members(struct arena *arena, struct json *object, struct error *e)
{
	struct json **members = arena_alloc(arena, object->len * sizeof *members);
	size_t count = 0;

	JSON_EACH(member, object)
		members[count++] = member;
	qsort(members, count, sizeof *members, compare_members);
	object->first = NULL;
	object->last = NULL;
	object->len = 0;
	for (size_t i = 0; i < count; i++) {
		if (i && text_equal(members[i - 1]->key, members[i]->key))
			return error_set(e, E_INPUT, "key \"%s\" is given twice", members[i]->key);
		json_append(object, members[i]->key, members[i]);
	}
	return 0;
}

/* Integers keep all their digits. Others get the shortest spelling of their double: 1.0 is 1. */
static int
respell_number(struct arena *arena, struct json *value, struct error *e)
{
	if (!strpbrk(value->text, ".eE"))
		return 0;
	double number = strtod(value->text, NULL);

	if (!isfinite(number))
		return error_set(e, E_INPUT, "number %.40s is too large", value->text);
	if (number == trunc(number) && fabs(number) < 1e18) {
		value->text = arena_printf(arena, "%.0f", number);
	} else {
		int digits = 15;

		do
			value->text = arena_printf(arena, "%.*g", digits++, number);
		while (strtod(value->text, NULL) != number);
	}
	value->len = (uint32_t)strlen(value->text);
	return 0;
}

int
json_normalize(struct arena *arena, struct json *value, struct error *e)
{
	if (value->type == JSON_NUMBER)
		return respell_number(arena, value, e);
	if (value->type == JSON_OBJECT && !is_sorted(value) && sort_members(arena, value, e) < 0)
		return -1;
	JSON_EACH(item, value)
		if (item->type != JSON_STRING && json_normalize(arena, item, e) < 0)
			return -1;
	return 0;
}
