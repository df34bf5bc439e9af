/* The store's tables, and the steps from each format to the next. */
#ifndef STORE_FORMAT_H
#define STORE_FORMAT_H

#include "store/store.h"

/* The condition of the index by type, which a query must repeat. Nearly all others are edges. */
#define RELATION_IS_RARE "type <> 'derives'"
/* Likewise of the index by identity, which finds renames. 32 is ENTITY_PRUNED. */
#define ENTITY_HAS_IDENTITY "identity <> 0 AND (flags & 32) = 0"

#define STORE_FORMAT 1

/* Brings a locked store from that format to STORE_FORMAT. An empty database has format 0. */
int format_migrate(struct store *s, int64_t format, struct error *e);
/* Removes the traces of every revision after the pinned one. */
int format_roll_back(struct store *s, struct error *e);

#endif
