/* The order of security levels. */
#ifndef LINEAGE_PROPAGATE_LEVELS_H
#define LINEAGE_PROPAGATE_LEVELS_H

#include "base/keyset.h"
#include "io/json.h"
#include "model/batch.h"

/* All zeroes is the built-in order: numbers, L1 and the like, and the usual words. */
struct level_order {
	struct keyset names; /* a user's own, lowest first */
};

/* Takes names that commas part, lowest first. */
int level_order_parse(struct level_order *order, const char *list, struct error *e);
/* A greater rank is a higher level. One that the order lacks is INFINITY, to be on the safe side.
 */
double level_rank(const struct level_order *order, const struct json *level);
/* The rank of the level that is next to the lowest. */
double level_above_lowest(const struct level_order *order);
/* Whether a tag marks personal or secret data. */
bool level_tag_is_sensitive(const char *tag);
/* Writes the problem that a level, which is JSON, has no place in the order. */
void level_put_unknown(struct batch_writer *b, const char *level, const char *urn);
void level_order_free(struct level_order *order);

#endif
