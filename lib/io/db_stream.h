/*
 * A result that a server streams. A connection carries one at a time, so before another statement
 * is sent the rest of the open result moves to a spool, and its reader goes on from there.
 */
#ifndef IO_DB_STREAM_H
#define IO_DB_STREAM_H

#include "io/db.h"

struct db_stream {
	struct db_rows base;
	struct arena arena;
	struct spool rest;
	struct spool_reader reader;
	struct error *failure; /* that cost it rows while they were spooled, or NULL */
};

/* Takes a row from the server. Returns 1, 0 at the end, or -1. */
typedef int db_stream_fetch(struct db_stream *s, struct cell *cells, struct error *e);

/* Makes room for a row and the columns' names, which the caller fills in. */
void db_stream_open(struct db_stream *s, struct db *db, size_t width);
/* Frees the connection for another statement. The current row stays valid. */
int db_stream_spool(struct db_stream *s, db_stream_fetch *fetch, struct error *e);
/* The next of the rows that were spooled, as db_next gives it. */
int db_stream_next(struct db_stream *s, struct error *e);
void db_stream_close(struct db_stream *s);

#endif
