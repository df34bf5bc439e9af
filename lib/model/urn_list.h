#ifndef MODEL_URN_LIST_H
#define MODEL_URN_LIST_H

#include "base/arena.h"
#include "base/error.h"
#include "base/mem.h"

/*
 * Appends a command's operands, which end with NULL. For "-" it appends what standard input names:
 * URNs, bare or quoted, and the `urn` of any record. Each of those is checked, and a batch must be
 * whole.
 */
int urn_list_read(struct arena *arena, char *const *operands, strings *urns, struct error *e);
/* Likewise what a file names. Here an empty one is an error, as the sign of a failed pipe. */
int urn_list_read_file(struct arena *arena, const char *path, strings *urns, struct error *e);

#endif
