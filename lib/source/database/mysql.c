#include "source/database/mysql.h"

#include <stdio.h>

#include "base/text.h"
#include "io/db_mysql.h"
#include "source/database/database.h"

/* Those of MySQL, TiDB, Doris and StarRocks. */
#define SYSTEM_DATABASES                                                                 \
	"('mysql', 'information_schema', 'performance_schema', 'sys', 'metrics_schema'," \
	" '__internal_schema', '_statistics_')"
#define OF_USERS(column) " LOWER(" column ") NOT IN " SYSTEM_DATABASES

static const struct server server;

/* A default of the server's that cuts every result short would read as dropped tables. */
static struct db *
connect_to(struct inventory *inv, struct error *e)
{
	struct db_url url;

	if (db_url_parse_server(&inv->arena, inv->request->location, "mysql", &url, e) < 0)
		return NULL;
	if (!url.password)
		url.password = inv->request->password;
	inv->only = url.database;
	struct db *db = db_open_mysql(&url, e);

	if (db &&
	    db_exec(db, e, "SET time_zone = '+00:00', sql_select_limit = 9223372036854775807") == 0)
		return db;
	db_close(db);
	error_add_place(e, "%s", url.shown);
	return NULL;
}

static void
take_database(struct inventory *inv, const struct db_rows *row)
{
	struct database *database = inventory_add_database(inv, db_named(row, "SCHEMA_NAME"));

	if (database)
		database->description = inventory_keep(inv, db_named(row, "SCHEMA_COMMENT"));
}

static void
take_storage(struct inventory *inv, struct table *t, const struct db_rows *row)
{
	static const char *const remote[] = {"federated", "spider", "connect", "mysql", "jdbc"};

	t->kind = "table";
	t->format = inventory_keep(inv, text_lower(&inv->arena, db_text(row, 3)));
	t->description = inventory_keep(inv, db_text(row, 4));
	t->rows = figure_of(db_text(row, 5));
	t->bytes = figure_of(db_text(row, 6));
	t->created = db_int(row, 7);
	t->modified = db_int(row, 8);
	t->holds_rows = true;
	for (size_t i = 0; t->format && i < COUNT_OF(remote); i++)
		t->holds_rows &= !text_equal(t->format, remote[i]);
	table_set_parameter(inv, t, "collation", db_text(row, 9));
}

static void
take_table(struct inventory *inv, const struct db_rows *row)
{
	const char *type = db_text(row, 2) ? db_text(row, 2) : "";
	struct table *t = inventory_add_table(inv, db_text(row, 0), db_text(row, 1));

	if (t && text_equal(type, "VIEW"))
		t->kind = "view";
	else if (t)
		take_storage(inv, t, row);
}

/* Sizes open each table, so a location's one database is asked for, unless shards may lie beyond.
 */
static int
list(struct inventory *inv, struct db *db, struct error *e)
{
	const struct pull_request *request = inv->request;
	bool has_shards = json_get(json_get(request->registry->entries, request->source), "shards");
	struct statement s = {0};

	if (inventory_take_text(inv, db,
		"SELECT * FROM information_schema.SCHEMATA WHERE" OF_USERS(
		    "SCHEMA_NAME") " ORDER BY SCHEMA_NAME",
		take_database, e) < 0)
		return -1;
	statement_add(&s,
	    "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, ENGINE, TABLE_COMMENT, TABLE_ROWS,"
	    " DATA_LENGTH + COALESCE(INDEX_LENGTH, 0), UNIX_TIMESTAMP(CREATE_TIME),"
	    " UNIX_TIMESTAMP(UPDATE_TIME), TABLE_COLLATION FROM information_schema.TABLES"
	    " WHERE TABLE_TYPE NOT IN ('SEQUENCE', 'TEMPORARY') AND" OF_USERS("TABLE_SCHEMA"));
	if (inv->only && !has_shards)
		statement_add(&s, " AND TABLE_SCHEMA = %s", inv->only);
	statement_add(&s, " ORDER BY TABLE_SCHEMA, TABLE_NAME");
	return inventory_take(inv, db, &s, take_table, e);
}

static enum value_class
class_of(const char *type)
{
	static const char numbers[] =
	    " tinyint smallint mediumint int bigint largeint decimal float double year ";
	static const char texts[] =
	    " char varchar tinytext text mediumtext longtext string enum set"
	    " date time datetime timestamp uuid inet4 inet6 boolean ";
	char word[32];

	snprintf(word, sizeof word, " %s ", type ? type : "");
	if (strcasestr(numbers, word))
		return VALUES_NUMBER;
	return strcasestr(texts, word) ? VALUES_TEXT : VALUES_OPAQUE;
}

