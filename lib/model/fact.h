/* Aspects and relations: the two kinds of fact that a store holds. */
#ifndef MODEL_FACT_H
#define MODEL_FACT_H

#include "model/name.h"
#include "model/registry.h"

#define WRITER_MANUAL "manual"
/* In bytes of JSON. TiDB takes rows of up to 6 MiB. */
#define FACT_MAX_VALUE (5 << 20)
#define CONFIDENCE_FULL 1000000

/* The most trusted comes first. Stores hold these numbers. */
enum origin {
	ORIGIN_NONE, /* the fact is an aspect */
	ORIGIN_MANUAL,
	ORIGIN_RUNTIME,
	ORIGIN_CONFIG,
	ORIGIN_SQL_PARSE,
};

enum relation_flag {
	RELATION_INDIRECT = 1,
	RELATION_SUPPRESS = 2,
};

enum op {
	OP_WRITE,
	OP_ADD,
	OP_CHANGE,
	OP_RENAME,
	OP_DELETE,
};

/* What a value says that can be used without parsing it. */
struct digest {
	uint64_t hash;
	uint64_t identity;  /* of `properties`: a hash of the source's id and creation time, or 0 */
	int32_t confidence; /* of a relation, in millionths */
	uint32_t flags;     /* of a relation */
};

struct fact {
	enum origin origin;
	enum op op;
	const char *writer;
	const char *label;   /* the aspect's name, or the relation's type */
	struct name subject; /* the aspect's entity, or the relation's src */
	struct name dst;
	const char *builder; /* a root, or NULL */
	/* Normalized JSON: the aspect's value, or the relation's fields beyond its key. */
	const char *value;
	const char *extra; /* an object of the unknown fields of an aspect's record, or NULL */
	struct digest digest;
};

static inline bool
fact_is_relation(const struct fact *fact)
{
	return fact->origin != ORIGIN_NONE;
}

/*
 * Whether it is an aspect of an entity by the source that the entity names. One that the dictionary
 * calls derived does not count, or a pull that skips a filter could never delete the entity.
 */
bool fact_is_own_aspect(const struct fact *fact);

const char *origin_name(enum origin origin);
int origin_parse(const char *name, enum origin *origin, struct error *e);
int op_parse(const struct json *record, enum op *op, struct error *e);
/* The record's source, else `fallback`, else manual. */
int writer_parse(
    const struct json *record, const char *fallback, const char **writer, struct error *e);
/* Reads the member of that key as a name. */
int name_parse_member(struct arena *arena, const struct json *record, const char *key,
    struct name *name, struct error *e);

/* The `identity` of a digest, from the texts of `source_id` and `created`. */
uint64_t fact_identity_of(struct arena *arena, const char *writer, const char *type,
    const char *source_id, const char *created);

/* Checks the record of an aspect or a relation, and takes it apart. `source` is its batch's. */
int fact_parse(struct arena *arena, struct json *record, const char *source,
    const struct registry *registry, struct fact *fact, struct error *e);
/* Sets the value and the digest of a fact that has its origin, from a normalized object. */
int fact_take_value(struct arena *arena, struct json *value, struct fact *fact, struct error *e);
/* Sets an aspect's `extra`, likewise. */
void fact_take_extra(struct arena *arena, struct json *fields, struct fact *fact);
/* Opens a record and writes the fact in it, leaving it open for more fields. */
void fact_open_record(struct buf *out, const struct fact *fact);
/* Writes the members that tell the fact from every other. */
void fact_put_key(struct buf *out, const struct fact *fact);
/*
 * The entity that decides which scope a fact lies in: an aspect's own; a relation's builder, else
 * the end that only the writer's source names, else the end that the dictionary calls its subject.
 */
struct name fact_anchor(const struct fact *fact);

#endif
