/* MySQL's option files, such as ~/.my.cnf. */
#ifndef IO_OPTION_FILE_H
#define IO_OPTION_FILE_H

#include "base/arena.h"
#include "base/error.h"

#define OPTION_FILE_MAX_SIZE (1 << 20)
#define OPTION_FILE_MAX_DEPTH 10
#define OPTION_FILE_MAX_FILES 1000

/* The value lies in the arena, and is NULL for a key that stands alone. */
typedef int option_taker(void *context, const char *key, const char *value, struct error *e);

/*
 * Gives `take` each option of the groups for clients and of [metapipe], from the machine's files
 * first and the user's last. Like MySQL, it passes over a file that it cannot open, and one that
 * anyone may write to.
 */
int option_files_read(struct arena *arena, option_taker *take, void *context, struct error *e);

#endif
