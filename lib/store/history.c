#include "store/history.h"

#include "io/json_write.h"
#include "store/loads.h"
#include "store/screen.h"
#include "store/tiers.h"

/* A restored store has the times of the original, and other ids for its entities and rows. */
static int
time_of(struct store *s, int64_t revision, int64_t *loaded, struct error *e)
{
	if (db_query_int(
		s->db, loaded, e, "SELECT loaded FROM mp_load WHERE rev_from = %jd", revision) < 0)
		return store_fail(s, e);
	*loaded ^= s->restored;
	return 0;
}

void
milestone_put(struct buf *out, const char *key, const struct milestone *m)
{
	json_open_object(out, key);
	json_put_int(out, "revision", m->revision);
	json_put_int(out, "loaded", m->loaded);
	json_put_int(out, "last_row", m->last_row);
	json_close_object(out);
}

int
history_now(struct store *s, struct milestone *now, struct error *e)
{
	*now = (struct milestone){.revision = s->revision, .last_row = s->last_row};
	return time_of(s, s->revision, &now->loaded, e);
}

int
history_passed(struct store *s, const struct milestone *m, struct error *e)
{
	int64_t loaded;

	if (m->revision > s->revision || m->revision < s->horizon)
		return 0;
	return time_of(s, m->revision, &loaded, e) < 0 ? -1 : loaded == m->loaded;
}

int
history_check_kept(const struct store *s, int64_t revision, struct error *e)
{
	if (revision >= s->horizon)
		return 0;
	return error_set(e, E_INPUT, "the history before load %jd has been pruned", s->horizon);
}

static int
changed_entities(
    struct store *s, const struct milestone *since, int64_t last_id, id_list *ids, struct error *e)
{
	struct statement select = {0};

	/* The sum keeps the engine from reading every old entity through the index on `id`. */
	statement_add(&select,
	    "SELECT id FROM mp_entity WHERE row_id > %jd AND row_id <= %jd AND id + 0 <= %jd",
	    since->last_row, s->last_row, last_id);
	int result = store_query_ids(s, &select, ids, e);

	statement_free(&select);
	return result;
}

int
history_entities(struct store *s, const struct milestone *since, id_list *ids, struct error *e)
{
	return changed_entities(s, since, since->last_row, ids, e);
}

int
history_entities_written(
    struct store *s, const struct milestone *since, id_list *ids, struct error *e)
{
	return changed_entities(s, since, s->last_row, ids, e);
}

int
history_rows(struct store *s, const struct milestone *since, enum fact_table table, id_list *added,
    id_list *closed, struct error *e)
{
	const char *name = table == FACT_ASPECTS ? "mp_aspect" : "mp_relation";
	const char *index = table == FACT_ASPECTS ? "mp_aspect_writer" : "mp_relation_writer";
	struct statement select = {0};
	struct stamps stamps = {0};

	buf_printf(&select.sql, "SELECT row_id FROM %s", name);
	statement_add(
	    &select, " WHERE row_id > %jd AND row_id <= %jd", since->last_row, s->last_row);
	int result = store_query_ids(s, &select, added, e) < 0 ? -1 : stamps_read(&stamps, s, e);

	for (uint32_t i = 0; result == 0 && i < keyset_count(&stamps.writers); i++) {
		statement_clear(&select);
		statement_add(&select, "SELECT row_id");
		store_add_from(s, &select, name, index);
		statement_add(&select, " WHERE writer = %s AND rev_to > %jd AND rev_to <= %jd",
		    keyset_key(&stamps.writers, i), since->revision, s->revision);
		if (table == FACT_ASPECTS)
			tiers_add_condition(&select, ALL_TIERS);
		result = store_query_ids(s, &select, closed, e);
	}
	id_list_sort(added);
	id_list_sort(closed);
	stamps_free(&stamps);
	statement_free(&select);
	return result;
}

static void
start_search(const struct store *s, const struct change_search *search, bool by_writer,
    struct statement *select)
{
	bool is_aspect = search->table == FACT_ASPECTS;
	const char *index = is_aspect ? "mp_aspect_writer" : "mp_relation_writer";

	statement_clear(select);
	buf_add_text(&select->sql, is_aspect ? "SELECT name, entity, 0" : "SELECT type, src, dst");
	store_add_from(
	    s, select, is_aspect ? "mp_aspect" : "mp_relation", by_writer ? index : NULL);
	if (is_aspect)
		buf_add_text(&select->sql,
		    search->with_fields ? " WHERE part < '" NAME_PARTITION "'"
					: " WHERE part = ''");
	if (is_aspect)
		tiers_add_condition(select, TIER_ASSETS | TIER_RUNS);
	if (!search->labels)
		return;
	buf_add_text(&select->sql, is_aspect ? " AND name IN (" : " WHERE type IN (");
	for (const char *const *label = search->labels; *label; label++)
		statement_add(select, label[1] ? "%s," : "%s)", *label);
}

