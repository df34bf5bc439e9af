/* The changes whose impact is asked for: those that can break a reader. All zeroes is none. */
#ifndef CHECK_PROPOSAL_H
#define CHECK_PROPOSAL_H

#include "query/resolve.h"
#include "sql/sql.h"

/* The gravest comes first. */
enum change_kind {
	CHANGE_DROPPED,
	CHANGE_RENAMED,
	CHANGE_COLUMN_DROPPED,
	CHANGE_COLUMN_RENAMED,
	CHANGE_COLUMN_NARROWED,
	CHANGE_COLUMN_ADDED,
	CHANGE_COLUMN_MOVED,
};

struct change {
	enum change_kind kind;
	int64_t entity;
	struct name name;   /* of the entity or the field, before the change */
	const char *detail; /* "from bigint to int", say, or NULL */
};

/* What the proposal itself does to a reader. */
enum fate_kind {
	FATE_NONE,
	FATE_DROPPED,
	FATE_REWRITTEN,  /* it has new SQL, with all of that SQL's lineage */
	FATE_UNRESOLVED, /* it has new SQL, which is not parsed or does not resolve */
};

struct fate {
	enum fate_kind kind;
	int64_t reader;
	const char *sql;          /* the value of the new aspect */
	const struct json *parse; /* likewise, if it is FATE_REWRITTEN */
};

/* A parsed edge that the proposal adds. */
struct new_read {
	int64_t reader;
	int64_t entity;
	const char *part;
};

struct proposal {
	VEC(struct change) changes;
	struct keyset readers;  /* ids */
	VEC(struct fate) fates; /* by the id's number */
	VEC(struct new_read) new_reads;
	struct keyset withdrawn; /* the rows of the relations that it deletes */
	bool is_partly_read;     /* so that it may change more than is known */
	struct arena arena;
};

/* `part` is "" for the entity itself. */
void proposal_add(struct proposal *p, enum change_kind kind, const struct entity *entity,
    const char *part, const char *detail);
/* The same for a column of a table, by the name that its schema gives it. */
void proposal_add_column(struct proposal *p, struct catalog *c, enum change_kind kind,
    const struct entity *table, const char *column, const char *detail);
/* Adds the change of a column's type, if some value of the old type does not fit the new one. */
void proposal_retype(struct proposal *p, struct catalog *c, const struct entity *table,
    const char *column, const char *from, const char *to);
/* Adds the differences between two values of a table's `schema`. */
void proposal_compare(struct proposal *p, struct catalog *c, const struct entity *table,
    const char *old_schema, const char *new_schema);
void proposal_set_fate(struct proposal *p, struct fate fate);
struct fate proposal_fate(const struct proposal *p, int64_t reader);
void proposal_free(struct proposal *p);

/* Each of these adds to a proposal. To drop a database or a source is to drop all that it holds. */
int proposal_drop(
    struct proposal *p, struct catalog *c, const struct targets *targets, struct error *e);

/*
 * Takes what meta-load takes. If a batch of it has been loaded already, the catalog is left at the
 * revision before that load, where the readers of what it dropped can still be seen.
 */
int proposal_read_records(struct proposal *p, struct catalog *c, const struct registry *registry,
    char *const *paths, struct error *e);

struct ddl_options {
	const struct registry *registry;
	enum sql_dialect dialect;
	const char *default_source; /* NULL: whichever has a table of that name */
	const char *default_db;
};

int proposal_read_ddl(struct proposal *p, struct catalog *c, const struct ddl_options *options,
    const char *path, struct error *e);

#endif
