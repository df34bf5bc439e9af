#include "io/db_mysql.h"

#include <errmsg.h>
#include <errno.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <stdlib.h>
#include <time.h>

#include "base/library.h"
#include "io/db_mysql_options.h"
#include "io/db_stream.h"

/* The library brings TLS with it, and would be a third of a short command's time on SQLite. */
#define FUNCTIONS(X)                \
	X(mysql_close)              \
	X(mysql_errno)              \
	X(mysql_error)              \
	X(mysql_fetch_field)        \
	X(mysql_fetch_lengths)      \
	X(mysql_fetch_row)          \
	X(mysql_free_result)        \
	X(mysql_init)               \
	X(mysql_num_fields)         \
	X(mysql_real_connect)       \
	X(mysql_real_escape_string) \
	X(mysql_read_query_result)  \
	X(mysql_send_query)         \
	X(mysql_select_db)          \
	X(mysql_set_character_set)  \
	X(mysql_store_result)       \
	X(mysql_use_result)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} client;

enum {
	/* Each of these is missing from the other maker's headers. */
	MARIADB_CONNECTION_KILLED = 1927,
	MYSQL_TLS_REQUIRED = 3159,
	/* TiDB's codes for a conflict or a change of schema under a transaction. */
	TIDB_SELECT_CONFLICT = 8002,
	TIDB_COMMIT_FAILED = 8022,
	TIDB_SCHEMA_CHANGED = 8028,
	TIDB_WRITE_CONFLICT = 9007,
};

struct mysql_db {
	struct db base;
	MYSQL *handle;
	struct db_url url;
	unsigned read_timeout;
	time_t waits_since;
	struct buf sql;
	struct mysql_rows *streaming;
	bool is_working; /* the answer to db_mysql_send is still to be read */
};

struct mysql_rows {
	struct db_stream stream;
	MYSQL_RES *result; /* NULL once the server has sent every row */
};

static enum status
status_of(unsigned code, enum status otherwise)
{
	switch (code) {
	case ER_ACCESS_DENIED_ERROR:
	case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
	case ER_DBACCESS_DENIED_ERROR:
	case ER_TABLEACCESS_DENIED_ERROR:
	case ER_COLUMNACCESS_DENIED_ERROR:
	case ER_SPECIFIC_ACCESS_DENIED_ERROR:
	case ER_HOST_NOT_PRIVILEGED:
	case MYSQL_TLS_REQUIRED:
		return E_DENIED;
	case ER_CON_COUNT_ERROR:
	case ER_TOO_MANY_USER_CONNECTIONS:
	case ER_USER_LIMIT_REACHED:
	case ER_SERVER_SHUTDOWN:
	case ER_QUERY_INTERRUPTED:
	case MARIADB_CONNECTION_KILLED:
	case ER_LOCK_WAIT_TIMEOUT:
	case ER_LOCK_DEADLOCK:
	case TIDB_SELECT_CONFLICT:
	case TIDB_COMMIT_FAILED:
	case TIDB_SCHEMA_CHANGED:
	case TIDB_WRITE_CONFLICT:
		return E_TRY_AGAIN;
	default:
		return code >= CR_MIN_ERROR && code <= CR_MAX_ERROR ? E_TRY_AGAIN : otherwise;
	}
}

static int
fail(struct mysql_db *db, enum status otherwise, struct error *e)
{
	unsigned code = client.mysql_errno(db->handle);

	db->base.exists_already =
	    code == ER_TABLE_EXISTS_ERROR || code == ER_DUP_KEYNAME || code == ER_DUP_FIELDNAME;
	db->base.no_database = code == ER_BAD_DB_ERROR;
	if ((code == CR_SERVER_LOST || code == CR_SERVER_GONE_ERROR ||
		code == CR_SSL_CONNECTION_ERROR) &&
	    time(NULL) - db->waits_since >= db->read_timeout)
		return db_url_fail_silent(db->read_timeout, e);
	return error_set(e, status_of(code, otherwise), "%s", client.mysql_error(db->handle));
}

static void
stop_streaming(struct mysql_rows *rows)
{
	if (!rows->result)
		return;
	client.mysql_free_result(rows->result);
	rows->result = NULL;
	((struct mysql_db *)rows->stream.base.db)->streaming = NULL;
}

