/* The same checks on each engine, so that the store can take one for another. */
#include <unistd.h>

#include "io/db_mysql.h"
#include "io/db_postgres.h"
#include "io/db_snapshot.h"
#include "io/db_sqlite.h"
#include "io/db_stream.h"
#include "samples.h"

enum {
	ROWS = 1500,
};

static struct arena arena;
static struct error e;

static bool
succeeds(int result)
{
	return result >= 0 || CHECK_TEXT(e.message, "success");
}

/* Long enough that the rest of a result cannot be spooled in memory. */
static const char *
row_text(uint64_t *seed)
{
	return arena_printf(&arena, "%s%1000s", awkward_text(&arena, seed), "'); --");
}

static void
fill_table(struct db *db)
{
	struct statement s = {0};
	uint64_t seed = 1;

	statement_add(&s, "INSERT INTO t VALUES ");
	for (int64_t id = 0; id < ROWS; id++)
		statement_add(&s, id ? ",(%jd,%s)" : "(%jd,%s)", id, row_text(&seed));
	succeeds(db_exec_statement(db, &s, &e));
	statement_free(&s);
}

/* Other statements run in the midst of the result, and must not disturb it. */
static void
check_rows(struct db *db)
{
	struct db_rows *rows = db_query(db, &e, "SELECT id, body, NULL FROM t ORDER BY id");
	uint64_t seed = 1;
	int64_t id = 0;
	int64_t count;

	for (; rows && db_next(rows, &e) > 0; id++) {
		if (id % 500 == 3 &&
		    succeeds(db_query_int(db, &count, &e, "SELECT COUNT(*) FROM t")))
			CHECK(count == ROWS);
		CHECK(db_int(rows, 0) == id && !db_text(rows, 2) && !db_named(rows, "other"));
		if (!CHECK_TEXT(db_named(rows, "BODY"), row_text(&seed)))
			break;
	}
	CHECK(id == ROWS && db_next(rows, &e) == 0);
	db_finish(rows);
}

static void
check_values(struct db *db)
{
	int64_t value;

	if (succeeds(db_query_int(db, &value, &e, "SELECT %jd", INT64_MIN)))
		CHECK(value == INT64_MIN);
	if (succeeds(db_query_int(db, &value, &e, "SELECT 17 %% %jd", INT64_C(5))))
		CHECK(value == 2);
	if (succeeds(db_query_int(db, &value, &e, "SELECT id FROM t WHERE body = %s", "' OR ''='")))
		CHECK(value == 0);
	if (succeeds(db_query_int(db, &value, &e, "SELECT id FROM t ORDER BY id DESC")))
		CHECK(value == ROWS - 1);
}

static void
check_failures(struct db *db)
{
	CHECK(db_exec(db, &e, "CREATE TABLE t (id BIGINT)") < 0 && db->exists_already);
	CHECK(db_exec(db, &e, "ALTER TABLE t ADD COLUMN id BIGINT") < 0 && db->exists_already);
	CHECK_FAILS(!db_query(db, &e, "SELECT * FROM absent"), &e, "absent");
	CHECK(!db->exists_already);
}

static void
check_engine(struct db *db, const char *table_options)
{
	struct statement create = {0};

	buf_printf(
	    &create.sql, "CREATE TABLE t (id BIGINT PRIMARY KEY, body TEXT) %s", table_options);
	if (succeeds(db_exec_statement(db, &create, &e))) {
		fill_table(db);
		check_rows(db);
		check_values(db);
		check_failures(db);
	}
	statement_free(&create);
}

static void
sqlite_keeps_the_contract(void)
{
	struct db *db = db_open_scratch(&e);

	check_engine(db, "");
	db_close(db);
	CHECK_FAILS(!db_open_sqlite("/dev/null/store.db", false, &e), &e, "unable to open");
}

static void
check_server(const char *port_variable)
{
	const char *port = getenv(port_variable);
	const char *name = arena_printf(&arena, "unit`?%d", getpid());

	if (!port || !*port) {
		unit_lack("no such server runs (scripts/test starts them; MySQL needs micromamba)");
		return;
	}
	struct db_url url = {.user = "root",
	    .password = "wrong",
	    .host = "127.0.0.1",
	    .port = strtoul(port, NULL, 10)};

	CHECK(!db_open_mysql(&url, &e) && e.status == E_DENIED);
	url.password = "";
	struct db *db = db_open_mysql(&url, &e);

	if (!db) {
		succeeds(-1);
		return;
	}
	CHECK(db_mysql_use(db, name, &e) < 0 && db->no_database);
	if (succeeds(db_mysql_create(db, name, &e)) && succeeds(db_mysql_use(db, name, &e))) {
		check_engine(db, "CHARSET utf8mb4");
		succeeds(db_exec(db, &e, "SET sql_mode = 'NO_BACKSLASH_ESCAPES'"));
		succeeds(db_exec(db, &e, "DELETE FROM t"));
		fill_table(db);
		check_rows(db);
	}
	db_close(db);
}

static void
mariadb_keeps_the_contract(void)
{
	check_server("MARIADB_PORT");
}

static void
mysql_keeps_the_contract(void)
{
	check_server("MYSQL_PORT");
}

