#include "store/dump.h"

struct dump {
	struct store *store;
	id_list entities; /* in order: an entity's number is its place here, from 1 */
	dump_visitor *visit;
	void *context;
};

/* Each of these reads the columns that `sections` gives beside it. */
typedef void row_reader(const struct db_rows *row, struct history_entry *entry);

static void
read_entity(const struct db_rows *row, struct history_entry *entry)
{
	entry->ends[HISTORY_SUBJECT] = db_int(row, 0);
	entry->text = db_text(row, 1);
	entry->flags = (unsigned)db_int(row, 2);
	entry->hash = (uint64_t)db_int(row, 3);
}

static void
read_fact(const struct db_rows *row, struct history_entry *entry)
{
	entry->fact.writer = db_text(row, 0);
	entry->fact.label = db_text(row, 1);
	entry->ends[HISTORY_SUBJECT] = db_int(row, 2);
	entry->fact.subject.part = db_text(row, 3);
	entry->fact.value = db_text(row, 4);
}

static void
read_aspect(const struct db_rows *row, struct history_entry *entry)
{
	read_fact(row, entry);
	entry->fact.extra = row->cells[5].len ? db_text(row, 5) : NULL;
}

static void
read_relation(const struct db_rows *row, struct history_entry *entry)
{
	read_fact(row, entry);
	entry->ends[HISTORY_DST] = db_int(row, 5);
	entry->fact.dst.part = db_text(row, 6);
	entry->ends[HISTORY_BUILDER] = db_int(row, 7);
	entry->ends[HISTORY_ANCHOR] = db_int(row, 8);
	entry->fact.origin = (enum origin)db_int(row, 9);
}

static void
read_scope(const struct db_rows *row, struct history_entry *entry)
{
	entry->text = db_text(row, 0);
}

static void
read_stamp(const struct db_rows *row, struct history_entry *entry)
{
	entry->text = db_text(row, 0);
	entry->hash = (uint64_t)db_int(row, 1);
}

static void
read_attempt(const struct db_rows *row, struct history_entry *entry)
{
	entry->load.source = db_text(row, 0);
	entry->load.batch = db_text(row, 1);
	entry->load.mode = db_text(row, 2);
	entry->load.loaded = db_int(row, 3);
}

static void
read_load(const struct db_rows *row, struct history_entry *entry)
{
	read_attempt(row, entry);
	entry->load.started = db_int(row, 4);
	entry->load.duration = db_int(row, 5);
	entry->load.outcome = db_text(row, 6);
	entry->load.undoes = db_int(row, 7);
	entry->load.principal = db_text(row, 8);
	entry->load.counts = db_text(row, 9);
	entry->load.offset = db_text(row, 10);
}

static void
read_failure(const struct db_rows *row, struct history_entry *entry)
{
	read_attempt(row, entry);
	entry->load.status = (enum status)db_int(row, 4);
	entry->load.message = db_text(row, 5);
}

static const struct section {
	const char *table;
	const char *columns;
	row_reader *read;
} sections[HISTORY_KINDS] = {
    {"mp_entity", "id, name, flags, identity", read_entity},
    {"mp_aspect", "writer, name, entity, part, value, extra", read_aspect},
    {"mp_relation", "writer, type, src, src_part, value, dst, dst_part, builder, anchor, origin",
	read_relation},
    {"mp_scope", "record", read_scope},
    {"mp_writer", "writer, stamp", read_stamp},
    {"mp_load",
	"source, batch, mode, loaded, started, duration, outcome, undoes, principal, counts,"
	" resume_offset",
	read_load},
    {"mp_failure", "source, batch, mode, failed, status, message", read_failure},
};

static int
begin_snapshot(struct store *s, struct error *e)
{
	if (!s->lock_name)
		return db_exec(s->db, e, "BEGIN");
	if (db_exec(s->db, e, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ") < 0)
		return -1;
	return db_exec(s->db, e, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
}

int
dump_pin(struct store *s, struct history_head *head, struct error *e)
{
	if (store_expect_one_pass(s, e) < 0)
		return -1;
	if (begin_snapshot(s, e) < 0 ||
	    db_query_int(s->db, &s->revision, e, "SELECT revision FROM mp_meta") < 0 ||
	    db_query_int(s->db, &s->horizon, e, "SELECT horizon FROM mp_meta") < 0)
		return store_fail(s, e);
	*head = (struct history_head){s->revision, s->horizon};
	return 0;
}

/* Returns 0 if there is no such entity. */
static int64_t
number_of(const id_list *entities, int64_t id)
{
	size_t low = 0;
	size_t high = entities->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (entities->items[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low < entities->count && entities->items[low] == id ? (int64_t)low + 1 : 0;
}

static bool
number_ends(const struct dump *d, struct history_entry *entry)
{
	for (enum history_end end = 0; end < HISTORY_ENDS; end++) {
		if (!entry->ends[end])
			continue;
		entry->ends[end] = number_of(&d->entities, entry->ends[end]);
		if (!entry->ends[end])
			return false;
	}
	return true;
}

/* A load under way on a server has closed rows that still hold at the pinned revision. */
static int
take_row(struct dump *d, enum history_kind kind, const struct db_rows *row, struct error *e)
{
	struct history_entry entry = {.kind = kind, .to = REVISION_OPEN};

	sections[kind].read(row, &entry);
	if (kind != HISTORY_FAILURE) {
		int64_t to = db_int(row, row->width - 2);

		entry.from = db_int(row, row->width - 3);
		entry.to = to > d->store->revision ? REVISION_OPEN : to;
	}
	if (number_ends(d, &entry)) {
		d->visit(d->context, &entry);
		return 0;
	}
	error_fill(e, E_INPUT, "it is damaged: row %jd of %s names an entity that is gone",
	    db_int(row, row->width - 1), sections[kind].table);
	return store_fail(d->store, e);
}

static int
visit_section(struct dump *d, enum history_kind kind, struct error *e)
{
	struct statement select = {0};
	int found;

	buf_printf(&select.sql, "SELECT %s", sections[kind].columns);
	if (kind != HISTORY_FAILURE)
		statement_add(&select, ", rev_from, rev_to, row_id");
	store_add_from(d->store, &select, sections[kind].table, NULL);
	/* The sum keeps the engine from reading by an index, and sorting afterwards. */
	if (kind != HISTORY_FAILURE)
		statement_add(
		    &select, " WHERE rev_from + 0 <= %jd ORDER BY row_id", d->store->revision);
	else
		statement_add(&select, " ORDER BY failed");
	struct db_rows *rows = store_query(d->store, &select, e);

	while ((found = store_next(d->store, rows, e)) > 0 &&
	    (found = take_row(d, kind, rows, e)) == 0)
		continue;
	db_finish(rows);
	statement_free(&select);
	return found;
}

int
dump_visit(struct store *s, dump_visitor *visit, void *context, struct error *e)
{
	struct dump d = {.store = s, .visit = visit, .context = context};
	struct statement select = {0};

	statement_add(&select, "SELECT id FROM mp_entity WHERE rev_from <= %jd", s->revision);
	int result = store_query_ids(s, &select, &d.entities, e);

	id_list_sort(&d.entities);
	for (enum history_kind kind = 0; result == 0 && kind < HISTORY_KINDS; kind++)
		result = visit_section(&d, kind, e);
	statement_free(&select);
	VEC_FREE(&d.entities);
	return result;
}
