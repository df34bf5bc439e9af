/* Reads and checks all of a history before a store is touched. */
#ifndef SYNC_HISTORY_INTAKE_H
#define SYNC_HISTORY_INTAKE_H

#include "model/record.h"
#include "store/history_census.h"
#include "sync/intake.h"

/* All zeroes is empty. */
struct history_intake {
	struct unit *unit; /* its place and its grants; NULL if the input is no history */
	struct history_census census;
	struct spool entries;
	size_t first_failure; /* in the spool */
	uint64_t hash;        /* of its lines */
	struct keyset unknown_types;
};

/* Reads the input to its end, from the `begin` of a history, for which the unit has been added. */
int history_intake_read(
    struct history_intake *h, struct intake *in, struct record_reader *records, struct error *e);
/* Returns 1 with an entry that is valid until the next call, 0 at the end, or -1 with e set. */
int history_intake_next(
    struct spool_reader *r, struct arena *arena, struct history_entry *entry, struct error *e);
void history_intake_free(struct history_intake *h);

#endif
