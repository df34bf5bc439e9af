/*
 * The jobs that `same_as` joins, directly or through others: one job as a repository, a scheduler
 * and a feed of events each name it. Readers show them as their leader, which is the one that
 * points to no other, and of several such the first by name.
 */
#ifndef QUERY_TWINS_H
#define QUERY_TWINS_H

#include "query/catalog.h"

/* All zeroes is empty. */
struct twins {
	struct keyset ids; /* of the entities that have been looked at */
	VEC(struct twin {
		struct entity *entity; /* NULL if it has no twin */
		uint32_t next;         /* the twins form a ring */
		uint32_t leader;
		bool points;
	})
	of;
	const struct twins *outline; /* if set, twins_read takes them from it, and not the store */
};

/* Reads the twins of those entities that have not been looked at. */
int twins_read(struct twins *t, struct catalog *c, const id_list *jobs, struct error *e);
/* Reads those of every job, into an empty set. */
int twins_read_all(struct twins *t, struct catalog *c, struct error *e);
/* The same as an outline, which threads and catalogs of one revision may share. */
int twins_read_outline(struct twins *t, struct catalog *c, struct error *e);
/* NULL for an entity that has no twin, or has not been read. */
struct entity *twins_leader(const struct twins *t, int64_t job);
/* Appends the job's other names. */
void twins_list(const struct twins *t, int64_t job, entity_list *others);
void twins_free(struct twins *t);

#endif
