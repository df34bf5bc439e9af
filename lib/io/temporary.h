/* Nameless files in $TMPDIR, which are gone once closed. */
#ifndef IO_TEMPORARY_H
#define IO_TEMPORARY_H

#include "base/error.h"

/* Returns a descriptor, or -1 with e set. */
int temporary_open(struct error *e);
/* Sets e for a failure to "write" or "read" such a file, and returns -1. `cause` is an errno. */
int temporary_fail(int cause, const char *action, struct error *e);
/* The same, for a file that a library has put in that folder. */
int temporary_fail_in(const char *folder, const char *cause, const char *action, struct error *e);

#endif
