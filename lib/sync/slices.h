/*
 * A plan holds every entity that its unit names, and a scheduler's backfill names millions of runs.
 * Where nothing else in a unit bears on its runs, they are planned a slice at a time, after the
 * rest and within the same revision. Each slice goes in the order of its names: a scheduler gives
 * runs by time, but they are read by job, and rows that lie together are read together.
 */
#ifndef SYNC_SLICES_H
#define SYNC_SLICES_H

#include "sync/plan.h"

struct slices {
	struct unit rest; /* all of the unit that is in no slice: plan this first */
	const struct registry *registry;
	struct spool *spools; /* of each slice, and then of the rest */
	size_t count;         /* 0 unless the unit is worth slicing */
	size_t next;
	struct unit slice;
};

/* The unit must outlast the slices. Call slices_free even after a failure. */
int slices_make(
    struct slices *s, const struct unit *unit, const struct registry *registry, struct error *e);
/*
 * Frees `part`, which starts as zeroes, makes it the plan of the next slice, and adds its counts to
 * those of the rest's plan. Returns 1, 0 at the end, or -1. Call plan_free on `part` in any case.
 */
int slices_plan_next(struct slices *s, struct plan *rest, struct plan *part, struct error *e);
void slices_free(struct slices *s);

#endif
