/* Counts a table's partitions within the engine, which is quicker than a scan of their facts. */
#ifndef STORE_PARTITION_COUNT_H
#define STORE_PARTITION_COUNT_H

#include "store/entities.h"

/*
 * Of those that have an aspect, and whose sort keys (model/partition.h) start with `prefix`, which
 * is empty or ends a value. Returns how many the reader may see, or -1 with e set.
 */
int64_t store_count_partitions(
    struct store *s, const struct entity *table, const char *prefix, struct error *e);
/* Appends, in order, those of the sorted tables that have or once had a partition with an aspect.
 */
int store_find_partitioned(struct store *s, const id_list *tables, id_list *found, struct error *e);

#endif
