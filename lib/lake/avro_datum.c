#include "lake/avro_datum.h"

#include <endian.h>
#include <math.h>

#include "base/keyset.h"
#include "base/text.h"
#include "lake/avro_name.h"

enum {
	MOST_RECORD_VALUES = 4000000,
};

enum avro_kind {
	AVRO_NULL,
	AVRO_BOOLEAN,
	AVRO_INT,
	AVRO_LONG,
	AVRO_FLOAT,
	AVRO_DOUBLE,
	AVRO_BYTES,
	AVRO_STRING,
	AVRO_FIXED,
	AVRO_ENUM,
	AVRO_ARRAY,
	AVRO_MAP,
	AVRO_RECORD,
	AVRO_UNION,
};

static const char *const kind_names[] = {"null", "boolean", "int", "long", "float", "double",
    "bytes", "string", "fixed", "enum", "array", "map", "record"};

/* A field, a branch, a symbol, or the element of an array or a map. */
struct member {
	const char *name;
	const struct avro_type *type;
	bool omitted;
};

struct avro_type {
	enum avro_kind kind;
	size_t count; /* of members, or a fixed's bytes */
	struct member *members;
};

struct compiler {
	struct arena *arena;
	const char *const *omitted;
	struct avro_namer namer;
	struct keyset names;
	VEC(struct member) named; /* for each of the names */
	struct error *error;
};

static const struct avro_type *compile(
    struct compiler *c, const struct json *schema, const char *space);

static struct avro_type *
new_type(struct compiler *c, enum avro_kind kind, size_t count)
{
	struct avro_type *type = arena_alloc(c->arena, sizeof *type);

	type->kind = kind;
	type->count = count;
	type->members = arena_alloc(c->arena, (count + 1) * sizeof *type->members);
	return type;
}

static const struct avro_type *
find_named(struct compiler *c, const char *name, const char *space)
{
	for (enum avro_kind kind = AVRO_NULL; kind <= AVRO_STRING; kind++)
		if (text_equal(name, kind_names[kind]))
			return new_type(c, kind, 0);
	uint32_t number = keyset_find_text(&c->names, avro_full_name(&c->namer, name, space));

	if (number == KEYSET_NONE)
		number = keyset_find_text(&c->names, name);
	if (number < c->named.count)
		return c->named.items[number].type;
	error_fill(c->error, E_INPUT, "unknown type \"%.100s\"", name);
	return NULL;
}

/* Returns the namespace of what the type holds. */
static const char *
enter_named(
    struct compiler *c, const struct avro_type *type, const struct json *schema, const char *space)
{
	const char *name = json_get_text(schema, "name");
	const char *own_space = json_get_text(schema, "namespace");

	if (!name)
		return space;
	name = avro_full_name(&c->namer, name, own_space ? own_space : space);
	if (keyset_insert(&c->names, name, strlen(name)))
		VEC_ADD(&c->named)->type = type;
	const char *dot = strrchr(name, '.');

	return dot ? arena_copy(c->arena, name, (size_t)(dot - name)) : "";
}

static size_t
list_len(const struct json *list)
{
	return json_is(list, JSON_ARRAY) ? list->len : 0;
}

static const struct avro_type *
compile_record(struct compiler *c, const struct json *schema, const char *space)
{
	const struct json *fields = json_get(schema, "fields");
	struct avro_type *type = new_type(c, AVRO_RECORD, list_len(fields));
	const struct json *field = json_first(fields);

	space = enter_named(c, type, schema, space);
	for (size_t i = 0; field && i < type->count; i++, field = field->next) {
		struct member *member = &type->members[i];

		member->name = json_get_text(field, "name");
		if (!member->name) {
			error_fill(c->error, E_INPUT, "a field has no name");
			return NULL;
		}
		for (const char *const *name = c->omitted; name && *name; name++)
			member->omitted |= text_equal(*name, member->name);
		member->type = compile(c, json_get(field, "type"), space);
		if (!member->type)
			return NULL;
	}
	return type;
}

static const struct avro_type *
compile_enum(struct compiler *c, const struct json *schema, const char *space)
{
	const struct json *symbols = json_get(schema, "symbols");
	struct avro_type *type = new_type(c, AVRO_ENUM, list_len(symbols));
	const struct json *symbol = json_first(symbols);

	enter_named(c, type, schema, space);
	for (size_t i = 0; symbol && i < type->count; i++, symbol = symbol->next)
		type->members[i].name = json_text(symbol) ? symbol->text : "";
	return type;
}