static int
fetch(struct db_stream *stream, struct cell *cells, struct error *e)
{
	struct mysql_rows *rows = (struct mysql_rows *)stream;
	struct mysql_db *db = (struct mysql_db *)rows->stream.base.db;

	db->waits_since = time(NULL);
	MYSQL_ROW row = client.mysql_fetch_row(rows->result);

	if (!row) {
		int result = client.mysql_errno(db->handle) ? fail(db, E_INPUT, e) : 0;

		stop_streaming(rows);
		return result;
	}
	const unsigned long *lengths = client.mysql_fetch_lengths(rows->result);

	for (size_t i = 0; i < rows->stream.base.width; i++)
		cells[i] = (struct cell){row[i], lengths[i]};
	return 1;
}

static void
add_value(struct mysql_db *db, const struct db_param *param)
{
	if (!param->text) {
		buf_add_int(&db->sql, param->number);
		return;
	}
	size_t len = (size_t)param->number;

	buf_add_char(&db->sql, '\'');
	len = client.mysql_real_escape_string(
	    db->handle, buf_room(&db->sql, 2 * len), param->text, len);
	buf_set_len(&db->sql, db->sql.len + len);
	buf_add_char(&db->sql, '\'');
}

static int
read_answer(struct mysql_db *db, enum status otherwise, struct error *e)
{
	db->is_working = false;
	db->waits_since = time(NULL);
	return client.mysql_read_query_result(db->handle) ? fail(db, otherwise, e) : 0;
}

int
db_mysql_await(struct db *db, struct error *e)
{
	struct mysql_db *server = (struct mysql_db *)db;

	return server->is_working ? read_answer(server, E_WRITE, e) : 0;
}

/* Values are escaped here, since to prepare a statement would take a second round trip. */
static int
send_statement(
    struct mysql_db *db, const struct statement *s, enum status otherwise, struct error *e)
{
	const char *rest = buf_text(&s->sql);

	if (db->streaming && db_stream_spool(&db->streaming->stream, fetch, e) < 0)
		return -1;
	buf_clear(&db->sql);
	VEC_EACH(param, &s->params) {
		size_t len = strcspn(rest, "?");

		buf_add(&db->sql, rest, len);
		add_value(db, param);
		rest += len + 1;
	}
	buf_add_text(&db->sql, rest);
	if (db_mysql_await(&db->base, e) < 0)
		return -1;
	db->waits_since = time(NULL);
	return client.mysql_send_query(db->handle, db->sql.data, db->sql.len)
	    ? fail(db, otherwise, e)
	    : 0;
}

static int
exec(struct db *base, const struct statement *s, struct error *e)
{
	struct mysql_db *db = (struct mysql_db *)base;

	if (send_statement(db, s, E_WRITE, e) < 0 || read_answer(db, E_WRITE, e) < 0)
		return -1;
	client.mysql_free_result(client.mysql_store_result(db->handle));
	return 0;
}

int
db_mysql_send(struct db *db, const struct statement *s, struct error *e)
{
	struct mysql_db *server = (struct mysql_db *)db;

	if (send_statement(server, s, E_WRITE, e) < 0)
		return -1;
	server->is_working = true;
	return 0;
}

static struct db_rows *
query(struct db *base, const struct statement *s, struct error *e)
{
	struct mysql_db *db = (struct mysql_db *)base;

	if (send_statement(db, s, E_INPUT, e) < 0 || read_answer(db, E_INPUT, e) < 0)
		return NULL;
	MYSQL_RES *result = client.mysql_use_result(db->handle);

	if (!result) {
		fail(db, E_INPUT, e);
		return NULL;
	}
	struct mysql_rows *rows = mem_alloc(sizeof *rows);
	size_t width = client.mysql_num_fields(result);

	rows->result = result;
	db_stream_open(&rows->stream, base, width);
	for (size_t i = 0; i < width; i++)
		rows->stream.base.names[i] =
		    arena_strdup(&rows->stream.arena, client.mysql_fetch_field(result)->name);
	db->streaming = rows;
	return &rows->stream.base;
}

static int
next(struct db_rows *base, struct error *e)
{
	struct mysql_rows *rows = (struct mysql_rows *)base;

	if (rows->result && !rows->stream.failure)
		return fetch(&rows->stream, base->cells, e);
	return db_stream_next(&rows->stream, e);
}

static void
finish(struct db_rows *base)
{
	struct mysql_rows *rows = (struct mysql_rows *)base;

	stop_streaming(rows);
	db_stream_close(&rows->stream);
	free(rows);
}

static void
close_db(struct db *base)
{
	struct mysql_db *db = (struct mysql_db *)base;

	client.mysql_close(db->handle);
	buf_free(&db->sql);
	free(db);
}

static const struct db_driver driver = {exec, query, next, finish, close_db};

