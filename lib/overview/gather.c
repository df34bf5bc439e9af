#include "overview/gather.h"

#include <math.h>

#include "base/text.h"
#include "io/json_write.h"

static bool
is_empty(const struct json *value)
{
	return value->type >= JSON_STRING && value->len == 0;
}

/* The implied properties of a field have no writer of their own: they are its table's source's. */
static const char *
writer_of(struct gather *g, const struct opinion *opinion)
{
	if (!text_equal(opinion->writer, "\xff"))
		return opinion->writer;
	struct opinion_range schema =
	    aspects_find(&g->sheaf->parts.aspects, opinion->entity, "", "schema");

	return schema.first != schema.end ? schema.first->writer : NULL;
}

/* Most fields are absent, or are asked for beside others, so few calls need to parse. */
static struct json *
take_field(struct gather *g, const char *value, const char *field)
{
	bool is_plain = !field[strspn(field, "abcdefghijklmnopqrstuvwxyz_")];

	if (is_plain && !strstr(value, field))
		return NULL;
	if (!json_get(g->parsed, field) || !text_equal(value, buf_text(&g->parsed_text))) {
		g->parsed = json_of(g->arena, value);
		buf_clear(&g->parsed_text);
		buf_add_text(&g->parsed_text, value);
	}
	return json_remove(g->parsed, field);
}

struct known
gather_field(struct gather *g, struct opinion_range aspect, const char *field)
{
	for (const struct opinion *o = aspect.first; o != aspect.end; o++) {
		struct json *value = take_field(g, o->value, field);

		if (value && value->type != JSON_NULL)
			return (struct known){is_empty(value) ? NULL : value, writer_of(g, o)};
	}
	return (struct known){0};
}

struct opinion_range
gather_own(struct gather *g, const char *aspect)
{
	return aspects_find(&g->sheaf->parts.aspects, g->entity, g->name.part, aspect);
}

struct json *
gather_member(struct gather *g, struct json *object, const char *key, enum json_type type)
{
	struct json *member = json_get(object, key);

	if (!member) {
		member = json_new(g->arena, type);
		json_append(object, arena_strdup(g->arena, key), member);
	}
	return member;
}

struct json *
gather_section(struct gather *g, const char *section)
{
	return gather_member(g, g->record, section, JSON_OBJECT);
}

struct json *
gather_item(struct gather *g, struct json *list, struct name name, const char *writer)
{
	struct json *item = json_new(g->arena, JSON_OBJECT);

	if (name.root)
		json_append(item, "urn", json_new_text(g->arena, name_urn(g->arena, name)));
	if (g->with_writers)
		gather_put_text(g, item, "writer", writer);
	json_append(list, NULL, item);
	return item;
}

void
gather_put(struct gather *g, struct json *object, const char *key, struct known fact)
{
	if (!fact.value || json_get(object, key))
		return;
	json_append(object, key, fact.value);
	if (!g->with_writers || !fact.writer)
		return;
	struct json *writers = gather_member(g, object, "writers", JSON_OBJECT);

	if (writers->type == JSON_OBJECT)
		gather_put_text(g, writers, key, fact.writer);
}

void
gather_copy(
    struct gather *g, struct json *object, struct opinion_range aspect, const char *const *fields)
{
	for (; *fields; fields++)
		gather_put(g, object, *fields, gather_field(g, aspect, *fields));
}

void
gather_put_text(struct gather *g, struct json *object, const char *key, const char *text)
{
	if (text)
		json_append(object, key, json_new_text(g->arena, arena_strdup(g->arena, text)));
}

void
gather_put_number(struct gather *g, struct json *object, const char *key, double number)
{
	buf_clear(&g->text);
	if (fabs(number) <= INT32_MAX && number == floor(number))
		json_put_int(&g->text, NULL, (int64_t)number); /* which is far quicker */
	else
		json_put_number(&g->text, NULL, round(number * 1000) / 1000);
	json_append(object, key, json_of(g->arena, buf_text(&g->text)));
}
