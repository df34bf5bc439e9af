/*
 * What the reports know of a whole catalog, in a compact form: its assets, numbered from 0, and how
 * data flows between them. Of jobs that are `same_as` each other, only the leader has any link.
 */
#ifndef REPORT_ESTATE_H
#define REPORT_ESTATE_H

#include "base/timestamp.h"
#include "graph/graph.h"
#include "query/crew.h"

#define ASSET_NONE UINT32_MAX
#define REPORT_DAY (86400 * TIMESTAMP_SECOND)
#define REPORT_MONTH_DAYS 30

enum asset_kind {
	ASSET_TABLE, /* or view */
	ASSET_JOB,
	ASSET_OUTLET,   /* a topic or a path, whose readers no log shows */
	ASSET_CONSUMER, /* a report, a metric, an API, or a type that the user has added */
	ASSET_WATCHER,  /* a check or a baseline */
	ASSET_LABEL,    /* a source, a term, a user and so on, which read nothing */
	ASSET_HIDDEN,   /* in the graph, but not to be seen by this user: it has no entity */
};

struct asset {
	struct entity *entity;
	const char *owner; /* these two may be NULL, and are for most jobs */
	const char *department;
	int64_t created; /* or 0 */
	int64_t bytes;   /* or -1 */
	uint32_t node;   /* or NODE_NONE */
	uint32_t leader; /* itself, unless it is a job's other name */
	uint32_t source; /* its number in `sources` */
	enum asset_kind kind;
	bool is_view;
	bool is_frame; /* a job that only holds or orders others */
	bool has_description;
};

enum link_kind {
	LINK_FLOW, /* the data of `from` reaches `to`, through the job or view `by` if that is known
		    */
	LINK_READ, /* the job `to` reads `from` */
	LINK_WRITE, /* the job `from` writes `to` */
	LINK_WAIT,  /* the job `to` waits for the job `from` */
	LINK_WATCH, /* the check or baseline `from` monitors `to`, or a part of it */
	LINK_TWIN,  /* what are no jobs are the same thing; it comes both ways */
	LINK_KEY,   /* `to` holds keys of `from` */
	LINK_KINDS,
};

struct asset_link {
	uint32_t ends[2]; /* `from` and `to`: by enum direction, the end that it leaves */
	uint32_t by;
};

/* A link as seen from one end. */
struct neighbour {
	uint32_t asset;
	uint32_t by;
};

/* In the order of the assets. One comes once for each `by`. */
struct neighbours {
	const struct neighbour *items;
	size_t count;
};

typedef VEC(uint32_t) asset_list;

struct link_set {
	VEC(struct asset_link) all; /* until they are indexed */
	uint32_t *first[2];         /* by direction and asset, and one more */
	struct neighbour *others[2];
};

/* It must not move once open. All zeroes can be closed. */
struct estate {
	const struct settings *settings;
	struct catalog catalog;
	struct crew crew;
	struct graph *graph;
	VEC(struct asset)
	assets; /* in the order of their names, and then implied sources and hidden ones */
	asset_list by_entity; /* by an entity's number */
	struct keyset names;  /* of the first assets, which the catalog lists */
	asset_list by_source;
	uint32_t *by_node;     /* of the roots */
	struct keyset sources; /* as URNs spell them */
	struct link_set links[LINK_KINDS];
	struct arena arena;
};

/* Call estate_close even after a failure. */
int estate_open(struct estate *s, const struct settings *settings, struct error *e);
/* The same with what the user may not see, of which nothing may be shown. */
int estate_open_whole(struct estate *whole, const struct estate *seen, struct error *e);
void estate_close(struct estate *s);

/* These give ASSET_NONE for what is no asset. A job's other names give the leader. */
uint32_t estate_asset_of(const struct estate *s, const struct entity *entity);
uint32_t estate_asset_named(const struct estate *s, const char *root);
/* The source of a table, which is an asset even if it has no facts of its own. */
uint32_t estate_source_asset(const struct estate *s, uint32_t table);
/* The asset of a node, or of its root. */
uint32_t estate_asset_at(const struct estate *s, uint32_t node);
struct neighbours estate_links(
    const struct estate *s, enum link_kind kind, uint32_t asset, enum direction direction);
/* Declares `other` as a pointer to each of those neighbours in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none */
#define LINKS_EACH(other, s, kind, asset, direction)                                  \
	for (const struct neighbour *                                                 \
		 other = estate_links(s, kind, asset, direction).items,               \
		*other##_end = other + estate_links(s, kind, asset, direction).count; \
	     other < other##_end; other++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For messages: the URN's ID, or words that stand for a hidden one. */
const char *estate_id(const struct estate *s, uint32_t asset);
/* Appends the ids of the entities of some kinds, given as bits, in order. */
void estate_ids(const struct estate *s, unsigned kinds, id_list *ids);

/* `asset` is the entity's own, though it be a job's other name. The aspects last for the call. */
typedef void asset_visitor(void *context, uint32_t asset, struct aspects *aspects);

/* Visits each asset of those kinds with its aspects of those labels, which end with NULL. */
int estate_visit(struct estate *s, unsigned kinds, const char *const *labels, asset_visitor *visit,
    void *context, struct error *e);

int estate_visit_some(struct estate *s, const asset_list *assets, const char *const *labels,
    asset_visitor *visit, void *context, struct error *e);

typedef void relation_visitor(void *context, const struct stored_fact *stored);

/* Visits the relations of a type that one of the entities is that end of. */
int estate_visit_relations(struct estate *s, const char *type, enum fact_key key,
    const id_list *ids, relation_visitor *visit, void *context, struct error *e);
/* The same where that end is any asset of some kinds. It is quick for all types but `derives`. */
int estate_visit_type(struct estate *s, const char *type, enum fact_key end, unsigned kinds,
    relation_visitor *visit, void *context, struct error *e);

/* Sorts a list and drops its repeats. */
void asset_list_settle(asset_list *list);

/* For estate*.c. */
int estate_read_links(struct estate *s, struct error *e);

static inline struct asset *
estate_asset(const struct estate *s, uint32_t asset)
{
	return &s->assets.items[asset];
}

static inline bool
estate_is(const struct estate *s, uint32_t asset, enum asset_kind kind)
{
	return asset != ASSET_NONE && estate_asset(s, asset)->kind == kind;
}

#endif
