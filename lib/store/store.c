#include "store/store.h"

#include "base/path.h"
#include "base/progress.h"
#include "base/secret.h"
#include "io/db_sqlite.h"
#include "store/access.h"
#include "store/driver.h"
#include "store/format.h"

/* The row of mp_meta. */
struct head {
	int64_t format;
	bool pending; /* a writer has begun a revision and not published it */
};

int
store_fail(const struct store *s, struct error *e)
{
	return s->shown ? error_wrap(e, "store %s", s->shown) : error_wrap(e, "store");
}

int
store_exec(struct store *s, const struct statement *statement, struct error *e)
{
	return db_exec_statement(s->db, statement, e) < 0 ? store_fail(s, e) : 0;
}

struct db_rows *
store_query(struct store *s, const struct statement *statement, struct error *e)
{
	struct db_rows *rows = db_query_statement(s->db, statement, e);

	if (rows)
		rows->raw_ints = true;
	else
		store_fail(s, e);
	return rows;
}

int
store_next(struct store *s, struct db_rows *rows, struct error *e)
{
	if (!rows)
		return -1;
	int found = db_next(rows, e);

	return found < 0 ? store_fail(s, e) : found;
}

void
store_add_from(
    const struct store *s, struct statement *statement, const char *table, const char *index)
{
	buf_printf(&statement->sql, " FROM %s", table);
	if (index)
		buf_printf(&statement->sql, "%s%s%s", s->driver->before_index, index,
		    s->driver->after_index);
}

void
store_add_holds(const struct store *s, struct statement *statement)
{
	statement_add(statement, " rev_from <= %jd AND rev_to > %jd", s->revision, s->revision);
}

void
store_add_prefix(
    struct statement *statement, const char *column, const char *prefix, const char *after)
{
	struct buf end = {0};

	buf_printf(&statement->sql, " AND %s", column);
	statement_add(statement, " > %s", after ? after : prefix);
	if (!prefix[0])
		return;
	buf_add_text(&end, prefix);
	end.data[end.len - 1]++;
	buf_printf(&statement->sql, " AND %s", column);
	statement_add(statement, " < %s", buf_text(&end));
	buf_free(&end);
}

static int
compare_ids(const void *a, const void *b)
{
	int64_t left = *(const int64_t *)a;
	int64_t right = *(const int64_t *)b;

	return (left > right) - (left < right);
}

void
id_list_sort(id_list *ids)
{
	VEC_SORT_DISTINCT(ids, compare_ids);
}

static bool
is_full_run(const id_list *ids, size_t first)
{
	if (ids->count - first < STORE_MOST_IDS)
		return false;
	for (size_t i = first + 1; i < first + STORE_MOST_IDS; i++)
		if (ids->items[i] != ids->items[i - 1] + 1)
			return false;
	return true;
}

void
store_add_ids(struct statement *statement, const id_list *ids, size_t *next)
{
	if (is_full_run(ids, *next)) {
		*next += STORE_MOST_IDS;
		statement_add(statement, " BETWEEN %jd AND %jd", ids->items[*next - STORE_MOST_IDS],
		    ids->items[*next - 1]);
		return;
	}
	statement_add(statement, " IN (%jd", ids->items[(*next)++]);
	/* The last is repeated up to a power of two, so that few statements need preparing. */
	for (size_t i = 1; i < STORE_MOST_IDS && (*next < ids->count || i & (i - 1)); i++) {
		*next += *next < ids->count;
		statement_add(statement, ",%jd", ids->items[*next - 1]);
	}
	statement_add(statement, ")");
}

int
store_query_ids(struct store *s, const struct statement *statement, id_list *ids, struct error *e)
{
	struct db_rows *rows = store_query(s, statement, e);
	int found;

	while ((found = store_next(s, rows, e)) > 0)
		VEC_PUSH(ids, db_int(rows, 0));
	db_finish(rows);
	return found;
}

static int64_t
named_int(const struct db_rows *rows, const char *name)
{
	const char *text = db_named(rows, name);

	return text ? strtoll(text, NULL, 10) : 0;
}

