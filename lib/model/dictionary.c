#include "model/dictionary.h"

#include "base/text.h"
#include "io/input.h"
#include "io/json_write.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum {
	LONGEST_NAME = 64,
};

static const char built_in[] = {
#include <model/dictionary.json.inc>
};

static const struct section {
	const char *name;
	const char *item;
	const char *title;
} sections[] = {
    {"types", "type", "entity type"},
    {"relations", "relation", "relation type"},
    {"aspects", "aspect", "aspect"},
};

static const char *const field_types[] = {
    "text", "number", "boolean", "time", "texts", "object", "list", "columns", "any"};

static struct arena arena;
static struct json *dictionary;
static VEC(struct entity_type) types;

static const struct section *
find_section(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (text_equal(sections[i].name, name))
			return &sections[i];
	return NULL;
}

static int
check_entry(const struct json *entry, struct error *e)
{
	size_t len = strlen(entry->key);

	if (len == 0 || len > LONGEST_NAME || strspn(entry->key, NAME_LETTERS) != len)
		return error_set(e, E_INPUT, "\"%s\" is no name: use up to %d of a-z, 0-9 and _",
		    entry->key, LONGEST_NAME);
	if (entry->type != JSON_OBJECT)
		return error_set(e, E_INPUT, "\"%s\" must be an object", entry->key);
	return 0;
}

static int
check_fields(const struct json *aspect, struct error *e)
{
	const struct json *fields = json_get(aspect, "fields");

	if (fields && fields->type != JSON_OBJECT)
		return error_set(e, E_INPUT, "the fields of \"%s\" must be an object", aspect->key);
	JSON_EACH(field, fields) {
		const char *type = json_get_text(field, "type");
		bool known = false;

		for (size_t i = 0; type && i < COUNT_OF(field_types); i++)
			known |= text_equal(type, field_types[i]);
		if (!known)
			return error_set(e, E_INPUT,
			    "field \"%s.%s\" needs a \"type\": text, number, boolean, time, texts, "
			    "object, list, columns or any",
			    aspect->key, field->key);
	}
	return 0;
}

/* Adds to `into` the members of `additions`. A built-in name cannot be defined again. */
static int
add_members(struct json *into, const struct json *additions, struct error *e)
{
	for (struct json *entry = json_first(additions), *next; entry; entry = next) {
		struct json *known = json_get(into, entry->key);

		next = entry->next;
		if (check_entry(entry, e) < 0 || check_fields(entry, e) < 0)
			return -1;
		if (!known)
			json_append(into, entry->key, entry);
		else if (!json_get(known, "fields"))
			return error_set(e, E_INPUT, "\"%s\" is defined already", entry->key);
		else if (add_members(json_get(known, "fields"), json_get(entry, "fields"), e) < 0)
			return -1;
	}
	return 0;
}

static int
extend(const struct json *additions, struct error *e)
{
	JSON_EACH(section, additions) {
		if (!find_section(section->key) || section->type != JSON_OBJECT)
			return error_set(e, E_INPUT,
			    "\"%s\" is not one of the objects types, relations and aspects",
			    section->key);
		if (add_members(json_get(dictionary, section->key), section, e) < 0)
			return -1;
	}
	return 0;
}

static void
add_type(const struct json *entry)
{
	const char *id = json_get_text(entry, "id");
	struct entity_type type = {
	    .name = entry->key,
	    .id = id ? id : "SOURCE.NAME",
	    .parent = json_get_text(entry, "parent"),
	    .listed_by = json_get_text(entry, "listed_by"),
	    .min_parts = 1,
	};
	const char *ellipsis = strstr(type.id, "...");

	for (const char *c = type.id; *c && c != ellipsis; c++)
		type.min_parts += *c == '.';
	type.open_ended = ellipsis != NULL;
	type.has_source = text_starts(type.id, "SOURCE");
	if (!type.parent && type.has_source && type.min_parts > 1)
		type.parent = "source";
	VEC_PUSH(&types, type);
}

/* Since a parent's ID is shorter, parents form no cycle. */
static int
check_parent(const struct entity_type *type, struct error *e)
{
	const struct entity_type *parent = dictionary_type(type->parent, strlen(type->parent));

	if (!parent || parent->min_parts >= type->min_parts)
		return error_set(e, E_INPUT,
		    "the parent of \"%s\" must be a type with a shorter ID", type->name);
	if (text_equal(parent->name, "field") || text_equal(parent->name, "partition"))
		return error_set(
		    e, E_INPUT, "the parent of \"%s\" cannot be a %s", type->name, parent->name);
	return 0;
}

