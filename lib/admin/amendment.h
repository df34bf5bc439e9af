/*
 * A revision that is made from the store's own facts, and not from input. It keeps entities' flags
 * and writers' stamps as a load would. In a dry run it takes no lock and writes nothing.
 */
#ifndef ADMIN_AMENDMENT_H
#define ADMIN_AMENDMENT_H

#include "io/output.h"
#include "query/catalog.h"
#include "store/coverage.h"
#include "store/loads.h"

/* An entity that may change. */
struct touched {
	struct entity *entity; /* NULL if it has not been touched */
	struct entity stored;
	bool may_vanish; /* it gives up its name if no fact is left that names it */
	bool is_described;
	bool is_named;
	bool is_mentioned; /* by a fact that keeps it alive */
};

/* Set the first four, and leave the rest zero. The catalog's store is open. */
struct amendment {
	struct catalog *catalog;
	const struct registry *registry;
	struct output *out;
	bool dry_run;

	struct coverage coverage;
	struct keyset writers;       /* whose stamps move on */
	VEC(struct touched) touched; /* by the entity's number */
	id_list closed[REVISION_TABLES];
	struct revision revision;
	int64_t published; /* its number, once it is */
	int64_t began;
	int64_t problems;
};

/* Call amendment_close even after a failure. It returns `result`, or -1. */
int amendment_open(struct amendment *a, struct error *e);
int amendment_close(struct amendment *a, int result, struct error *e);

/* Call it before changing an entity. The result is valid until the next call. */
struct touched *amendment_touch(struct amendment *a, struct entity *entity);
void amendment_remove(struct amendment *a, const struct stored_fact *stored);
int amendment_add(
    struct amendment *a, const struct fact *fact, const struct fact_ends *ends, struct error *e);
/* Writes what is waiting, so that queries see it. */
int amendment_flush(struct amendment *a, struct error *e);
/* Writes what becomes of the entities touched so far, and frees all. `coverage` must have been
 * read. */
int amendment_forget(struct amendment *a, struct error *e);
/* The entry needs only `mode` and `counts`. `coverage` must have been read. */
int amendment_publish(struct amendment *a, struct load_entry entry, struct error *e);
/* Call it once the amendment is closed. `counts` is a JSON object. */
void amendment_put_summary(const struct amendment *a, const char *command, const char *counts);

/* In a dry run, writes a change as meta-diff would. */
void amendment_show(struct amendment *a, const struct fact *fact, enum op op);
/* Reports what stays as it is. `fact` may be NULL. */
void amendment_put_problem(struct amendment *a, struct name about, const struct fact *fact,
    const char *code, const char *message);

typedef int fact_visitor(void *context, const struct stored_fact *stored, struct error *e);

/* Visits each fact of a scan, dormant ones too, and closes it. */
int facts_visit(struct fact_scan *scan, fact_visitor *visit, void *context, struct error *e);
/* Visits, once each, the facts that name any of the entities in any way. */
int facts_visit_naming(struct entities *entities, id_list *ids, bool with_values,
    fact_visitor *visit, void *context, struct error *e);

/* Whether a person or a curated file wrote it, so that no pull can bring it back. */
bool fact_is_curation(const struct sources *sources, const struct fact *fact);

#endif
