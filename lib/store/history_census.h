/*
 * A first pass over a history. It holds the entries to what readers of a store rely on, and counts
 * them, so that each can be given a row id in the range of its revision.
 */
#ifndef STORE_HISTORY_CENSUS_H
#define STORE_HISTORY_CENSUS_H

#include "store/history_entry.h"

/* Set `head`, and leave the rest zero. */
struct history_census {
	struct history_head head;
	int64_t facts;
	int64_t rows; /* the last id, once it is finished */

	enum history_kind kind; /* of the last entry */
	int64_t from;           /* likewise */
	int64_t readable_loads; /* from the horizon on */
	struct keyset revisions;
	id_list tallies; /* for each revision, its rows; once finished, the last id given */
	struct keyset numbers;
	VEC(struct life {
		int64_t id;
		int32_t first; /* the revision of its first version */
		int32_t since; /* and of the first with no gap after it */
		int32_t until;
		bool has_parts;
	})
	lives;                 /* for each of `numbers` */
	struct keyset keys;    /* a hash of each key among the entries of this kind */
	VEC(int32_t) key_ends; /* the revision to which each has been held */
	struct keyset writers; /* of facts */
	struct keyset stamped;
	struct buf key;
};

int history_census_take(
    struct history_census *c, const struct history_entry *entry, struct error *e);
/* Checks that nothing is missing, and gives the entities their ids. */
int history_census_finish(struct history_census *c, struct error *e);
/* Once finished, for the same entries in the same order: the id of the next one's row. */
int64_t history_census_next_row(struct history_census *c, const struct history_entry *entry);
int64_t history_census_entity_id(const struct history_census *c, int64_t number);
void history_census_free(struct history_census *c);

#endif
