/*
 * Deletes rows for good. The horizon moves first, and only what lies before it goes, in short
 * transactions: so loads go on meanwhile, and a store is good wherever this is cut short.
 */
#ifndef STORE_ERASE_H
#define STORE_ERASE_H

#include "store/loads.h"

struct erasure {
	struct store *store; /* not locked */
	bool dry_run;        /* only counts */
	int64_t rows;        /* of history */
	int64_t entities;
	int64_t loads;
};

/* Makes that revision the first that can be read, unless a later one is already. */
int erase_history(struct erasure *x, int64_t horizon, struct error *e);
/* These two take a load at or before the horizon. */
/* Erases the entities that have been dead since then, and that no row names. */
int erase_dead(struct erasure *x, const struct load_entry *since, struct error *e);
/* Erases the log before it, but for what tells each source's state, and failures before `time`. */
int erase_log(struct erasure *x, const struct load_entry *first, int64_t time, struct error *e);
/* Gives a file's free pages back. A server uses them again by itself. */
int erase_compact(struct erasure *x, struct error *e);

#endif
