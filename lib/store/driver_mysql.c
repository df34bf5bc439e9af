/*
 * Each statement of a load commits by itself, since TiDB limits the size of a transaction. Readers
 * see none of them until the last one publishes the revision.
 */
#include <inttypes.h>

#include "base/keyset.h"
#include "base/text.h"
#include "io/db_mysql.h"
#include "store/driver.h"

static int
choose_database(struct store *s, const char *database, bool create, struct error *e)
{
	if (db_mysql_use(s->db, database, e) == 0)
		return 1;
	if (!s->db->no_database)
		return -1;
	if (!create)
		return 0;
	if (db_mysql_create(s->db, database, e) < 0 || db_mysql_use(s->db, database, e) < 0)
		return -1;
	return 1;
}

/* A lock serves the whole server, which may ignore the case of a database's name. */
static const char *
name_lock(struct arena *arena, const char *database)
{
	struct buf lower = {0};

	text_add_lower(&lower, database, strlen(database));
	/* The name may have only 64 characters. */
	uint64_t hash = hash_bytes(buf_text(&lower), lower.len);

	buf_free(&lower);
	return arena_printf(arena, "metapipe-%" PRIx64, hash);
}

static int
open_session(struct store *s, const struct db_url *url, bool create, struct error *e)
{
	s->db = db_open_mysql(url, e);
	/* A slow reader of our output must not make the server drop a result half sent. */
	if (!s->db ||
	    db_exec(s->db, e,
		"SET sql_mode = 'STRICT_ALL_TABLES', autocommit = 1, net_write_timeout = 86400") <
		0)
		return -1;
	return choose_database(s, url->database, create, e);
}

static int
connect_server(struct store *s, const char *address, bool create, struct error *e)
{
	struct db_url url;

	if (db_url_parse(&s->arena, address, "mysql", &url, e) < 0)
		return -1;
	if (!url.password)
		url.password = getenv("META_STORE_PASSWORD");
	s->shown = url.shown;
	s->lock_name = name_lock(&s->arena, url.database);
	return open_session(s, &url, create, e);
}

static int
reconnect(struct store *s, struct error *e)
{
	const struct db_url url = db_mysql_url(s->db);

	return open_session(s, &url, false, e);
}

static int
fail_locked(struct store *s, struct error *e)
{
	int64_t holder;

	if (db_query_int(s->db, &holder, e, "SELECT IS_USED_LOCK(%s)", s->lock_name) < 0)
		return -1;
	if (!holder)
		return error_set(e, E_TRY_AGAIN, "database is locked");
	return error_set(e, E_TRY_AGAIN, "database is locked by connection %jd", holder);
}

/* If a writer's machine dies, the server hears nothing, and would keep its lock for eight hours. */
static int
lock(struct store *s, struct error *e)
{
	int taken = db_mysql_lock(s->db, s->lock_name, s->wait, e);

	if (taken < 0)
		return -1;
	return taken ? db_exec(s->db, e, "SET wait_timeout = 600") : fail_locked(s, e);
}

/* What is not kept stays unpublished, and the next writer clears it away. */
static int
unlock(struct store *s, bool keep, struct error *e)
{
	struct error lost;

	db_mysql_await(s->db, &lost);
	/* This fails only with the connection, which frees the lock as well. */
	db_exec(
	    s->db, &lost, "SET wait_timeout = DEFAULT, @released = RELEASE_LOCK(%s)", s->lock_name);
	(void)keep;
	(void)e;
	return 0;
}

const struct store_driver store_driver_mysql = {
    .connect = connect_server,
    .reconnect = reconnect,
    .lock = lock,
    .unlock = unlock,
    .send = db_mysql_send,
    .await = db_mysql_await,
    .count_meta_tables = "SELECT count(*) FROM information_schema.tables"
			 " WHERE table_schema = DATABASE() AND table_name = 'mp_meta'",
    .types = {"BIGINT PRIMARY KEY", "BIGINT", "INT", "VARBINARY(255)", "VARBINARY(3000)",
	"VARBINARY(900)", "MEDIUMTEXT"},
    .table_options = " ENGINE = InnoDB ROW_FORMAT = DYNAMIC"
		     " DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin",
    .has_inline_indexes = true,
    .before_index = " FORCE INDEX (",
    .after_index = ")",
    .caseless_name = "LOWER(CONVERT(name USING utf8mb4)) COLLATE utf8mb4_bin",
    .on_conflict = "",
    .rows_per_insert = 5000,
};
