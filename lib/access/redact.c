#include "access/redact.h"

#include "base/text.h"
#include "io/json_write.h"

/* Of what may be read only in part. Any other aspect or property may name the rest. */
static const char *const partial_aspects[] = {"properties", "schema", "stats", "business",
    "lifecycle", "security", "quality", "profile", "usage", NULL};
static const char *const partial_properties[] = {
    "name", "kind", "description", "owner", "owner_type", "format", "created", NULL};
static const char *const partial_profile[] = {
    "rows", "sampled", "profiled", "columns", "sample", NULL};
static const char *const partial_schema[] = {"columns", "partition_keys", NULL};
static const char *const partial_column[] = {"name", "type", "comment", "nullable", NULL};

struct editor {
	const struct redaction *r;
	const char *table;
	struct buf part;
};

typedef bool item_test(struct editor *ed, struct json *item, const void *context);

/* Keeps those items of a list, or members of an object, that pass. */
static void
keep_if(struct editor *ed, struct json *parent, item_test *passes, const void *context)
{
	struct json *item = json_first(parent);

	if (!item)
		return;
	parent->first = NULL;
	parent->last = NULL;
	parent->len = 0;
	for (struct json *next; item; item = next) {
		next = item->next;
		item->next = NULL;
		if (passes(ed, item, context))
			json_append(parent, item->key, item);
	}
}

static bool
has_listed_key(struct editor *ed, struct json *member, const void *keys)
{
	(void)ed;
	return text_is_among(member->key, keys);
}

static bool
sees_column(struct editor *ed, const char *column)
{
	struct name name = {ed->table, ""};

	if (!column)
		return false;
	buf_clear(&ed->part);
	buf_add_text(&ed->part, NAME_FIELD);
	urn_add_part(&ed->part, column);
	name.part = ed->part.data;
	if (ed->r->folds)
		name = name_lower(ed->r->arena, name);
	return rights_sight(ed->r->rights, name) == SIGHT_WHOLE;
}

/* Its other members, such as the expression of a generated one, may name other columns. */
static bool
is_seen_column(struct editor *ed, struct json *column, const void *context)
{
	(void)context;
	keep_if(ed, column, has_listed_key, partial_column);
	return sees_column(ed, json_get_text(column, "name"));
}

static bool
has_seen_key(struct editor *ed, struct json *member, const void *context)
{
	(void)context;
	return sees_column(ed, member->key);
}

static void
drop_hidden_columns(struct editor *ed, const char *aspect, struct json *value)
{
	if (text_equal(aspect, "properties")) {
		keep_if(ed, value, has_listed_key, partial_properties);
	} else if (text_equal(aspect, "schema")) {
		keep_if(ed, value, has_listed_key, partial_schema);
		JSON_EACH(columns, value)
			keep_if(ed, columns, is_seen_column, NULL);
	} else if (text_equal(aspect, "profile")) {
		keep_if(ed, value, has_listed_key, partial_profile);
		keep_if(ed, json_get(value, "columns"), has_seen_key, NULL);
		JSON_EACH(row, json_get(value, "sample"))
			keep_if(ed, row, has_seen_key, NULL);
	} else if (text_equal(aspect, "usage")) {
		JSON_EACH(department, json_get(value, "departments"))
			keep_if(ed, json_get(department, "columns"), has_seen_key, NULL);
	}
}

static enum sight
sight_of_text(struct rights *rights, struct arena *arena, const char *text)
{
	struct error ignored;
	struct name name;

	if (!text || name_parse(arena, text, &name, &ignored) < 0)
		return SIGHT_NONE;
	return rights_sight(rights, name);
}

static bool
is_hidden_urn(const struct editor *ed, const char *text)
{
	return text && text_starts(text, URN_PREFIX) &&
	    sight_of_text(ed->r->rights, ed->r->arena, text) == SIGHT_NONE;
}

static bool
names_hidden(const struct editor *ed, const struct json *value)
{
	JSON_EACH(item, value)
		if (names_hidden(ed, item))
			return true;
	return is_hidden_urn(ed, value->key) || is_hidden_urn(ed, json_text(value));
}

/* An item of a list goes whole, since the rest of it is about the same thing. */
static bool
is_free_of_hidden(struct editor *ed, struct json *item, const void *context)
{
	if (!item->key)
		return !names_hidden(ed, item);
	keep_if(ed, item, is_free_of_hidden, context);
	return !is_hidden_urn(ed, item->key) && !is_hidden_urn(ed, json_text(item));
}

static bool
is_whole_table(struct editor *ed, struct json *member, const void *context)
{
	(void)context;
	return sight_of_text(ed->r->rights, ed->r->arena, member->key) == SIGHT_WHOLE;
}

static void
edit_aspect(struct editor *ed, const struct fact *fact, bool is_partial, struct json *value)
{
	if (is_partial)
		drop_hidden_columns(ed, fact->label, value);
	if (text_equal(fact->label, "queries"))
		keep_if(ed, json_get(value, "tables"), is_whole_table, NULL);
}

static void
edit_relation(struct editor *ed, bool is_partial, struct json *value)
{
	if (!ed->r->shows_sql)
		json_remove(value, "expression");
	if (is_partial)
		json_remove(value, "partitions");
}

static void
rewrite(const struct redaction *r, struct fact *fact, bool is_partial)
{
	struct editor ed = {.r = r, .table = fact->subject.root};
	struct json *value = json_of(r->arena, fact->value);
	struct buf text = {0};

	if (!value)
		value = json_new(r->arena, JSON_OBJECT);
	if (fact_is_relation(fact))
		edit_relation(&ed, is_partial, value);
	else
		edit_aspect(&ed, fact, is_partial, value);
	keep_if(&ed, value, is_free_of_hidden, NULL);
	json_put_value(&text, NULL, value);
	if (!text_equal(text.data, fact->value)) {
		fact->value = arena_strdup(r->arena, text.data);
		fact->digest.hash = hash_bytes(text.data, text.len);
	}
	buf_free(&text);
	buf_free(&ed.part);
}

bool
redact_asks_of_sql(const struct fact *fact)
{
	if (fact_is_relation(fact))
		return fact->value && strstr(fact->value, "\"expression\":");
	return text_equal(fact->label, "sql") || text_equal(fact->label, "parse");
}

bool
redact_fact(const struct redaction *r, struct fact *fact)
{
	bool is_relation = fact_is_relation(fact);
	bool is_partial = rights_sight(r->rights, fact->subject) != SIGHT_WHOLE ||
	    (is_relation && rights_sight(r->rights, fact->dst) != SIGHT_WHOLE);
	bool hides_sql = !r->shows_sql && redact_asks_of_sql(fact);

	if (!is_relation &&
	    (hides_sql || (is_partial && !text_is_among(fact->label, partial_aspects))))
		return false;
	if (fact->extra && (is_partial || strstr(fact->extra, URN_PREFIX)))
		fact->extra = NULL;
	if (fact->value && fact->value[0] &&
	    (is_partial || hides_sql || text_equal(fact->label, "queries") ||
		strstr(fact->value, URN_PREFIX)))
		rewrite(r, fact, is_partial);
	return true;
}

bool
redact_trusts_parse(struct rights *rights, const struct json *parse)
{
	const struct json *reads = json_get(parse, "reads");
	struct arena arena = {0};
	bool is_trusted = json_is(reads, JSON_OBJECT) && !json_get(parse, "failed_hash");

	JSON_EACH(read, reads)
		is_trusted = is_trusted && sight_of_text(rights, &arena, read->key) == SIGHT_WHOLE;
	arena_free(&arena);
	return is_trusted;
}