static int
add_types(struct error *e)
{
	types.count = 0;
	JSON_EACH(entry, json_get(dictionary, "types"))
		add_type(entry);
	VEC_EACH(type, &types)
		if (type->parent && check_parent(type, e) < 0)
			return -1;
	return 0;
}

int
dictionary_load(const char *path, struct error *e)
{
	dictionary = json_parse(&arena, built_in, sizeof built_in, e);
	if (!dictionary)
		return -1;
	if (!path)
		return add_types(e);
	const struct json *additions = input_read_object(path, &arena, e);

	if (!additions)
		return -1;
	return extend(additions, e) < 0 || add_types(e) < 0 ? error_wrap(e, "%s", path) : 0;
}

const struct entity_type *
dictionary_type(const char *name, size_t len)
{
	VEC_EACH(type, &types)
		if (type->name[0] == name[0] && strncmp(type->name, name, len) == 0 &&
		    !type->name[len])
			return type;
	return NULL;
}

const struct entity_type *
dictionary_type_at(size_t index)
{
	return index < types.count ? &types.items[index] : NULL;
}

const struct json *
dictionary_relation(const char *name)
{
	return json_get(json_get(dictionary, "relations"), name);
}

const struct json *
dictionary_aspect(const char *name)
{
	return json_get(json_get(dictionary, "aspects"), name);
}

const struct json *
dictionary_built_in_aspect(const char *name)
{
	static const struct json *plain;
	struct error ignored; /* dictionary_load has parsed the same text */

	if (!plain)
		plain = json_parse(&arena, built_in, sizeof built_in, &ignored);
	return json_get(json_get(plain, "aspects"), name);
}

const struct json *
dictionary_section(const char *section)
{
	return json_get(dictionary, section);
}

int
dictionary_unknown(const char *section, const char *name, enum status status, struct error *e)
{
	static const char *const others[][2] = {{"view", "tab"}, {"dataset", "tab"},
	    {"column", "field"}, {"database", "db"}, {"task", "job"}, {"dashboard", "report"}};
	struct suggestion nearest = {.typed = name};

	for (size_t i = 0; text_equal(section, "types") && i < COUNT_OF(others); i++)
		if (text_equal(name, others[i][0]))
			nearest.typed = others[i][1];
	JSON_EACH(entry, json_get(dictionary, section))
		suggestion_offer(&nearest, entry->key);
	error_fill(e, status, "unknown %s \"%s\"", find_section(section)->title, name);
	if (nearest.best)
		return error_hint(e, "did you mean \"%s\"?", nearest.best);
	return error_hint(
	    e, "\"meta-query --dictionary\" lists the known ones, and $META_DICTIONARY adds more");
}

bool
dictionary_unknown_field(const char *aspect, const char *field, struct error *e)
{
	struct suggestion nearest = {.typed = field};

	JSON_EACH(known, json_get(dictionary_aspect(aspect), "fields"))
		suggestion_offer(&nearest, known->key);
	error_fill(e, E_INPUT, "unknown field \"%s.%s\"", aspect, field);
	if (nearest.best)
		error_add_hint(e, "did you mean \"%s\"?", nearest.best);
	else
		error_add_hint(e, "add it to the file that $META_DICTIONARY names");
	return nearest.best != NULL;
}

int
dictionary_choose(struct arena *memory, const char *section, const strings *values, strings *names,
    struct error *e)
{
	VEC_EACH(value, values) {
		char *rest = arena_strdup(memory, *value);

		for (const char *name; (name = strsep(&rest, ","));) {
			if (!json_get(json_get(dictionary, section), name))
				return dictionary_unknown(section, name, E_USAGE, e);
			if (!strings_contain(names, name))
				VEC_PUSH(names, name);
		}
	}
	return 0;
}

static void
list_entry(struct output *out, const char *of, const char *aspect, const struct json *entry)
{
	struct buf *record = output_open_record(out, "definition");

	json_put_text(record, "of", of);
	json_put_text(record, "aspect", aspect);
	json_put_text(record, "name", entry->key);
	JSON_EACH(member, entry)
		if (!text_equal(member->key, "fields"))
			json_put_value(record, member->key, member);
	output_close_record(out);
	JSON_EACH(field, json_get(entry, "fields"))
		list_entry(out, "field", entry->key, field);
}

void
dictionary_list(struct output *out)
{
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		JSON_EACH(entry, json_get(dictionary, sections[i].name))
			list_entry(out, sections[i].item, NULL, entry);
}