static const struct avro_type *
compile_fixed(struct compiler *c, const struct json *schema, const char *space)
{
	double size = json_number(json_get(schema, "size"), -1);
	struct avro_type *type = new_type(c, AVRO_FIXED, 0);

	if (size < 0 || size > INT32_MAX) {
		error_fill(c->error, E_INPUT, "a fixed type has no valid size");
		return NULL;
	}
	type->count = (size_t)size;
	enter_named(c, type, schema, space);
	return type;
}

/* The members are `first` and those after it, up to `count`. */
static const struct avro_type *
compile_holder(struct compiler *c, enum avro_kind kind, const struct json *first, size_t count,
    const char *space)
{
	struct avro_type *type = new_type(c, kind, count);

	for (size_t i = 0; i < count; i++, first = first ? first->next : NULL)
		if (!(type->members[i].type = compile(c, first, space)))
			return NULL;
	return type;
}

/* The parser of JSON bounds the depth. */
static const struct avro_type *
compile(struct compiler *c, const struct json *schema, const char *space)
{
	const char *kind = json_get_text(schema, "type");

	if (avro_check_names(&c->namer, c->error) < 0)
		return NULL;
	if (json_text(schema))
		return find_named(c, schema->text, space);
	if (json_is(schema, JSON_ARRAY))
		return compile_holder(c, AVRO_UNION, schema->first, schema->len, space);
	if (!kind) {
		error_fill(c->error, E_INPUT, "a type is missing");
		return NULL;
	}
	if (text_equal(kind, "record") || text_equal(kind, "error"))
		return compile_record(c, schema, space);
	if (text_equal(kind, "enum"))
		return compile_enum(c, schema, space);
	if (text_equal(kind, "fixed"))
		return compile_fixed(c, schema, space);
	if (text_equal(kind, "array"))
		return compile_holder(c, AVRO_ARRAY, json_get(schema, "items"), 1, space);
	if (text_equal(kind, "map"))
		return compile_holder(c, AVRO_MAP, json_get(schema, "values"), 1, space);
	return find_named(c, kind, space);
}

const struct avro_type *
avro_type_compile(
    struct arena *arena, const struct json *schema, const char *const *omitted, struct error *e)
{
	struct compiler c = {.arena = arena, .namer.arena = arena, .omitted = omitted, .error = e};
	const struct avro_type *type = compile(&c, schema, "");

	keyset_free(&c.names);
	VEC_FREE(&c.named);
	return type;
}

bool
avro_take_long(struct avro_input *in, int64_t *number)
{
	uint64_t bits = 0;

	for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		bits |= (uint64_t)(*in->at & 0x7f) << shift;
		if (*in->at++ < 0x80) {
			*number = (int64_t)(bits >> 1 ^ -(bits & 1));
			return true;
		}
	}
	return false;
}

struct decoder {
	struct avro_input *in;
	struct arena *arena;
	int depth;
	size_t kept; /* values made so far */
	struct error *error;
};

/* In the functions below, `value` is NULL for a value that is only to be passed over. */
static int take(struct decoder *d, const struct avro_type *type, struct json **value);

static int
malformed(const struct decoder *d, enum avro_kind kind)
{
	return error_set(d->error, E_INPUT, "a value of type %s is cut short or malformed",
	    kind == AVRO_UNION ? "union" : kind_names[kind]);
}

static const unsigned char *
take_bytes(struct decoder *d, int64_t len)
{
	if (len < 0 || len > d->in->end - d->in->at)
		return NULL;
	d->in->at += len;
	return d->in->at - len;
}

static int
take_string(struct decoder *d, const struct avro_type *type, struct json **value)
{
	int64_t len = (int64_t)type->count;

	if (type->kind != AVRO_FIXED && !avro_take_long(d->in, &len))
		return malformed(d, type->kind);
	const unsigned char *bytes = take_bytes(d, len);

	if (!bytes)
		return malformed(d, type->kind);
	if (value) {
		*value = json_new(d->arena, JSON_STRING);
		(*value)->text = arena_copy(d->arena, bytes, (size_t)len);
		(*value)->len = (uint32_t)len;
	}
	return 0;
}

/* JSON has no infinity and no NaN: they become null. */
static int
take_real(struct decoder *d, enum avro_kind kind, struct json **value)
{
	const unsigned char *bytes = take_bytes(d, kind == AVRO_FLOAT ? 4 : 8);
	double number;

	if (!bytes)
		return malformed(d, kind);
	if (!value)
		return 0;
	if (kind == AVRO_FLOAT) {
		uint32_t bits;
		float single;

		memcpy(&bits, bytes, sizeof bits);
		bits = le32toh(bits);
		memcpy(&single, &bits, sizeof single);
		number = single;
	} else {
		uint64_t bits;

		memcpy(&bits, bytes, sizeof bits);
		bits = le64toh(bits);
		memcpy(&number, &bits, sizeof number);
	}
	*value = json_new(d->arena, isfinite(number) ? JSON_NUMBER : JSON_NULL);
	if (!isfinite(number))
		return 0;
	const char *text = arena_printf(d->arena, "%.*g", kind == AVRO_FLOAT ? 6 : 15, number);

	if (kind == AVRO_FLOAT ? strtof(text, NULL) != number : strtod(text, NULL) != number)
		text = arena_printf(d->arena, "%.*g", kind == AVRO_FLOAT ? 9 : 17, number);
	(*value)->text = text;
	(*value)->len = (uint32_t)strlen(text);
	return 0;
}

