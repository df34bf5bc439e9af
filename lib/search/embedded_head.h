/* The head of the embedded engine's file, which says where each section ends. */
#ifndef SEARCH_EMBEDDED_HEAD_H
#define SEARCH_EMBEDDED_HEAD_H

#include "search/postings.h"
#include "store/history.h"

/* The cards come first, where they are aligned. */
enum {
	PLACE_CARDS,
	PLACE_LABELS,
	PLACE_VOCABULARY,
	PLACE_WRITERS,
	PLACE_BUCKETS,
	PLACES = PLACE_BUCKETS + POSTINGS_BUCKETS,
};

struct head {
	char magic[8];
	uint64_t version; /* which also tells another byte order */
	struct milestone milestone;
	struct place {
		uint64_t end; /* the next section starts there */
		uint64_t sum;
	} places[PLACES];
	uint64_t sum; /* of all above */
};

#endif
