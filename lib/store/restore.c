#include "store/restore.h"

enum {
	FAILURES_PER_INSERT = 100,
};

int
restore_begin(struct restore *r, struct store *s, struct history_census *census, struct error *e)
{
	*r = (struct restore){.census = census};
	return revision_begin(&r->revision, s, e);
}

static int
add_entity(struct restore *r, const struct history_entry *entry, struct error *e)
{
	struct entity entity = {
	    .id = history_census_entity_id(r->census, entry->ends[HISTORY_SUBJECT]),
	    .name = entry->text,
	    .identity = entry->hash,
	    .flags = entry->flags};

	return revision_put_entity(&r->revision, &entity, e);
}

static int
add_fact(struct restore *r, const struct history_entry *entry, struct error *e)
{
	struct entity of[HISTORY_ENDS];
	const struct fact_ends ends = {
	    &of[HISTORY_SUBJECT], &of[HISTORY_DST], &of[HISTORY_BUILDER], &of[HISTORY_ANCHOR]};

	for (enum history_end end = 0; end < HISTORY_ENDS; end++)
		of[end] = (struct entity){
		    .id = history_census_entity_id(r->census, entry->ends[end]), .name = "a table"};
	return revision_add_fact(&r->revision, &entry->fact, &ends, e);
}

static int
add_scope(struct restore *r, const struct history_entry *entry, struct error *e)
{
	statement_add(revision_start_row(&r->revision, TABLE_SCOPE), ",%s", entry->text);
	return revision_end_row(&r->revision, TABLE_SCOPE, e);
}

static int
add_stamp(struct restore *r, const struct history_entry *entry, struct error *e)
{
	statement_add(revision_start_row(&r->revision, TABLE_WRITER), ",%s,%jd", entry->text,
	    (int64_t)entry->hash);
	return revision_end_row(&r->revision, TABLE_WRITER, e);
}

static int
send_failures(struct restore *r, struct error *e)
{
	int result = r->failure_count ? store_exec(r->revision.store, &r->failures, e) : 0;

	statement_clear(&r->failures);
	r->failure_count = 0;
	return result;
}

static int
add_failure(struct restore *r, const struct load_entry *failure, struct error *e)
{
	buf_add_text(
	    &r->failures.sql, r->failure_count++ ? "," : "REPLACE INTO mp_failure VALUES ");
	statement_add(&r->failures, "(%jd,%s,%s,%s,%jd,%s)", failure->loaded, failure->source,
	    failure->batch, failure->mode, (int64_t)failure->status, failure->message);
	return r->failure_count < FAILURES_PER_INSERT ? 0 : send_failures(r, e);
}

int
restore_add(struct restore *r, const struct history_entry *entry, struct error *e)
{
	struct store *s = r->revision.store;

	if (entry->kind == HISTORY_FAILURE)
		return add_failure(r, &entry->load, e);
	s->revision = entry->from;
	s->last_row = history_census_next_row(r->census, entry) - 1;
	r->revision.until = entry->to;
	switch (entry->kind) {
	case HISTORY_ENTITY:
		return add_entity(r, entry, e);
	case HISTORY_SCOPE:
		return add_scope(r, entry, e);
	case HISTORY_STAMP:
		return add_stamp(r, entry, e);
	case HISTORY_LOAD:
		if (entry->from == r->census->head.revision)
			r->loaded = entry->load.loaded;
		return loads_add(&r->revision, &entry->load, e);
	default:
		return add_fact(r, entry, e);
	}
}

int
restore_publish(struct restore *r, int64_t hash, struct error *e)
{
	struct store *s = r->revision.store;

	s->revision = r->census->head.revision;
	s->horizon = r->census->head.horizon;
	s->last_row = r->census->rows;
	s->restored = hash;
	if (send_failures(r, e) < 0)
		return -1;
	if (db_exec(s->db, e, "UPDATE mp_meta SET horizon = %jd, restored = %jd", s->horizon,
		s->restored) < 0)
		return store_fail(s, e);
	return revision_publish(&r->revision, e);
}

void
restore_free(struct restore *r)
{
	revision_free(&r->revision);
	statement_free(&r->failures);
}
