#include "store/entities.h"

#include "store/access.h"
#include "store/format.h"

#define SHELF_SIZE INT64_C(64)
/* Of names, in one query. */
#define MOST_RANGES 32
#define WINDOW_ROWS INT64_C(8192)

enum {
	ROW_ID,
	ID,
	FLAGS,
	IDENTITY,
	NAME,
	REV_TO,
};

struct entity *
entities_get(const struct entities *c, int64_t id)
{
	int64_t first = id & -SHELF_SIZE;
	uint32_t shelf = keyset_find(&c->shelf_ids, &first, sizeof first);

	return shelf == KEYSET_NONE ? NULL : c->shelves.items[shelf][id - first];
}

static void
shelve(struct entities *c, struct entity *entity)
{
	int64_t first = entity->id & -SHELF_SIZE;
	uint32_t shelf = keyset_add(&c->shelf_ids, &first, sizeof first);

	if (shelf == c->shelves.count)
		VEC_PUSH(&c->shelves, arena_alloc(&c->arena, SHELF_SIZE * sizeof entity));
	c->shelves.items[shelf][entity->id - first] = entity;
}

struct entity *
entities_add(struct entities *c, int64_t id, const char *name)
{
	struct entity *entity = arena_alloc(&c->arena, sizeof *entity);

	entity->id = id;
	entity->name = arena_strdup(&c->arena, name);
	entity->number = (uint32_t)c->all.count;
	shelve(c, entity);
	VEC_PUSH(&c->all, entity);
	return entity;
}

static bool
is_hidden(const struct entities *c, const char *name)
{
	return entities_are_screened(c) &&
	    (!name[0] || store_sight(c->store, name_of_root(name)) == SIGHT_NONE);
}

static struct entity *
take_row(struct entities *c, const struct db_rows *rows)
{
	struct entity *entity = entities_get(c, db_int(rows, ID));

	if (entity)
		return entity;
	if (is_hidden(c, db_text(rows, NAME))) {
		entity = entities_add(c, db_int(rows, ID), "");
		entity->flags = db_int(rows, FLAGS) & ENTITY_LIVE ? ENTITY_LIVES_HIDDEN : 0;
		return entity;
	}
	entity = entities_add(c, db_int(rows, ID), db_text(rows, NAME));
	entity->row = db_int(rows, ROW_ID);
	entity->flags = (unsigned)db_int(rows, FLAGS);
	entity->identity = (uint64_t)db_int(rows, IDENTITY);
	return entity;
}

static void
add_select(const struct entities *c, struct statement *select, const char *index)
{
	statement_add(select, "SELECT row_id, id, flags, identity, name, rev_to");
	store_add_from(c->store, select, "mp_entity", index);
	statement_add(select, " WHERE");
}

static void
start_select(const struct entities *c, struct statement *select, const char *index)
{
	statement_clear(select);
	add_select(c, select, index);
}

/* `found` may be NULL. */
static int
take_rows(struct entities *c, const struct statement *select, entity_list *found, struct error *e)
{
	struct db_rows *rows = store_query(c->store, select, e);
	int result;

	while ((result = store_next(c->store, rows, e)) > 0) {
		if (!found)
			take_row(c, rows);
		else if (!is_hidden(c, db_text(rows, NAME)))
			VEC_PUSH(found, take_row(c, rows));
	}
	db_finish(rows);
	return result;
}

/* Other conditions may stand before the column. */
static int
read_by(struct entities *c, const char *index, const char *column, const id_list *values,
    entity_list *found, struct error *e)
{
	struct statement select = {0};
	int result = 0;

	for (size_t next = 0; result == 0 && next < values->count;) {
		start_select(c, &select, index);
		store_add_holds(c->store, &select);
		buf_printf(&select.sql, " AND %s", column);
		store_add_ids(&select, values, &next);
		result = take_rows(c, &select, found, e);
	}
	statement_free(&select);
	return result;
}

