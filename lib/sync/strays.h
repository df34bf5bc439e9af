/* A misspelt column in a sheet loads without a fault, and then shows nowhere. */
#ifndef SYNC_STRAYS_H
#define SYNC_STRAYS_H

#include "sync/plan.h"

/*
 * Names on standard error the columns that a loaded plan has written about by hand, and that their
 * tables lack. It is only advice: it passes over a large unit, and says nothing of a failure.
 */
void strays_report(struct plan *p);

#endif
