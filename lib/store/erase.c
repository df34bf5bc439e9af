#include "store/erase.h"

enum {
	STATEMENTS_IN_A_LOCK = 50,
};

static int
delete_some(struct store *s, const char *table, const char *column, const id_list *ids,
    size_t *next, struct error *e)
{
	struct statement delete = {0};

	buf_printf(&delete.sql, "DELETE FROM %s WHERE %s", table, column);
	store_add_ids(&delete, ids, next);
	int result = store_exec(s, &delete, e);

	statement_free(&delete);
	return result;
}

/* Deletes the rows whose keys the statement lists, adds their number to `count`, and frees it. */
static int
delete_listed(struct erasure *x, const char *table, const char *key, struct statement *select,
    int64_t *count, struct error *e)
{
	id_list ids = {0};
	int result = store_query_ids(x->store, select, &ids, e);

	id_list_sort(&ids);
	*count += (int64_t)ids.count;
	for (size_t next = 0; result == 0 && !x->dry_run && next < ids.count;) {
		if ((result = store_lock(x->store, e)) < 0)
			break;
		for (int i = 0; result == 0 && i < STATEMENTS_IN_A_LOCK && next < ids.count; i++)
			result = delete_some(x->store, table, key, &ids, &next, e);
		result = store_unlock(x->store, result, e);
	}
	VEC_FREE(&ids);
	statement_free(select);
	return result;
}

static int
move_horizon(struct erasure *x, int64_t horizon, struct error *e)
{
	struct store *s = x->store;
	int result = 0;

	if (!x->dry_run) {
		if (store_lock(s, e) < 0)
			return -1;
		if (horizon > s->horizon &&
		    db_exec(s->db, e, "UPDATE mp_meta SET horizon = %jd", horizon) < 0)
			result = store_fail(s, e);
		result = store_unlock(s, result, e);
	}
	if (horizon > s->horizon)
		s->horizon = horizon;
	return result;
}

/* An entity's earlier names stay: they still resolve, and decide what a rename may take. */
int
erase_history(struct erasure *x, int64_t horizon, struct error *e)
{
	static const char *const tables[] = {"mp_aspect", "mp_relation", "mp_scope", "mp_writer"};
	struct store *s = x->store;

	if (move_horizon(x, horizon, e) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		struct statement closed = {0};

		buf_printf(&closed.sql, "SELECT row_id FROM %s", tables[i]);
		statement_add(&closed, " WHERE rev_to <= %jd", s->horizon);
		if (delete_listed(x, tables[i], "row_id", &closed, &x->rows, e) < 0)
			return -1;
	}
	struct statement select = {0};

	statement_add(&select,
	    "SELECT was.row_id FROM mp_entity was JOIN mp_entity kept ON kept.id = was.id"
	    " WHERE was.rev_to <= %jd AND kept.rev_from <= %jd AND kept.rev_to > %jd"
	    " AND kept.name = was.name",
	    s->horizon, s->horizon, s->horizon);
	return delete_listed(x, "mp_entity", "row_id", &select, &x->rows, e);
}

static int
list_unnamed_dead(struct store *s, const struct load_entry *since, id_list *ids, struct error *e)
{
	static const char *const ends[][2] = {{"mp_aspect", "entity"}, {"mp_relation", "src"},
	    {"mp_relation", "dst"}, {"mp_relation", "anchor"}};
	struct statement select = {0};

	statement_add(&select,
	    "SELECT id FROM mp_entity WHERE rev_from <= %jd AND rev_to = %jd AND (flags & %jd) = 0",
	    since->revision, REVISION_OPEN, (int64_t)ENTITY_LIVE);
	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		buf_printf(&select.sql,
		    " AND NOT EXISTS (SELECT 1 FROM %s f WHERE f.%s = mp_entity.id", ends[i][0],
		    ends[i][1]);
		statement_add(&select, " AND f.rev_to > %jd)", s->horizon);
	}
	int result = store_query_ids(s, &select, ids, e);

	statement_free(&select);
	id_list_sort(ids);
	return result;
}

/* One lock covers all of it, or a load could bring back an entity that has been listed. */
int
erase_dead(struct erasure *x, const struct load_entry *since, struct error *e)
{
	id_list ids = {0};

	if (!x->dry_run && store_lock(x->store, e) < 0)
		return -1;
	int result = list_unnamed_dead(x->store, since, &ids, e);

	x->entities += (int64_t)ids.count;
	for (size_t next = 0; result == 0 && !x->dry_run && next < ids.count;)
		result = delete_some(x->store, "mp_entity", "id", &ids, &next, e);
	VEC_FREE(&ids);
	return x->dry_run ? result : store_unlock(x->store, result, e);
}

/* Loads that were undone stay too, since they void the names that they gave. */
int
erase_log(struct erasure *x, const struct load_entry *first, int64_t time, struct error *e)
{
	struct statement loads = {0};
	struct statement failures = {0};

	statement_add(&loads,
	    "SELECT row_id FROM mp_load WHERE rev_from < %jd AND rev_to = %jd AND row_id NOT IN"
	    " (SELECT max(row_id) FROM mp_load WHERE rev_from <= %jd AND rev_to = %jd"
	    " GROUP BY source, mode, outcome, resume_offset = '', started = 0, undoes = 0)",
	    first->revision, REVISION_OPEN, first->revision, REVISION_OPEN);
	if (delete_listed(x, "mp_load", "row_id", &loads, &x->loads, e) < 0)
		return -1;
	statement_add(&failures, "SELECT failed FROM mp_failure WHERE failed < %jd", time);
	return delete_listed(x, "mp_failure", "failed", &failures, &x->loads, e);
}

/* Free pages tell of an earlier prune that was stopped before this. */
int
erase_compact(struct erasure *x, struct error *e)
{
	struct store *s = x->store;
	int64_t free_pages;

	if (x->dry_run || !s->path)
		return 0;
	if (db_query_int(s->db, &free_pages, e, "PRAGMA freelist_count") < 0)
		return store_fail(s, e);
	if (x->rows + x->entities + x->loads + free_pages == 0 || db_exec(s->db, e, "VACUUM") == 0)
		return 0;
	if (e->status == E_WRITE)
		error_add_hint(
		    e, "that takes room for a copy beside the store, and for one in TMPDIR");
	error_add_place(e, "it is pruned, but cannot be compacted");
	return store_fail(s, e);
}
