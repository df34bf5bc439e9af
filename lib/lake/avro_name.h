/* The full names of an Avro schema's types. */
#ifndef LAKE_AVRO_NAME_H
#define LAKE_AVRO_NAME_H

#include "base/arena.h"
#include "base/error.h"

/* A namespace is written once and is part of any number of names, so their sum has a limit. */
#define AVRO_MAX_NAME_BYTES (32 << 20)

struct avro_namer {
	struct arena *arena;
	size_t bytes; /* of the names that it has made */
};

/* The name within the namespace, which may be "", unless it has one of its own. */
const char *avro_full_name(struct avro_namer *namer, const char *name, const char *space);
/* Fails once the names are past their limit. Call it for each type. */
int avro_check_names(const struct avro_namer *namer, struct error *e);

#endif
