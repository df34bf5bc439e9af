/*
 * The tables that a repository declares. A view's or a CTAS's columns may rest on tables of other
 * files, so the files that declare anything are traced again until no table changes.
 */
#ifndef SOURCE_SQL_TABLES_H
#define SOURCE_SQL_TABLES_H

#include "source/sql/repository.h"

struct declared {
	const char *root;
	const struct unit *unit;   /* whose declaration counts; NULL if there is none */
	struct sql_declaration is; /* with the changes of other files */
	const char *name;
	const char *comment; /* that another file gives it, or NULL */
	bool is_used;        /* a job or a view reads or writes it */
	bool is_contested;   /* another file gives it other columns */
	uint64_t changed;    /* on the clock of `struct tables` */
	uint64_t hash;
	struct alteration *alterations; /* in the order of their files */
	struct alteration *last_alteration;
};

/* Set `repository`, and leave the rest zero. */
struct tables {
	struct repository *repository;
	struct keyset roots;
	VEC(struct declared *) all; /* by the root's number; those that are only named too */
	uint64_t clock;
	struct arena arena;
};

/* Traces every script, which also tells which are jobs. */
int tables_gather(struct tables *t, struct error *e);
/* Returns NULL unless a script declares that table. */
const struct declared *tables_find(const struct tables *t, const char *root);
/* Writes the databases, the tables, and the scope that lists them as far as it can. */
int tables_put(struct tables *t, struct batch_writer *out, struct error *e);
void tables_free(struct tables *t);

#endif
