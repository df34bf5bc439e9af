/* Reads pg_catalog, which unlike information_schema hides nothing from any account. */
#include "source/database/postgres.h"

#include "base/secret.h"
#include "io/db_postgres.h"
#include "source/database/database.h"

#define OF_USERS " n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
#define TABLES " pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
#define IS_TABLE " c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND" OF_USERS

/* Each table and each of its partitions, however deep, beside the table. */
#define WITH_FAMILIES                                                              \
	"WITH RECURSIVE family (root, member) AS (SELECT c.oid, c.oid FROM" TABLES \
	" WHERE" IS_TABLE " UNION ALL SELECT f.root, i.inhrelid FROM family f"     \
	" JOIN pg_inherits i ON i.inhparent = f.member"                            \
	" JOIN pg_class p ON p.oid = i.inhrelid AND p.relispartition)"

/* clang-format off */
/* To measure a table waits for its lock, so one that is being rewritten has its last known size. */
static const char tables_query[] = WITH_FAMILIES
    ", sizes AS (SELECT f.root, sum(m.reltuples::bigint) FILTER (WHERE m.reltuples >= 0) AS tuples,"
    "  sum(CASE WHEN m.oid IN (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock')"
    "   THEN m.relpages * current_setting('block_size')::bigint"
    "   ELSE pg_total_relation_size(m.oid) END) AS bytes,"
    "  count(*) FILTER (WHERE m.relispartition) AS leaves"
    "  FROM family f JOIN pg_class m ON m.oid = f.member AND m.relkind IN ('r', 'm', 'f')"
    "  GROUP BY f.root)"
    " SELECT n.nspname, c.relname, c.relkind, d.description, pg_get_userbyid(c.relowner), c.oid,"
    "  s.tuples, s.bytes, s.leaves, CASE c.relkind WHEN 'p' THEN pg_get_partkeydef(c.oid) END,"
    "  c.relispopulated"
    " FROM" TABLES " LEFT JOIN sizes s ON s.root = c.oid"
    " LEFT JOIN pg_description d"
    "  ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0"
    " WHERE" IS_TABLE " ORDER BY 1, 2";

static const char columns_query[] =
    "SELECT n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod), d.description,"
    "  a.attnum, a.attnotnull, a.attnum = ANY (k.conkey),"
    "  CASE WHEN t.typname IN ('money', 'uuid') THEN 'S' ELSE t.typcategory::text END"
    " FROM" TABLES " JOIN pg_attribute a ON a.attrelid = c.oid"
    " JOIN pg_type t ON t.oid = a.atttypid"
    " LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'"
    " LEFT JOIN pg_description d"
    "  ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = a.attnum"
    " WHERE a.attnum > 0 AND NOT a.attisdropped AND" IS_TABLE;

static const char views_query[] =
    "SELECT n.nspname, c.relname, pg_get_viewdef(c.oid) FROM" TABLES
    " WHERE c.relkind IN ('v', 'm') AND" OF_USERS;

static const char keys_query[] = WITH_FAMILIES
    " SELECT DISTINCT n.nspname, c.relname, a.attname, kn.nspname, kc.relname, ka.attname"
    " FROM" TABLES " JOIN family f ON f.root = c.oid"
    " JOIN pg_constraint k ON k.conrelid = f.member AND k.contype = 'f'"
    " CROSS JOIN LATERAL unnest(k.conkey, k.confkey) AS pair (own, other)"
    " JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = pair.own"
    " JOIN pg_attribute ka ON ka.attrelid = k.confrelid AND ka.attnum = pair.other"
    " JOIN family kf ON kf.member = k.confrelid JOIN pg_class kc ON kc.oid = kf.root"
    " JOIN pg_namespace kn ON kn.oid = kc.relnamespace"
    " WHERE" OF_USERS;
/* clang-format on */

/* With no other schema on the path, the text of a view names each table in full. */
static struct db *
connect_to(struct inventory *inv, struct error *e)
{
	struct db_url url;

	if (db_url_parse(&inv->arena, inv->request->location, "postgres", &url, e) < 0)
		return NULL;
	if (!url.password)
		url.password = inv->request->password;
	struct db *db = db_open_postgres(&url, e);

	if (db &&
	    db_exec(db, e,
		"SELECT pg_catalog.set_config('search_path', 'pg_catalog', false),"
		" pg_catalog.set_config('lock_timeout', '60s', false),"
		" pg_catalog.set_config('default_transaction_read_only', 'on', false)") == 0 &&
	    db_postgres_snapshot(db, e) == 0)
		return db;
	db_close(db);
	error_add_place(e, "%s", url.shown);
	return NULL;
}

