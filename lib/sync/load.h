/* Applies input to a store: each unit as one revision, or not at all. */
#ifndef SYNC_LOAD_H
#define SYNC_LOAD_H

#include "io/output.h"
#include "store/loads.h"
#include "sync/plan.h"

struct load {
	struct store *store;
	const struct registry *registry;
	bool dry_run;
	bool force;
	bool is_quiet;
	double max_delete; /* in percent: see guard_hold */

	/* The totals of the units so far. */
	size_t units;
	size_t repeated; /* batches that had been loaded before */
	int64_t revision;
	struct counts counts;
};

/*
 * Stops at the first unit that fails. Those before it stay loaded. The caller may hold the store's
 * lock, which the first unit then takes over and ends.
 */
int load_all(struct load *load, const struct intake *in, struct error *e);
/* Puts a batch that was not loaded in the log of its source, if it names one. */
void load_note_failure(const struct load *load, const struct unit *unit, const struct error *why);
void load_write_summary(const struct load *load, struct output *out);
/* Ends the summary of a change. If that cannot be written, it says that the change stands. */
void load_close_summary(struct output *out, bool dry_run);
/* Fails if the unit is a diff that was made against other stamps. */
int load_check_base(const struct unit *unit, const struct stamps *stamps, struct error *e);

/* A writer's stamp, as `base` in a diff's `begin` spells it. */
struct stamp_text {
	char text[17];
};

struct stamp_text stamp_spell(uint64_t stamp);

#endif
