/* Keeps control characters from a terminal, whatever the format of the output. */
#ifndef IO_TERMINAL_H
#define IO_TERMINAL_H

#include "base/buf.h"

/* Writes the text, with them spelt out if `fd` is a terminal. Returns 0 or an errno. */
int terminal_write(int fd, const struct buf *text);
/* From now on the command writes colours, and spells out the control characters of texts itself. */
void terminal_allow_colours(void);

#endif
