#ifndef SYNC_HISTORY_LOAD_H
#define SYNC_HISTORY_LOAD_H

#include "sync/history_intake.h"
#include "sync/load.h"

/* Makes an empty store the one that the history came from: wholly, or not at all. */
int history_load(struct load *load, struct history_intake *h, struct error *e);

#endif
