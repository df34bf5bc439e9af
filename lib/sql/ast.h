/* The trees of queries and statements. They keep only what bears on lineage. */
#ifndef SQL_AST_H
#define SQL_AST_H

#include "sql/expr.h"

/* Declares `item` as each node of a list that is linked by `next`. */
#define LIST_EACH(item, first)                                                    \
	for (__typeof__(*(first)) *item = (first); /* NOLINT(bugprone-macro-*) */ \
	     (item); (item) = (item)->next)

struct table_name {
	const struct word *catalog;
	const struct word *db;
	const struct word *table; /* NULL if there is no name at all */
	bool has_variable;
	uint32_t start;
	uint32_t end;
};

enum from_kind {
	FROM_TABLE,       /* table */
	FROM_QUERY,       /* query */
	FROM_GROUP,       /* (inner) */
	FROM_FUNCTION,    /* exprs: a call. Also a LATERAL VIEW. */
	FROM_UNNEST,      /* exprs: a call, of arrays */
	FROM_ARRAY_JOIN,  /* exprs: the arrays, with their aliases */
	FROM_WINDOW,      /* Flink's TUMBLE and its like: inner; exprs: the time column */
	FROM_PARTITIONED, /* Hive's exprs(ON inner PARTITION BY keys) */
	FROM_PIVOT,       /* inner PIVOT (exprs FOR keys IN (values)) */
	FROM_UNPIVOT,     /* inner UNPIVOT (exprs FOR keys IN (values)) */
	FROM_MATCH, /* inner MATCH_RECOGNIZE: PARTITION BY keys, MEASURES exprs, DEFINE values */
};

enum join_kind {
	JOIN_INNER, /* or left, or cross: a shared column is the left side's */
	JOIN_RIGHT,
	JOIN_FULL,
	JOIN_LEFT_SEMI, /* or anti: only the left side's columns remain */
	JOIN_RIGHT_SEMI,
};

/* One item of a FROM clause, and how it joins those before it. */
struct from {
	enum from_kind kind;
	struct from *next;
	uint32_t start;
	struct table_name table;
	struct sql_query *query;
	struct from *inner;
	struct expr *exprs;
	struct expr *keys;
	struct expr *values;
	bool is_lateral;
	bool has_ordinality;
	const struct word *offset; /* BigQuery's WITH OFFSET */
	bool keeps_all_rows;       /* ALL ROWS PER MATCH */
	const struct word *alias;
	struct expr *column_aliases;

	enum join_kind join;
	bool follows_comma;
	bool is_natural;
	struct expr *on;
	struct expr *using;
};

struct select {
	struct expr *items;
	bool is_transform; /* the items go to a script, which gives `outputs` */
	struct expr *outputs;
	struct from *from;
	bool shares_from;           /* with the other INSERTs of its statement */
	bool keeps_tables;          /* a SELECT * of a pipe, to which its next operator may add */
	struct from *lateral_views; /* of this INSERT alone */
	struct expr *filters;       /* WHERE and PREWHERE */
	struct expr *groups;        /* GROUP BY and DISTINCT ON */
	bool groups_by_all;
	struct expr *late_filters; /* HAVING and QUALIFY */
	struct expr *windows;      /* aliases of KW_OVER clauses */
};

struct cte {
	struct cte *next;
	const struct word *name;
	struct expr *columns;
	struct sql_query *query;
	bool is_recursive;
};

struct with {
	struct cte *ctes;
	struct expr *aliases; /* ClickHouse's WITH expression AS name */
};

enum query_kind {
	QUERY_SELECT,    /* select */
	QUERY_VALUES,    /* rows */
	QUERY_SET,       /* branches, of which there may be only one */
	QUERY_STATEMENT, /* statement: one that changes data, and may return rows */
};

