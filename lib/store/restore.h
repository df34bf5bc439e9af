/*
 * Writes a history into a locked store that has no revision. All of its rows lie beyond revision 0,
 * so nobody sees them until the last step, and the next writer clears away those of a dead one.
 */
#ifndef STORE_RESTORE_H
#define STORE_RESTORE_H

#include "store/history_census.h"

struct restore {
	struct revision revision;
	struct history_census *census;
	struct statement failures;
	size_t failure_count;
	int64_t loaded; /* the time of the newest load */
};

/* The census is finished. Call restore_free in any case. */
int restore_begin(
    struct restore *r, struct store *s, struct history_census *census, struct error *e);
/* Takes the entries that the census took, in order; failures within store_begin_together. */
int restore_add(struct restore *r, const struct history_entry *entry, struct error *e);
/* Call it within store_begin_together. `hash` stands for the history, and is never 0. */
int restore_publish(struct restore *r, int64_t hash, struct error *e);
void restore_free(struct restore *r);

#endif
