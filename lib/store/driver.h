/* All that differs between a SQLite store and one on MySQL, MariaDB or TiDB. */
#ifndef STORE_DRIVER_H
#define STORE_DRIVER_H

#include "store/store.h"

enum column_type {
	COLUMN_KEY, /* an integer primary key */
	COLUMN_INT,
	COLUMN_SMALL, /* an integer of 32 bits */
	COLUMN_WORD,  /* up to 255 bytes, compared as bytes */
	COLUMN_NAME,  /* up to URN_MAX_NAME bytes, compared as bytes */
	COLUMN_BRIEF, /* up to BRIEF_MAX bytes, compared as bytes */
	COLUMN_TEXT,
	COLUMN_TYPES,
};

struct store_driver {
	/* Sets s->db and s->shown. Returns 1, 0 if there is no such database, or -1. */
	int (*connect)(struct store *s, const char *place, bool create, struct error *e);
	/* On a server: the same again, in the place of s->db, which is not closed. */
	int (*reconnect)(struct store *s, struct error *e);
	int (*lock)(struct store *s, struct error *e);
	int (*unlock)(struct store *s, bool keep, struct error *e);
	/* If these are set, one starts a write, and the other or the next statement tells how it
	 * went. */
	int (*send)(struct db *db, const struct statement *statement, struct error *e);
	int (*await)(struct db *db, struct error *e);

	const char *count_meta_tables; /* a query: 1 if the table mp_meta exists, else 0 */
	const char *types[COLUMN_TYPES];
	const char *table_options;
	bool has_inline_indexes; /* CREATE TABLE makes them too, which is far quicker on a server */
	/* These two surround the name of an index that a query must use. */
	const char *before_index;
	const char *after_index;
	/* `name`, in a form in which LIKE ignores the case of ASCII letters. */
	const char *caseless_name;
	const char *on_conflict; /* follows INSERT and UPDATE */
	size_t rows_per_insert;
};

extern const struct store_driver store_driver_sqlite;
extern const struct store_driver store_driver_mysql;

#endif
