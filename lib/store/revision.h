/* Writes the next revision of a locked store, in few and large statements. */
#ifndef STORE_REVISION_H
#define STORE_REVISION_H

#include "store/facts.h"

/* The first two are those of enum fact_table. */
enum revision_table {
	TABLE_ASPECT = FACT_ASPECTS,
	TABLE_RELATION = FACT_RELATIONS,
	TABLE_ENTITY,
	TABLE_SCOPE,
	TABLE_WRITER,
	TABLE_LOAD,
	REVISION_TABLES,
};

struct revision {
	struct store *store;
	int64_t until; /* the `rev_to` of new rows, which only a restore changes */
	struct pending_rows {
		struct statement insert;
		size_t count;
		id_list closed;
	} tables[REVISION_TABLES];
	struct arena briefs;
};

/* From here on the store's handle reads the new revision. Call revision_free in any case. */
int revision_begin(struct revision *r, struct store *store, struct error *e);
/* Begins a row. Append its other values, each after a comma, and call revision_end_row. */
struct statement *revision_start_row(struct revision *r, enum revision_table table);
int revision_end_row(struct revision *r, enum revision_table table, struct error *e);
/* Makes a row hold no longer. */
void revision_close_row(struct revision *r, enum revision_table table, int64_t row);

int revision_add_fact(
    struct revision *r, const struct fact *fact, const struct fact_ends *ends, struct error *e);
/* Stores the entity as it now is, in place of its row. */
int revision_put_entity(struct revision *r, struct entity *entity, struct error *e);

/* Sends what is waiting, so that the handle's own queries see it. */
int revision_flush(struct revision *r, struct error *e);
/* Makes the whole revision visible to others, at once. */
int revision_publish(struct revision *r, struct error *e);
void revision_free(struct revision *r);

#endif
