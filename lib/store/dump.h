/* Reads all that a store holds and has held, unscreened. */
#ifndef STORE_DUMP_H
#define STORE_DUMP_H

#include "store/history_entry.h"

/*
 * Pins the newest revision in a snapshot that lasts until the store is closed, since a prune, a
 * grant and a failure change the store without making a revision.
 */
int dump_pin(struct store *s, struct history_head *head, struct error *e);

/* The entry is valid during the call. */
typedef void dump_visitor(void *context, const struct history_entry *entry);

int dump_visit(struct store *s, dump_visitor *visit, void *context, struct error *e);

#endif
