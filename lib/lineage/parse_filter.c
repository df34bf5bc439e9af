/* The filter's second pass: copies each record, and follows SQL with its lineage. */
#include "base/progress.h"
#include "base/text.h"
#include "io/json_write.h"
#include "lineage/parse.h"
#include "lineage/parse_dependents.h"
#include "model/record.h"

#define PARSED_ID_SUFFIX "+parse"

enum {
	LONGEST_ID = 255,
};

struct copying {
	struct survey *survey;
	struct parse_run *run;
	struct stretch *stretch;
	struct spool_reader lines;
	struct arena arena;
};

/* A load skips an id that it has seen, and the same pull may have been loaded without lineage. */
static const char *
parsed_id(struct arena *arena, const char *id)
{
	size_t len = strlen(id);
	size_t extra = strlen(PARSED_ID_SUFFIX);

	if (len + extra > LONGEST_ID ||
	    (len >= extra && text_equal(id + len - extra, PARSED_ID_SUFFIX)))
		return id;
	return arena_printf(arena, "%s" PARSED_ID_SUFFIX, id);
}

/* Only in a batch can a scope replace edges, so loose records with SQL are given one. */
static void
put_begin(struct copying *c)
{
	struct buf *record = output_open_record(c->run->batch.out, "begin");

	if (!c->stretch->begin)
		json_put_int(record, "format", RECORD_FORMAT);
	JSON_EACH(member, c->stretch->begin) {
		if (c->stretch->has_work && text_equal(member->key, "id") && json_text(member))
			json_put_text(record, "id", parsed_id(&c->arena, member->text));
		else if (!text_equal(member->key, "kind"))
			json_put_value(record, member->key, member);
	}
	output_close_record(c->run->batch.out);
	c->run->batch.count = 0;
	c->run->in_batch = true;
}

static void
put_end(struct copying *c)
{
	struct batch_writer batch = c->run->batch;

	batch.source = json_get_text(c->stretch->end, "source");
	batch_end(&batch, c->stretch->end);
	c->run->in_batch = false;
}

static int
follow_sql(struct copying *c, struct json *record, struct error *e)
{
	struct fact sql;

	if (fact_parse(&c->arena, record, c->stretch->source, c->run->registry, &sql, e) < 0)
		return -1;
	const struct builder_note *note = survey_note(c->survey, c->stretch, &sql);

	if (note->is_parsed || note->last_sql != c->lines.position)
		return 0;
	if (sql.op != OP_DELETE)
		return parse_put_builder(c->run, &sql, e);
	parse_put_own_scope(c->run, sql.writer, sql.subject.root);
	return 0;
}

/* Where SQL is listed in full, so is its lineage: the builders that are gone lose theirs. */
static int
follow_scope(struct copying *c, const struct json *record, struct error *e)
{
	struct scope scope;
	int result = scope_parse(&c->arena, record, c->stretch->source, &scope, e);

	if (result == 0 && !c->stretch->has_parse_scope)
		parse_put_scope(c->run, &scope);
	scope_free(&scope);
	return result;
}

static int
copy_line(struct copying *c, enum line_role role, struct cell line, struct error *e)
{
	if (role == LINE_LOOSE_SCOPE && c->run->in_batch) {
		notice("warning: a scope outside a batch deletes nothing, and is left out");
		return 0;
	}
	progress_share(c->lines.position, spool_position(c->lines.spool));
	batch_put_line(&c->run->batch, line.text);
	if (role != LINE_SQL && role != LINE_SQL_SCOPE)
		return 0;
	arena_reset(&c->arena);
	struct json *record = json_parse(&c->arena, line.text, line.len, e);

	if (!record)
		return -1;
	return role == LINE_SQL ? follow_sql(c, record, e) : follow_scope(c, record, e);
}

static int
copy_stretch(struct survey *survey, struct stretch *stretch, struct error *e)
{
	struct copying c = {.survey = survey,
	    .run = survey->run,
	    .stretch = stretch,
	    .lines = spool_reader(&survey->spool, stretch->first_line, stretch->end_line)};
	struct cell row[2];
	int found = dependents_find(survey, stretch, e);

	if (stretch->begin || stretch->has_work)
		put_begin(&c);
	while (found >= 0 && !c.run->batch.out->failure &&
	    (found = spool_read(&c.lines, row, COUNT_OF(row), e)) > 0)
		found = copy_line(&c, (enum line_role)row[0].text[0], row[1], e);
	VEC_EACH(sql, &stretch->dependents)
		if (found >= 0)
			found = parse_put_builder(c.run, sql, e);
	if (found >= 0 && store_check_spared(&c.run->catalog.store, e) < 0)
		found = -1;
	if (found >= 0 && c.run->in_batch)
		put_end(&c);
	spool_reader_free(&c.lines);
	arena_free(&c.arena);
	return found;
}

int
parse_filter(
    const struct settings *settings, char *const *paths, struct output *out, struct error *e)
{
	struct parse_run run = {0};
	struct survey survey = {.run = &run};
	int result = parse_open(&run, settings, STORE_READ_OR_EMPTY, out, e);

	progress_stage("reading", PROGRESS_LINES_READ);
	if (result == 0)
		result = survey_read(&survey, paths, e);
	/* So meta-load can log whose pull has failed. */
	if (result < 0 && survey.stretches.count)
		run.batch.source = survey.stretches.items[survey.stretches.count - 1]->source;
	progress_stage("parsing", PROGRESS_TIME);
	VEC_EACH(stretch, &survey.stretches)
		if (result == 0)
			result = copy_stretch(&survey, *stretch, e);
	result = parse_close(&run, result, e);
	survey_free(&survey);
	return result;
}
