/* What a database server holds, as its catalog gives it, with shards under their logical names. */
#ifndef SOURCE_DATABASE_INVENTORY_H
#define SOURCE_DATABASE_INVENTORY_H

#include "io/db.h"
#include "source/census.h"
#include "source/sieve.h"

#define NO_FIGURE (-1)

struct column {
	const char *name;
	const char *type;
	const char *comment;
	int32_t position;
	uint8_t values; /* enum value_class */
	bool is_required;
	bool is_key;      /* part of the primary key */
	bool is_unstored; /* it is worked out from others, which may be sensitive, or cannot be read
			   */
};

/* A relation that a table's definition makes. Those that derive have the table as builder. */
struct link {
	const char *type;
	struct name src;
	struct name dst;
};

/* A text that is absent or empty is NULL. */
struct table {
	const char *database; /* these two as the server spells them */
	const char *name;
	const char *logical_name;
	const char *root;   /* of the logical table */
	struct table *next; /* the next shard of that */
	bool is_first;      /* no shard comes before it */
	bool is_shard;
	bool is_wanted; /* by this pull; of others, only the names need be read */

	const char *kind;
	const char *description;
	const char *owner;
	const char *format;
	const char *location;
	const char *source_id;
	struct json *parameters;
	int64_t created; /* these two in seconds, or 0 */
	int64_t modified;
	int64_t rows; /* these three may be NO_FIGURE */
	int64_t bytes;
	int64_t partitions;
	bool holds_rows; /* of its own, so that reading some is cheap and changes nothing */

	const char *definition; /* for the connector's own use: it may hold a login */
	const char *query;      /* of a view */
	const char *trouble;    /* why its columns or its query are missing */
	VEC(struct column) columns;
	VEC(struct link) links;
};

struct database {
	const char *name; /* the logical one */
	const char *real_name;
	const char *root;
	const char *description;
	const char *owner;
	bool has_own_tables;
	bool has_lent_tables; /* shards of a table of another database */
};

/* Set `request` and `out`, and leave the rest zero. */
struct inventory {
	const struct pull_request *request;
	struct batch_writer *out;
	const char *only; /* the one database that the location names, or NULL */

	VEC(struct database) databases;
	struct keyset database_names;
	VEC(struct table *) tables;
	struct keyset table_names;
	struct keyset roots;
	VEC(struct table *) last_shards; /* by the root's number */
	struct buf key;
	struct arena arena;
};

/* Copies a text, but gives NULL for an empty one. */
const char *inventory_keep(struct inventory *inv, const char *text);
/* These two give NULL, with a problem, for a name that no URN can hold. The first may move all. */
struct database *inventory_add_database(struct inventory *inv, const char *name);
struct table *inventory_add_table(struct inventory *inv, const char *database, const char *name);
/* These two give NULL for what the server has not listed. */
struct database *inventory_database(const struct inventory *inv, const char *name);
struct table *inventory_table(struct inventory *inv, const char *database, const char *name);
/* The root of the logical table of that name in this source, listed or not; or NULL. */
const char *inventory_root(struct inventory *inv, const char *database, const char *name);
/* Whether the root lies within the location and the patterns. */
bool inventory_admits(const struct inventory *inv, const char *root);
void inventory_free(struct inventory *inv);

/* Takes in one row of a query of the catalog. */
typedef void row_taker(struct inventory *inv, const struct db_rows *row);

/* Runs the statement, and frees it. */
int inventory_take(
    struct inventory *inv, struct db *db, struct statement *s, row_taker *take, struct error *e);
/* The same for SQL with no values. */
int inventory_take_text(
    struct inventory *inv, struct db *db, const char *sql, row_taker *take, struct error *e);
/*
 * The same for the wanted tables, if few are: the SQL ends within a WHERE clause, and the rest are
 * its columns that hold the names of the database and the table.
 */
int inventory_take_wanted(struct inventory *inv, struct db *db, const char *sql,
    const char *database_column, const char *table_column, row_taker *take, struct error *e);
/* The wanted table that the row's first two columns name, or NULL. */
struct table *inventory_table_of(struct inventory *inv, const struct db_rows *row);
/*
 * Takes a row of: database, table, column, type, comment, position, is required, is a key. Returns
 * the column, or NULL where inventory_table_of does.
 */
struct column *inventory_take_column(struct inventory *inv, const struct db_rows *row);
/* Takes a row of: database, table, column, and the same three of the key that it holds. */
void inventory_take_foreign_key(struct inventory *inv, const struct db_rows *row);

/* A number of the row's, or NO_FIGURE. */
int64_t figure_of(const char *text);
struct column *table_add_column(struct inventory *inv, struct table *t, const char *name,
    const char *type, const char *comment);
/* Does nothing for a NULL or empty value. */
void table_set_parameter(
    struct inventory *inv, struct table *t, const char *key, const char *value);
/* The roots may be NULL, for no link; and the columns, for one between the tables. */
void table_link(struct inventory *inv, struct table *t, const char *type, const char *src,
    const char *src_column, const char *dst, const char *dst_column);

#endif
