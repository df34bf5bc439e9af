#ifndef IO_REPLACE_H
#define IO_REPLACE_H

#include <stddef.h>

#include "base/error.h"

/* Replaces a file at once: a reader sees the old bytes or the new. `mode` is that of open(2). */
int replace_file(const char *path, const char *bytes, size_t size, unsigned mode, struct error *e);
/* The same, for only those who may read the file `model`; with none, for only this user. */
int replace_file_like(
    const char *path, const char *bytes, size_t size, const char *model, struct error *e);
/* Removes what a killed writer of that file has left, which the next one would do too. */
void replace_clear_up(const char *path);

#endif
