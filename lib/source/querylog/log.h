/*
 * What the files of this connector share. count.c turns rows into counts. days.c writes these as
 * `logday` entities, in place of the stored ones of the same days. What was added and taken away
 * is each table's `change`, by which heat.c moves its `usage`: so a pull reads only the days that
 * it replaces, and a reader of heat none.
 */
#ifndef SOURCE_QUERYLOG_LOG_H
#define SOURCE_QUERYLOG_LOG_H

#include "lineage/schemas.h"
#include "model/when.h"
#include "source/connector.h"
#include "source/querylog/rows.h"
#include "source/querylog/tally.h"

struct used_table {
	const struct entity *entity;
	struct sql_schema schema;
	size_t last_row; /* the row that counted it last */

	struct heats change; /* as of the log's newest day */
	VEC(struct day_change {
		int32_t day;
		int64_t queries;
	})
	days;
};

struct count {
	int32_t day;
	uint32_t table; /* its number among the tables */
	uint32_t key;   /* of a tally, by its number among the keys */
	uint32_t queries;
};

struct logged_day {
	int32_t day;
	int64_t from; /* its first and last queries */
	int64_t to;
};

struct log {
	const struct pull_request *request;
	struct batch_writer *out;
	struct calendar calendar;
	enum sql_dialect dialect;
	const char *default_db;
	strings sources; /* in which a table may be */
	bool appends;

	struct catalog catalog;
	struct schemas schemas;
	struct log_rows rows;
	struct arena arena;

	struct keyset table_ids;
	VEC(struct used_table) tables;
	struct keyset keys;
	VEC(struct count) counts;
	struct keyset day_numbers;
	VEC(struct logged_day) days;
	int32_t newest_day; /* of this file and the store */
};

/* The number of the table, which is added if it is new. */
uint32_t log_table(struct log *log, const struct entity *entity);
/* Finds the entity that has the root as its name or had it last, or NULL. */
int log_look_up(struct log *log, const char *root, const struct entity **entity, struct error *e);

static inline bool
log_keeps(const struct log *log, int32_t day)
{
	return day > log->newest_day - USAGE_WINDOW;
}

/* The steps, in their order. */
int log_count(struct log *log, struct error *e);
int log_put_days(struct log *log, struct error *e);
int log_put_heat(struct log *log, struct error *e);

#endif
