/*
 * One line on standard error that says what long work is doing. It shows after a second, on a
 * terminal and in the foreground only; anywhere else each call here returns at once.
 */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdint.h>

/* Each is counted in one place, low down, and a stage chooses the one that it shows. */
enum progress_unit {
	PROGRESS_TIME, /* no count */
	PROGRESS_LINES_READ,
	PROGRESS_LINES_WRITTEN,
	PROGRESS_ROWS_READ,
};

/* A stage lasts until the next one, or the exit. `doing` is a literal in ASCII, as "pulling". */
void progress_stage(const char *doing, enum progress_unit unit);
/* The same, unless there is a stage already, which knows better what the work is for. */
void progress_offer_stage(const char *doing, enum progress_unit unit);
/* Any thread may call these two. A share shows in place of the count, for the rest of the stage. */
void progress_count(enum progress_unit unit);
void progress_share(uint64_t done, uint64_t total);
/* Shows "waiting for WHAT" in place of the stage, until it is called with NULL. */
void progress_wait(const char *what);
/* Call it before a write on standard output or error. It erases the line if the two could meet. */
void progress_make_way(int fd);
/* Call it before reading a file. If that is the terminal, the line gives way to the typing. */
void progress_note_input(int fd);
/* Erases the line for good. The exit does so too. */
void progress_stop(void);

#endif
