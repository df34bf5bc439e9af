#include "model/aspect.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/dictionary.h"
#include "model/record.h"

static const struct {
	const char *name;
	enum json_type type;
} field_types[] = {
    {"text", JSON_STRING},
    {"time", JSON_STRING},
    {"number", JSON_NUMBER},
    {"boolean", JSON_BOOL},
    {"object", JSON_OBJECT},
    {"list", JSON_ARRAY},
    {"texts", JSON_ARRAY},
    {"columns", JSON_ARRAY},
};

static int
expect(const struct json *value, enum json_type type, struct error *e)
{
	if (value->type == type)
		return 0;
	return error_set(
	    e, E_INPUT, "expected %s, found %s", json_type_name(type), json_type_name(value->type));
}

static int
check_column(const struct json *column, struct error *e)
{
	const char *name;

	if (expect(column, JSON_OBJECT, e) < 0 || record_need_text(column, "name", &name, e) < 0)
		return -1;
	JSON_EACH(member, column)
		if (member->type != JSON_STRING && member->type != JSON_NULL &&
		    (text_equal(member->key, "type") || text_equal(member->key, "comment")))
			return error_set(e, E_INPUT, "\"%s\" must be a string", member->key);
	return 0;
}

static int
check_items(const struct json *list, bool are_columns, struct error *e)
{
	size_t position = 0;

	JSON_EACH(item, list) {
		position++;
		if ((are_columns ? check_column(item, e) : expect(item, JSON_STRING, e)) < 0)
			return error_wrap(e, "item %zu", position);
	}
	return 0;
}

static int
respell_time(struct arena *arena, struct json *field, const char *zone, struct error *e)
{
	int64_t time;

	if (!timestamp_parse(field->text, zone, &time))
		return error_set(e, E_INPUT, "\"%.60s\" is not a time such as 2024-05-31T08:00:00Z",
		    field->text);
	field->text = arena_strdup(arena, timestamp_format(time).text);
	field->len = (uint32_t)strlen(field->text);
	return 0;
}

static int
check_field(
    struct arena *arena, struct json *field, const char *type, const char *zone, struct error *e)
{
	for (size_t i = 0; i < COUNT_OF(field_types); i++)
		if (text_equal(type, field_types[i].name) &&
		    expect(field, field_types[i].type, e) < 0)
			return -1;
	if (text_equal(type, "time"))
		return respell_time(arena, field, zone, e);
	if (text_equal(type, "texts") || text_equal(type, "columns"))
		return check_items(field, text_equal(type, "columns"), e);
	return 0;
}

static int
check_value(struct arena *arena, const char *aspect, const struct json *definition,
    struct json *value, const char *zone, struct error *e)
{
	const struct json *fields = json_get(definition, "fields");

	if (expect(value, JSON_OBJECT, e) < 0)
		return error_wrap(e, "\"value\"");
	JSON_EACH(field, value) {
		const char *type = json_get_text(json_get(fields, field->key), "type");

		if (type && field->type != JSON_NULL &&
		    check_field(arena, field, type, zone, e) < 0)
			return error_wrap(e, "\"%s.%s\"", aspect, field->key);
	}
	return 0;
}

int
aspect_check(
    struct arena *arena, const char *aspect, struct json *value, const char *zone, struct error *e)
{
	return check_value(arena, aspect, dictionary_aspect(aspect), value, zone, e);
}

int
aspect_check_built_in(struct arena *arena, const char *aspect, struct json *value, struct error *e)
{
	return check_value(arena, aspect, dictionary_built_in_aspect(aspect), value, NULL, e);
}
