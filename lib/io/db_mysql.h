#ifndef IO_DB_MYSQL_H
#define IO_DB_MYSQL_H

#include "io/db.h"
#include "io/db_url.h"

/*
 * Connects, in utf8mb4, and chooses no database yet. What the address leaves out comes from the
 * [client] and [metapipe] groups of MySQL's option files, and from $MYSQL_PWD. Returns NULL with
 * e set.
 */
struct db *db_open_mysql(const struct db_url *url, struct error *e);
/* The address that it was opened with. Its texts are still the caller's. */
struct db_url db_mysql_url(const struct db *db);
/* Takes a named lock within so many seconds. Returns 1, 0 if another holds it, or -1. */
int db_mysql_lock(struct db *db, const char *name, int64_t seconds, struct error *e);
/*
 * Sends a statement that gives no rows, and returns while the server works on it. If it fails, so
 * does the next statement, with its error and without being sent.
 */
int db_mysql_send(struct db *db, const struct statement *s, struct error *e);
/* Waits for such a statement, if there is one. */
int db_mysql_await(struct db *db, struct error *e);
int db_mysql_use(struct db *db, const char *database, struct error *e);
int db_mysql_create(struct db *db, const char *database, struct error *e);

#endif
