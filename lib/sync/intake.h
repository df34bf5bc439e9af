/* Reads and checks all of the input before a store is touched. Facts wait in a spool. */
#ifndef SYNC_INTAKE_H
#define SYNC_INTAKE_H

#include "access/grants.h"
#include "io/spool.h"
#include "model/scope.h"

struct rename {
	const char *writer;
	const char *from; /* roots */
	const char *to;
};

struct unit_scope {
	struct scope scope;
	bool is_deletion; /* it stands for the record that deletes an entity */
	size_t position;  /* in the spool: a deletion also undoes what was written before it */
};

/* What becomes one revision: a batch, or a run of records outside any. */
struct unit {
	const char *place;  /* the file and line where it starts */
	struct json *begin; /* NULL outside a batch */
	struct json *end;
	const char *source; /* these three may be NULL */
	const char *id;
	const char *mode;
	int64_t started; /* or 0 */

	const struct spool *spool;
	size_t first_fact;
	size_t end_fact;
	struct keyset writers;
	VEC(struct unit_scope *) scopes;
	VEC(struct scope *) shields; /* `under` and `only` alone are set */
	VEC(struct rename) renames;
	VEC(struct fact) descriptions; /* of sources, by themselves */
	struct grants grants;
	strings grant_writers;     /* each has a `grants` record */
	strings problems;          /* whole records */
	const char *first_problem; /* its message */
};

/* All zeroes is empty. */
struct intake {
	const char *shown;              /* as in struct record_reader */
	struct history_intake *history; /* set it to take a history, and not refuse it */
	VEC(struct unit *) units;
	struct spool spool;
	struct arena arena;
};

/* `paths` ends with NULL, and none means standard input. Call intake_free in any case. */
int intake_read(
    struct intake *in, char *const *paths, const struct registry *registry, struct error *e);
/* For facts that a command makes itself: adds a unit, and adds a checked fact to the last one. */
struct unit *intake_add_unit(struct intake *in, const char *place);
int intake_add_fact(struct intake *in, struct fact *fact, struct error *e);
/* Checks a `grants` record, and adds it to the last unit. */
int intake_add_grants(struct intake *in, const struct json *record, struct error *e);
/* Adds a scope over all that the writer has. */
void intake_cover_all(struct intake *in, struct unit *unit, const char *writer);
/* After a failure: the batch that was being read, if it names its source, or NULL. */
const struct unit *intake_broken_batch(const struct intake *in);
void intake_free(struct intake *in);

/* Writes a fact as a unit's spool holds it. */
int spool_fact(struct spool *spool, struct fact *fact, struct error *e);
struct spool_reader unit_reader(const struct unit *unit);
/* Returns 1 with a fact that is valid until the next call, 0 at the end, or -1 with e set. */
int unit_read_fact(struct spool_reader *r, struct fact *fact, struct error *e);

#endif
