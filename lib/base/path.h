/* Where the commands keep their files. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/arena.h"
#include "base/error.h"

/* The value of an environment variable, or NULL if it is unset or empty. */
const char *path_variable(const char *name);
/* A file of ours in the XDG folder that the variable names, else in that folder of $HOME, or NULL.
 */
const char *path_in_xdg(
    struct arena *arena, const char *variable, const char *in_home, const char *file);
/* What follows the last slash, or all of the path. */
const char *path_last_part(const char *path);
/* Makes the folders that a file will lie in, for this user alone. */
int path_make_folders(const char *file, struct error *e);

#endif