int
entities_fetch(struct entities *c, id_list *ids, struct error *e)
{
	size_t kept = 0;

	VEC_EACH(id, ids)
		if (!entities_get(c, *id))
			ids->items[kept++] = *id;
	ids->count = kept;
	id_list_sort(ids);
	return read_by(c, "mp_entity_id", "id", ids, NULL, e);
}

int
entities_identify(
    struct entities *c, const id_list *identities, entity_list *found, struct error *e)
{
	return read_by(
	    c, "mp_entity_identity", ENTITY_HAS_IDENTITY " AND identity", identities, found, e);
}

/* The newest closed row of a name. */
struct former {
	int64_t row;
	int64_t id;
};

static void
note_use(
    struct entities *c, const struct db_rows *rows, struct name_use *use, struct former *former)
{
	int64_t id = db_int(rows, ID);

	if (db_int(rows, FLAGS) & ENTITY_WAS_DESCRIBED)
		use->described_id = use->described_id && use->described_id != id ? -1 : id;
	if (db_int(rows, REV_TO) > c->store->revision)
		use->holder = take_row(c, rows);
	else if (db_int(rows, ROW_ID) > former->row)
		*former = (struct former){db_int(rows, ROW_ID), id};
}

static int
read_uses(struct entities *c, const struct keyset *names, uint32_t first, struct name_use *uses,
    struct former *formers, struct error *e)
{
	struct statement select = {0};
	int result;

	start_select(c, &select, "mp_entity_name");
	statement_add(&select, " rev_from <= %jd AND name IN (%s", c->store->revision,
	    keyset_key(names, first));
	for (uint32_t i = first + 1; i < first + STORE_MOST_IDS && i < keyset_count(names); i++)
		statement_add(&select, ",%s", keyset_key(names, i));
	/* What a load that has been undone called an entity is no part of the name's past. */
	statement_add(&select,
	    ") AND (rev_to > %jd OR rev_from NOT IN"
	    " (SELECT undone.rev_from FROM mp_load undone WHERE undone.rev_to <= %jd))",
	    c->store->revision, c->store->revision);
	struct db_rows *rows = store_query(c->store, &select, e);

	while ((result = store_next(c->store, rows, e)) > 0) {
		uint32_t number = keyset_find_text(names, db_text(rows, NAME));

		if (number != KEYSET_NONE && !is_hidden(c, db_text(rows, NAME)))
			note_use(c, rows, &uses[number], &formers[number]);
	}
	db_finish(rows);
	statement_free(&select);
	return result;
}

int
entities_look_up(
    struct entities *c, const struct keyset *names, struct name_use *uses, struct error *e)
{
	uint32_t count = c->store->revision ? keyset_count(names) : 0;
	struct former *formers = mem_alloc(count * sizeof *formers);
	id_list former_ids = {0};
	int result = 0;

	for (uint32_t first = 0; result == 0 && first < count; first += STORE_MOST_IDS)
		result = read_uses(c, names, first, uses, formers, e);
	for (uint32_t i = 0; i < count; i++)
		if (!uses[i].holder && formers[i].id)
			VEC_PUSH(&former_ids, formers[i].id);
	if (result == 0)
		result = entities_fetch(c, &former_ids, e);
	for (uint32_t i = 0; i < count; i++) {
		struct entity *former = uses[i].holder ? NULL : entities_get(c, formers[i].id);

		/* One that was merged into another has no name, and must get no more facts. */
		if (former && former->name[0])
			uses[i].former = former;
	}
	VEC_FREE(&former_ids);
	free(formers);
	return result;
}

/*
 * Lists a window of rows. *last becomes the last name, or is left empty if no rows are left.
 * Hidden ones do not count towards `room`.
 */
