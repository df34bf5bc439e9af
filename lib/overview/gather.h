/* What the files of lib/overview share. */
#ifndef OVERVIEW_GATHER_H
#define OVERVIEW_GATHER_H

#include "overview/series.h"
#include "query/parts.h"
#include "query/resolve.h"
#include "query/twins.h"

/* Another entity, and what it is to the subject. */
struct link {
	const char *role; /* as "upstream" */
	struct name name;
	struct entity *entity;
	const char *own_part; /* the subject's end */
	const char *writer;
};

typedef VEC(struct link) link_list;

/* One subject. */
struct gather {
	struct sheaf *sheaf;
	struct arena *arena;
	struct catalog *catalog;
	struct entity *entity; /* NULL for a database, say, that only its tables' names imply */
	struct name name;
	bool with_writers;

	struct json *record;
	link_list links; /* by role and name, once they are read */
	struct keyset link_keys;
	struct buf parsed_text; /* the value that a field was last taken from */
	struct json *parsed;    /* what is left of it */
	struct buf text;
};

/* The subjects that are read together: one, or several whole entities. */
struct sheaf {
	struct arena *arena;
	struct catalog *catalog;
	struct series *series; /* or NULL */
	VEC(struct gather) subjects;
	id_list ids; /* of their entities, sorted */

	struct parts parts; /* the fields; its aspects also hold the subjects' own */
	struct twins twins; /* of the subjects, and of the jobs that read or write them */
	int32_t usage_day;  /* USAGE_NO_DAY until it is needed */
};

/* A field of an aspect, from the most trusted writer that gives it. */
struct known {
	struct json *value; /* in no parent; NULL if none does */
	const char *writer;
};

struct known gather_field(struct gather *g, struct opinion_range aspect, const char *field);
/* An aspect of the subject. */
struct opinion_range gather_own(struct gather *g, const char *aspect);

/* The member of that key, which is made if it is absent. */
struct json *gather_member(
    struct gather *g, struct json *object, const char *key, enum json_type type);
struct json *gather_section(struct gather *g, const char *section);
/* Appends an object to a list, with its `urn` if `name` has a root, and with its writer. */
struct json *gather_item(struct gather *g, struct json *list, struct name name, const char *writer);
/* Adds a fact with its writer, unless it has no value or the object has that key. */
void gather_put(struct gather *g, struct json *object, const char *key, struct known fact);
/* Adds those of the fields, which end with NULL, that the aspect has. */
void gather_copy(
    struct gather *g, struct json *object, struct opinion_range aspect, const char *const *fields);
/* These copy the text, and add nothing for NULL. */
void gather_put_text(struct gather *g, struct json *object, const char *key, const char *text);
/* Rounds to three decimals. */
void gather_put_number(struct gather *g, struct json *object, const char *key, double number);

/* The steps, in their order. */
int gather_links(struct sheaf *s, struct error *e);
void gather_facts(struct gather *g);
void gather_columns(struct gather *g);
int gather_partitions(struct sheaf *s, struct error *e);
int gather_production(struct sheaf *s, struct error *e);
int gather_checks(struct sheaf *s, struct error *e);
int gather_changes(struct sheaf *s, struct error *e);
int gather_usage(struct gather *g, struct error *e);

#endif
