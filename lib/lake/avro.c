#include "lake/avro.h"

#include <limits.h>
#include <strings.h>

#include "base/keyset.h"
#include "base/text.h"
#include "lake/avro_name.h"

enum {
	/* Names let a short literal stand for types of any size. This bounds their sum. */
	MOST_TYPE_BYTES = 16 << 20,
};

struct converter {
	struct arena *arena;
	struct avro_namer namer;
	struct keyset names; /* the full names of records, enums and fixeds */
	strings named_types; /* for each, Hive's type; NULL until its definition ends */
	struct buf type;     /* of the current column */
	size_t copied;       /* bytes of types kept or repeated so far */
	enum avro_reader reader;
	struct error *error;
};

static const struct {
	const char *avro;
	const char *hive;
} primitives[] = {
    {"null", "void"},
    {"boolean", "boolean"},
    {"int", "int"},
    {"long", "bigint"},
    {"float", "float"},
    {"double", "double"},
    {"bytes", "binary"},
    {"string", "string"},
};

static int add_type(struct converter *c, const struct json *schema, const char *space);
static bool add_logical(struct converter *c, const char *kind, const struct json *schema);

static int
count_copy(struct converter *c, size_t len)
{
	c->copied += len;
	if (c->copied > MOST_TYPE_BYTES)
		return error_set(
		    c->error, E_INPUT, "its types pass the limit of %d MiB", MOST_TYPE_BYTES >> 20);
	return 0;
}

static void
add_name(struct converter *c, const char *name)
{
	if (c->reader == AVRO_PLAIN)
		buf_add_text(&c->type, name);
	else
		text_add_lower(&c->type, name, strlen(name));
}

/* Enters a named type and moves `space` to its namespace. Returns its number, or KEYSET_NONE. */
static uint32_t
define(struct converter *c, const struct json *schema, const char **space)
{
	const char *name = json_get_text(schema, "name");
	const char *own_space = json_get_text(schema, "namespace");

	if (!name)
		return KEYSET_NONE;
	name = avro_full_name(&c->namer, name, own_space ? own_space : *space);
	const char *dot = strrchr(name, '.');
	uint32_t number = keyset_add_text(&c->names, name);

	*space = dot ? arena_copy(c->arena, name, (size_t)(dot - name)) : "";
	if (number == c->named_types.count)
		VEC_PUSH(&c->named_types, NULL);
	return number;
}

static int
add_by_name(struct converter *c, const char *name, const char *space)
{
	for (size_t i = 0; i < COUNT_OF(primitives); i++) {
		if (text_equal(name, primitives[i].avro)) {
			buf_add_text(&c->type, primitives[i].hive);
			return 0;
		}
	}
	uint32_t number = keyset_find_text(&c->names, avro_full_name(&c->namer, name, space));

	if (number == KEYSET_NONE)
		number = keyset_find_text(&c->names, name);
	if (number >= c->named_types.count)
		return error_set(c->error, E_INPUT, "unknown type \"%.100s\"", name);
	const char *type = c->named_types.items[number];

	if (!type && c->reader == AVRO_PLAIN)
		type = name;
	if (!type)
		return error_set(c->error, E_INPUT,
		    "the type \"%.100s\" holds itself, which no type of Hive can", name);
	buf_add_text(&c->type, type);
	return count_copy(c, strlen(type));
}

static bool
is_null(const struct json *schema)
{
	const char *name = json_text(schema) ? schema->text : json_get_text(schema, "type");

	return name && text_equal(name, "null");
}

/* Every column of Hive may be null, so that branch is dropped. */
static int
add_union(struct converter *c, const struct json *branches, const char *space)
{
	size_t count = 0;
	size_t added = 0;

	JSON_EACH(branch, branches)
		count += !is_null(branch);
	if (count != 1)
		buf_add_text(&c->type, count ? "uniontype<" : "void");
	JSON_EACH(branch, branches) {
		if (is_null(branch))
			continue;
		if (added++)
			buf_add_char(&c->type, ',');
		if (add_type(c, branch, space) < 0)
			return -1;
	}
	if (count > 1)
		buf_add_char(&c->type, '>');
	return 0;
}

static int
add_record(struct converter *c, const struct json *schema, const char *space)
{
	buf_add_text(&c->type, "struct<");
	JSON_EACH(field, json_get(schema, "fields")) {
		const char *name = json_get_text(field, "name");

		if (!name)
			return error_set(c->error, E_INPUT, "a field has no name");
		add_name(c, name);
		buf_add_char(&c->type, ':');
		if (add_type(c, json_get(field, "type"), space) < 0)
			return -1;
		if (field->next)
			buf_add_char(&c->type, ',');
	}
	buf_add_char(&c->type, '>');
	return 0;
}

static int
add_definition(struct converter *c, const char *kind, const struct json *schema, const char *space)
{
	uint32_t number = define(c, schema, &space);
	size_t start = c->type.len;

	if (text_equal(kind, "enum")) {
		buf_add_text(&c->type, "string");
	} else if (text_equal(kind, "fixed")) {
		if (c->reader != AVRO_PLAIN || !add_logical(c, "bytes", schema))
			buf_add_text(&c->type, "binary");
	} else if (add_record(c, schema, space) < 0) {
		return -1;
	}
	if (number < c->named_types.count)
		c->named_types.items[number] = arena_strdup(c->arena, buf_text(&c->type) + start);
	return count_copy(c, c->type.len - start);
}

/* Hive takes these numbers in quotes too. */
static long long
size_of(const struct json *schema, const char *key)
{
	const struct json *value = json_get(schema, key);
	char *end;

	if (!json_is(value, JSON_NUMBER) && !json_text(value))
		return -1;
	long long size = strtoll(value->text, &end, 10);

	return *end || size == LLONG_MAX ? -1 : size;
}

