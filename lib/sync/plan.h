/*
 * What a unit of input would change in a store. meta-diff prints a plan, and meta-load applies it,
 * so the two cannot disagree. Memory grows with the number of facts, not with their size.
 */
#ifndef SYNC_PLAN_H
#define SYNC_PLAN_H

#include "store/coverage.h"
#include "store/sources.h"
#include "sync/intake.h"

/* A root that the unit names. */
struct naming {
	bool is_written;       /* a fact that is written names it */
	bool is_own;           /* its source writes or deletes an aspect of it */
	bool is_described;     /* its source writes one */
	bool drops_properties; /* its source deletes those */
	uint64_t identity;
	uint64_t run_hash;     /* of the `run` aspect that is written, or 0 */
	struct entity *entity; /* NULL if the store has none and none is made, or it stays pruned */
};

/* What happens to an entity. The counts are of the facts that the unit writes. */
struct member {
	uint32_t mentions;
	uint32_t own_aspects;
	uint32_t definitions; /* `properties` and `sql`, by any writer */
	uint64_t identity;
	bool loses_fact;
	bool loses_aspect;
	bool keeps_own_aspect; /* these two are known only if it loses an aspect */
	bool keeps_definition;
	bool is_renamed;
	bool suppresses;
	const char *undefined_by;   /* a writer that removes a definition */
	struct entity *merged_into; /* it only stood in for a name that a rename has now taken */
};

/* The last record that the unit has for one fact. */
struct entry {
	uint64_t hash;
	int64_t old_row; /* of the fact that it replaces, or 0 */
	uint32_t ordinal;
	bool deletes;
	bool is_unchanged;
};

struct removal {
	int64_t row;
	uint32_t ends[3]; /* the subject, dst and builder: an entity's number plus one, or 0 */
	uint32_t anchor;  /* an entity's number */
	uint32_t writer;  /* its number in the unit */
	bool is_relation;
	bool is_definition;
};

struct counts {
	int64_t added;
	int64_t changed;
	int64_t renamed;
	int64_t deleted;
	int64_t unchanged;
	int64_t problems;
	int64_t held;
};

void counts_add(struct counts *total, const struct counts *counts);

struct plan {
	struct unit *unit;
	struct entities entities;
	struct sources sources;
	struct coverage coverage;
	struct scope_set scopes; /* each is that of a struct unit_scope */
	struct scope_set shields;
	struct scope_set deletions;

	struct keyset names;
	VEC(struct naming) namings; /* by the name's number */
	struct name_use *uses;
	VEC(struct member) members; /* by the entity's number */
	struct keyset keys;
	VEC(struct entry) entries; /* by the key's number */

	VEC(struct rename) renames;
	VEC(struct removal) removals; /* in the order of their rows */
	strings refusals;             /* why a rename cannot be made */
	struct counts counts;
	struct arena arena;
	struct buf scratch;
};

/* It fails if the unit bears on what is hidden. Call plan_free even after a failure. */
int plan_make(struct plan *p, struct unit *unit, struct store *store,
    const struct registry *registry, struct error *e);
void plan_free(struct plan *p);

/* Valid until the next call, since the entities that have been read may have grown. */
struct member *plan_member(struct plan *p, const struct entity *entity);
/* Whether the entity's source will decide alone whether it lives. */
bool plan_is_covered(struct plan *p, const struct entity *entity);
/* Whether its source will have an aspect on it. */
bool plan_is_described(struct plan *p, const struct entity *entity);

/* Whether the fact is a stand-in's, and the unit writes it again for the renamed entity. */
bool plan_is_rewritten(struct plan *p, const struct stored_fact *stored);
/* Replaces each end that is a stand-in with the entity that it joins, and says if there was one. */
bool plan_move_ends(struct plan *p, struct fact_ends *ends);

/* The unit's facts in turn. Set `plan`, and leave the rest zero. */
struct plan_reader {
	struct plan *plan;
	struct fact fact; /* with names as their sources spell them */
	struct fact_ends ends;
	const struct entry *entry;
	uint32_t ordinal;
	struct spool_reader spool;
	struct arena arena;
};

/* Moves to the next fact that is added or changed. Returns 1, 0 at the end, or -1 with e set. */
int plan_next_write(struct plan_reader *r, struct error *e);
void plan_reader_close(struct plan_reader *r);

#endif
