#include "store/format.h"

#include "store/brief.h"
#include "store/driver.h"

enum {
	MOST_COLUMNS = 17,
	MOST_INDEXES = 5,
	/* Rows that one statement of a roll-back takes, to stay within TiDB's limits. */
	ROLL_BACK_ROWS = 5000,
};

struct table {
	const char *name;
	struct column {
		const char *name;
		enum column_type type;
	} columns[MOST_COLUMNS];
	struct index {
		const char *name;
		const char *columns;
		const char *only; /* the rows that it needs, if an engine can omit others */
		const char *more; /* columns that spare reads of rows, if a key may be so long */
	} indexes[MOST_INDEXES];
};

/* clang-format off */
#define VERSIONED {"row_id", COLUMN_KEY}, {"rev_from", COLUMN_SMALL}, {"rev_to", COLUMN_SMALL}

/* Long values come last, so that SQLite can read the rest of a row without them. */
static const struct table format_1[] = {
    {"mp_entity",
	{VERSIONED, {"id", COLUMN_INT}, {"flags", COLUMN_SMALL}, {"identity", COLUMN_INT},
	    {"name", COLUMN_NAME}},
	{{"mp_entity_id", "id", NULL, NULL},
	    {"mp_entity_name", "name, rev_from, rev_to, id, flags, identity", NULL, NULL},
	    {"mp_entity_identity", "identity", ENTITY_HAS_IDENTITY, NULL}}},
    {"mp_aspect",
	{VERSIONED, {"writer", COLUMN_WORD}, {"name", COLUMN_WORD}, {"entity", COLUMN_INT},
	    {"part", COLUMN_NAME}, {"hash", COLUMN_INT}, {"tier", COLUMN_SMALL},
	    {"brief", COLUMN_BRIEF}, {"sort_key", COLUMN_NAME}, {"extra", COLUMN_TEXT},
	    {"value", COLUMN_TEXT}},
	{{"mp_aspect_entity", "entity, part", NULL, ", row_id, name"},
	    {"mp_aspect_writer", "writer, tier, rev_to", NULL, NULL},
	    {"mp_aspect_name", "name, tier", NULL, NULL},
	    {"mp_aspect_brief", "name, tier, entity, rev_from, rev_to, writer, brief", BRIEF_IS_THERE,
		NULL},
	    {"mp_aspect_sorted", "entity, sort_key", "sort_key <> ''", NULL}}},
    {"mp_relation",
	{VERSIONED, {"writer", COLUMN_WORD}, {"type", COLUMN_WORD}, {"src", COLUMN_INT},
	    {"src_part", COLUMN_NAME}, {"hash", COLUMN_INT}, {"dst", COLUMN_INT},
	    {"dst_part", COLUMN_NAME}, {"builder", COLUMN_INT}, {"anchor", COLUMN_INT},
	    {"origin", COLUMN_SMALL}, {"flags", COLUMN_SMALL}, {"confidence", COLUMN_SMALL},
	    {"value", COLUMN_TEXT}},
	{{"mp_relation_src", "src, type", NULL, NULL}, {"mp_relation_dst", "dst, type", NULL, NULL},
	    {"mp_relation_anchor", "anchor", NULL, NULL},
	    {"mp_relation_writer", "writer, rev_to", NULL, NULL},
	    {"mp_relation_type", "type", RELATION_IS_RARE,
		", row_id, rev_from, rev_to, writer, src, src_part, hash, dst, dst_part, builder,"
		" anchor, origin, flags, confidence"}}},
    {"mp_scope", {VERSIONED, {"record", COLUMN_TEXT}}, {{0}}},
    {"mp_writer",
	{VERSIONED, {"writer", COLUMN_WORD}, {"stamp", COLUMN_INT}},
	{{"mp_writer_current", "rev_to", NULL, NULL}}},
    {"mp_load",
	{VERSIONED, {"source", COLUMN_WORD}, {"batch", COLUMN_WORD}, {"mode", COLUMN_WORD},
	    {"started", COLUMN_INT}, {"loaded", COLUMN_INT}, {"duration", COLUMN_INT},
	    {"outcome", COLUMN_WORD}, {"undoes", COLUMN_INT}, {"principal", COLUMN_WORD},
	    {"counts", COLUMN_TEXT}, {"resume_offset", COLUMN_TEXT}},
	{{"mp_load_revision", "rev_from", NULL, NULL}, {"mp_load_source", "source, rev_from", NULL, NULL},
	    {"mp_load_batch", "batch", NULL, NULL}, {"mp_load_undone", "rev_to", NULL, NULL}}},
};

/* A load that fails makes no revision. */
static const struct table failures = {"mp_failure",
    {{"failed", COLUMN_KEY}, {"source", COLUMN_WORD}, {"batch", COLUMN_WORD},
	{"mode", COLUMN_WORD}, {"status", COLUMN_INT}, {"message", COLUMN_TEXT}},
    {{"mp_failure_source", "source, failed", NULL, NULL}}};

/* Grants have no revisions: no undo brings one back, and they hold for the past too. */
static const struct table grants = {"mp_grant",
    {{"row_id", COLUMN_KEY}, {"grantee", COLUMN_WORD}, {"writer", COLUMN_WORD},
	{"privileges", COLUMN_INT}, {"object", COLUMN_TEXT}},
    {{"mp_grant_grantee", "grantee", NULL, NULL}}};

