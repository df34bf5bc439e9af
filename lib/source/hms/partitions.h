/* Each partition as an entity of its own, for --partitions. */
#ifndef SOURCE_HMS_PARTITIONS_H
#define SOURCE_HMS_PARTITIONS_H

#include "source/hms/stored.h"

/*
 * Writes the partitions of the current table, and in a pull that is not full what takes away any
 * others. An incremental pull writes only what differs from the store.
 */
int hms_put_partitions(struct metastore *m, struct sieve *sieve, struct hms_stored *stored,
    struct batch_writer *out, struct name table, struct error *e);

#endif
