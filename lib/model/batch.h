/* Writes a batch: `begin`, records that it counts, and `end`. */
#ifndef MODEL_BATCH_H
#define MODEL_BATCH_H

#include "io/output.h"
#include "model/name.h"

struct batch_writer {
	struct output *out;
	const char *source; /* of every record; NULL when each names its own */
	const char *base;   /* the source's stamp that the batch builds on, or NULL */
	bool is_pulled;     /* people paste addresses into any text: all but `end` is masked */
	int64_t count;
	int64_t problems;
	struct buf offset; /* a JSON value for `end`, or empty; whoever fills it frees it */
};

struct batch_id {
	char text[40];
};

struct batch_id batch_new_id(void);

/* Writes `begin`, with a new id and the present time, and flushes it. */
void batch_begin(struct batch_writer *b, const char *mode);
/* Opens a record, and returns the buffer for its other fields. output_close_record ends it. */
struct buf *batch_open_record(struct batch_writer *b, const char *kind);
/* Writes a whole record. */
void batch_put_line(struct batch_writer *b, const char *line);
/* Opens an aspect's record and its value, which batch_close_aspect ends. */
struct buf *batch_open_aspect(struct batch_writer *b, struct name name, const char *aspect);
void batch_close_aspect(struct batch_writer *b);
/* Deletes an aspect of the entity, or the entity if `aspect` is NULL. */
void batch_put_deletion(struct batch_writer *b, const char *root, const char *aspect);
/* Writes a problem, and its line on standard error. It shields `name`, if that has a root. */
void batch_problem(struct batch_writer *b, struct name name, const char *code, const char *message);
/* The same for what leaves the listing whole: it names the entity, but shields nothing. */
void batch_warning(struct batch_writer *b, struct name name, const char *code, const char *message);
/* Writes `end`, with the other fields of `model` unless that is NULL. */
void batch_end(struct batch_writer *b, const struct json *model);

#endif
