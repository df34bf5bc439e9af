#include "io/db_postgres.h"

#include <errno.h>
#include <inttypes.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/library.h"
#include "base/text.h"
#include "io/db_stream.h"

#define FUNCTIONS(X)                 \
	X(PQclear)                   \
	X(PQconnectPoll)             \
	X(PQconnectStartParams)      \
	X(PQconnectionNeedsPassword) \
	X(PQconsumeInput)            \
	X(PQerrorMessage)            \
	X(PQfinish)                  \
	X(PQflush)                   \
	X(PQfname)                   \
	X(PQfreemem)                 \
	X(PQftype)                   \
	X(PQgetResult)               \
	X(PQgetisnull)               \
	X(PQgetlength)               \
	X(PQgetvalue)                \
	X(PQisBusy)                  \
	X(PQnfields)                 \
	X(PQresultErrorField)        \
	X(PQresultStatus)            \
	X(PQsendQuery)               \
	X(PQsendQueryParams)         \
	X(PQsetErrorVerbosity)       \
	X(PQsetNoticeProcessor)      \
	X(PQsetSingleRowMode)        \
	X(PQsetnonblocking)          \
	X(PQsocket)                  \
	X(PQstatus)                  \
	X(PQtransactionStatus)       \
	X(PQunescapeBytea)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} client;

enum {
	CONNECT_MILLISECONDS = 10000,
	STATE_LEN = 5,
	BOOLEAN_TYPE = 16,
	BYTEA_TYPE = 17,
};

struct postgres_db {
	struct db base;
	PGconn *handle;
	unsigned read_timeout;
	bool fell_silent;
	bool has_savepoint;
	struct postgres_rows *streaming;
};

struct postgres_rows {
	struct db_stream stream;
	PGresult *first;   /* the row that came with the names, until it is read */
	PGresult *current; /* what the cells point into */
	struct arena row_arena;
};

/* Of an SQLSTATE, whose first two characters are its class. */
static enum status
status_of(const char *state, enum status otherwise)
{
	static const char *const passing[] = {"08", "40", "53", "55P03", "57"};

	if (text_starts(state, "28") || text_starts(state, "42501"))
		return E_DENIED;
	for (size_t i = 0; i < sizeof passing / sizeof *passing; i++)
		if (text_starts(state, passing[i]))
			return E_TRY_AGAIN;
	return otherwise;
}

static int
set_first_line(struct error *e, enum status status, const char *message)
{
	return error_set(e, status, "%.*s", (int)strcspn(message, "\n"), message);
}

/*
 * PQgetResult, but for a limited time, which libpq lacks. Past it the connection is cut, so that
 * libpq fails, now and later, as for a lost server.
 */
static PGresult *
await_result(struct postgres_db *db)
{
	while (client.PQisBusy(db->handle)) {
		struct pollfd wanted = {
		    .events = client.PQflush(db->handle) > 0 ? POLLIN | POLLOUT : POLLIN};

		wanted.fd = client.PQsocket(db->handle);
		/* To flush may also read. */
		if (wanted.fd < 0 || !client.PQisBusy(db->handle))
			break;
		if (poll(&wanted, 1, (int)db->read_timeout * 1000) == 0) {
			db->fell_silent = true;
			shutdown(wanted.fd, SHUT_RDWR);
		}
		if (!client.PQconsumeInput(db->handle))
			break;
	}
	return client.PQgetResult(db->handle);
}

static void
discard_results(struct postgres_db *db)
{
	for (PGresult *result; (result = await_result(db));)
		client.PQclear(result);
}

/* Takes what is left of the answer, so that the connection is ready for another statement. */
static void
drain(struct postgres_db *db)
{
	discard_results(db);
	db->streaming = NULL;
	if (db->has_savepoint && client.PQtransactionStatus(db->handle) == PQTRANS_INERROR &&
	    client.PQsendQuery(db->handle, "ROLLBACK TO snapshot"))
		discard_results(db);
}

/* Frees the result, which may be NULL. An error without a state is libpq's own: a lost server. */
static int
fail(struct postgres_db *db, PGresult *result, enum status otherwise, struct error *e)
{
	const char *state = client.PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *message = client.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

	if (db->fell_silent)
		db_url_fail_silent(db->read_timeout, e);
	else if (state && message)
		error_fill(e, status_of(state, otherwise), "%s", message);
	else
		set_first_line(e, E_TRY_AGAIN, client.PQerrorMessage(db->handle));
	client.PQclear(result);
	drain(db);
	return -1;
}

