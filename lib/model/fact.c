#include "model/fact.h"

#include <math.h>

#include "base/keyset.h"
#include "base/text.h"
#include "io/json_write.h"
#include "model/aspect.h"
#include "model/record.h"

static const char *const origin_names[] = {"", "manual", "runtime", "config", "sql_parse"};
static const char *const op_names[] = {NULL, "add", "change", "rename", "delete"};

bool
fact_is_own_aspect(const struct fact *fact)
{
	return !fact_is_relation(fact) && !fact->subject.part[0] &&
	    name_is_of(fact->subject.root, fact->writer) &&
	    !json_is_true(json_get(dictionary_aspect(fact->label), "derived"));
}

const char *
origin_name(enum origin origin)
{
	return origin < COUNT_OF(origin_names) ? origin_names[origin] : "";
}

int
origin_parse(const char *name, enum origin *origin, struct error *e)
{
	for (*origin = ORIGIN_MANUAL; *origin < COUNT_OF(origin_names); ++*origin)
		if (text_equal(name, origin_names[*origin]))
			return 0;
	return error_set(
	    e, E_INPUT, "unknown origin \"%s\": it is manual, runtime, config or sql_parse", name);
}

int
op_parse(const struct json *record, enum op *op, struct error *e)
{
	const char *name;

	*op = OP_WRITE;
	if (record_text(record, "op", &name, e) < 0)
		return -1;
	if (!name)
		return 0;
	for (*op = OP_ADD; *op < COUNT_OF(op_names); ++*op)
		if (text_equal(name, op_names[*op]))
			return 0;
	return error_set(
	    e, E_INPUT, "unknown op \"%s\": it is add, change, rename or delete", name);
}

int
writer_parse(const struct json *record, const char *fallback, const char **writer, struct error *e)
{
	if (record_word(record, "source", writer, e) < 0)
		return -1;
	if (!*writer)
		*writer = fallback ? fallback : WRITER_MANUAL;
	return 0;
}

int
name_parse_member(struct arena *arena, const struct json *record, const char *key,
    struct name *name, struct error *e)
{
	const char *text;

	if (record_need_text(record, key, &text, e) < 0)
		return -1;
	return name_parse(arena, text, name, e) < 0 ? error_wrap(e, "\"%s\"", key) : 0;
}

static const char *
spell(struct arena *arena, const struct json *value)
{
	struct buf text = {0};

	json_put_value(&text, NULL, value);
	const char *spelt = arena_copy(arena, text.data, text.len);

	buf_free(&text);
	return spelt;
}

static int
set_value(struct arena *arena, const struct json *value, struct fact *fact, struct error *e)
{
	fact->value = spell(arena, value);
	size_t len = strlen(fact->value);

	if (len > FACT_MAX_VALUE)
		return error_set(e, E_INPUT, "the value is larger than the limit of %d MiB",
		    FACT_MAX_VALUE >> 20);
	fact->digest.hash = hash_bytes(fact->value, len);
	return 0;
}

uint64_t
fact_identity_of(struct arena *arena, const char *writer, const char *type, const char *source_id,
    const char *created)
{
	const char *key = arena_printf(arena, "%s\n%s\n%s\n%s", writer, type, source_id, created);

	return hash_bytes(key, strlen(key)) | 1;
}

static uint64_t
identity_of(struct arena *arena, const struct fact *fact, const struct json *properties)
{
	const struct json *id = json_get(properties, "source_id");
	const char *created = json_get_text(properties, "created");

	if (!created || !(json_is(id, JSON_STRING) || json_is(id, JSON_NUMBER)))
		return 0;
	return fact_identity_of(
	    arena, fact->writer, name_type(fact->subject)->name, id->text, created);
}

/* Takes out of the record the members that every fact has, and those of `keys`. */
static void
remove_known(struct json *record, const char *const *keys)
{
	static const char *const common[] = {"kind", "source", "op", "changes"};

	for (size_t i = 0; i < COUNT_OF(common); i++)
		json_remove(record, common[i]);
	for (; *keys; keys++)
		json_remove(record, *keys);
}

void
fact_take_extra(struct arena *arena, struct json *fields, struct fact *fact)
{
	static const char *const keys[] = {"urn", "aspect", "value", NULL};

	remove_known(fields, keys);
	fact->extra = fields->len ? spell(arena, fields) : NULL;
}

static int
parse_aspect(struct arena *arena, struct json *record, const struct registry *registry,
    struct fact *fact, struct error *e)
{
	struct json *value = json_get(record, "value");

	if (name_parse_member(arena, record, "urn", &fact->subject, e) < 0 ||
	    record_word(record, "aspect", &fact->label, e) < 0)
		return -1;
	if (!fact->label)
		return error_set(e, E_INPUT, "\"aspect\" is missing");
	fact_take_extra(arena, record, fact);
	if (fact->op == OP_DELETE)
		return 0;
	if (!value)
		return error_set(e, E_INPUT, "\"value\" is missing");
	if (aspect_check(arena, fact->label, value,
		registry_text(registry, fact->writer, "timezone"), e) < 0)
		return -1;
	if (text_equal(fact->label, "properties"))
		fact->digest.identity = identity_of(arena, fact, value);
	return set_value(arena, value, fact, e);
}