static int
read_meta_row(struct store *s, struct head *head, struct error *e)
{
	struct db_rows *rows = db_query(s->db, e, "SELECT * FROM mp_meta");
	int found = rows ? db_next(rows, e) : -1;

	if (found > 0) {
		*head = (struct head){named_int(rows, "format"), named_int(rows, "pending") != 0};
		s->revision = named_int(rows, "revision");
		s->horizon = named_int(rows, "horizon");
		s->has_twins = named_int(rows, "has_twins") != 0;
		s->checks_grants = named_int(rows, "checks_grants") != 0;
		s->last_row = named_int(rows, "last_row");
		s->restored = named_int(rows, "restored");
	}
	db_finish(rows);
	return found < 0 ? store_fail(s, e) : 0;
}

/* Pins the newest published revision. */
static int
read_head(struct store *s, struct head *head, struct error *e)
{
	struct statement count = {0};

	*head = (struct head){0};
	buf_add_text(&count.sql, s->driver->count_meta_tables);
	struct db_rows *rows = store_query(s, &count, e);
	int found = store_next(s, rows, e);
	bool has_meta = found > 0 && db_int(rows, 0) > 0;

	db_finish(rows);
	statement_free(&count);
	if (found < 0 || (has_meta && read_meta_row(s, head, e) < 0))
		return -1;
	if (head->format >= 0 && head->format <= STORE_FORMAT)
		return 0;
	error_fill(e, E_INPUT, "it has format %jd, and metapipe %s reads formats up to %d",
	    head->format, METAPIPE_VERSION, STORE_FORMAT);
	error_add_hint(e, "a newer release wrote it: upgrade metapipe");
	return store_fail(s, e);
}

static int
prepare_to_write(struct store *s, struct error *e)
{
	struct head head;

	if (read_head(s, &head, e) < 0 || format_migrate(s, head.format, e) < 0)
		return -1;
	/* They may have changed while it waited for the lock. */
	if (s->checks_grants && store_read_rights(s, e) < 0)
		return -1;
	if (head.format == 0 && !s->is_missing)
		notice("made the store %s", s->shown);
	return head.pending ? format_roll_back(s, e) : 0;
}

static int
lock(struct store *s, struct error *e)
{
	progress_wait("the store's lock");
	int result = s->driver->lock(s, e);

	progress_wait(NULL);
	if (result < 0) {
		if (e->status == E_TRY_AGAIN)
			error_add_hint(
			    e, "another load may be running; --wait sets how long to wait");
		return store_fail(s, e);
	}
	s->is_locked = true;
	return prepare_to_write(s, e) < 0 ? store_unlock(s, -1, e) : 0;
}

static int
check_may_write(const struct store *s, struct error *e)
{
	if (s->as)
		return error_set(e, E_DENIED, "--as is only for reading");
	if (s->rights && !(s->rights->anywhere & PRIVILEGES_WRITE) &&
	    !rights_can_pass_on(s->rights))
		return store_deny(s, "change anything", "INSERT, UPDATE or DELETE", e);
	return 0;
}

int
store_lock(struct store *s, struct error *e)
{
	s->late = NULL;
	return check_may_write(s, e) < 0 ? -1 : lock(s, e);
}

int
store_unlock(struct store *s, int result, struct error *e)
{
	struct error ignored;

	s->is_locked = false;
	if (result >= 0 && s->driver->unlock(s, true, e) == 0)
		return result;
	if (result >= 0)
		store_fail(s, e);
	s->driver->unlock(s, false, &ignored);
	return -1;
}

static int
migrate(struct store *s, struct error *e)
{
	return lock(s, e) < 0 ? -1 : store_unlock(s, 0, e);
}

int
store_open_scratch(struct store *s, struct error *e)
{
	db_close(s->db);
	s->driver = &store_driver_sqlite;
	s->shown = "in a temporary file";
	s->path = NULL;
	s->is_missing = true;
	s->late = NULL;
	s->db = db_open_scratch(e);
	return s->db ? migrate(s, e) : store_fail(s, e);
}