/* False for a logical type that Hive does not know, and so reads as the type beneath it. */
static bool
add_logical(struct converter *c, const char *kind, const struct json *schema)
{
	struct buf *out = &c->type;
	const char *logical = json_get_text(schema, "logicalType");
	long long precision = size_of(schema, "precision");
	long long scale = size_of(schema, "scale");
	long long length = size_of(schema, "maxLength");

	if (!logical)
		return false;
	if (text_equal(kind, "bytes") && strcasecmp(logical, "decimal") == 0 && precision > 0)
		buf_printf(out, "decimal(%lld,%lld)", precision, scale < 0 ? 0 : scale);
	else if (text_equal(kind, "string") && strcasecmp(logical, "char") == 0 && length > 0)
		buf_printf(out, "char(%lld)", length);
	else if (text_equal(kind, "string") && strcasecmp(logical, "varchar") == 0 && length > 0)
		buf_printf(out, "varchar(%lld)", length);
	else if (text_equal(kind, "int") && text_equal(logical, "date"))
		buf_add_text(out, "date");
	else if (text_equal(kind, "long") &&
	    (text_equal(logical, "timestamp-millis") ||
		(c->reader != AVRO_HIVE && text_equal(logical, "timestamp-micros"))))
		buf_add_text(out, "timestamp");
	else if (text_equal(kind, "long") && c->reader == AVRO_PLAIN &&
	    (text_equal(logical, "local-timestamp-millis") ||
		text_equal(logical, "local-timestamp-micros")))
		buf_add_text(out, "timestamp_ntz");
	else
		return false;
	return true;
}

static int
add_collection(
    struct converter *c, const char *opening, const struct json *element, const char *space)
{
	buf_add_text(&c->type, opening);
	if (add_type(c, element, space) < 0)
		return -1;
	buf_add_char(&c->type, '>');
	return 0;
}

/* The parser of JSON bounds the depth. */
static int
add_type(struct converter *c, const struct json *schema, const char *space)
{
	const char *kind = json_get_text(schema, "type");

	if (avro_check_names(&c->namer, c->error) < 0)
		return -1;
	if (json_text(schema))
		return add_by_name(c, schema->text, space);
	if (json_is(schema, JSON_ARRAY))
		return add_union(c, schema, space);
	if (!kind)
		return error_set(c->error, E_INPUT, "a type is missing");
	if (text_equal(kind, "array"))
		return add_collection(c, "array<", json_get(schema, "items"), space);
	if (text_equal(kind, "map"))
		return add_collection(c, "map<string,", json_get(schema, "values"), space);
	if (text_equal(kind, "record") || text_equal(kind, "error") || text_equal(kind, "enum") ||
	    text_equal(kind, "fixed"))
		return add_definition(c, kind, schema, space);
	return add_logical(c, kind, schema) ? 0 : add_by_name(c, kind, space);
}

static int
add_column(struct converter *c, struct sql_column column, const struct json *type,
    const char *space, column_list *columns)
{
	buf_clear(&c->type);
	add_name(c, column.name);
	column.name = arena_strdup(c->arena, buf_text(&c->type));
	buf_clear(&c->type);
	if (add_type(c, type, space) < 0)
		return -1;
	column.type = arena_strdup(c->arena, buf_text(&c->type));
	VEC_PUSH(columns, column);
	return 0;
}

static int
add_columns(struct converter *c, const struct json *record, column_list *columns)
{
	const struct json *fields = json_get(record, "fields");
	const char *space = "";

	if (!fields && c->reader == AVRO_PLAIN)
		return add_column(c, (struct sql_column){.name = "value"}, record, space, columns);
	if (!json_is(fields, JSON_ARRAY))
		return error_set(c->error, E_INPUT, "it is not a record with a list of fields");
	define(c, record, &space);
	JSON_EACH(field, fields) {
		const char *doc = json_get_text(field, "doc");
		const struct sql_column column = {
		    .name = json_get_text(field, "name"), .comment = doc && *doc ? doc : NULL};

		if (!column.name)
			return error_set(
			    c->error, E_INPUT, "field %zu has no name", columns->count + 1);
		if (add_column(c, column, json_get(field, "type"), space, columns) < 0)
			return error_wrap(c->error, "field \"%s\"", column.name);
	}
	return 0;
}

int
avro_columns(struct arena *arena, enum avro_reader reader, const struct json *schema,
    const struct json *imports, column_list *columns, struct error *e)
{
	struct converter c = {.arena = arena, .namer.arena = arena, .reader = reader, .error = e};
	int result = 0;

	JSON_EACH(import, imports)
		if (result == 0)
			result = add_type(&c, import, "");
	if (result == 0)
		result = add_columns(&c, schema, columns);
	keyset_free(&c.names);
	VEC_FREE(&c.named_types);
	buf_free(&c.type);
	return result;
}

const struct lake_type *
avro_struct(struct arena *arena, const struct json *schema, struct error *e)
{
	const struct lake_type *type = NULL;
	lake_members members = {0};
	column_list columns = {0};
	int result = avro_columns(arena, AVRO_PLAIN, schema, NULL, &columns, e);

	for (size_t i = 0; result == 0 && i < columns.count; i++) {
		const struct sql_column *column = &columns.items[i];
		struct lake_member member = {
		    column->name, lake_type_parse(arena, column->type, e), column->comment};

		VEC_PUSH(&members, member);
		result = member.type ? 0 : -1;
	}
	if (result == 0)
		type = lake_compound(arena, LAKE_STRUCT, members.items, members.count);
	else
		error_add_place(e, "its Avro schema");
	VEC_FREE(&members);
	VEC_FREE(&columns);
	return type;
}
