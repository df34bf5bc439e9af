/* Chooses the tables that a pull reads, within the snapshot that it will read them in. */
#ifndef SOURCE_HMS_CHOICE_H
#define SOURCE_HMS_CHOICE_H

#include "source/hms/stored.h"

/*
 * Sets what the open sieve wants, narrows the metastore's reading to that where it pays, tells
 * `stored` which tables are coming, and writes the offset that follows this snapshot.
 */
int hms_choose(struct metastore *m, struct sieve *sieve, struct hms_stored *stored,
    struct buf *offset, struct error *e);

#endif
