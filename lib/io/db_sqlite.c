#include "io/db_sqlite.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sqlite3.h>

#include "base/text.h"
#include "io/temporary.h"

enum {
	KEPT_STATEMENTS = 8,
	IDLE_QUERIES = 64,
	DEFAULT_WAIT = 30,
};

struct sqlite_db {
	struct db base;
	sqlite3 *handle;
	bool is_scratch;
	/* Bulk writes repeat a few statements, which are prepared only once. */
	sqlite3_stmt *kept[KEPT_STATEMENTS];
	size_t next_kept;
	/* So do searches. A query is here only while no rows of it are open. */
	sqlite3_stmt *idle[IDLE_QUERIES];
	size_t next_idle;
};

struct sqlite_rows {
	struct db_rows base;
	sqlite3_stmt *statement;
	bool done; /* another step would start the query again */
};

static enum status
status_of(int code)
{
	switch (code) {
	case SQLITE_BUSY:
	case SQLITE_LOCKED:
	case SQLITE_NOMEM:
	case SQLITE_PROTOCOL:
		return E_TRY_AGAIN;
	case SQLITE_PERM:
		return E_DENIED;
	case SQLITE_FULL:
	case SQLITE_IOERR:
	case SQLITE_READONLY:
	case SQLITE_CANTOPEN:
		return E_WRITE;
	default:
		return E_INPUT;
	}
}

/* SQLite chooses the folder, and has more of them to try than $TMPDIR. */
static int
fail_for_temporary_room(struct sqlite_db *db, struct error *e)
{
	char *sample = NULL;

	sqlite3_file_control(db->handle, NULL, SQLITE_FCNTL_TEMPFILENAME, &sample);
	temporary_fail_in(dirname(sample), strerror(ENOSPC), "write", e);
	sqlite3_free(sample);
	return -1;
}

static int
fail(struct sqlite_db *db, struct error *e)
{
	int code = sqlite3_errcode(db->handle);
	int cause = sqlite3_system_errno(db->handle);
	const char *message = sqlite3_errmsg(db->handle);

	if (code == SQLITE_FULL && db->is_scratch)
		return fail_for_temporary_room(db, e);
	/* SQLite has no code of its own for these. */
	db->base.exists_already = code == SQLITE_ERROR &&
	    (strstr(message, " already exists") || text_starts(message, "duplicate column name"));
	if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
		return error_set(e, status_of(code), "%s: %s", message, strerror(cause));
	return error_set(e, status_of(code), "%s", message);
}

static sqlite3_stmt *
prepare(struct sqlite_db *db, const struct statement *s, struct error *e)
{
	sqlite3_stmt *prepared = NULL;

	if (sqlite3_prepare_v2(db->handle, buf_text(&s->sql), -1, &prepared, NULL) != SQLITE_OK)
		fail(db, e);
	return prepared;
}

static sqlite3_stmt *
prepare_once(struct sqlite_db *db, const struct statement *s, struct error *e)
{
	for (size_t i = 0; i < KEPT_STATEMENTS; i++)
		if (db->kept[i] && text_equal(sqlite3_sql(db->kept[i]), buf_text(&s->sql)))
			return db->kept[i];
	sqlite3_stmt **slot = &db->kept[db->next_kept++ % KEPT_STATEMENTS];

	sqlite3_finalize(*slot);
	*slot = prepare(db, s, e);
	return *slot;
}

static sqlite3_stmt *
take_query(struct sqlite_db *db, const struct statement *s, struct error *e)
{
	for (size_t i = 0; i < IDLE_QUERIES; i++) {
		sqlite3_stmt *prepared = db->idle[i];

		if (prepared && text_equal(sqlite3_sql(prepared), buf_text(&s->sql))) {
			db->idle[i] = NULL;
			return prepared;
		}
	}
	return prepare(db, s, e);
}

/* One with no parameters is seldom repeated, and may be a PRAGMA, which runs as it is prepared. */
static void
give_back_query(struct sqlite_db *db, sqlite3_stmt *prepared)
{
	size_t slot = 0;

	if (sqlite3_bind_parameter_count(prepared) == 0) {
		sqlite3_finalize(prepared);
		return;
	}
	sqlite3_reset(prepared);
	sqlite3_clear_bindings(prepared);
	while (slot < IDLE_QUERIES && db->idle[slot])
		slot++;
	if (slot == IDLE_QUERIES)
		slot = db->next_idle++ % IDLE_QUERIES;
	sqlite3_finalize(db->idle[slot]);
	db->idle[slot] = prepared;
}

static int
bind(sqlite3_stmt *prepared, const struct statement *s, sqlite3_destructor_type ownership)
{
	int code = SQLITE_OK;

	for (size_t i = 0; i < s->params.count && code == SQLITE_OK; i++) {
		const struct db_param *p = &s->params.items[i];

		if (p->text)
			code = sqlite3_bind_text(
			    prepared, (int)i + 1, p->text, (int)p->number, ownership);
		else
			code = sqlite3_bind_int64(prepared, (int)i + 1, p->number);
	}
	return code;
}

static int
exec(struct db *base, const struct statement *s, struct error *e)
{
	struct sqlite_db *db = (struct sqlite_db *)base;
	sqlite3_stmt *prepared = prepare_once(db, s, e);

	if (!prepared)
		return -1;
	int code = bind(prepared, s, SQLITE_STATIC);

	while (code == SQLITE_OK || code == SQLITE_ROW)
		code = sqlite3_step(prepared);
	int result = code == SQLITE_DONE ? 0 : fail(db, e);

	sqlite3_reset(prepared);
	return result;
}