/* Returns 1 with a row, 0 with the result that ends the answer, or -1 with none. */
static int
receive(struct postgres_db *db, PGresult **result, enum status otherwise, struct error *e)
{
	*result = await_result(db);
	ExecStatusType status = client.PQresultStatus(*result);

	if (status == PGRES_SINGLE_TUPLE)
		return 1;
	if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) {
		drain(db);
		return 0;
	}
	fail(db, *result, otherwise, e);
	*result = NULL;
	return -1;
}

static struct cell
read_cell(struct arena *arena, const PGresult *row, int column)
{
	const char *text = client.PQgetvalue(row, 0, column);
	Oid type = client.PQftype(row, column);

	if (client.PQgetisnull(row, 0, column))
		return (struct cell){0};
	if (type == BOOLEAN_TYPE)
		return cell_of(*text == 't' ? "1" : "0");
	if (type != BYTEA_TYPE)
		return (struct cell){text, (size_t)client.PQgetlength(row, 0, column)};
	size_t len;
	unsigned char *bytes = client.PQunescapeBytea((const unsigned char *)text, &len);

	if (!bytes)
		mem_exhausted();
	text = arena_copy(arena, (const char *)bytes, len);
	client.PQfreemem(bytes);
	return (struct cell){text, len};
}

static int
fetch(struct db_stream *stream, struct cell *cells, struct error *e)
{
	struct postgres_rows *rows = (struct postgres_rows *)stream;
	int found = 1;

	client.PQclear(rows->current);
	arena_reset(&rows->row_arena);
	rows->current = rows->first;
	rows->first = NULL;
	if (!rows->current)
		found =
		    receive((struct postgres_db *)rows->stream.base.db, &rows->current, E_INPUT, e);
	for (size_t i = 0; found > 0 && i < rows->stream.base.width; i++)
		cells[i] = read_cell(&rows->row_arena, rows->current, (int)i);
	return found;
}

static int
send_statement(struct postgres_db *db, const struct statement *s, struct error *e)
{
	if (db->streaming && db_stream_spool(&db->streaming->stream, fetch, e) < 0)
		return -1;
	const char *rest = buf_text(&s->sql);
	struct arena arena = {0};
	struct buf sql = {0};
	strings values = {0};

	VEC_EACH(param, &s->params) {
		size_t len = strcspn(rest, "?");

		VEC_PUSH(&values,
		    param->text ? param->text : arena_printf(&arena, "%" PRId64, param->number));
		buf_printf(&sql, "%.*s$%zu", (int)len, rest, values.count);
		rest += len + 1;
	}
	buf_add_text(&sql, rest);
	bool is_sent = client.PQsendQueryParams(
	    db->handle, buf_text(&sql), (int)values.count, NULL, values.items, NULL, NULL, 0);

	VEC_FREE(&values);
	buf_free(&sql);
	arena_free(&arena);
	return is_sent ? 0 : fail(db, NULL, E_TRY_AGAIN, e);
}

static int
exec(struct db *base, const struct statement *s, struct error *e)
{
	struct postgres_db *db = (struct postgres_db *)base;
	PGresult *result;

	if (send_statement(db, s, e) < 0 || receive(db, &result, E_WRITE, e) < 0)
		return -1;
	client.PQclear(result);
	return 0;
}

static struct db_rows *
query(struct db *base, const struct statement *s, struct error *e)
{
	struct postgres_db *db = (struct postgres_db *)base;
	PGresult *result;

	if (send_statement(db, s, e) < 0)
		return NULL;
	client.PQsetSingleRowMode(db->handle);
	int found = receive(db, &result, E_INPUT, e);

	if (found < 0)
		return NULL;
	struct postgres_rows *rows = mem_alloc(sizeof *rows);
	size_t width = (size_t)client.PQnfields(result);

	db_stream_open(&rows->stream, base, width);
	for (size_t i = 0; i < width; i++)
		rows->stream.base.names[i] =
		    arena_strdup(&rows->stream.arena, client.PQfname(result, (int)i));
	if (found) {
		rows->first = result;
		db->streaming = rows;
	} else {
		client.PQclear(result);
	}
	return &rows->stream.base;
}

static int
next(struct db_rows *base, struct error *e)
{
	struct postgres_rows *rows = (struct postgres_rows *)base;

	if (((struct postgres_db *)base->db)->streaming == rows && !rows->stream.failure)
		return fetch(&rows->stream, base->cells, e);
	return db_stream_next(&rows->stream, e);
}

static void
finish(struct db_rows *base)
{
	struct postgres_rows *rows = (struct postgres_rows *)base;
	struct postgres_db *db = (struct postgres_db *)base->db;

	if (db->streaming == rows)
		drain(db);
	client.PQclear(rows->first);
	client.PQclear(rows->current);
	arena_free(&rows->row_arena);
	db_stream_close(&rows->stream);
	free(rows);
}

