/*
 * Table and column lineage of a SQL script. metapipe-sql(7) gives the conventions.
 *
 *	struct sql_tracer *tracer = sql_tracer_new();
 *	const struct sql_lineage *lineage = sql_trace(tracer, &request);
 *
 * Names come back as the dialect folds them: in lower case, but for PostgreSQL's quoted names,
 * BigQuery's paths and all of ClickHouse's and Flink's. A column of a known table is spelt as its
 *schema spells it.
 */
#ifndef SQL_SQL_H
#define SQL_SQL_H

#include <stdbool.h>
#include <stddef.h>

#define SQL_MAX_SCRIPT (32 << 20) /* bytes, also once variables are replaced */
#define SQL_MAX_DEPTH 1000        /* levels of nesting */
#define SQL_MAX_COLUMNS 100000    /* of one query */
#define SQL_MAX_PROBLEMS 10000    /* that one script lists */
#define SQL_MAX_EXPRESSION 1000   /* bytes of an expression that an edge quotes */

enum sql_dialect {
	SQL_HIVE,
	SQL_SPARK,
	SQL_TRINO,
	SQL_FLINK,
	SQL_CLICKHOUSE,
	SQL_MYSQL,
	SQL_POSTGRES,
	SQL_SNOWFLAKE,
	SQL_BIGQUERY,
	SQL_DUCKDB,
};

/* In the order of the enum, and ending with NULL. */
extern const char *const sql_dialect_names[];
/* The same, as a flag's help lists its values. */
#define SQL_DIALECTS_HELP \
	"hive (the default), spark, trino, flink, clickhouse, mysql, postgres, snowflake, bigquery or duckdb"
/* Takes any letter case, and other names in use, such as "presto" and "postgresql". */
bool sql_dialect_find(const char *name, enum sql_dialect *dialect);

struct sql_name {
	const char *catalog; /* NULL unless the script names one */
	const char *db;
	const char *table;
};

struct sql_column {
	const char *name;
	const char *type;    /* as Hive spells it; NULL if unknown */
	const char *comment; /* may be NULL */
};

struct sql_schema {
	const struct sql_column *columns; /* with the partition keys last */
	size_t count;
	size_t key_count; /* how many of them are partition keys */
};

struct sql_variable {
	const char *name;
	const char *value;
};

struct sql_remote;

struct sql_request {
	const char *text; /* UTF-8 */
	size_t len;
	enum sql_dialect dialect;
	const char *default_db; /* NULL is "default" */
	const struct sql_variable *variables;
	size_t variable_count;

	/*
	 * Fills in a table's schema, or returns false if it is unknown. It is called once for each
	 * name that is read or written before the script declares it. The schema must stay valid
	 * for as long as the result is used. May be NULL.
	 */
	bool (*find_schema)(void *context, const struct sql_name *name, struct sql_schema *schema);
	/* The same for another system's table, whose columns the script does not list. */
	bool (*find_remote_schema)(
	    void *context, const struct sql_remote *remote, struct sql_schema *schema);
	void *context;

	/* If view.table is set, a bare query is the body of that view. */
	struct sql_name view;
	/* The view's own columns, by position. With none, the query names them. */
	struct sql_schema view_schema;
	bool view_goes_by_name; /* and not by position */
};

enum sql_table_kind {
	SQL_TABLE,  /* or a view */
	SQL_TOPIC,  /* of Kafka: name.table is the topic, or several as a;b, and name.db is NULL */
	SQL_RESULT, /* of a bare query: "?"."?", which is no output */
};

/* Where the rows of a connector's table really lie, as its options say. Any may be NULL. */
struct sql_remote {
	const char *connector;
	const char *url; /* may hold a login */
	const char *host;
	const char *port;
	const char *database;
	const char *schema;
	const char *table;
	const char *path; /* of files, in place of all but the connector */
};

/* One table is one object, so pointers can be compared. */
struct sql_table {
	enum sql_table_kind kind;
	struct sql_name name;
	const char *servers;             /* a topic's bootstrap servers, or NULL */
	const struct sql_remote *remote; /* NULL unless the script declares it so */
	bool is_input;
	bool is_output;
	bool is_temporary; /* an output only if the script does nothing else */
	bool has_schema;   /* from find_schema or from the script */
};

/* Direct kinds are ordered: a path has the last of those on it. */
enum sql_edge_kind {
	SQL_IDENTITY,
	SQL_TRANSFORMATION,
	SQL_AGGREGATION,
	SQL_FILTER,
	SQL_JOIN,
	SQL_GROUP,
	SQL_SORT,
	SQL_WINDOW,
};

/* "identity", "filter" and so on. */
const char *sql_edge_kind_name(enum sql_edge_kind kind);

/* No two direct edges have the same ends, and no two indirect ones the same ends and kind. */
struct sql_edge {
	const struct sql_table *from;
	const char *from_column;
	const struct sql_table *to;
	const char *to_column; /* NULL in an indirect edge */
	enum sql_edge_kind kind;
	const char
	    *expression; /* the last on the path that is more than a name; NULL if indirect */
	unsigned line;
	double confidence; /* 1 where schemas confirm the edge */
};

