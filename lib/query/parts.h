/*
 * The fields or partitions of some tables. A table has the fields of its own source's schema, once
 * that source has covered it; otherwise those that any schema lists or any live fact names,
 * other than an aspect by a derived source.
 */
#ifndef QUERY_PARTS_H
#define QUERY_PARTS_H

#include "model/schema.h"
#include "query/aspects.h"

/* The writer of the properties that a schema implies. */
#define PARTS_IMPLIED "\xff"

struct part {
	struct entity *table;
	struct field field; /* only `part` is set unless a schema lists it */
	size_t order;
	bool has_implied; /* its implied properties are among the aspects */
};

/* All zeroes is empty. */
struct parts {
	VEC(struct part) all; /* by the table's name, then as its schema has them, then by name */
	struct keyset seen;
	size_t *places; /* by the numbers of `seen`: a listed one's in `all` plus one, else 0 */
	bool has_rivals;
	struct buf key;
	struct aspects aspects; /* the tables' schemas, and the parts' own aspects */
};

/* `prefix` is NAME_FIELD or NAME_PARTITION. The tables must have been read. */
int parts_read(
    struct parts *p, struct catalog *c, const id_list *tables, const char *prefix, struct error *e);
/* The same for just those that relations name. */
int parts_read_related(
    struct parts *p, struct catalog *c, const id_list *tables, const char *prefix, struct error *e);
bool parts_have(struct parts *p, const struct entity *table, const char *part);
/* Gives each field the `properties` that its schema implies, as a fact of the table's source. */
void parts_add_properties(struct parts *p);
/* The same for just those that have `properties` of their own, to be merged with. */
void parts_add_rival_properties(struct parts *p);
/* What the schema implies of one field, or NULL. Read all parts before the first call. */
struct json *parts_implied(
    struct parts *p, struct arena *arena, const struct entity *table, const char *part);
void parts_free(struct parts *p);

#endif
