#ifndef MODEL_ASPECT_H
#define MODEL_ASPECT_H

#include "io/json.h"

/*
 * Holds a value's fields to the types that the dictionary gives them, and respells its times in
 * UTC; `zone` is that of times without one, or NULL. Null and unknown fields pass.
 */
int aspect_check(
    struct arena *arena, const char *aspect, struct json *value, const char *zone, struct error *e);
/* For a value of the past, which the user's additions to the dictionary may be newer than. */
int aspect_check_built_in(
    struct arena *arena, const char *aspect, struct json *value, struct error *e);

#endif
