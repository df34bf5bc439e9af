#ifndef SOURCE_PULL_H
#define SOURCE_PULL_H

#include "source/connector.h"

/*
 * Writes the request's batch. Returns 0, E_PARTIAL if it is whole but holds problems, or -1 with
 * e set; then its last record is a problem and it has no `end`, which fails the rest of the pipe.
 */
int pull_run(const struct pull_request *request, struct output *out, struct error *e);
/* Writes just the records, into a batch that is open. With no targets it does not connect. */
int pull_into(const struct pull_request *request, struct batch_writer *batch, struct error *e);
/* Ends a batch whose records were written with that result, 0 or -1. Returns as pull_run does. */
int pull_end(
    const struct pull_request *request, struct batch_writer *batch, int result, struct error *e);

#endif