/* Every format has this table, with one row. */
static const struct table meta = {"mp_meta",
    {{"id", COLUMN_KEY}, {"format", COLUMN_INT}, {"revision", COLUMN_INT},
	{"last_row", COLUMN_INT}, {"pending", COLUMN_INT}, {"horizon", COLUMN_INT},
	{"has_twins", COLUMN_INT}, {"checks_grants", COLUMN_INT}, {"restored", COLUMN_INT}},
    {{0}}};
/* clang-format on */

/* A server commits each of these by itself, so a step that was cut short meets its own work. */
static int
define(struct store *s, struct statement *statement, struct error *e)
{
	int result = store_exec(s, statement, e);

	statement_free(statement);
	return result < 0 && !s->db->exists_already ? -1 : 0;
}

static int
create_table(struct store *s, const struct table *t, struct error *e)
{
	struct statement create = {0};
	bool is_inline = s->driver->has_inline_indexes;

	buf_printf(&create.sql, "CREATE TABLE %s (", t->name);
	for (size_t i = 0; i < MOST_COLUMNS && t->columns[i].name; i++)
		buf_printf(&create.sql, "%s%s %s NOT NULL", i ? ", " : "", t->columns[i].name,
		    s->driver->types[t->columns[i].type]);
	for (size_t i = 0; is_inline && i < MOST_INDEXES && t->indexes[i].name; i++)
		buf_printf(&create.sql, ", KEY %s (%s)", t->indexes[i].name, t->indexes[i].columns);
	buf_printf(&create.sql, ")%s", s->driver->table_options);
	if (define(s, &create, e) < 0)
		return -1;
	for (size_t i = 0; !is_inline && i < MOST_INDEXES && t->indexes[i].name; i++) {
		buf_printf(&create.sql, "CREATE INDEX %s ON %s (%s%s)", t->indexes[i].name, t->name,
		    t->indexes[i].columns, t->indexes[i].more ? t->indexes[i].more : "");
		if (t->indexes[i].only)
			buf_printf(&create.sql, " WHERE %s", t->indexes[i].only);
		if (define(s, &create, e) < 0)
			return -1;
	}
	return 0;
}

static int
create_format_1(struct store *s, struct error *e)
{
	for (size_t i = 0; i < COUNT_OF(format_1); i++)
		if (create_table(s, &format_1[i], e) < 0)
			return -1;
	if (create_table(s, &failures, e) < 0 || create_table(s, &grants, e) < 0 ||
	    create_table(s, &meta, e) < 0)
		return -1;
	if (db_exec(s->db, e, "REPLACE INTO mp_meta VALUES (1, 0, 0, 0, 0, 0, 0, 0, 0)") < 0)
		return store_fail(s, e);
	return 0;
}

/* Step N leads from format N to the next. It must be safe to run again, and never changes. */
static int (*const steps[STORE_FORMAT])(struct store *s, struct error *e) = {create_format_1};

int
format_migrate(struct store *s, int64_t format, struct error *e)
{
	for (; format < STORE_FORMAT; format++) {
		if (steps[format](s, e) < 0)
			return -1;
		if (db_exec(s->db, e, "UPDATE mp_meta SET format = %jd", format + 1) < 0)
			return store_fail(s, e);
	}
	return 0;
}

static int
list_rows(struct store *s, const char *table, id_list *rows, struct error *e)
{
	struct statement select = {0};
	int found;

	buf_printf(&select.sql, "SELECT row_id FROM %s", table);
	statement_add(&select, " WHERE rev_from > %jd OR (rev_to > %jd AND rev_to < %jd)",
	    s->revision, s->revision, REVISION_OPEN);
	struct db_rows *result = store_query(s, &select, e);

	while ((found = store_next(s, result, e)) > 0)
		VEC_PUSH(rows, db_int(result, 0));
	db_finish(result);
	statement_free(&select);
	return found;
}

static int
roll_back_table(struct store *s, const char *table, struct error *e)
{
	struct statement change = {0};
	id_list rows = {0};
	int result = list_rows(s, table, &rows, e);

	id_list_sort(&rows);
	while (result == 0 && rows.count && rows.items[rows.count - 1] > s->last_row) {
		rows.count--;
		for (int i = 1; i < ROLL_BACK_ROWS && rows.count; i++)
			rows.count -= rows.items[rows.count - 1] > s->last_row;
		statement_clear(&change);
		buf_printf(&change.sql, "DELETE FROM %s", table);
		statement_add(&change, " WHERE row_id >= %jd", rows.items[rows.count]);
		result = store_exec(s, &change, e);
	}
	for (size_t next = 0; result == 0 && next < rows.count;) {
		statement_clear(&change);
		buf_printf(&change.sql, "UPDATE %s", table);
		statement_add(&change, " SET rev_to = %jd WHERE row_id", REVISION_OPEN);
		store_add_ids(&change, &rows, &next);
		result = store_exec(s, &change, e);
	}
	statement_free(&change);
	VEC_FREE(&rows);
	return result;
}

int
format_roll_back(struct store *s, struct error *e)
{
	for (size_t i = 0; i < COUNT_OF(format_1); i++)
		if (roll_back_table(s, format_1[i].name, e) < 0)
			return -1;
	return db_exec(s->db, e, "UPDATE mp_meta SET pending = 0") < 0 ? store_fail(s, e) : 0;
}
