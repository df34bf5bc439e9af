/*
 * The keys of the search index that some assets have. A key is the letter of a shape and a text. An
 * asset has it once, with the zone that weighs most. Whole names stand as text, because a page
 * cannot hash as the library does.
 */
#ifndef SITE_KEY_LISTS_H
#define SITE_KEY_LISTS_H

#include "search/terms.h"

/* Beside those of enum shape. */
#define KEY_COLUMN 'c' /* all the units of a column's name */
#define KEY_INSIDE 'i' /* the end of a word, a space, and that word; it lists no assets */

#define POSTING_ZONE_BITS 3

/* A key's or a slot's number, and below it a zone. */
typedef uint32_t posting;

/* All zeroes is empty. */
struct key_lists {
	struct keyset vocabulary;
	struct keyset keys;
	VEC(posting) by_slot;    /* of keys */
	VEC(uint32_t) slot_ends; /* in `by_slot` */

	/* For key_lists_add. */
	VEC(uint32_t) newest; /* by key: the end of its last in `by_slot`, or 0 */
	struct terms terms;
	struct buf key;
	struct buf lower;
};

/* Gives the document the next slot. */
void key_lists_add(struct key_lists *x, const struct document *d);
/* Gives the next slots to those of `more`. After that, `all` takes no single document. */
void key_lists_append(struct key_lists *all, const struct key_lists *more);
void key_lists_free(struct key_lists *x);

static inline enum zone
posting_zone(posting p)
{
	return (enum zone)(p % (1 << POSTING_ZONE_BITS));
}

#endif
