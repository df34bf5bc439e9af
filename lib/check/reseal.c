/* The output waits in a spool, so that one broken batch keeps all the others from loading too. */
#include "check/batch.h"

#include "base/control.h"
#include "io/json_write.h"
#include "io/spool.h"
#include "model/batch.h"
#include "model/record.h"

#define KEEP_FRAME                                   \
	"a filter must keep \"begin\" and \"end\": " \
	"jq -c 'select(.kind == \"begin\" or .kind == \"end\" or ...)'"

struct resealer {
	struct record_reader records;
	struct spool lines;
	struct buf frame;
	int64_t count; /* of the records kept from the open batch */
};

/* Spools a `begin` or an `end`, with one member replaced. */
static int
keep_frame(struct resealer *s, const char *key, struct json *value, struct error *e)
{
	struct json *record = s->records.record;

	json_set(record, key, value);
	json_remove(record, "offset");
	buf_clear(&s->frame);
	json_put_value(&s->frame, NULL, record);
	return spool_write(&s->lines, &(struct cell){s->frame.data, s->frame.len}, 1, e);
}

static int
keep_record(struct resealer *s, struct error *e)
{
	struct record_reader *r = &s->records;

	if (r->kind == RECORD_BEGIN) {
		s->count = 0;
		return keep_frame(s, "id",
		    json_new_text(&r->arena, arena_strdup(&r->arena, batch_new_id().text)), e);
	}
	if (r->kind == RECORD_END)
		return keep_frame(s, "count", json_new_int(&r->arena, s->count), e);
	if (!r->in_batch) {
		error_fill(e, E_INPUT, "the record is not between a \"begin\" and an \"end\"");
		error_add_hint(e, KEEP_FRAME);
		return input_fail(&r->input, e);
	}
	if (r->kind == RECORD_SCOPE)
		return 0;
	s->count++;
	return spool_write(&s->lines, &(struct cell){r->input.line, r->input.len}, 1, e);
}

static int
spool_batches(struct resealer *s, struct error *e)
{
	int found;

	while ((found = record_next(&s->records, e)) > 0)
		if (keep_record(s, e) < 0)
			return -1;
	if (found < 0 && s->records.is_misframed && !s->records.last_problem.len)
		error_add_hint(e, "unless an earlier command failed, " KEEP_FRAME);
	return found;
}

static int
write_lines(const struct spool *lines, struct output *out, struct error *e)
{
	struct spool_reader reader = spool_reader(lines, 0, spool_position(lines));
	struct cell line;
	int found;

	while ((found = spool_read(&reader, &line, 1, e)) > 0) {
		json_add_line(&out->text, line.text, line.len);
		output_end_line(out);
	}
	spool_reader_free(&reader);
	return found;
}

int
check_reseal(char *const *paths, struct output *out, struct error *e)
{
	struct resealer s = {.records = {.paths = paths, .allow_miscount = true}};
	int result = spool_batches(&s, e);

	if (result == 0)
		result = write_lines(&s.lines, out, e);
	/* A batch that never ends fails every later command of the pipe. */
	if (result < 0)
		batch_begin(&(struct batch_writer){.out = out}, "reseal");
	record_reader_close(&s.records);
	spool_free(&s.lines);
	buf_free(&s.frame);
	return result;
}
