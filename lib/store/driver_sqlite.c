/* A load is one transaction. With a write-ahead log, it and readers do not wait for each other. */
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "io/db_sqlite.h"
#include "store/driver.h"

static int
connect_file(struct store *s, const char *path, bool create, struct error *e)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	s->shown = path;
	if (!exists && !create && errno == ENOENT)
		return 0;
	if (exists && S_ISDIR(status.st_mode))
		return error_set(e, E_INPUT, "it is a folder, and a store is a file");
	/* SQLite gives ":memory:" and "file:..." other meanings. */
	s->path = path[0] == '/' ? path : arena_printf(&s->arena, "./%s", path);
	s->db = db_open_sqlite(s->path, create, e);
	if (!s->db)
		return -1;
	db_sqlite_wait(s->db, s->wait);
	return db_exec(s->db, e, "PRAGMA cache_size = -98304") < 0 ? -1 : 1;
}

/* When two first loads meet, SQLite fails one of these at once, without waiting. */
static int
use_log(struct store *s, struct error *e)
{
	const struct timespec pause = {.tv_nsec = 20000000};
	time_t deadline = time(NULL) + s->wait;

	while (db_exec(s->db, e, "PRAGMA journal_mode = WAL") < 0) {
		if (e->status != E_TRY_AGAIN || time(NULL) >= deadline)
			return -1;
		nanosleep(&pause, NULL);
	}
	return db_exec(s->db, e, "PRAGMA journal_size_limit = 0");
}

static int
lock(struct store *s, struct error *e)
{
	if (s->path && use_log(s, e) < 0)
		return -1;
	return db_exec(s->db, e, "BEGIN IMMEDIATE");
}

static int
unlock(struct store *s, bool keep, struct error *e)
{
	return keep ? db_exec(s->db, e, "COMMIT") : db_exec(s->db, e, "ROLLBACK");
}

const struct store_driver store_driver_sqlite = {
    .connect = connect_file,
    .lock = lock,
    .unlock = unlock,
    .count_meta_tables = "SELECT count(*) FROM sqlite_master WHERE name = 'mp_meta'",
    .types = {"INTEGER PRIMARY KEY", "INTEGER", "INTEGER", "TEXT", "TEXT", "TEXT", "TEXT"},
    .table_options = "",
    .before_index = " INDEXED BY ",
    .after_index = "",
    .caseless_name = "name",
    /* A failure rolls the whole load back, so no statement needs a journal of its own. */
    .on_conflict = " OR FAIL",
    .rows_per_insert = 40,
};
