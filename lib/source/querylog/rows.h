/* The rows of a log in NDJSON or CSV, under any of the names that people give its columns. */
#ifndef SOURCE_QUERYLOG_ROWS_H
#define SOURCE_QUERYLOG_ROWS_H

#include "io/input.h"
#include "io/sheet.h"

enum log_column {
	LOG_TIME,
	LOG_DATE, /* where it stands apart from the time of day */
	LOG_USER,
	LOG_DEPARTMENT,
	LOG_DATABASE,
	LOG_SQL,
	LOG_COLUMNS,
};

/* All zeroes can be closed. */
struct log_rows {
	const char *name; /* for messages */
	/* The current row, valid until the next. */
	long line;
	const char *cells[LOG_COLUMNS]; /* "" where it has none */
	const char *fault;              /* why it cannot be read, or NULL; it quotes nothing */

	bool is_json;
	bool has_copy;
	int copy; /* of a pipe, which cannot be opened twice */
	struct input input;
	struct sheet sheet;
	size_t places[LOG_COLUMNS]; /* in the sheet, from 1 */
	struct arena arena;
	struct buf folded;
};

int log_rows_open(struct log_rows *r, const char *path, const char *encoding, struct error *e);
/* Returns 1, 0 at the end, or -1 with e set. */
int log_rows_next(struct log_rows *r, struct error *e);
void log_rows_close(struct log_rows *r);

#endif