static struct db_rows *
query(struct db *base, const struct statement *s, struct error *e)
{
	struct sqlite_db *db = (struct sqlite_db *)base;
	sqlite3_stmt *prepared = take_query(db, s, e);

	if (!prepared)
		return NULL;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant */
	if (bind(prepared, s, SQLITE_TRANSIENT) != SQLITE_OK) {
		fail(db, e);
		sqlite3_finalize(prepared);
		return NULL;
	}
	struct sqlite_rows *rows = mem_alloc(sizeof *rows);
	size_t width = (size_t)sqlite3_column_count(prepared);

	rows->statement = prepared;
	rows->base.db = base;
	rows->base.width = width;
	rows->base.names = mem_alloc(width * sizeof *rows->base.names);
	rows->base.cells = mem_alloc(width * sizeof *rows->base.cells);
	return &rows->base;
}

/* A raw integer has no text, and its value in place of the length. */
static struct cell
read_cell(sqlite3_value *value, const struct db_rows *rows)
{
	if (rows->raw_ints && sqlite3_value_type(value) == SQLITE_INTEGER)
		return (struct cell){NULL, (size_t)sqlite3_value_int64(value)};
	const char *text = (const char *)sqlite3_value_text(value);

	return (struct cell){text, (size_t)sqlite3_value_bytes(value)};
}

static int
next(struct db_rows *base, struct error *e)
{
	struct sqlite_rows *rows = (struct sqlite_rows *)base;
	int code = rows->done ? SQLITE_DONE : sqlite3_step(rows->statement);

	rows->done = code != SQLITE_ROW;
	/* A query writes only to sort. */
	if (code == SQLITE_FULL)
		return fail_for_temporary_room((struct sqlite_db *)base->db, e);
	if (rows->done)
		return code == SQLITE_DONE ? 0 : fail((struct sqlite_db *)base->db, e);
	for (size_t i = 0; i < base->width; i++) {
		if (!base->names[i])
			base->names[i] = sqlite3_column_name(rows->statement, (int)i);
		base->cells[i] = read_cell(sqlite3_column_value(rows->statement, (int)i), base);
	}
	return 1;
}

static void
finish(struct db_rows *base)
{
	give_back_query((struct sqlite_db *)base->db, ((struct sqlite_rows *)base)->statement);
	free(base->names);
	free(base->cells);
	free(base);
}

static void
close_db(struct db *base)
{
	struct sqlite_db *db = (struct sqlite_db *)base;

	for (size_t i = 0; i < KEPT_STATEMENTS; i++)
		sqlite3_finalize(db->kept[i]);
	for (size_t i = 0; i < IDLE_QUERIES; i++)
		sqlite3_finalize(db->idle[i]);
	sqlite3_close_v2(db->handle);
	free(db);
}

static const struct db_driver driver = {exec, query, next, finish, close_db};

struct db *
db_open_sqlite(const char *path, bool create, struct error *e)
{
	struct sqlite_db *db = mem_alloc(sizeof *db);
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
	int keep_log_files = 1;

	/* Counting memory takes a lock for each allocation. Once SQLite is in use, this is ignored.
	 */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	db->base.driver = &driver;
	if (sqlite3_open_v2(path, &db->handle, flags, NULL) != SQLITE_OK) {
		fail(db, e);
		close_db(&db->base);
		return NULL;
	}
	db_sqlite_wait(&db->base, DEFAULT_WAIT);
	/* A user who may not write the folder can read only if the -wal and -shm files are there.
	 */
	sqlite3_file_control(db->handle, NULL, SQLITE_FCNTL_PERSIST_WAL, &keep_log_files);
	return &db->base;
}

static struct db *
open_to_read(const char *name, int flags, struct error *e)
{
	struct sqlite_db *db = mem_alloc(sizeof *db);

	flags |= SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX;
	db->base.driver = &driver;
	if (sqlite3_open_v2(name, &db->handle, flags, NULL) != SQLITE_OK) {
		fail(db, e);
		e->status = E_INPUT;
		close_db(&db->base);
		return NULL;
	}
	db_sqlite_wait(&db->base, DEFAULT_WAIT);
	return &db->base;
}

struct db *
db_open_sqlite_read_only(const char *path, struct error *e)
{
	return open_to_read(path, 0, e);
}

struct db *
db_open_sqlite_without_room(const char *path, struct error *e)
{
	struct buf uri = {0};

	buf_add_text(&uri, "file:");
	for (; *path; path++)
		buf_printf(&uri, "%%%02x", (unsigned char)*path);
	buf_add_text(&uri, "?readonly_shm=1");
	struct db *db = open_to_read(buf_text(&uri), SQLITE_OPEN_URI, e);

	buf_free(&uri);
	return db;
}

struct db *
db_open_scratch(struct error *e)
{
	struct db *db = db_open_sqlite("", true, e);

	if (db)
		((struct sqlite_db *)db)->is_scratch = true;
	return db;
}

void
db_sqlite_wait(struct db *db, long seconds)
{
	int milliseconds = seconds < INT_MAX / 1000 ? (int)seconds * 1000 : INT_MAX;

	sqlite3_busy_timeout(((struct sqlite_db *)db)->handle, milliseconds);
}
