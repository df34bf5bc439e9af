#ifndef IO_DB_SQLITE_H
#define IO_DB_SQLITE_H

#include "io/db.h"

/* Opens a file, which `create` allows to be new. Returns NULL with e set. */
struct db *db_open_sqlite(const char *path, bool create, struct error *e);
/* Opens another program's file, and never writes it. */
struct db *db_open_sqlite_read_only(const char *path, struct error *e);
/* Opens a file to read on a full disk: the index of its log is kept in memory if need be. */
struct db *db_open_sqlite_without_room(const char *path, struct error *e);
/* Opens a private database that spills to $TMPDIR and is gone once closed. */
struct db *db_open_scratch(struct error *e);
/* Sets how long a statement waits for another process's lock. */
void db_sqlite_wait(struct db *db, long seconds);

#endif