static int
take_member(struct decoder *d, const struct avro_type *type, const char *key, struct json *parent)
{
	struct json *member = NULL;

	if (take(d, type, parent ? &member : NULL) < 0)
		return -1;
	if (parent)
		json_append(parent, key, member);
	return 0;
}

static int
take_record(struct decoder *d, const struct avro_type *type, struct json **value)
{
	struct json *record = value ? *value = json_new(d->arena, JSON_OBJECT) : NULL;

	for (const struct member *m = type->members; m < type->members + type->count; m++)
		if (take_member(d, m->type, m->name, m->omitted ? NULL : record) < 0)
			return -1;
	return 0;
}

static int
take_element(struct decoder *d, const struct avro_type *type, struct json *holder)
{
	static const struct avro_type string = {.kind = AVRO_STRING};
	struct json *key = NULL;

	if (type->kind == AVRO_MAP && take_string(d, &string, holder ? &key : NULL) < 0)
		return -1;
	return take_member(d, type->members[0].type, json_text(key), holder);
}

/* Elements come in blocks. A negative count says that the block's size in bytes follows. */
static int
take_collection(struct decoder *d, const struct avro_type *type, struct json **value)
{
	enum json_type form = type->kind == AVRO_MAP ? JSON_OBJECT : JSON_ARRAY;
	struct json *holder = value ? *value = json_new(d->arena, form) : NULL;
	int64_t count;
	int64_t size;

	while (avro_take_long(d->in, &count)) {
		if (count == 0)
			return 0;
		if (count == INT64_MIN || (count < 0 && !avro_take_long(d->in, &size)))
			break;
		for (count = llabs(count); count > 0; count--)
			if (take_element(d, type, holder) < 0)
				return -1;
	}
	return malformed(d, type->kind);
}

static int
take_numbered(struct decoder *d, const struct avro_type *type, struct json **value)
{
	bool is_choice = type->kind == AVRO_ENUM || type->kind == AVRO_UNION;
	int64_t number;

	if (!avro_take_long(d->in, &number) || (is_choice && (uint64_t)number >= type->count))
		return malformed(d, type->kind);
	if (type->kind == AVRO_UNION)
		return take(d, type->members[number].type, value);
	if (!value)
		return 0;
	if (type->kind == AVRO_ENUM)
		*value = json_new_text(d->arena, type->members[number].name);
	else if (type->kind == AVRO_BOOLEAN)
		*value = json_new_bool(d->arena, number != 0);
	else
		*value = json_new_int(d->arena, number);
	return 0;
}

static int
take_by_kind(struct decoder *d, const struct avro_type *type, struct json **value)
{
	switch (type->kind) {
	case AVRO_NULL:
		if (value)
			*value = json_new(d->arena, JSON_NULL);
		return 0;
	case AVRO_FLOAT:
	case AVRO_DOUBLE:
		return take_real(d, type->kind, value);
	case AVRO_BYTES:
	case AVRO_STRING:
	case AVRO_FIXED:
		return take_string(d, type, value);
	case AVRO_ARRAY:
	case AVRO_MAP:
		return take_collection(d, type, value);
	case AVRO_RECORD:
		return take_record(d, type, value);
	default:
		return take_numbered(d, type, value);
	}
}

static int
take(struct decoder *d, const struct avro_type *type, struct json **value)
{
	if (d->depth == JSON_MAX_DEPTH)
		return error_set(d->error, E_INPUT, "a record nests over the limit of %d levels",
		    JSON_MAX_DEPTH);
	if (--d->in->values_left < 0)
		return error_set(
		    d->error, E_INPUT, "it declares far more values than it has bytes");
	if (value && ++d->kept > MOST_RECORD_VALUES)
		return error_set(d->error, E_INPUT, "a record passes the limit of %d values",
		    MOST_RECORD_VALUES);
	d->depth++;
	int result = take_by_kind(d, type, value);

	d->depth--;
	return result;
}

struct json *
avro_take_value(
    struct avro_input *in, const struct avro_type *type, struct arena *arena, struct error *e)
{
	struct decoder d = {.in = in, .arena = arena, .error = e};
	struct json *value = NULL;

	return take(&d, type, &value) < 0 ? NULL : value;
}
