/* The source registry: each source's one name, its kind, location, aliases and pull options. */
#ifndef MODEL_REGISTRY_H
#define MODEL_REGISTRY_H

#include "io/json.h"

struct registry {
	const char *path;           /* NULL when there is no registry */
	const struct json *entries; /* an object for each source, by its name */
};

/* A NULL path gives an empty registry. Relative paths in it become full ones, from its folder. */
int registry_load(struct arena *arena, const char *path, struct registry *r, struct error *e);
/* A source's setting, or NULL. */
const char *registry_text(const struct registry *r, const char *source, const char *key);
/* The source that has this name or alias, or NULL. Aliases match whatever their case. */
const char *registry_resolve(const struct registry *r, const char *address);
/* Gives a source a kind if it has none. Other copies of the registry stay as they are. */
void registry_add_kind(
    struct arena *arena, struct registry *r, const char *source, const char *kind);
/* Fails unless the zone is NULL, or one that the system knows. */
int registry_check_timezone(struct arena *arena, const char *zone, struct error *e);

#endif