static int
list_window(struct entities *c, const char *prefix, struct buf *last, int64_t *room,
    entity_list *found, struct error *e)
{
	struct statement select = {0};
	int64_t count = 0;
	int result;

	start_select(c, &select, "mp_entity_name");
	store_add_holds(c->store, &select);
	store_add_prefix(&select, "name", prefix, last->len ? last->data : NULL);
	statement_add(&select, " ORDER BY name LIMIT %jd", WINDOW_ROWS);
	struct db_rows *rows = store_query(c->store, &select, e);

	buf_clear(last);
	while ((result = store_next(c->store, rows, e)) > 0 && *room > 0) {
		if (++count == WINDOW_ROWS)
			buf_add_text(last, db_text(rows, NAME));
		if (!is_hidden(c, db_text(rows, NAME))) {
			VEC_PUSH(found, take_row(c, rows));
			--*room;
		}
	}
	db_finish(rows);
	statement_free(&select);
	return result < 0 ? -1 : 0;
}

static int
list_screened(struct entities *c, const char *prefix, const char *after, int64_t limit,
    entity_list *found, struct error *e)
{
	struct buf last = {0};
	int result;

	buf_add_text(&last, after ? after : "");
	do
		result = list_window(c, prefix, &last, &limit, found, e);
	while (result == 0 && limit > 0 && last.len);
	buf_free(&last);
	return result;
}

int
entities_list(struct entities *c, const char *prefix, const char *after, int64_t limit,
    entity_list *found, struct error *e)
{
	struct statement select = {0};

	if (entities_are_screened(c))
		return list_screened(c, prefix, after, limit, found, e);
	start_select(c, &select, "mp_entity_name");
	store_add_holds(c->store, &select);
	store_add_prefix(&select, "name", prefix, after);
	statement_add(&select, " ORDER BY name LIMIT %jd", limit);
	int result = take_rows(c, &select, found, e);

	statement_free(&select);
	return result;
}

int
entities_list_each(struct entities *c, const strings *prefixes, entity_list *found, struct error *e)
{
	struct statement select = {0};
	int result = 0;

	for (size_t i = 0; result == 0 && i < prefixes->count; i++) {
		if (select.sql.len)
			statement_add(&select, " UNION ALL ");
		add_select(c, &select, "mp_entity_name");
		store_add_holds(c->store, &select);
		store_add_prefix(&select, "name", prefixes->items[i], NULL);
		if ((i + 1) % MOST_RANGES && i + 1 < prefixes->count)
			continue;
		result = take_rows(c, &select, found, e);
		statement_clear(&select);
	}
	statement_free(&select);
	return result;
}

int
entities_read_all(struct entities *c, struct error *e)
{
	struct statement select = {0};

	start_select(c, &select, NULL);
	store_add_holds(c->store, &select);
	int result = take_rows(c, &select, NULL, e);

	statement_free(&select);
	return result;
}

static int
count_screened(struct store *s, const char *prefix, unsigned flag, int64_t *count, struct error *e)
{
	struct entities own = {.store = s};
	entity_list listed = {0};
	int result = list_screened(&own, prefix, NULL, INT64_MAX, &listed, e);

	*count = 0;
	VEC_EACH(entity, &listed)
		*count += ((*entity)->flags & flag) != 0;
	VEC_FREE(&listed);
	entities_forget(&own);
	return result;
}

int
entities_count(
    struct entities *c, const char *prefix, unsigned flag, int64_t *count, struct error *e)
{
	struct statement select = {0};

	if (entities_are_screened(c))
		return count_screened(c->store, prefix, flag, count, e);
	statement_add(&select, "SELECT count(*) FROM mp_entity WHERE");
	store_add_holds(c->store, &select);
	store_add_prefix(&select, "name", prefix, NULL);
	statement_add(&select, " AND (flags & %jd) <> 0", (int64_t)flag);
	struct db_rows *rows = store_query(c->store, &select, e);
	int found = store_next(c->store, rows, e);

	*count = found > 0 ? db_int(rows, 0) : 0;
	db_finish(rows);
	statement_free(&select);
	return found < 0 ? -1 : 0;
}

void
entities_forget(struct entities *c)
{
	VEC_FREE(&c->all);
	keyset_free(&c->shelf_ids);
	VEC_FREE(&c->shelves);
	arena_free(&c->arena);
	*c = (struct entities){.store = c->store, .sees_all = c->sees_all};
}