/* SQLite wants a little room even to read. If this fails too, the first error stands. */
static int
connect_without_room(struct store *s)
{
	struct error ignored;

	db_close(s->db);
	s->db = db_open_sqlite_without_room(s->path, &ignored);
	return s->db && db_exec(s->db, &ignored, "PRAGMA schema_version") == 0 ? 1 : -1;
}

/* A mistyped URL must not become a file with the password in its name. */
static int
check_path(const char *place, struct error *e)
{
	struct buf masked = {0};

	secret_mask(&masked, place, strlen(place));
	bool has_login = strstr(buf_text(&masked), ":***@");

	buf_free(&masked);
	if (!has_login || strstr(place, "://"))
		return 0;
	error_fill(e, E_USAGE, "the store has a login, but is no URL");
	return error_hint(e, "write it as mysql://USER@HOST:PORT/DATABASE");
}

/* Returns 1, 0 if there is no such database, or -1. */
static int
connect_to(struct store *s, const struct settings *settings, enum store_mode mode, struct error *e)
{
	const char *place = settings->store;
	bool create = mode == STORE_WRITE;

	if (!place)
		return error_set(e, E_USAGE, "no store is named: use --store or $META_STORE");
	if (check_path(place, e) < 0)
		return -1;
	if (create && settings->store_is_default && path_make_folders(place, e) < 0)
		return -1;
	s->driver = strstr(place, "://") ? &store_driver_mysql : &store_driver_sqlite;
	int found = s->driver->connect(s, place, create, e);

	if (found < 0 && s->path && e->status == E_WRITE && !create && mode != STORE_AMEND)
		found = connect_without_room(s);
	return found < 0 ? store_fail(s, e) : found;
}

int
store_open(struct store *s, const struct settings *settings, enum store_mode mode, struct error *e)
{
	struct head head = {0};

	progress_offer_stage("working", PROGRESS_ROWS_READ);
	s->tenant = settings->tenant;
	s->as = settings->as;
	if (mode != STORE_WRITE && mode != STORE_AMEND)
		s->wait = STORE_DEFAULT_WAIT;
	if (s->as && mode == STORE_WRITE)
		return check_may_write(s, e);
	int found = connect_to(s, settings, mode, e);

	if (found < 0 || (found > 0 && read_head(s, &head, e) < 0))
		return -1;
	if (head.format == 0 && mode == STORE_READ_OR_EMPTY)
		return store_open_scratch(s, e);
	if (head.format == 0 && mode != STORE_WRITE) {
		error_fill(e, E_INPUT, "there is no store at %s", s->shown);
		return error_hint(e, "meta-load makes one; --store or $META_STORE names another");
	}
	if ((head.format < STORE_FORMAT && migrate(s, e) < 0) || store_read_rights(s, e) < 0)
		return -1;
	if (mode == STORE_READ || mode == STORE_READ_OR_EMPTY)
		s->late = settings->late;
	return mode == STORE_AMEND ? store_need_administrator(s, "amend the store", e) : 0;
}

int
store_limit_cache(struct store *s, int kibibytes, struct error *e)
{
	struct statement pragma = {0};

	buf_printf(&pragma.sql, "PRAGMA cache_size = -%d", kibibytes);
	int result = s->path && db_exec_statement(s->db, &pragma, e) < 0 ? store_fail(s, e) : 0;

	statement_free(&pragma);
	return result;
}

int
store_expect_one_pass(struct store *s, struct error *e)
{
	return store_limit_cache(s, 2048, e);
}

int
store_check_spared(struct store *s, struct error *e)
{
	if (db_query_int(s->db, &s->horizon, e, "SELECT horizon FROM mp_meta") < 0)
		return store_fail(s, e);
	if (s->horizon <= s->revision)
		return 0;
	error_fill(e, E_TRY_AGAIN, "load %jd was pruned while it was being read", s->revision);
	return store_fail(s, e);
}

void
store_close(struct store *s)
{
	struct error e;

	/* A connection that breaks only now has cost the reader nothing. */
	if (s->late && store_check_spared(s, &e) < 0 && s->horizon > s->revision)
		*s->late = e;
	db_close(s->db);
	store_forget_rights(s);
	arena_free(&s->arena);
	*s = (struct store){0};
}
