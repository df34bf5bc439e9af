/* A connection that breaks at the end of a load leaves in doubt whether the server published it. */
#ifndef STORE_DOUBT_H
#define STORE_DOUBT_H

#include "store/store.h"

/*
 * Call it when a revision fails to be published, with the time that its row in the log has. It asks
 * over a new connection, which the handle keeps. Returns 0 if only the server's answer was lost.
 * Otherwise it returns -1, with e as it was, but for a hint if there is no telling.
 */
int doubt_settle(struct store *s, int64_t loaded, struct error *e);

#endif
