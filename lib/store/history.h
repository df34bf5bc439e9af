/* What has changed in a store between an earlier revision and the pinned one. */
#ifndef STORE_HISTORY_H
#define STORE_HISTORY_H

#include "store/facts.h"

/* A revision. The time of its load tells it from the same number in another store or a restored
 * one. */
struct milestone {
	int64_t revision;
	int64_t loaded;
	int64_t last_row;
};

void milestone_put(struct buf *out, const char *key, const struct milestone *m);

int history_now(struct store *s, struct milestone *now, struct error *e);
/*
 * Whether the store has been through the milestone, and still has all history since. Returns 1, 0,
 * or -1 with e set.
 */
int history_passed(struct store *s, const struct milestone *m, struct error *e);
/* Fails if the revision can no longer be read, because its history has been pruned. */
int history_check_kept(const struct store *s, int64_t revision, struct error *e);

/* Appends the entities that were there at the milestone, and have another name or flags by now. */
int history_entities(struct store *s, const struct milestone *since, id_list *ids, struct error *e);
/* The same, with those that have been made since. */
int history_entities_written(
    struct store *s, const struct milestone *since, id_list *ids, struct error *e);
/* Lists the rows of the facts that have been added, and closed, since the milestone, in order. */
int history_rows(struct store *s, const struct milestone *since, enum fact_table table,
    id_list *added, id_list *closed, struct error *e);

/*
 * Appends the entities that are new or changed; those on which, or on whose fields, one of the
 * aspects was added or closed; and the src of each such relation, and of each one whose dst has
 * changed. `aspects` ends with NULL, or is NULL for all. The list comes sorted.
 */
int history_touched(struct store *s, const struct milestone *since, const char *const *aspects,
    const char *relation, id_list *ids, struct error *e);

typedef void change_visitor(void *context, const char *label, int64_t subject, int64_t dst);

/* A search for facts that were added or closed. */
struct change_search {
	enum fact_table table;
	const char *const *labels; /* ends with NULL; for aspects, NULL is all */
	int64_t limit;             /* falls by one for each, and the search stops below zero */
	change_visitor *visit;
	void *context;
	bool with_fields; /* the aspects of fields count too, as their tables' */
};

int history_facts(
    struct store *s, const struct milestone *since, struct change_search *search, struct error *e);

typedef void replacement_visitor(void *context, int64_t entity, int64_t time);

/* Visits each time, from `since` on, at which a load replaced that aspect of one of the entities.
 */
int history_replacements(struct store *s, const id_list *entities, const char *aspect,
    int64_t since, replacement_visitor *visit, void *context, struct error *e);

#endif
