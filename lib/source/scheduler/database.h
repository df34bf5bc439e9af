/* A snapshot of another program's database, read with SQL that holds nobody's text. */
#ifndef SOURCE_SCHEDULER_DATABASE_H
#define SOURCE_SCHEDULER_DATABASE_H

#include "base/keyset.h"
#include "source/connector.h"

/* All zeroes can be closed. */
struct database {
	struct db *db;
	const char *shown;
	struct arena arena; /* holds the rows of every lookup */
};

/* The location is a server's URL, or a SQLite file as a path or as SQLAlchemy's sqlite:///PATH. */
int database_open(struct database *d, const struct pull_request *request, struct error *e);
void database_close(struct database *d);

/* Returns 1 if the table is there and has the column, 0 if not, or -1 with e set. */
int database_has(struct database *d, const char *table, const char *column, struct error *e);

typedef int row_step(void *context, const struct db_rows *row, struct error *e);

/* Stops at the first step that returns -1. */
int database_each(
    struct database *d, const char *sql, row_step *step, void *context, struct error *e);

/* Rows, as objects of texts without their NULLs, by their first column. All zeroes is empty. */
struct lookup {
	struct keyset keys;
	VEC(struct json *) groups; /* an array of rows for each key */
};

int database_look_up(struct database *d, const char *sql, struct lookup *lookup, struct error *e);
void lookup_add(struct lookup *lookup, struct arena *arena, const char *key, struct json *row);
/* The array of the rows that have the key, or the first of them. NULL if none has, or it is NULL.
 */
struct json *lookup_all(const struct lookup *lookup, const char *key);
struct json *lookup_one(const struct lookup *lookup, const char *key);
void lookup_free(struct lookup *lookup);

/* A column that holds JSON. NULL if it is NULL or empty; then e has no status, unless it is bad. */
struct json *column_parse(struct arena *arena, const char *text, struct error *e);
/* A time as a column gives it, or 0 if it is NULL or none. `zone` may be NULL for UTC. */
int64_t column_time(const char *text, const char *zone);

#endif
