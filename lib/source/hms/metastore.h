/* Reads a metastore's database: one snapshot, and the same few queries whatever its size. */
#ifndef SOURCE_HMS_METASTORE_H
#define SOURCE_HMS_METASTORE_H

#include "io/db.h"
#include "source/hms/table.h"

/* The queries whose rows are merged into tables. Each is ordered by its first column, TBL_ID. */
enum metastore_stream {
	STREAM_TABLES,
	STREAM_PARAMETERS,
	STREAM_SERDE_PARAMETERS,
	STREAM_COLUMNS,
	STREAM_PARTITION_KEYS,
	STREAM_BUCKET_COLUMNS,
	STREAM_SORT_COLUMNS,
	STREAM_COLUMN_STATS, /* these two only with `reads_column_stats` */
	STREAM_PARTITION_COLUMN_STATS,
	STREAM_COUNT,
};

struct metastore_cursor {
	struct db_rows *rows;
	bool has_row; /* that no table has taken yet */
};

/* Set the first three, with `db` in a snapshot, and leave the rest zero. */
struct metastore {
	struct db *db;
	bool reads_column_stats;
	bool lists_partitions;
	struct arena arena;
	VEC(struct hms_database) databases;    /* by id */
	VEC(struct hms_partitions) partitions; /* by table id */
	struct buf chosen;                     /* the test of a TBL_ID; empty for all */
	struct metastore_cursor cursors[STREAM_COUNT];
	struct metastore_cursor partition_rows; /* with `lists_partitions` */
	struct hms_table table;                 /* the current one */
	struct arena table_arena;               /* lasts as long as it */
};

/* Reads the databases. */
int metastore_begin(struct metastore *m, struct error *e);
/* Lets the reading leave out any table but these. */
void metastore_narrow(struct metastore *m, const int64_t *ids, size_t count);
/*
 * Runs every other query and ends the snapshot, so that a slow reader of the pull holds nothing
 * open on the server. The rows of tables wait in spools.
 */
int metastore_read(struct metastore *m, bool sum_partitions, struct error *e);
/* Moves to the next table. Returns 1, 0 after the last, or -1 with e set. */
int metastore_next(struct metastore *m, struct error *e);
/* These move `partition_rows` within the current table. They return 1, 0 past its last, or -1. */
int metastore_first_partition_row(struct metastore *m, struct error *e);
int metastore_next_partition_row(struct metastore *m, struct error *e);
/* NULL if there is none of that id. */
struct hms_database *metastore_database(const struct metastore *m, int64_t id);
/* Of any table that is being read. */
int64_t metastore_count_partitions(const struct metastore *m, int64_t table_id);
/* Closes `db` too. */
void metastore_close(struct metastore *m);

#endif
