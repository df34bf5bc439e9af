/*
 * Buffered lines on standard output. All zeroes is ready for use. A failed write is remembered and
 * later ones are dropped, so a caller checks once, at output_close.
 */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/error.h"

struct output {
	struct buf text; /* append a line here, then call output_end_line */
	int failure;     /* an errno */
	bool is_stderr;  /* set it to write on standard error instead */
	bool masks_urls; /* set it for lines of text from outside: see secret_mask_urls */
	size_t line;     /* where the open line starts */
	/* If set, it takes each line, without a newline, in place of standard output. */
	void (*divert)(void *context, const char *line);
	void *context;
};

void output_end_line(struct output *out);
/* Opens a record of that kind in out->text, and returns the buffer for its other fields. */
struct buf *output_open_record(struct output *out, const char *kind);
void output_close_record(struct output *out);
void output_flush(struct output *out);
/* Flushes and frees. Returns `result`, or -1 with e set if all else went well but a write failed.
 */
int output_close(struct output *out, int result, struct error *e);

/* Writes all of the bytes. Returns 0 or an errno. */
int write_fully(int fd, const char *bytes, size_t len);

#endif
