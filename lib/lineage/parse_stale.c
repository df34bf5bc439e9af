/* Finds the stored SQL whose parse is stale, and the parses whose SQL is gone. */
#include <inttypes.h>

#include "base/progress.h"
#include "io/json_write.h"
#include "lineage/parse.h"
#include "lineage/parse_builder.h"
#include "lineage/parse_state.h"
#include "model/record.h"
#include "store/access.h"
#include "store/loads.h"

/* The work on one writer's builders. */
struct sweep {
	struct parse_run *run;
	const char *writer;
	uint64_t stamp;
	struct keyset builders; /* by the entity's id */
	VEC(struct parsed {
		const struct entity *builder;
		uint64_t sql_hash; /* of the SQL for which the parse is current, or 0 */
		bool has_sql;
	})
	parses;
};

typedef int aspect_step(struct sweep *s, const struct stored_fact *stored, struct error *e);

/*
 * With no `started`, the batch makes no pull of its source look older than it. With a `base`, a
 * load refuses it if that source's facts have changed since they were read.
 */
static void
put_begin(struct parse_run *run, const char *writer, uint64_t stamp)
{
	struct buf *record = output_open_record(run->batch.out, "begin");

	json_put_int(record, "format", RECORD_FORMAT);
	json_put_text(record, "source", writer);
	json_put_text(record, "mode", MODE_STALE);
	json_put_text(record, "id", batch_new_id().text);
	if (writer) {
		json_open_object(record, "base");
		json_put_text(record, writer, arena_printf(&run->arena, "%" PRIx64, stamp));
		json_close_object(record);
	}
	output_close_record(run->batch.out);
	run->batch.count = 0;
	run->in_batch = true;
}

static void
put_end(struct parse_run *run, const char *writer)
{
	struct batch_writer batch = run->batch;

	batch.source = writer;
	batch_end(&batch, NULL);
	run->in_batch = false;
}

static void
need_batch(const struct sweep *s)
{
	if (!s->run->in_batch)
		put_begin(s->run, s->writer, s->stamp);
}

static struct parsed *
parsed_of(struct sweep *s, const struct entity *builder)
{
	uint32_t number = keyset_add(&s->builders, &builder->id, sizeof builder->id);

	if (number == s->parses.count)
		VEC_ADD(&s->parses)->builder = builder;
	return &s->parses.items[number];
}

static int
note_parse(struct sweep *s, const struct stored_fact *stored, struct error *e)
{
	struct parse_run *run = s->run;
	const char *value = stored->fact.value;

	arena_reset(&run->arena);
	const struct json *parse = json_parse(&run->arena, value, strlen(value), e);
	uint64_t hash = parse_tried_hash(parse);
	bool is_stale = parse_state_of(&run->schemas, hash, parse) == PARSE_STALE;

	parsed_of(s, stored->ends.subject)->sql_hash = is_stale ? 0 : hash;
	return schemas_check(&run->schemas, e);
}

static int
renew(struct sweep *s, const struct stored_fact *stored, struct error *e)
{
	struct parsed *parsed = parsed_of(s, stored->ends.subject);

	parsed->has_sql = true;
	if (!entity_is_live(parsed->builder) || parsed->sql_hash == stored->fact.digest.hash)
		return 0;
	need_batch(s);
	return parse_put_builder(s->run, &stored->fact, e);
}

static int
visit(struct sweep *s, const char *label, aspect_step *step, struct error *e)
{
	struct fact_scan scan = {.entities = &s->run->catalog.entities,
	    .table = FACT_ASPECTS,
	    .writer = s->writer,
	    .label = label,
	    .part = "",
	    .with_values = true};
	int found = 0;

	while (found >= 0 && (found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (found >= 0)
				found = step(s, stored, e);
	fact_scan_close(&scan);
	return found;
}

/* Returns 1 if it wrote a batch, else 0, or -1. */
static int
sweep_writer(struct sweep *s, struct error *e)
{
	if (visit(s, "parse", note_parse, e) < 0 || visit(s, "sql", renew, e) < 0)
		return -1;
	VEC_EACH(parsed, &s->parses) {
		if (parsed->has_sql)
			continue;
		need_batch(s);
		parse_put_own_scope(s->run, s->writer, parsed->builder->name);
	}
	if (!s->run->in_batch)
		return 0;
	if (store_check_spared(&s->run->catalog.store, e) < 0)
		return -1;
	put_end(s->run, s->writer);
	return 1;
}

static int
sweep_all(struct parse_run *run, const struct stamps *stamps, struct error *e)
{
	bool has_written = false;

	for (uint32_t i = 0; i < keyset_count(&stamps->writers); i++) {
		const char *writer = keyset_key(&stamps->writers, i);
		struct sweep s = {
		    .run = run, .writer = writer, .stamp = stamps_get(stamps, writer)};
		int result = sweep_writer(&s, e);

		keyset_free(&s.builders);
		VEC_FREE(&s.parses);
		if (result < 0)
			return -1;
		has_written |= result > 0;
	}
	if (!has_written) {
		put_begin(run, NULL, 0);
		put_end(run, NULL);
	}
	return 0;
}

int
parse_stale(const struct settings *settings, struct output *out, struct error *e)
{
	struct parse_run run = {0};
	struct stamps stamps = {0};
	int result = 0;

	progress_stage("parsing stale SQL", PROGRESS_ROWS_READ);
	if (parse_open(&run, settings, STORE_READ, out, e) < 0 ||
	    store_need_whole(&run.catalog.store, "look for stale SQL", e) < 0 ||
	    stamps_read(&stamps, &run.catalog.store, e) < 0 || sweep_all(&run, &stamps, e) < 0)
		result = -1;
	stamps_free(&stamps);
	return parse_close(&run, result, e);
}