static int
run_search(struct store *s, struct change_search *search, struct statement *select, struct error *e)
{
	int found;

	if (search->limit < 0)
		return 0;
	statement_add(select, " LIMIT %jd", search->limit + 1);
	struct db_rows *rows = store_query(s, select, e);

	for (; (found = store_next(s, rows, e)) > 0; search->limit--)
		search->visit(search->context, db_text(rows, 0), db_int(rows, 1), db_int(rows, 2));
	db_finish(rows);
	return found;
}

/* Closed rows have no index of their own, but each writer's are together in that writer's. */
static int
search_closed(struct store *s, const struct milestone *since, struct change_search *search,
    struct statement *select, struct error *e)
{
	int found;

	statement_clear(select);
	statement_add(select, "SELECT writer FROM mp_writer WHERE");
	store_add_holds(s, select);
	struct db_rows *writers = store_query(s, select, e);

	while ((found = store_next(s, writers, e)) > 0) {
		start_search(s, search, true, select);
		statement_add(select, " AND writer = %s AND rev_to > %jd AND rev_to <= %jd",
		    db_text(writers, 0), since->revision, s->revision);
		if ((found = run_search(s, search, select, e)) < 0)
			break;
	}
	db_finish(writers);
	return found;
}

int
history_facts(
    struct store *s, const struct milestone *since, struct change_search *search, struct error *e)
{
	struct statement select = {0};

	start_search(s, search, false, &select);
	statement_add(&select, " AND row_id > %jd AND row_id <= %jd", since->last_row, s->last_row);
	int result = run_search(s, search, &select, e);

	if (result == 0)
		result = search_closed(s, since, search, &select, e);
	statement_free(&select);
	return result;
}

static void
note_subject(void *ids, const char *label, int64_t subject, int64_t dst)
{
	(void)label;
	(void)dst;
	VEC_PUSH((id_list *)ids, subject);
}

/* Appends the src of each relation of the type whose dst or anchor has changed. */
static int
add_dependents(
    struct store *s, const struct milestone *since, const char *type, id_list *ids, struct error *e)
{
	static const char *const ends[][2] = {
	    {"dst", "mp_relation_dst"}, {"anchor", "mp_relation_anchor"}};
	struct statement select = {0};
	id_list changed = {0};
	int found = history_entities(s, since, &changed, e);

	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		for (size_t next = 0; found == 0 && next < changed.count;) {
			statement_clear(&select);
			statement_add(&select, "SELECT src");
			store_add_from(s, &select, "mp_relation", ends[i][1]);
			statement_add(&select, " WHERE type = %s AND ", type);
			buf_add_text(&select.sql, ends[i][0]);
			store_add_ids(&select, &changed, &next);
			found = store_query_ids(s, &select, ids, e);
		}
	}
	statement_free(&select);
	VEC_FREE(&changed);
	return found;
}

int
history_touched(struct store *s, const struct milestone *since, const char *const *aspects,
    const char *relation, id_list *ids, struct error *e)
{
	const char *const types[] = {relation, NULL};
	struct change_search of_aspects = {
	    FACT_ASPECTS, aspects, INT64_MAX - 1, note_subject, ids, true};
	struct change_search of_relations = {
	    FACT_RELATIONS, types, INT64_MAX - 1, note_subject, ids, false};

	if (history_facts(s, since, &of_aspects, e) < 0 ||
	    history_facts(s, since, &of_relations, e) < 0 ||
	    changed_entities(s, since, s->last_row, ids, e) < 0 ||
	    add_dependents(s, since, relation, ids, e) < 0)
		return -1;
	id_list_sort(ids);
	return 0;
}

int
history_replacements(struct store *s, const id_list *entities, const char *aspect, int64_t since,
    replacement_visitor *visit, void *context, struct error *e)
{
	struct statement select = {0};
	id_list seen = {0};
	int found = screen_ids(s, entities, &seen, e);

	for (size_t next = 0; found == 0 && next < seen.count;) {
		statement_clear(&select);
		statement_add(&select, "SELECT entity, loaded");
		store_add_from(s, &select, "mp_aspect", "mp_aspect_entity");
		statement_add(&select,
		    " CROSS JOIN mp_load WHERE mp_load.rev_from = mp_aspect.rev_to AND loaded >= %jd"
		    " AND mp_aspect.rev_to <= %jd AND part = '' AND name = %s AND entity",
		    since, s->revision, aspect);
		store_add_ids(&select, &seen, &next);
		struct db_rows *rows = store_query(s, &select, e);

		while ((found = store_next(s, rows, e)) > 0)
			visit(context, db_int(rows, 0), db_int(rows, 1));
		db_finish(rows);
	}
	statement_free(&select);
	VEC_FREE(&seen);
	return found;
}
