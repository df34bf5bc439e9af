#ifndef SYNC_HISTORY_EXPORT_H
#define SYNC_HISTORY_EXPORT_H

#include "io/output.h"
#include "store/store.h"

/* Writes the whole store as one batch, for an administrator. Close the store afterwards. */
int history_export(struct store *s, struct output *out, struct error *e);

#endif
