/* The columns whose security level is lower than that of data which flows into them. */
#ifndef LINEAGE_DOWNGRADES_H
#define LINEAGE_DOWNGRADES_H

#include "lineage/propagate_levels.h"
#include "query/sample.h"

struct downgrade {
	struct subject column;
	const char *level;  /* its own, else its table's, else its database's; as JSON */
	const char *origin; /* the URN of the column that the higher level comes from */
	const char *origin_level;
};

/* All zeroes is empty. The entities last until catalog_forget. */
struct downgrades {
	VEC(struct downgrade) all; /* by name */
	VEC(struct unknown_level {
		const char *level;
		const char *urn;
	})
	unknown; /* each level once: those that were compared, and have no place in the order */
	struct arena arena;
};

/*
 * A level flows from a column that has one, and from a sensitive column, which takes its table's
 * and is at least above the lowest. A column with no level at all is no downgrade.
 */
int downgrades_find(
    struct downgrades *d, struct catalog *c, const struct level_order *levels, struct error *e);
void downgrades_free(struct downgrades *d);

#endif