struct sql_query {
	enum query_kind kind;
	uint32_t start;
	struct sql_query *next; /* the next branch */
	bool is_by_name;        /* as a branch: UNION BY NAME */
	bool is_excluded;       /* as a branch: it follows EXCEPT */
	struct with with;
	struct select *select;
	struct expr *rows;
	struct sql_query *branches;
	struct statement *statement;
	struct expr *order; /* ORDER, SORT, CLUSTER and DISTRIBUTE BY */
};

/* SET columns = value. There are several columns in SET (a, b) = (...). */
struct assignment {
	struct assignment *next;
	struct expr *columns;
	struct expr *value;
};

/* One target of an INSERT or a LOAD, or one WHEN of a MERGE. */
struct insert {
	struct insert *next;
	uint32_t start;
	struct table_name table; /* none for a directory or a file */
	const struct word *alias;
	const struct word *row_alias; /* MySQL's name for the new row */
	bool overwrites;
	bool is_by_name;
	struct expr *partition; /* names, and `name = value` */
	struct expr *columns;
	struct sql_query *query;
	struct assignment *assignments; /* also of ON DUPLICATE KEY and ON CONFLICT */
	struct expr *condition;
	bool copies_all;       /* UPDATE SET *, INSERT * */
	bool sees_only_source; /* WHEN NOT MATCHED */
};

struct column_def {
	struct column_def *next;
	const struct word *name;
	const char *type;
	const char *comment;
	bool is_computed; /* so that an INSERT gives it no value */
};

struct create {
	enum sql_declared_kind kind;
	bool is_temporary;
	bool is_recursive;
	bool if_not_exists;
	struct column_def *columns;
	struct column_def *keys; /* of partitions. Those without a type name a column. */
	const char *comment;
	const char *location;
	const char *lifecycle;
	const char *format;
	const char *connector;
	const char *topic;
	const char *servers;
	struct sql_remote remote;
	struct table_name like;
	struct table_name to; /* of a ClickHouse materialized view */
	struct sql_query *query;
	uint32_t query_start;
	uint32_t query_end;
};

enum alteration_kind {
	ALTER_ADD,
	ALTER_DROP,
	ALTER_CHANGE,
	ALTER_REPLACE, /* all columns */
	ALTER_RENAME,
	ALTER_SWAP,
	ALTER_COMMENT, /* on the table, or on its `column` */
};

struct alteration {
	struct alteration *next;
	enum alteration_kind kind;
	struct table_name table;
	struct table_name other;    /* ALTER_RENAME, ALTER_SWAP */
	const struct word *column;  /* the old name */
	struct column_def *columns; /* the new definitions */
	const char *comment;        /* ALTER_COMMENT */
	bool is_first;
	const struct word *after;
};

enum statement_kind {
	STATEMENT_NONE,          /* it has no bearing on lineage */
	STATEMENT_UNSUPPORTED,   /* it may have, but is not traced */
	STATEMENT_QUERY,         /* query */
	STATEMENT_INSERT,        /* inserts; from, if it comes first */
	STATEMENT_UPDATE,        /* from, whose first item is the target; assignments; where */
	STATEMENT_DELETE,        /* likewise; targets, if it names them apart */
	STATEMENT_MERGE,         /* from: target and source; where; inserts */
	STATEMENT_CREATE,        /* table, create */
	STATEMENT_ALTER,         /* alterations */
	STATEMENT_DROP,          /* targets */
	STATEMENT_DROP_DATABASE, /* targets: the last part of each is a database */
	STATEMENT_TRUNCATE,      /* targets */
	STATEMENT_USE,           /* table: its last part is the database */
	STATEMENT_USE_CATALOG,   /* table */
};

struct statement {
	enum statement_kind kind;
	uint32_t start;
	struct with with;
	struct table_name table;
	struct sql_query *query;
	struct insert *inserts;
	struct from *from;
	struct from *targets;
	bool if_exists;
	struct assignment *assignments;
	struct expr *where;
	struct expr *returning;
	struct create *create;
	struct alteration *alterations;
};

#endif
