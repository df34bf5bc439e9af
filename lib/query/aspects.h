/* The live aspects of some entities, merged over their writers. All zeroes is an empty set. */
#ifndef QUERY_ASPECTS_H
#define QUERY_ASPECTS_H

#include "query/catalog.h"

/* One writer's value of one aspect. */
struct opinion {
	const struct entity *entity;
	const char *part;
	const char *label;
	enum writer_rank rank;
	const char *writer;
	const char *value;
	uint64_t hash;     /* as stored, or 0 */
	struct json *tree; /* of the value, if it was parsed ahead and is not yet given out */
};

struct aspects {
	VEC(struct opinion) opinions;
	bool is_sorted;
	struct arena arena;
};

/* Opinions in the order of label and rank. */
struct opinion_range {
	const struct opinion *first;
	const struct opinion *end;
};

/*
 * Adds the aspects of the entities themselves, or with a prefix (NAME_FIELD, NAME_PARTITION) those
 * of their parts. `label` may be NULL for all.
 */
int aspects_read(struct aspects *a, struct catalog *c, const id_list *ids, const char *part_prefix,
    const char *label, struct error *e);
/* Adds the live aspects of a scan that reads values, and closes it. */
int aspects_take(struct aspects *a, struct catalog *c, struct fact_scan *scan, struct error *e);
/* Copies the texts of an aspect that was read with its value. */
void aspects_add_fact(struct aspects *a, const struct catalog *c, const struct stored_fact *stored);
/* The texts must outlast the set. */
void aspects_add(struct aspects *a, struct opinion opinion);
/* `label` may be NULL for all. */
struct opinion_range aspects_find(
    struct aspects *a, const struct entity *entity, const char *part, const char *label);
/* Does the sorting and parsing now, for a thread that prepares the set for another. */
void aspects_parse_ahead(struct aspects *a);
/* The value of one of the set's opinions, as a tree in its arena that is the caller's alone. */
struct json *aspects_value(struct aspects *a, const struct opinion *opinion);
/* Each field from the most trusted writer that gives it, or NULL if there is no such aspect. */
struct json *aspects_merge(
    struct aspects *a, const struct entity *entity, const char *part, const char *label);
/* Writes the member "aspects". */
void aspects_put(struct aspects *a, struct buf *out, const struct entity *entity, const char *part);
void aspects_free(struct aspects *a);

enum writer_rank rank_of(const struct catalog *c, const struct fact *fact);

#endif