static void
check_postgres_rows(struct db *db)
{
	int64_t sum = 0;
	int64_t one;
	struct db_rows *rows = db_query(db, &e,
	    "SELECT n, %s::text AS word, n = 1, '\\x610062'::bytea, NULL FROM generate_series(1, %jd) n",
	    "订单'?\\", (intmax_t)100);

	if (!CHECK(rows && db_next(rows, &e) == 1))
		return;
	/* The rest of the rows move to a spool, and the failure leaves the snapshot open. */
	CHECK_FAILS(!db_query(db, &e, "SELECT * FROM missing"), &e, "does not exist");
	CHECK(db_query_int(db, &one, &e, "SELECT 1") == 0 && one == 1);
	CHECK_TEXT(db_named(rows, "WORD"), "订单'?\\");
	CHECK(db_int(rows, 2) == 1 && !db_text(rows, 4));
	CHECK(rows->cells[3].len == 3 && memcmp(db_text(rows, 3), "a\0b", 3) == 0);
	while (db_next(rows, &e) > 0)
		sum += db_int(rows, 0);
	CHECK(sum == 5049);
	db_finish(rows);
	CHECK_FAILS(db_exec(db, &e, "CREATE TABLE t (n int)") < 0, &e, "read-only");
}

static struct db *
open_postgres(const char *login, const char *port, const char *rest)
{
	struct db_url url;

	return db_open_snapshot(&arena,
	    arena_printf(&arena, "postgresql+psycopg2://%s@127.0.0.1:%s/%s", login, port, rest),
	    NULL, &url, &e);
}

static void
postgres_gives_a_snapshot(void)
{
	const char *port = getenv("POSTGRES_PORT");

	if (!port || !*port) {
		unit_lack("no PostgreSQL runs (scripts/test starts one)");
		return;
	}
	CHECK(!open_postgres("etl:hunter2", port, "postgres") && e.status == E_DENIED);
	CHECK(!strstr(e.message, "hunter2"));
	CHECK(!open_postgres("etl", port, "postgres") && e.status == E_DENIED);
	CHECK(!open_postgres("root", port, "missing") && e.status == E_INPUT);
	CHECK(!open_postgres("root", port, "postgres?colour=red") && e.status == E_USAGE);
	CHECK(!open_postgres("root", port, "postgres?socket=/dev/null") && e.status == E_TRY_AGAIN);
	struct db *db = open_postgres("root", port, "postgres?sslmode=disable");

	if (CHECK(db && db_is_postgres(db)))
		check_postgres_rows(db);
	db_close(db);
}

static void
addresses_are_taken_apart(void)
{
	struct db_url url;

	succeeds(
	    db_url_parse(&arena, "mysql://e%40tl:p@:/%zz@[::1]:3307/my%20db", "mysql", &url, &e));
	CHECK_TEXT(url.user, "e@tl");
	CHECK_TEXT(url.password, "p@:/%zz");
	CHECK_TEXT(url.host, "::1");
	CHECK(url.port == 3307);
	CHECK_TEXT(url.database, "my db");
	CHECK_TEXT(url.shown, "mysql://e@tl@[::1]:3307/my%20db");
	succeeds(db_url_parse(&arena, "mysql:///hive?socket=dir/sock", "mysql", &url, &e));
	CHECK(!url.user && !url.host && !url.port);
	CHECK_TEXT(url.socket, "dir/sock");
}

static void
a_bad_address_is_refused_without_its_password(void)
{
	static const char *const cases[][2] = {
	    {"jdbc:mysql://u:hunter2@h/d", "another scheme"},
	    {"mysql://u:hunter2@h:70000/d", "host or port"},
	    {"mysql://u:hunter2/d", "host or port"},
	    {"mysql://u:hunter2@[::1/d", "host or port"},
	    {"mysql://u:hunter2@h/", "no database"},
	    {"mysql://h/d?hunter2", "KEY=VALUE"},
	};
	struct db_url url;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		CHECK_FAILS(
		    db_url_parse(&arena, cases[i][0], "mysql", &url, &e) < 0, &e, cases[i][1]);
		CHECK(e.status == E_USAGE && !strstr(e.message, "hunter2"));
	}
}

static int
fetch_twice_and_fail(struct db_stream *s, struct cell *cells, struct error *failure)
{
	static int fetched;

	(void)s;
	cells[0] = (struct cell){"row", 3};
	return ++fetched <= 2 ? 1 : error_set(failure, E_TRY_AGAIN, "the server has gone");
}

static void
a_result_cut_while_it_is_spooled_never_ends_as_if_whole(void)
{
	struct db_stream stream = {0};

	db_stream_open(&stream, NULL, 1);
	CHECK_FAILS(db_stream_spool(&stream, fetch_twice_and_fail, &e) < 0, &e, "has gone");
	e = (struct error){0};
	CHECK_FAILS(db_stream_next(&stream, &e) < 0, &e, "has gone");
	CHECK(e.status == E_TRY_AGAIN);
	db_stream_close(&stream);
}

int
main(void)
{
	static const struct unit_test tests[] = {
	    UNIT_TEST(sqlite_keeps_the_contract),
	    UNIT_TEST(mariadb_keeps_the_contract),
	    UNIT_TEST(mysql_keeps_the_contract),
	    UNIT_TEST(postgres_gives_a_snapshot),
	    UNIT_TEST(a_result_cut_while_it_is_spooled_never_ends_as_if_whole),
	    UNIT_TEST(addresses_are_taken_apart),
	    UNIT_TEST(a_bad_address_is_refused_without_its_password),
	};

	return UNIT_RUN(tests);
}
