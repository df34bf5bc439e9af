/*
 * One piece of a store's history, in terms that no table dictates: it has no row id, and nothing
 * that can be worked out again. sync/history_record.h spells it.
 */
#ifndef STORE_HISTORY_ENTRY_H
#define STORE_HISTORY_ENTRY_H

#include "store/loads.h"

/* A history has them in this order, and those of one kind in the order in which they were made. */
enum history_kind {
	HISTORY_ENTITY,
	HISTORY_ASPECT,
	HISTORY_RELATION,
	HISTORY_SCOPE,
	HISTORY_STAMP,
	HISTORY_LOAD,
	HISTORY_FAILURE,
	HISTORY_KINDS,
};

enum history_end {
	HISTORY_SUBJECT,
	HISTORY_DST,
	HISTORY_BUILDER,
	HISTORY_ANCHOR,
	HISTORY_ENDS,
};

struct history_head {
	int64_t revision; /* the last */
	int64_t horizon;
};

struct history_entry {
	enum history_kind kind;
	int64_t from;               /* the revision that made it; a failure has none */
	int64_t to;                 /* the one that closed it, or REVISION_OPEN */
	int64_t ends[HISTORY_ENDS]; /* entities, numbered from the oldest; 0 for none */
	struct fact fact;           /* its names have parts, and no roots */
	const char *text;           /* an entity's name, a scope's record or a stamp's writer */
	uint64_t hash;              /* an entity's identity, or a stamp */
	unsigned flags;             /* of an entity */
	struct load_entry load;     /* or a failure */
};

#endif
