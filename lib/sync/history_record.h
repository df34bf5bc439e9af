/* The records of a history, as metapipe-records(5) describes them. Every later release reads these.
 */
#ifndef SYNC_HISTORY_RECORD_H
#define SYNC_HISTORY_RECORD_H

#include "store/history_entry.h"

/* These write a whole record. */
void history_put_begin(struct buf *out, const struct history_head *head);
void history_put_entry(struct buf *out, const struct history_entry *entry);

int history_parse_begin(const struct json *record, struct history_head *head, struct error *e);
/*
 * Checks a record by itself, takes it apart, and works out its digest. Types that the dictionary
 * lacks pass, since the past may hold some that the user has dropped from it.
 */
int history_parse_entry(
    struct arena *arena, struct json *record, struct history_entry *entry, struct error *e);

/* For the two halves of this module. Both lists end with NULL. */
extern const char *const history_kind_names[];
/* The name of the entity's flag 1 << i. */
extern const char *const history_flag_names[];

#endif