static int
parse_builder(struct arena *arena, const struct json *record, struct fact *fact, struct error *e)
{
	const struct json *given = json_get(record, "builder");
	struct name builder;

	if (!given || given->type == JSON_NULL)
		return 0;
	if (name_parse_member(arena, record, "builder", &builder, e) < 0)
		return -1;
	if (builder.part[0])
		return error_set(e, E_INPUT, "\"builder\" must be a job or a view, not a %s",
		    name_type(builder)->name);
	fact->builder = builder.root;
	return 0;
}

/* A false flag is the same fact as none. */
static int
parse_flag(struct json *record, const char *key, unsigned flag, struct fact *fact, struct error *e)
{
	const struct json *value = json_get(record, key);

	if (json_is_true(value))
		fact->digest.flags |= flag;
	else if (json_is_false(value) || json_is(value, JSON_NULL))
		json_remove(record, key);
	else if (value)
		return error_set(e, E_INPUT, "\"%s\" must be true or false", key);
	return 0;
}

static int
parse_details(struct json *record, struct fact *fact, struct error *e)
{
	const struct json *given = json_get(record, "confidence");
	double confidence = given && given->type != JSON_NULL ? json_number(given, -1) : 1;

	if (confidence < 0 || confidence > 1)
		return error_set(e, E_INPUT, "\"confidence\" must be a number from 0 to 1");
	fact->digest.confidence = (int32_t)lround(confidence * CONFIDENCE_FULL);
	if (parse_flag(record, "indirect", RELATION_INDIRECT, fact, e) < 0 ||
	    parse_flag(record, "suppress", RELATION_SUPPRESS, fact, e) < 0)
		return -1;
	if (fact->digest.flags & RELATION_SUPPRESS && fact->origin != ORIGIN_MANUAL)
		return error_set(e, E_INPUT, "only a relation of origin \"manual\" can suppress");
	return 0;
}

int
fact_take_value(struct arena *arena, struct json *value, struct fact *fact, struct error *e)
{
	static const char *const keys[] = {"type", "src", "dst", "builder", "origin", NULL};

	if (!fact_is_relation(fact))
		return set_value(arena, value, fact, e);
	remove_known(value, keys);
	return parse_details(value, fact, e) < 0 ? -1 : set_value(arena, value, fact, e);
}

static int
parse_relation(struct arena *arena, struct json *record, struct fact *fact, struct error *e)
{
	const char *origin;

	if (record_need_text(record, "type", &fact->label, e) < 0)
		return -1;
	if (!dictionary_relation(fact->label))
		return dictionary_unknown("relations", fact->label, E_INPUT, e);
	if (name_parse_member(arena, record, "src", &fact->subject, e) < 0 ||
	    name_parse_member(arena, record, "dst", &fact->dst, e) < 0 ||
	    parse_builder(arena, record, fact, e) < 0 ||
	    record_text(record, "origin", &origin, e) < 0 ||
	    origin_parse(origin ? origin : "manual", &fact->origin, e) < 0)
		return -1;
	return fact->op == OP_DELETE ? 0 : fact_take_value(arena, record, fact, e);
}

int
fact_parse(struct arena *arena, struct json *record, const char *source,
    const struct registry *registry, struct fact *fact, struct error *e)
{
	*fact = (struct fact){0};
	if (json_normalize(arena, record, e) < 0 || op_parse(record, &fact->op, e) < 0 ||
	    writer_parse(record, source, &fact->writer, e) < 0)
		return -1;
	if (fact->op == OP_RENAME)
		return error_set(e, E_INPUT, "only a record of kind \"entity\" can rename");
	if (text_equal(json_get_text(record, "kind"), "aspect"))
		return parse_aspect(arena, record, registry, fact, e);
	return parse_relation(arena, record, fact, e);
}

void
fact_put_key(struct buf *out, const struct fact *fact)
{
	json_put_text(out, "source", fact->writer);
	if (!fact_is_relation(fact)) {
		name_put(out, "urn", fact->subject);
		json_put_text(out, "aspect", fact->label);
		return;
	}
	json_put_text(out, "type", fact->label);
	name_put(out, "src", fact->subject);
	name_put(out, "dst", fact->dst);
	if (fact->builder)
		name_put(out, "builder", name_of_root(fact->builder));
	json_put_text(out, "origin", origin_name(fact->origin));
}

void
fact_open_record(struct buf *out, const struct fact *fact)
{
	json_open_object(out, NULL);
	json_put_text(out, "kind", fact_is_relation(fact) ? "relation" : "aspect");
	json_put_text(out, "op", op_names[fact->op]);
	fact_put_key(out, fact);
	if (fact_is_relation(fact)) {
		if (fact->value)
			json_put_members(out, fact->value);
		return;
	}
	if (fact->value)
		json_put_raw(out, "value", fact->value);
	if (fact->extra)
		json_put_members(out, fact->extra);
}

struct name
fact_anchor(const struct fact *fact)
{
	if (!fact_is_relation(fact))
		return fact->subject;
	if (fact->builder)
		return name_of_root(fact->builder);
	bool owns_src = name_is_of(fact->subject.root, fact->writer);

	if (owns_src != name_is_of(fact->dst.root, fact->writer))
		return owns_src ? fact->subject : fact->dst;
	const char *subject = json_get_text(dictionary_relation(fact->label), "subject");

	return subject && text_equal(subject, "dst") ? fact->dst : fact->subject;
}
