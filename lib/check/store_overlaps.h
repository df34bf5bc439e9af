/* Finds rows that hold at the same time as another of the same key, among tens of millions. */
#ifndef CHECK_STORE_OVERLAPS_H
#define CHECK_STORE_OVERLAPS_H

#include "store/store.h"

#define OVERLAP_HEAPS 256

struct row_span {
	uint64_t key; /* a hash */
	int64_t row;
	int32_t from;
	int32_t to;
};

/* All zeroes is empty. A sort takes as much room again as it sorts, so the rows lie in heaps. */
struct overlaps {
	VEC(struct row_span) heaps[OVERLAP_HEAPS];
};

void overlaps_add(struct overlaps *o, struct row_span span);
/* Lists each row that overlaps an earlier one, in order, and leaves `o` empty. */
void overlaps_find(struct overlaps *o, id_list *rows);

#endif