/* A table that a statement reads to write another, whether or not a column links them. */
struct sql_flow {
	const struct sql_table *from;
	const struct sql_table *to;
};

/* A column that the script names anywhere, even where it reaches no output. */
struct sql_read {
	const struct sql_table *table;
	const char *column;
};

/* All columns of `from` reach `to` through a `*`. */
struct sql_star {
	const struct sql_table *from;
	const struct sql_table *to;
	bool by_position; /* an INSERT or a UNION, which a new column of `from` would shift */
	unsigned line;
};

struct sql_partition_key {
	const char *name;
	const char
	    *value; /* without quotes, and with unbound variables as written; NULL if dynamic */
};

struct sql_partition {
	const struct sql_table *table;
	const struct sql_partition_key *keys;
	size_t key_count;
	unsigned line;
};

enum sql_declared_kind {
	SQL_DECLARED_TABLE,
	SQL_DECLARED_EXTERNAL_TABLE,
	SQL_DECLARED_VIEW,
	SQL_DECLARED_MATERIALIZED_VIEW,
};

/* A lasting table or view that the script creates, as it stands at the script's end. */
struct sql_declaration {
	const struct sql_table *table;
	enum sql_declared_kind kind;
	struct sql_schema schema;
	bool is_complete;    /* false if a `*` or LIKE of an unknown table hides columns */
	const char *comment; /* this and the next four may be NULL */
	const char *location;
	const char *lifecycle; /* days of retention, as they are spelt */
	const char *format;    /* after STORED AS, USING or ENGINE, in lower case */
	const char *view_text; /* the query alone */
	unsigned line;
};

enum sql_change_kind {
	SQL_DROP_TABLE,
	SQL_RENAME_TABLE,
	SQL_SWAP_TABLES,
	SQL_ADD_COLUMN,
	SQL_DROP_COLUMN,
	SQL_CHANGE_COLUMN, /* its name, its type or both */
	SQL_COMMENT,       /* on the table, or on its `column` */
	SQL_DROP_DATABASE, /* of table->name, only `catalog` and `db` count */
};

/* What an ALTER, DROP or RENAME does to a lasting table. A declaration shows its own columns. */
struct sql_change {
	enum sql_change_kind kind;
	const struct sql_table *table;
	const struct sql_table *new_table; /* SQL_RENAME_TABLE, SQL_SWAP_TABLES */
	const char *column;                /* the old name, or that of an added column */
	const char *new_column;            /* SQL_CHANGE_COLUMN; may equal `column` */
	const char *type;                  /* the new type, or NULL if none is given */
	const char *comment;               /* likewise */
	bool is_moved;       /* SQL_CHANGE_COLUMN: to another place among the others */
	bool is_optional;    /* a DROP with IF EXISTS */
	bool follows_create; /* the script has created the table, perhaps in an older one's place */
	unsigned line;
};

enum sql_problem_code {
	/* The statement was not read, so its lineage is missing. */
	SQL_SYNTAX,
	SQL_LIMIT,
	SQL_ENCODING,
	/* The statement was read, and what is certain of it is given. */
	SQL_UNBOUND_VARIABLE,
	SQL_UNKNOWN_TABLE,
	SQL_UNKNOWN_COLUMN,
	SQL_AMBIGUOUS_COLUMN,
	SQL_COLUMN_COUNT,
	SQL_UNSUPPORTED,
};

/* "syntax", "unknown_table" and so on. */
const char *sql_problem_name(enum sql_problem_code code);

struct sql_problem {
	enum sql_problem_code code;
	unsigned line;   /* from 1 */
	unsigned column; /* in characters, from 1 */
	const char *message;
};

#define SQL_LIST(type)                                                                         \
	struct {                                                                               \
		type const *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */ \
		size_t count;                                                                  \
	}

/* VEC_EACH walks these lists. */
struct sql_lineage {
	SQL_LIST(const struct sql_table *) inputs; /* these two are sorted by name */
	SQL_LIST(const struct sql_table *) outputs;
	SQL_LIST(struct sql_flow) flows;
	SQL_LIST(struct sql_edge) edges;
	SQL_LIST(struct sql_edge) indirect;
	SQL_LIST(struct sql_read) reads;
	SQL_LIST(struct sql_star) stars;
	SQL_LIST(struct sql_partition) partitions;
	SQL_LIST(struct sql_declaration) declarations;
	SQL_LIST(struct sql_change) changes;
	SQL_LIST(struct sql_problem) problems;
	size_t statement_count;
	size_t unread_count; /* problems that left a statement, or the whole script, unread */
};

/* Memory that is used again from one script to the next. Nothing else is remembered. */
struct sql_tracer;

struct sql_tracer *sql_tracer_new(void) __attribute__((returns_nonnull));
void sql_tracer_free(struct sql_tracer *tracer);
/* Never fails: see the problems. The result is valid until the tracer's next use. */
const struct sql_lineage *sql_trace(struct sql_tracer *tracer, const struct sql_request *request)
    __attribute__((returns_nonnull));

#endif
