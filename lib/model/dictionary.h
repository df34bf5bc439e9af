/*
 * The entity types, relation types and aspects: those of dictionary.json, and a user's additions.
 * A process has one dictionary, which dictionary_load fills before anything else here is used.
 */
#ifndef MODEL_DICTIONARY_H
#define MODEL_DICTIONARY_H

#include "base/error.h"
#include "base/mem.h"
#include "io/json.h"
#include "io/output.h"

struct entity_type {
	const char *name;
	const char *id;        /* the pattern of its ID, as SOURCE.DB.TABLE */
	const char *parent;    /* the type that contains it; "source" by default, or NULL */
	const char *listed_by; /* if set, only a scope that covers this aspect lists the type */
	size_t min_parts;
	bool open_ended; /* it may have more parts */
	bool has_source;
};

/* `path` names a file of additions, or is NULL. */
int dictionary_load(const char *path, struct error *e);

/* Each returns NULL for an unknown name. */
const struct entity_type *dictionary_type(const char *name, size_t len);
const struct json *dictionary_relation(const char *name);
const struct json *dictionary_aspect(const char *name);
/* The same without the user's additions. */
const struct json *dictionary_built_in_aspect(const char *name);
/* The object of all types, relations or aspects. */
const struct json *dictionary_section(const char *section);
/* The types in turn, from index 0; NULL after the last. */
const struct entity_type *dictionary_type_at(size_t index);

/* Fills e for a name that `section` (types, relations or aspects) lacks. Returns -1. */
int dictionary_unknown(const char *section, const char *name, enum status status, struct error *e);
/* Fills e for a field that a known aspect lacks. Says whether it is near one that the aspect has.
 */
bool dictionary_unknown_field(const char *aspect, const char *field, struct error *e);
/* Appends, each once, the names in an option's values, which commas may join. */
int dictionary_choose(struct arena *memory, const char *section, const strings *values,
    strings *names, struct error *e);
/* Writes a record for each type, relation, aspect and field. */
void dictionary_list(struct output *out);

#endif
