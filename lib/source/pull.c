#include "source/pull.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/progress.h"
#include "io/json_write.h"
#include "store/loads.h"

enum {
	STAMP_SIZE = 17,
};

static const char *
failure_code(enum status status)
{
	switch (status) {
	case E_TRY_AGAIN:
		return "unreachable";
	case E_DENIED:
		return "denied";
	default:
		return "failed";
	}
}

/* Unlike batch_problem, this prints nothing: the command reports the error. */
static void
put_failure(struct batch_writer *batch, struct name source, const struct error *e)
{
	struct buf *record = batch_open_record(batch, "problem");

	name_put(record, "urn", source);
	json_put_text(record, "code", failure_code(e->status));
	json_put_masked(record, "message", e->message);
	output_close_record(batch->out);
}

static void
put_source(struct batch_writer *batch, const struct pull_request *request)
{
	struct buf *value = batch_open_aspect(batch, request->source_name, "properties");

	json_put_text(value, "name", request->source);
	json_put_text(value, "kind", request->connector->kind);
	batch_close_aspect(batch);
}

int
pull_into(const struct pull_request *request, struct batch_writer *batch, struct error *e)
{
	const struct connector *connector = request->connector;

	if (request->mode == PULL_TARGETED && request->targets.count + request->rows.count == 0)
		return 0;
	void *state = connector->open(request, e);

	if (!state)
		return -1;
	put_source(batch, request);
	int result = connector->pull(state, batch, e);

	connector->close(state);
	if (request->mode == PULL_BACKFILL || request->mode == PULL_TARGETED)
		buf_clear(&batch->offset);
	return result;
}

static int
read_base(const struct pull_request *request, char base[STAMP_SIZE], struct error *e)
{
	struct stamps stamps = {0};
	int result = stamps_read(&stamps, request->store, e);

	snprintf(base, STAMP_SIZE, "%" PRIx64, stamps_get(&stamps, request->source));
	stamps_free(&stamps);
	return result;
}

int
pull_end(
    const struct pull_request *request, struct batch_writer *batch, int result, struct error *e)
{
	if (result == 0 && request->store)
		result = store_check_spared(request->store, e);
	if (result < 0)
		put_failure(batch, request->source_name, e);
	else
		batch_end(batch, NULL);
	buf_free(&batch->offset);
	if (result < 0 || batch->problems == 0)
		return result;
	notice("%s: pulled in part, with %" PRId64 " problem%s", request->source, batch->problems,
	    batch->problems == 1 ? "" : "s");
	return E_PARTIAL;
}

int
pull_run(const struct pull_request *request, struct output *out, struct error *e)
{
	struct batch_writer batch = {.out = out, .source = request->source, .is_pulled = true};
	char base[STAMP_SIZE];

	if (request->connector->adds_up) {
		if (read_base(request, base, e) < 0)
			return -1;
		batch.base = base;
	}
	progress_stage("pulling", PROGRESS_LINES_WRITTEN);
	batch_begin(&batch, pull_mode_name(request->mode));
	if (out->failure)
		return 0; /* output_close reports it; the source is spared the work */
	return pull_end(request, &batch, pull_into(request, &batch, e), e);
}