static void
close_db(struct db *base)
{
	struct postgres_db *db = (struct postgres_db *)base;

	client.PQfinish(db->handle);
	free(db);
}

static const struct db_driver driver = {exec, query, next, finish, close_db};

bool
db_is_postgres(const struct db *db)
{
	return db->driver == &driver;
}

/* Of two values for a key libpq takes the later, and it passes over NULL. */
static PGconn *
start_connection(const struct db_url *url)
{
	char port[sizeof "4294967295"];
	const char *const settings[][2] = {
	    {"host", url->socket ? url->socket : url->host},
	    {"port", url->port ? port : NULL},
	    {"user", url->user},
	    {"password", url->password},
	    {"dbname", url->database},
	    {"fallback_application_name", "metapipe"},
	    {"client_encoding", "UTF8"},
	};
	strings keys = {0};
	strings values = {0};

	snprintf(port, sizeof port, "%u", url->port);
	for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
		VEC_PUSH(&keys, settings[i][0]);
		VEC_PUSH(&values, settings[i][1]);
	}
	for (const struct db_url_parameter *p = url->parameters; p; p = p->next) {
		VEC_PUSH(&keys, p->key);
		VEC_PUSH(&values, p->value);
	}
	VEC_PUSH(&keys, NULL);
	VEC_PUSH(&values, NULL);
	PGconn *handle = client.PQconnectStartParams(keys.items, values.items, 0);

	VEC_FREE(&keys);
	VEC_FREE(&values);
	if (!handle)
		mem_exhausted();
	return handle;
}

/* The state of a refusal is only in the verbose message: `... FATAL:  28P01: password ...`. */
static int
fail_to_connect(PGconn *handle, struct error *e)
{
	const char *message = client.PQerrorMessage(handle);

	if (client.PQconnectionNeedsPassword(handle)) {
		error_fill(e, E_DENIED, "the server asks for a password");
		return error_hint(e, "give it in $PGPASSWORD or ~/.pgpass, or by \"password_env\"");
	}
	for (const char *at = message; (at = strstr(at, ":  ")); at++) {
		const char *state = at + strlen(":  ");

		if (strspn(state, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == STATE_LEN &&
		    text_starts(state + STATE_LEN, ": "))
			return set_first_line(
			    e, status_of(state, E_INPUT), state + STATE_LEN + strlen(": "));
	}
	return set_first_line(e, text_starts(message, "invalid ") ? E_USAGE : E_TRY_AGAIN, message);
}

static int
finish_connection(PGconn *handle, struct error *e)
{
	PostgresPollingStatusType step = client.PQstatus(handle) == CONNECTION_BAD
	    ? PGRES_POLLING_FAILED
	    : PGRES_POLLING_WRITING;

	while (step != PGRES_POLLING_OK) {
		if (step == PGRES_POLLING_FAILED)
			return fail_to_connect(handle, e);
		struct pollfd wanted = {.fd = client.PQsocket(handle),
		    .events = step == PGRES_POLLING_READING ? POLLIN : POLLOUT};
		int ready = poll(&wanted, 1, CONNECT_MILLISECONDS);

		if (ready > 0)
			step = client.PQconnectPoll(handle);
		else if (ready == 0 || errno != EINTR)
			return error_set(e, E_TRY_AGAIN, "the server does not answer");
	}
	client.PQsetnonblocking(handle, 1);
	return 0;
}

static void
ignore_notice(void *context, const char *message)
{
	(void)context;
	(void)message;
}

struct db *
db_open_postgres(const struct db_url *url, struct error *e)
{
	static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};

	if (library_load("libpq.so.5", names, &client, e) < 0)
		return NULL;
	struct postgres_db *db = mem_alloc(sizeof *db);

	db->base.driver = &driver;
	db->read_timeout = url->read_timeout ? url->read_timeout : DB_DEFAULT_READ_TIMEOUT;
	db->handle = start_connection(url);
	client.PQsetErrorVerbosity(db->handle, PQERRORS_VERBOSE);
	client.PQsetNoticeProcessor(db->handle, ignore_notice, NULL);
	if (finish_connection(db->handle, e) < 0 ||
	    db_exec(&db->base, e,
		"SELECT pg_catalog.set_config('TimeZone', 'UTC', false),"
		" pg_catalog.set_config('DateStyle', 'ISO', false)") < 0) {
		close_db(&db->base);
		return NULL;
	}
	return &db->base;
}

int
db_postgres_snapshot(struct db *db, struct error *e)
{
	if (db_exec(db, e, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") < 0 ||
	    db_exec(db, e, "SAVEPOINT snapshot") < 0)
		return -1;
	((struct postgres_db *)db)->has_savepoint = true;
	return 0;
}