static void
take_column(struct inventory *inv, const struct db_rows *row)
{
	struct column *column = inventory_take_column(inv, row);

	if (column)
		column->values = class_of(db_text(row, 8));
}

static void
take_view(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table_of(inv, row);

	if (t)
		t->query = inventory_keep(inv, db_text(row, 2));
}

static void
take_partitions(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table_of(inv, row);

	if (!t || db_int(row, 2) > 1) /* a later subpartition */
		return;
	if (t->partitions == NO_FIGURE) {
		t->partitions = 0;
		table_set_parameter(inv, t, "partition_key", db_text(row, 3));
	}
	t->partitions++;
}

#define SOME_COLUMNS "the account may see only some of its columns"

static void
take_column_grant(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table_of(inv, row);

	if (t)
		t->trouble = SOME_COLUMNS;
}

/* A grant on columns, or a gap among them, is a suspicion that the server can settle. */
static int
check_table(struct db *db, struct table *t, struct error *e)
{
	bool is_suspect = t->trouble != NULL;

	VEC_EACH(column, &t->columns)
		is_suspect |= (size_t)column->position > t->columns.count;
	int denied = is_suspect ? server_denies(&server, db, t->database, t->name, e) : 0;

	t->trouble = NULL;
	if (denied > 0) {
		t->trouble = SOME_COLUMNS;
		t->columns.count = 0;
		t->links.count = 0;
	} else if (t->columns.count == 0) {
		t->trouble =
		    "the server gives no columns: it is broken, or hidden from the account";
	} else if (!t->query && text_equal(t->kind, "view")) {
		t->trouble = "the server gives no query: the account needs SELECT and SHOW VIEW";
	}
	return denied < 0 ? -1 : 0;
}

/* clang-format off */
static const struct {
	const char *sql;
	row_taker *take;
	bool is_optional; /* a server that only speaks the protocol may lack the table */
} details[] = {
    {"SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, COLUMN_COMMENT, ORDINAL_POSITION,"
     " IS_NULLABLE = 'NO', COLUMN_KEY = 'PRI', DATA_TYPE FROM information_schema.COLUMNS"
     " WHERE" OF_USERS("TABLE_SCHEMA"), take_column, false},
    {"SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS"
     " WHERE" OF_USERS("TABLE_SCHEMA"), take_view, false},
    {"SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME,"
     " REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE"
     " WHERE REFERENCED_TABLE_NAME IS NOT NULL", inventory_take_foreign_key, false},
    {"SELECT TABLE_SCHEMA, TABLE_NAME, SUBPARTITION_ORDINAL_POSITION, PARTITION_EXPRESSION"
     " FROM information_schema.PARTITIONS WHERE PARTITION_NAME IS NOT NULL", take_partitions, true},
    {"SELECT DISTINCT TABLE_SCHEMA, TABLE_NAME FROM information_schema.COLUMN_PRIVILEGES"
     " WHERE" OF_USERS("TABLE_SCHEMA"), take_column_grant, true},
};
/* clang-format on */

static int
describe(struct inventory *inv, struct db *db, struct error *e)
{
	for (size_t i = 0; i < COUNT_OF(details); i++)
		if (inventory_take_wanted(inv, db, details[i].sql, "TABLE_SCHEMA", "TABLE_NAME",
			details[i].take, e) < 0 &&
		    (!details[i].is_optional || e->status != E_INPUT))
			return -1;
	VEC_EACH(t, &inv->tables)
		if ((*t)->is_wanted && check_table(db, *t, e) < 0)
			return -1;
	return 0;
}

/* MySQL and TiDB have the first setting, MariaDB the second, and Doris and StarRocks the third. */
static int
limit_time(struct db *db, int64_t seconds, struct error *e)
{
	if (db_exec(db, e, "SET max_execution_time = %jd, lock_wait_timeout = %jd", seconds * 1000,
		seconds) == 0 ||
	    db_exec(db, e, "SET max_statement_time = %jd, lock_wait_timeout = %jd", seconds,
		seconds) == 0 ||
	    db_exec(db, e, "SET query_timeout = %jd", seconds) == 0)
		return 0;
	return error_wrap(e, "cannot limit the time of a profile");
}

static const struct server server = {
    .dialect = "mysql",
    .quote = '`',
    .connect = connect_to,
    .list = list,
    .describe = describe,
    .hides = true,
    .limit_time = limit_time,
    .before_value = "LEFT(",
    .after_value = ", 200)",
};

static void *
open_server(const struct pull_request *request, struct error *e)
{
	return database_pull_open(&server, request, e);
}

const struct connector mysql_connector = DATABASE_CONNECTOR("mysql", open_server);