/* A refusal over TLS will be the same on the next try, unlike a connection that is cut. */
static int
fail_to_connect(struct mysql_db *db, enum tls_mode mode, struct error *e)
{
	bool was_cut = errno == ECONNRESET || errno == EPIPE ||
	    strcasestr(client.mysql_error(db->handle), "unexpected eof") ||
	    time(NULL) - db->waits_since >= DB_MYSQL_CONNECT_SECONDS;

	fail(db, E_TRY_AGAIN, e);
	if (client.mysql_errno(db->handle) != CR_SSL_CONNECTION_ERROR || was_cut)
		return -1;
	e->status = E_DENIED;
	return error_hint(e, "%s",
	    mode >= TLS_REQUIRED ? "ssl-mode and ssl-ca say what is asked of the server"
				 : "ssl-mode=DISABLED does without TLS");
}

/*
 * Given no authority, MariaDB's library loads all of the machine's, though it then checks none.
 * That would make a short command four times as long, so OpenSSL is shown an empty file meanwhile.
 * No other thread may read the environment then.
 */
static bool
log_in(MYSQL *handle, const struct db_mysql_settings *s)
{
	static const char variable[] = "SSL_CERT_FILE";
	struct arena arena = {0};
	const char *before = getenv(variable);

	before = before ? arena_strdup(&arena, before) : NULL;
	setenv(variable, "/dev/null", 1);
	errno = 0;
	bool is_in =
	    client.mysql_real_connect(handle, s->texts[SETTING_HOST], s->texts[SETTING_USER],
		s->texts[SETTING_PASSWORD], NULL, s->port, s->texts[SETTING_SOCKET], 0);

	if (before)
		setenv(variable, before, 1);
	else
		unsetenv(variable);
	arena_free(&arena);
	return is_in;
}

static int
connect_to(struct mysql_db *db, const struct db_mysql_settings *s, struct error *e)
{
	if (db_mysql_set_options(db->handle, s, e) < 0)
		return -1;
	db->read_timeout = s->read_timeout;
	db->waits_since = time(NULL);
	if (!log_in(db->handle, s) || client.mysql_set_character_set(db->handle, "utf8mb4"))
		return fail_to_connect(db, s->tls, e);
	return 0;
}

struct db *
db_open_mysql(const struct db_url *url, struct error *e)
{
	static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};

	if (library_load(MYSQL_LIBRARY, names, &client, e) < 0)
		return NULL;
	struct mysql_db *db = mem_alloc(sizeof *db);
	struct arena arena = {0};
	struct db_mysql_settings settings;

	db->base.driver = &driver;
	db->url = *url;
	db->handle = client.mysql_init(NULL);
	if (!db->handle)
		mem_exhausted();
	if (db_mysql_settings_read(&arena, url, &settings, e) < 0 ||
	    connect_to(db, &settings, e) < 0) {
		close_db(&db->base);
		db = NULL;
	}
	arena_free(&arena);
	return db ? &db->base : NULL;
}

struct db_url
db_mysql_url(const struct db *db)
{
	return ((const struct mysql_db *)db)->url;
}

/* It waits in parts, since the server is silent meanwhile. */
int
db_mysql_lock(struct db *db, const char *name, int64_t seconds, struct error *e)
{
	int64_t longest = ((struct mysql_db *)db)->read_timeout / 2;
	int64_t taken;

	do {
		int64_t part = seconds < longest ? seconds : longest;

		if (db_query_int(db, &taken, e, "SELECT GET_LOCK(%s, %jd)", name, part) < 0)
			return -1;
		seconds -= part;
	} while (!taken && seconds > 0);
	return taken != 0;
}

int
db_mysql_use(struct db *db, const char *database, struct error *e)
{
	struct mysql_db *server = (struct mysql_db *)db;

	if ((server->streaming && db_stream_spool(&server->streaming->stream, fetch, e) < 0) ||
	    db_mysql_await(db, e) < 0)
		return -1;
	server->waits_since = time(NULL);
	return client.mysql_select_db(server->handle, database) ? fail(server, E_INPUT, e) : 0;
}

int
db_mysql_create(struct db *db, const char *database, struct error *e)
{
	struct statement s = {0};

	buf_add_text(&s.sql, "CREATE DATABASE IF NOT EXISTS `");
	for (; *database; database++) {
		if (*database == '`')
			buf_add_char(&s.sql, '`');
		buf_add_char(&s.sql, *database);
	}
	buf_add_char(&s.sql, '`');
	int result = exec(db, &s, e);

	statement_free(&s);
	return result;
}
