#include "store/brief.h"

#include "base/text.h"
#include "io/json_write.h"
#include "store/tiers.h"

/* A brief starts with one of these, and has no more if the rest would be too long. */
#define OF_ENTITY "e"
#define OF_FIELD "f"

/* Stores hold these fields in this order, so a change here needs a step in format.c. */
static const struct outline {
	const char *aspect;
	const char *fields[9];
} outlines[] = {
    {"properties", {"owner", "kind", "format", "description"}},
    {"business",
	{"owner", "domain", "department", "tags", "inherited_tags", "terms", "recommended",
	    "description"}},
    {"stats", {"rows", "bytes"}},
};

static const char *const *
fields_of(const char *aspect)
{
	for (size_t i = 0; i < COUNT_OF(outlines); i++)
		if (text_equal(outlines[i].aspect, aspect))
			return outlines[i].fields;
	return NULL;
}

bool
brief_holds(const char *aspect, const char *field)
{
	for (const char *const *held = fields_of(aspect); held && *held; held++)
		if (text_equal(*held, field))
			return true;
	return false;
}

static void
put_folded(struct buf *out, const char *key, const struct json *value, struct buf *scratch)
{
	if (json_is(value, JSON_STRING)) {
		buf_clear(scratch);
		text_add_folded(scratch, value->text, value->len);
		json_put_bytes(out, key, buf_text(scratch), scratch->len);
	} else if (json_is(value, JSON_ARRAY)) {
		json_open_array(out, key);
		JSON_EACH(item, value)
			put_folded(out, NULL, item, scratch);
		json_close_array(out);
	} else {
		json_put_value(out, key, value);
	}
}

const char *
brief_make(struct arena *arena, const struct fact *fact)
{
	const char *const *field = fields_of(fact->label);
	struct buf json = {0};
	struct buf scratch = {0};

	if (!field || text_starts(fact->subject.part, NAME_PARTITION))
		return "";
	const struct json *value = json_of(arena, fact->value);

	json_open_object(&json, NULL);
	for (; *field; field++)
		put_folded(&json, *field, json_get(value, *field), &scratch);
	json_close_object(&json);
	const char *brief = arena_printf(arena, "%s%s",
	    fact->subject.part[0] ? OF_FIELD : OF_ENTITY, json.len < BRIEF_MAX ? json.data : "");

	buf_free(&json);
	buf_free(&scratch);
	return brief;
}

static void
start_select(
    const struct store *s, struct statement *select, const char *columns, const char *aspect)
{
	statement_clear(select);
	buf_printf(&select->sql, "SELECT %s", columns);
	store_add_from(s, select, "mp_aspect", "mp_aspect_brief");
	statement_add(select, " WHERE name = %s AND tier = %jd AND", aspect, (int64_t)TIER_ASSETS);
}

static void
add_holds(const struct store *s, struct statement *select)
{
	statement_add(select, " AND " BRIEF_IS_THERE " AND");
	store_add_holds(s, select);
}

int
briefs_find(struct store *s, const char *aspect, bool of_fields, const strings *patterns,
    id_list *ids, struct error *e)
{
	const char *mark = of_fields ? OF_FIELD : OF_ENTITY;
	struct statement select = {0};
	struct buf marked = {0};

	start_select(s, &select, "entity", aspect);
	statement_add(&select, " (brief = %s", mark);
	VEC_EACH(pattern, patterns) {
		buf_clear(&marked);
		buf_printf(&marked, "%s%s", mark, *pattern);
		statement_add(&select, " OR brief LIKE %s", buf_text(&marked));
	}
	statement_add(&select, ")");
	add_holds(s, &select);
	int result = store_query_ids(s, &select, ids, e);

	statement_free(&select);
	buf_free(&marked);
	return result;
}

/* Within a text a quote is escaped, so only a key fits the pattern. */
int
briefs_find_filled(
    struct store *s, const char *aspect, const char *field, id_list *ids, struct error *e)
{
	struct statement select = {0};
	struct buf pattern = {0};

	buf_printf(&pattern, OF_ENTITY "%%\"%s\":\"%%", field);
	start_select(s, &select, "entity", aspect);
	statement_add(&select, " brief LIKE %s", buf_text(&pattern));
	add_holds(s, &select);
	int result = store_query_ids(s, &select, ids, e);

	statement_free(&select);
	buf_free(&pattern);
	return result;
}

int
briefs_read(struct store *s, const char *aspect, const id_list *ids, brief_visitor *visit,
    void *context, struct error *e)
{
	struct statement select = {0};
	int found = 0;

	for (size_t next = 0; found == 0 && next < ids->count;) {
		start_select(s, &select, "entity, writer, brief", aspect);
		statement_add(&select, " entity");
		store_add_ids(&select, ids, &next);
		add_holds(s, &select);
		struct db_rows *rows = store_query(s, &select, e);

		while ((found = store_next(s, rows, e)) > 0) {
			const char *brief = db_text(rows, 2);

			if (text_starts(brief, OF_ENTITY))
				visit(context, db_int(rows, 0), db_text(rows, 1),
				    brief[1] ? brief + 1 : NULL);
		}
		db_finish(rows);
	}
	statement_free(&select);
	return found;
}
