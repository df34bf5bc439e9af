/*
 * The hashes of the partitions that the store has, by which an incremental pull leaves out what is
 * unchanged. The store may be far away, so those of the tables that come next are read together.
 */
#ifndef SOURCE_HMS_STORED_H
#define SOURCE_HMS_STORED_H

#include "source/hms/metastore.h"
#include "source/sieve.h"

struct stored_aspect {
	int64_t entity;
	const char *part;
	const char *label;
	uint64_t hash;
	bool is_kept; /* the source still has it */
};

/* All zeroes is empty. */
struct hms_stored {
	/* The stored tables that the pull will meet, in its order. Any other is read by itself. */
	VEC(struct coming_table {
		int64_t id; /* in the metastore */
		int64_t entity;
	})
	coming;
	size_t next;

	struct keyset entities;            /* whose partitions are at hand */
	VEC(struct stored_aspect) aspects; /* by entity, part and label */
	struct stored_aspect *first;       /* of the current table */
	size_t count;
	struct arena arena;
};

/* Sets `first` and `count` for the metastore's current table, which is that entity. */
int hms_stored_take(struct hms_stored *s, const struct metastore *m, struct sieve *sieve,
    int64_t entity, struct error *e);
/* Among those; NULL if the store lacks it. */
struct stored_aspect *hms_stored_find(
    const struct hms_stored *s, const char *part, const char *label);
void hms_stored_free(struct hms_stored *s);

#endif
