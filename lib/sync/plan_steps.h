/* The steps of plan_make, in their order, and what they share. */
#ifndef SYNC_PLAN_STEPS_H
#define SYNC_PLAN_STEPS_H

#include "sync/plan.h"

/* So many bytes of a fact's identity tell it from billions of others. */
#define PLAN_KEY_SIZE 12

/* Finds the entity that each name in the unit stands for, renames included. */
int plan_resolve_names(struct plan *p, struct error *e);
int plan_renames(struct plan *p, struct error *e);
/* Makes an entry for each fact, and compares the store's facts with them. */
int plan_match(struct plan *p, struct error *e);
/* Works out what the removals leave of each entity, and what must go with them. */
int plan_follow_removals(struct plan *p, struct error *e);

/* Moves to the next fact, and sets only `fact` and `ordinal`. */
int plan_read(struct plan_reader *r, struct error *e);
/* Sets `ends`. False if one of them is unknown, as it can be in a deletion. */
bool plan_find_ends(struct plan_reader *r);
/* The entry for a fact, or NULL. */
struct entry *plan_find_entry(
    struct plan *p, const struct fact *fact, const struct fact_ends *ends);
/* Whether the fact is deleted if the unit does not hold it. */
bool plan_in_scope(struct plan *p, const struct fact *fact);
void plan_remove(struct plan *p, const struct stored_fact *stored);
/* Appends how the names start of the entities under a root that the scope may list. */
void plan_add_prefixes(
    struct plan *p, const char *root, const struct scope *scope, strings *prefixes);

/* Whether it is an aspect that makes a job or a view what it is. */
bool fact_is_definition(const struct fact *fact);
/* Whether a field has inherited it, so that it lasts only as long as the facts it follows from. */
bool fact_is_derived_for_part(const struct sources *sources, const struct fact *fact);

#endif
