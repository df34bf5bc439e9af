/* What readers see of a store: one revision, less what lies dormant and what is hidden. */
#ifndef QUERY_CATALOG_H
#define QUERY_CATALOG_H

#include "store/sources.h"

/* It must not move once open. All zeroes can be closed. */
struct catalog {
	struct store store;
	struct entities entities;
	struct sources sources;
	const struct registry *registry;
	/* If set, it appends what is just upstream or downstream of an entity, by a quicker way. */
	int (*list_neighbours)(
	    void *context, int64_t entity, bool is_upstream, id_list *ids, struct error *e);
	void *neighbours_context;
	bool knows_of_lag; /* the user has been told if the graph index is behind */

	VEC(uint8_t) known;       /* what has been read about each entity, by its number */
	struct keyset fields;     /* those of covered tables, by their own sources' schemas */
	struct keyset suppressed; /* edges, by type, ends and builder */
	struct buf key;
};

/* Call catalog_close even after a failure. */
int catalog_open(
    struct catalog *c, const struct settings *settings, enum store_mode mode, struct error *e);
/* Reads another revision from here on, and forgets what has been read. */
int catalog_pin(struct catalog *c, int64_t revision, struct error *e);
/* The same for the last one that was loaded by that time. Before the first, it is empty. */
int catalog_pin_time(struct catalog *c, int64_t time, struct error *e);
/* Frees what has been read, entities too. A long listing calls this between its pages. */
void catalog_forget(struct catalog *c);
void catalog_close(struct catalog *c);
/* The same over a store that is open. It is the catalog's until it is given back, in any case. */
int catalog_borrow(
    struct catalog *c, const struct store *store, const struct registry *registry, struct error *e);
void catalog_give_back(struct catalog *c, struct store *store);
/*
 * For what must be worked out from everything, as an index must, and is screened afterwards.
 * The first turns the catalog's own screen off or on, and forgets what has been read. The second
 * opens a catalog without one beside it, which must be closed first.
 */
void catalog_see_all(struct catalog *c, bool sees_all);
void catalog_open_whole(struct catalog *whole, struct catalog *c);

/* As fact_scan_next, whose `entities` it sets, but the page holds only live facts. */
int catalog_scan_next(struct catalog *c, struct fact_scan *scan, struct error *e);
/* The same for relations, less those that are suppressed. The ones that suppress them stay. */
int catalog_scan_shown(struct catalog *c, struct fact_scan *scan, struct error *e);
/* As that, with the edges of a live builder whose dst is gone: it still reads their src. */
int catalog_scan_read(struct catalog *c, struct fact_scan *scan, struct error *e);

/* Reads which fields the tables have, for the next two. It may reorder and shorten the list. */
int catalog_read_fields(struct catalog *c, id_list *tables, struct error *e);
/* False only if the part is a field that the entity's own source does not list. */
bool catalog_allows_part(struct catalog *c, const struct entity *entity, const char *part);

#endif
