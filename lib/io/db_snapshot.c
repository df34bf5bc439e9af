#include "io/db_snapshot.h"

#include "io/db_mysql.h"
#include "io/db_postgres.h"

static int
begin_mysql(struct db *db, const char *database, struct error *e)
{
	if (db_mysql_use(db, database, e) < 0 || db_exec(db, e, "SET time_zone = '+00:00'") < 0 ||
	    db_exec(db, e, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ") < 0)
		return -1;
	return db_exec(db, e, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
}

struct db *
db_open_snapshot(struct arena *arena, const char *location, const char *password,
    struct db_url *url, struct error *e)
{
	bool is_postgres = db_url_has_scheme(location, "postgres");

	if (db_url_parse(arena, location, is_postgres ? "postgres" : "mysql", url, e) < 0)
		return NULL;
	if (!url->password)
		url->password = password;
	struct db *db = is_postgres ? db_open_postgres(url, e) : db_open_mysql(url, e);

	if (db &&
	    (is_postgres ? db_postgres_snapshot(db, e) : begin_mysql(db, url->database, e)) == 0)
		return db;
	db_close(db);
	error_add_place(e, "%s", url->shown);
	return NULL;
}
