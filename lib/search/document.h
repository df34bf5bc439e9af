/* What search knows of an entity, read from a catalog. It is the same for every engine. */
#ifndef SEARCH_DOCUMENT_H
#define SEARCH_DOCUMENT_H

#include "query/aspects.h"
#include "query/query.h"
#include "store/history.h"

/* Where a text comes from. */
enum zone {
	ZONE_NAME,
	ZONE_DESCRIPTION,
	ZONE_TAG, /* also terms and the domain */
	ZONE_OWNER,
	ZONE_COLUMN,
	ZONE_COMMENT, /* a column's comment, description, tags and terms */
	ZONE_PLACE,   /* the whole ID, as hive.dw.orders */
	ZONES,
};

struct passage {
	enum zone zone;
	const char *field;  /* what a result calls it */
	const char *column; /* as in a field's ID; NULL for the entity's own */
	const char *text;
};

/* What ranks an entity, whatever the question. It has no padding, so it compares as bytes. */
struct standing {
	int64_t created; /* or 0 */
	float heat;      /* on heat_day, which may be USAGE_NO_DAY */
	int32_t heat_day;
	float quality;
	uint8_t name_units; /* of the shortest, up to 255; 0 if there is none */
	uint8_t description_units;
	bool is_recommended;
	bool is_deprecated;
};

/* What results are counted by. A text that is not known is "". */
struct labels {
	const char *root;
	const char *owner;
	const char *domain;
	const char *department;
	const char *tags; /* each followed by a NUL, and an empty one ends them */
};

struct document {
	const struct entity *entity;
	struct labels labels;
	struct standing standing;
	VEC(struct passage) passages;
	strings names;           /* that name it exactly: orders, dw.orders, hive.dw.orders */
	struct aspects *aspects; /* holds the entity's */
};

/* The document is valid during the call. Returns 0, or -1 with e set. */
typedef int document_visitor(void *context, const struct document *d, struct error *e);

/*
 * Visits, in the order given, those of the entities that have a document: the live ones, but for
 * runs. NULL means all, by name. Both make the catalog forget what it has read.
 */
int documents_visit(
    struct catalog *c, const id_list *ids, document_visitor *visit, void *context, struct error *e);

/* Gives all those entities, by name and a page at a time, and likewise makes it forget. */
int documents_list(struct catalog *c, page_visitor *visit, void *context, struct error *e);

/* Appends, sorted, the entities whose documents may have changed, come or gone since then. */
int documents_touched(
    struct catalog *c, const struct milestone *since, id_list *ids, struct error *e);

#endif
