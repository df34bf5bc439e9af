/*
 * The relations that one entity's configuration gives it, with what it takes to name their ends:
 * the registry's addresses, the store's schemas and the SQL tracer.
 */
#ifndef SOURCE_SCHEDULER_WIRING_H
#define SOURCE_SCHEDULER_WIRING_H

#include "lineage/schemas.h"
#include "source/resolver.h"
#include "source/scheduler/loose.h"

/* Where SQL runs. */
struct endpoint {
	const char *source;
	const char *database; /* of tables that are named without one */
	enum sql_dialect dialect;
};

struct wire {
	const char *type;
	struct name src;
	struct name dst;
	struct name builder;   /* may have no root */
	bool is_indirect;      /* it gives way to a direct link with the same ends */
	const char *transform; /* this and the next may be NULL */
	const char *expression;
	double confidence; /* 0 is certain */
};

struct snag {
	const char *code;
	const char *message;
	bool shields; /* lineage is missing, so what the store has must stay */
};

/* It must not move once open. */
struct wiring {
	struct pull_request request; /* with the catalog's store */
	struct store *lender;
	struct catalog catalog;
	struct schemas schemas;
	struct resolver resolver;
	struct sql_tracer *tracer;

	/* Of the entity at hand. */
	struct name entity;
	const char *place; /* starts the message of each fault; may be NULL */
	VEC(struct wire) links;
	struct keyset ends;
	VEC(struct snag) faults;
	struct arena arena;
	struct buf scratch;
};

/* The connector must be one that `reads_store`. Call wiring_close even after a failure. */
int wiring_open(struct wiring *w, const struct pull_request *request, struct batch_writer *out,
    struct error *e);
/* Forgets the entity at hand, and all that is in the arena. */
void wiring_reset(struct wiring *w);
void wiring_close(struct wiring *w);

/* Says that the entity cannot be read in full, or that something lesser is in doubt. */
void wiring_trouble(struct wiring *w, const char *format, ...) ERROR_FORMAT(2);
void wiring_doubt(struct wiring *w, const char *code, const char *format, ...) ERROR_FORMAT(3);

/* These drop a link that has an end without a root, or that is there already. */
void wiring_add(struct wiring *w, struct wire link);
void wiring_relate(struct wiring *w, const char *type, struct name src, struct name dst);
/* The same with the entity as the builder. */
void wiring_build(struct wiring *w, const char *type, struct name src, struct name dst);
/* Appends the fields of a link's record. */
void wire_put(struct buf *record, const struct wire *link);

/* A table's column, in the schema's spelling if it has one. No root for what is not a table. */
struct name wiring_field(struct wiring *w, struct name table, const char *column);
/* The stored columns of a table; none if they are unknown. */
struct sql_schema wiring_columns(struct wiring *w, struct name table);
/* The place of a column, whatever its letter case, or the count if there is none. */
size_t columns_find(struct sql_schema columns, const char *name);

/* wiring_sql.c */

/* The dialect nearest to that of a kind of database, as a URL's scheme would spell it. */
enum sql_dialect dialect_of_system(const char *system);
/* Reads a URL or a JDBC URL. False, with trouble, if it is none. The texts are in the arena. */
bool wiring_endpoint(struct wiring *w, const char *url, struct endpoint *endpoint);
/* Traces SQL with the store's schemas, and notes no fault. Valid until the next trace. */
const struct sql_lineage *wiring_trace(
    struct wiring *w, const struct endpoint *at, const char *text, struct sql_schema result);
/* The catalog's name for a table of a trace. No root for a query's result. */
struct name wiring_traced(
    struct wiring *w, const struct endpoint *at, const struct sql_table *table);
/* A table of the endpoint's database. No root if no URN can hold its name. */
struct name wiring_named(struct wiring *w, const struct endpoint *at, const char *table);
/* The table that SQL would mean by the text. No root, with trouble, if it names none. */
struct name wiring_table(struct wiring *w, const struct endpoint *at, const char *text);

/* What takes the rows of a query. */
struct sink {
	struct name name;          /* may have no root */
	struct sql_schema columns; /* by position; none if they are unknown */
};

/* Links all that the SQL reads to what it writes, and to the sink if it is a query. */
void wiring_flow(struct wiring *w, const struct endpoint *at, const char *text, struct sink sink,
    const char *what);

#endif