static void
take_schema(struct inventory *inv, const struct db_rows *row)
{
	struct database *database = inventory_add_database(inv, db_text(row, 0));

	if (!database)
		return;
	database->description = inventory_keep(inv, db_text(row, 1));
	database->owner = inventory_keep(inv, db_text(row, 2));
}

static const char *
kind_of(char relkind)
{
	switch (relkind) {
	case 'v':
		return "view";
	case 'm':
		return "materialized_view";
	case 'f':
		return "foreign";
	default:
		return "table";
	}
}

static void
take_table(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_add_table(inv, db_text(row, 0), db_text(row, 1));
	char relkind = *db_text(row, 2);

	if (!t)
		return;
	t->kind = kind_of(relkind);
	t->description = inventory_keep(inv, db_text(row, 3));
	t->owner = inventory_keep(inv, db_text(row, 4));
	t->source_id = inventory_keep(inv, db_text(row, 5));
	if (relkind == 'v' || relkind == 'f')
		return;
	t->rows = figure_of(db_text(row, 6));
	t->bytes = figure_of(db_text(row, 7));
	t->partitions = relkind == 'p' ? db_int(row, 8) : NO_FIGURE;
	table_set_parameter(inv, t, "partition_key", db_text(row, 9));
	t->holds_rows = db_int(row, 10);
}

static int
list(struct inventory *inv, struct db *db, struct error *e)
{
	if (inventory_take_text(inv, db,
		"SELECT n.nspname, obj_description(n.oid, 'pg_namespace'), pg_get_userbyid(n.nspowner)"
		" FROM pg_namespace n WHERE" OF_USERS " ORDER BY 1",
		take_schema, e) < 0)
		return -1;
	return inventory_take_text(inv, db, tables_query, take_table, e);
}

/* By typcategory: strings, booleans, dates, enums, network addresses and timespans have a text. */
static enum value_class
class_of(char category)
{
	if (category == 'N')
		return VALUES_NUMBER;
	return strchr("SBDEIT", category) ? VALUES_TEXT : VALUES_OPAQUE;
}

static void
take_column(struct inventory *inv, const struct db_rows *row)
{
	struct column *column = inventory_take_column(inv, row);

	if (column)
		column->values = class_of(*db_text(row, 8));
}

/* A string may hold a login, as dblink's does. Outside strings, `password = x` is only SQL. */
static void
add_masked_strings(struct buf *out, const char *sql)
{
	while (*sql) {
		size_t len = strcspn(sql, "'\"");
		char quote = sql[len];

		len += quote != '\0';
		buf_add(out, sql, len);
		sql += len;
		len = (size_t)(strchrnul(sql, quote) - sql);
		if (quote == '\'')
			secret_mask(out, sql, len);
		else
			buf_add(out, sql, len);
		buf_add(out, sql + len, sql[len] != '\0');
		sql += len + (sql[len] != '\0');
	}
}

static void
take_view(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table_of(inv, row);
	const char *text = db_text(row, 2);

	if (!t)
		return;
	buf_clear(&inv->key);
	if (text)
		add_masked_strings(&inv->key, text + strspn(text, " "));
	else
		t->trouble = "the view was dropped as it was read";
	t->query = inventory_keep(inv, buf_text(&inv->key));
}

static int
describe(struct inventory *inv, struct db *db, struct error *e)
{
	const char *const queries[] = {columns_query, views_query, keys_query};
	row_taker *const takers[] = {take_column, take_view, inventory_take_foreign_key};

	for (size_t i = 0; i < COUNT_OF(queries); i++)
		if (inventory_take_wanted(
			inv, db, queries[i], "n.nspname", "c.relname", takers[i], e) < 0)
			return -1;
	return db_exec(db, e, "COMMIT");
}

/* A scan that joins another's midway would give other rows each time. */
static int
limit_time(struct db *db, int64_t seconds, struct error *e)
{
	return db_exec(db, e,
	    "SELECT set_config('statement_timeout', %jd, false),"
	    " set_config('synchronize_seqscans', 'off', false)",
	    seconds * 1000);
}

static const struct server server = {
    .dialect = "postgres",
    .quote = '"',
    .connect = connect_to,
    .list = list,
    .describe = describe,
    .limit_time = limit_time,
    .before_value = "left(",
    .after_value = "::text, 200)",
};

static void *
open_server(const struct pull_request *request, struct error *e)
{
	return database_pull_open(&server, request, e);
}

const struct connector postgres_connector = DATABASE_CONNECTOR("postgres", open_server);
