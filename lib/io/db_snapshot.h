/* Reads another program's database, whether it keeps that in MySQL or in PostgreSQL. */
#ifndef IO_DB_SNAPSHOT_H
#define IO_DB_SNAPSHOT_H

#include "io/db.h"
#include "io/db_url.h"

/*
 * Connects to a mysql://, postgres:// or postgresql:// location, uses its database, and opens a
 * read-only snapshot with times in UTC; COMMIT or db_close ends it. The password, which may be
 * NULL, is for a location that has none. Fills `url`, whose `shown` later messages should name as
 * this one's do. Returns NULL with e set.
 */
struct db *db_open_snapshot(struct arena *arena, const char *location, const char *password,
    struct db_url *url, struct error *e);

#endif
