#include "store/revision.h"

#include "model/partition.h"
#include "store/brief.h"
#include "store/driver.h"
#include "store/tiers.h"

enum {
	/* With one more value of the largest size, escaped, this fits MariaDB's 16 MiB packet. */
	FULL_INSERT_BYTES = 1 << 20,
};

static const char *const table_names[REVISION_TABLES] = {
    "mp_aspect", "mp_relation", "mp_entity", "mp_scope", "mp_writer", "mp_load"};

int
revision_begin(struct revision *r, struct store *store, struct error *e)
{
	*r = (struct revision){.store = store, .until = REVISION_OPEN};
	store->revision++;
	if (db_exec(store->db, e, "UPDATE mp_meta SET pending = 1") < 0)
		return store_fail(store, e);
	return 0;
}

struct statement *
revision_start_row(struct revision *r, enum revision_table table)
{
	struct pending_rows *pending = &r->tables[table];

	if (pending->count++)
		buf_add_char(&pending->insert.sql, ',');
	else
		buf_printf(&pending->insert.sql, "INSERT%s INTO %s VALUES ",
		    r->store->driver->on_conflict, table_names[table]);
	statement_add(
	    &pending->insert, "(%jd,%jd,%jd", ++r->store->last_row, r->store->revision, r->until);
	return &pending->insert;
}

/* The next statement is built while a server works. */
static int
send_write(struct store *s, const struct statement *write, struct error *e)
{
	if (!s->driver->send)
		return store_exec(s, write, e);
	return s->driver->send(s->db, write, e) < 0 ? store_fail(s, e) : 0;
}

static int
send_inserts(struct revision *r, struct pending_rows *pending, struct error *e)
{
	int result = pending->count ? send_write(r->store, &pending->insert, e) : 0;

	statement_clear(&pending->insert);
	pending->count = 0;
	return result;
}

int
revision_end_row(struct revision *r, enum revision_table table, struct error *e)
{
	struct pending_rows *pending = &r->tables[table];

	buf_add_char(&pending->insert.sql, ')');
	if (pending->count < r->store->driver->rows_per_insert &&
	    pending->insert.text_size < FULL_INSERT_BYTES)
		return 0;
	return send_inserts(r, pending, e);
}

void
revision_close_row(struct revision *r, enum revision_table table, int64_t row)
{
	VEC_PUSH(&r->tables[table].closed, row);
}

int
revision_add_fact(
    struct revision *r, const struct fact *fact, const struct fact_ends *ends, struct error *e)
{
	enum revision_table table = fact_is_relation(fact) ? TABLE_RELATION : TABLE_ASPECT;
	const char *sort_key =
	    table == TABLE_ASPECT ? partition_sort_key(&r->briefs, fact->subject.part) : "";

	if (strlen(sort_key) > URN_MAX_NAME)
		return error_set(e, E_INPUT,
		    "a partition of %s has a name over the limit of %d bytes", ends->subject->name,
		    URN_MAX_NAME);
	struct statement *row = revision_start_row(r, table);

	statement_add(row, ",%s,%s,%jd,%s,%jd", fact->writer, fact->label, ends->subject->id,
	    fact->subject.part, (int64_t)fact->digest.hash);
	if (table == TABLE_ASPECT)
		statement_add(row, ",%jd,%s,%s,%s", (int64_t)fact_tier(fact),
		    brief_make(&r->briefs, fact), sort_key, fact->extra ? fact->extra : "");
	else
		statement_add(row, ",%jd,%s,%jd,%jd,%jd,%jd,%jd", ends->dst->id, fact->dst.part,
		    ends->builder ? ends->builder->id : 0, ends->anchor->id, (int64_t)fact->origin,
		    (int64_t)fact->digest.flags, (int64_t)fact->digest.confidence);
	statement_add(row, ",%s", fact->value);
	r->store->has_twins |= table == TABLE_RELATION && strcmp(fact->label, "same_as") == 0;
	arena_reset(&r->briefs);
	return revision_end_row(r, table, e);
}

int
revision_put_entity(struct revision *r, struct entity *entity, struct error *e)
{
	if (entity->row)
		revision_close_row(r, TABLE_ENTITY, entity->row);
	statement_add(revision_start_row(r, TABLE_ENTITY), ",%jd,%jd,%jd,%s", entity->id,
	    (int64_t)entity->flags, (int64_t)entity->identity, entity->name);
	entity->row = r->store->last_row;
	return revision_end_row(r, TABLE_ENTITY, e);
}

static int
send_closings(struct revision *r, enum revision_table table, struct error *e)
{
	id_list *rows = &r->tables[table].closed;
	struct statement update = {0};
	int result = 0;

	id_list_sort(rows);
	for (size_t next = 0; result == 0 && next < rows->count;) {
		statement_clear(&update);
		buf_printf(
		    &update.sql, "UPDATE%s %s", r->store->driver->on_conflict, table_names[table]);
		statement_add(&update, " SET rev_to = %jd WHERE row_id", r->store->revision);
		store_add_ids(&update, rows, &next);
		result = send_write(r->store, &update, e);
	}
	statement_free(&update);
	rows->count = 0;
	return result;
}

int
revision_flush(struct revision *r, struct error *e)
{
	for (enum revision_table table = 0; table < REVISION_TABLES; table++)
		if (send_inserts(r, &r->tables[table], e) < 0 || send_closings(r, table, e) < 0)
			return -1;
	if (r->store->driver->await && r->store->driver->await(r->store->db, e) < 0)
		return store_fail(r->store, e);
	return 0;
}

int
revision_publish(struct revision *r, struct error *e)
{
	struct store *s = r->store;

	if (revision_flush(r, e) < 0)
		return -1;
	if (db_exec(s->db, e,
		"UPDATE mp_meta SET revision = %jd, last_row = %jd, has_twins = %jd, pending = 0",
		s->revision, s->last_row, (int64_t)s->has_twins) < 0)
		return store_fail(s, e);
	return 0;
}

void
revision_free(struct revision *r)
{
	for (enum revision_table table = 0; table < REVISION_TABLES; table++) {
		statement_free(&r->tables[table].insert);
		VEC_FREE(&r->tables[table].closed);
	}
	arena_free(&r->briefs);
}
