#include "store/loads.h"

#include "base/secret.h"
#include "base/text.h"
#include "io/db_sqlite.h"
#include "store/access.h"

int
loads_add(struct revision *r, const struct load_entry *entry, struct error *e)
{
	const char *principal = entry->principal ? entry->principal : store_principal(r->store, e);

	if (!principal)
		return -1;
	statement_add(revision_start_row(r, TABLE_LOAD), ",%s,%s,%s,%jd,%jd,%jd,%s,%jd,%s,%s,%s",
	    entry->source, entry->batch, entry->mode, entry->started, entry->loaded,
	    entry->duration, entry->outcome, entry->undoes, principal, entry->counts,
	    entry->offset);
	return revision_end_row(r, TABLE_LOAD, e);
}

static bool
is_of_seen_source(const struct store *s, const char *source)
{
	return !s->is_screened || store_may_use_source(s, source, 0);
}

/* An offset may name what the source holds. */
static int
check_sees_offset(const struct store *s, const char *source, struct error *e)
{
	if (is_of_seen_source(s, source))
		return 0;
	return store_deny(s, "resume from that source's offset", "SELECT on all of the source", e);
}

/* The load's own error is what the user must see, so this one's is dropped. */
void
loads_add_failure(struct store *s, const struct load_entry *entry, const struct error *why)
{
	struct buf masked = {0};
	struct buf message = {0};
	struct error dropped;

	if (s->as || why->status == E_DENIED ||
	    !store_may_use_source(s, entry->source, PRIVILEGES_WRITE))
		return;
	const char *said =
	    arena_printf(&s->arena, "%s%s%s", why->message, why->hint[0] ? "; " : "", why->hint);

	secret_mask(&masked, said, strlen(said));
	text_add_printable(&message, buf_text(&masked));
	if (s->path)
		db_sqlite_wait(s->db, s->wait ? 1 : 0);
	db_exec(s->db, &dropped, "INSERT INTO mp_failure VALUES (%jd,%s,%s,%s,%jd,%s)",
	    entry->loaded, entry->source, entry->batch, entry->mode, (int64_t)why->status,
	    buf_text(&message));
	if (s->path)
		db_sqlite_wait(s->db, s->wait);
	buf_free(&masked);
	buf_free(&message);
}

static struct statement
start_select(const struct store *s, const char *index)
{
	struct statement select = {0};

	statement_add(&select,
	    "SELECT rev_from, source, batch, mode, started, loaded, duration, outcome, counts,"
	    " resume_offset, undoes, row_id, rev_to, principal");
	store_add_from(s, &select, "mp_load", index);
	statement_add(&select, " WHERE rev_from <= %jd", s->revision);
	return select;
}

/* An undo closes the row of the load that it takes back. */
static struct statement
start_select_standing(const struct store *s, const char *index, const char *source)
{
	struct statement select = start_select(s, index);

	statement_add(&select, " AND rev_to + 0 > %jd AND source = %s", s->revision, source);
	return select;
}

static struct load_entry
take_load(struct store *s, const struct db_rows *rows)
{
	return (struct load_entry){
	    .revision = db_int(rows, 0),
	    .source = arena_strdup(&s->arena, db_text(rows, 1)),
	    .batch = arena_strdup(&s->arena, db_text(rows, 2)),
	    .mode = arena_strdup(&s->arena, db_text(rows, 3)),
	    .started = db_int(rows, 4),
	    .loaded = db_int(rows, 5),
	    .duration = db_int(rows, 6),
	    .outcome = arena_strdup(&s->arena, db_text(rows, 7)),
	    .counts = arena_strdup(&s->arena, db_text(rows, 8)),
	    .offset = arena_strdup(&s->arena, db_text(rows, 9)),
	    .undoes = db_int(rows, 10),
	    .row = db_int(rows, 11),
	    .undone_by = db_int(rows, 12) <= s->revision ? db_int(rows, 12) : 0,
	    .principal = arena_strdup(&s->arena, db_text(rows, 13)),
	};
}

/* Frees the statement. */
static int
list_newest(
    struct store *s, struct statement *select, int64_t limit, load_entries *found, struct error *e)
{
	int result;

	statement_add(select, " ORDER BY rev_from DESC LIMIT %jd", limit);
	struct db_rows *rows = store_query(s, select, e);

	while ((result = store_next(s, rows, e)) > 0)
		VEC_PUSH(found, take_load(s, rows));
	db_finish(rows);
	statement_free(select);
	return result;
}

static int
find_newest(struct store *s, struct statement *select, struct load_entry *entry, struct error *e)
{
	load_entries found = {0};
	int result = list_newest(s, select, 1, &found, e);

	*entry = found.count ? found.items[0] : (struct load_entry){0};
	VEC_FREE(&found);
	return result;
}

int
loads_find(struct store *s, int64_t revision, struct load_entry *entry, struct error *e)
{
	struct statement select = start_select(s, "mp_load_revision");

	statement_add(&select, " AND rev_from = %jd", revision);
	return find_newest(s, &select, entry, e);
}

int
loads_find_at(struct store *s, int64_t time, struct load_entry *entry, struct error *e)
{
	struct statement select = start_select(s, "mp_load_revision");

	statement_add(&select, " AND loaded <= %jd", time);
	return find_newest(s, &select, entry, e);
}

int
loads_list(struct store *s, const char *source, int64_t limit, load_entries *found, struct error *e)
{
	struct statement select = start_select(s, source ? "mp_load_source" : "mp_load_revision");

	if (source)
		statement_add(&select, " AND source = %s", source);
	return list_newest(s, &select, limit, found, e);
}

int
loads_list_since(
    struct store *s, const char *source, int64_t time, load_entries *found, struct error *e)
{
	struct statement select = start_select_standing(s, "mp_load_source", source);

	statement_add(&select, " AND undoes = 0 AND loaded >= %jd", time);
	return list_newest(s, &select, INT32_MAX, found, e);
}

static struct load_entry
take_failure(struct store *s, const struct db_rows *rows)
{
	return (struct load_entry){
	    .loaded = db_int(rows, 0),
	    .source = arena_strdup(&s->arena, db_text(rows, 1)),
	    .batch = arena_strdup(&s->arena, db_text(rows, 2)),
	    .mode = arena_strdup(&s->arena, db_text(rows, 3)),
	    .status = (enum status)db_int(rows, 4),
	    /* It may name anything. */
	    .message = s->is_screened ? "" : arena_strdup(&s->arena, db_text(rows, 5)),
	    .outcome = OUTCOME_FAILED,
	    .counts = "{}",
	    .offset = "",
	    .principal = "",
	};
}

int
loads_list_failures(
    struct store *s, const char *source, int64_t limit, load_entries *found, struct error *e)
{
	struct statement select = {0};
	int result;

	statement_add(
	    &select, "SELECT failed, source, batch, mode, status, message FROM mp_failure");
	if (source)
		statement_add(&select, " WHERE source = %s", source);
	statement_add(&select, " ORDER BY failed DESC LIMIT %jd", limit);
	struct db_rows *rows = store_query(s, &select, e);

	while ((result = store_next(s, rows, e)) > 0)
		if (is_of_seen_source(s, db_text(rows, 1)))
			VEC_PUSH(found, take_failure(s, rows));
	db_finish(rows);
	statement_free(&select);
	return result;
}

int
loads_list_sources(struct store *s, struct keyset *sources, struct error *e)
{
	struct statement select = {0};
	int result;

	statement_add(&select,
	    "SELECT source FROM mp_load WHERE rev_from <= %jd UNION SELECT source FROM mp_failure",
	    s->revision);
	struct db_rows *rows = store_query(s, &select, e);

	while ((result = store_next(s, rows, e)) > 0)
		if (is_of_seen_source(s, db_text(rows, 0)))
			keyset_add_text(sources, db_text(rows, 0));
	db_finish(rows);
	statement_free(&select);
	return result;
}

int
loads_find_batch(struct store *s, const char *source, const char *batch, struct load_entry *entry,
    struct error *e)
{
	struct statement select = start_select_standing(s, "mp_load_batch", source);

	statement_add(&select, " AND batch = %s", batch);
	return find_newest(s, &select, entry, e);
}

int
loads_list_by_batch(struct store *s, const char *batch, load_entries *found, struct error *e)
{
	struct statement select = start_select(s, "mp_load_revision");

	statement_add(&select, " AND rev_to + 0 > %jd AND (batch = %s OR INSTR(batch, %s) = 1)",
	    s->revision, batch, arena_printf(&s->arena, "%s+", batch));
	return list_newest(s, &select, INT32_MAX, found, e);
}

int
loads_find_started(struct store *s, const char *source, struct load_entry *entry, struct error *e)
{
	struct statement select = start_select_standing(s, "mp_load_source", source);

	statement_add(&select, " AND started <> 0");
	return find_newest(s, &select, entry, e);
}

int
loads_find_whole(
    struct store *s, const char *source, bool is_clean, struct load_entry *entry, struct error *e)
{
	struct statement select = start_select_standing(s, "mp_load_source", source);

	statement_add(&select,
	    " AND undoes = 0 AND mode NOT IN ('targeted', 'backfill', 'stale')"
	    " AND outcome IN (%s, %s)",
	    OUTCOME_DONE, is_clean ? OUTCOME_DONE : OUTCOME_PROBLEMS);
	return find_newest(s, &select, entry, e);
}

static struct statement
start_select_offsets(const struct store *s, const char *source, bool of_events)
{
	struct statement select = start_select_standing(s, "mp_load_source", source);

	statement_add(&select, " AND resume_offset <> ''");
	statement_add(&select, of_events ? " AND mode = %s" : " AND mode <> %s", MODE_EVENTS);
	return select;
}

int
loads_find_offset(
    struct store *s, const char *source, bool of_events, const char **offset, struct error *e)
{
	if (check_sees_offset(s, source, e) < 0)
		return -1;
	struct statement select = start_select_offsets(s, source, of_events);
	struct load_entry entry;
	int result = find_newest(s, &select, &entry, e);

	*offset = entry.revision && !text_equal(entry.offset, OFFSET_NONE) ? entry.offset : NULL;
	return result;
}

struct db_rows *
loads_list_event_offsets(struct store *s, const char *source, struct error *e)
{
	struct statement select = {0};

	if (check_sees_offset(s, source, e) < 0)
		return NULL;
	statement_add(&select, "SELECT resume_offset");
	store_add_from(s, &select, "mp_load", "mp_load_source");
	statement_add(&select, " WHERE source = %s AND mode = %s AND resume_offset <> '' AND",
	    source, MODE_EVENTS);
	store_add_holds(s, &select);
	statement_add(&select, " ORDER BY rev_from DESC");
	struct db_rows *rows = store_query(s, &select, e);

	statement_free(&select);
	return rows;
}

int
loads_list_rewinds(
    struct store *s, const char *source, bool of_events, load_entries *undos, struct error *e)
{
	struct statement select = start_select_offsets(s, source, of_events);
	struct load_entry pull;

	statement_add(&select, " AND undoes = 0");
	if (find_newest(s, &select, &pull, e) < 0)
		return -1;
	select = start_select_offsets(s, source, of_events);
	statement_add(&select, " AND rev_from > %jd", pull.revision);
	return list_newest(s, &select, INT32_MAX, undos, e);
}

int
loads_find_rewound(
    struct store *s, const struct load_entry *load, int64_t *revision, struct error *e)
{
	load_entries undos = {0};
	int result =
	    loads_list_rewinds(s, load->source, text_equal(load->mode, MODE_EVENTS), &undos, e);

	*revision = load->revision;
	VEC_EACH(undo, &undos)
		if (undo->revision != load->revision && undo->undoes < *revision)
			*revision = undo->undoes;
	VEC_FREE(&undos);
	return result;
}

int
stamps_read(struct stamps *stamps, struct store *s, struct error *e)
{
	struct statement select = {0};
	int found;

	statement_add(&select, "SELECT row_id, writer, stamp FROM mp_writer WHERE");
	store_add_holds(s, &select);
	struct db_rows *rows = store_query(s, &select, e);

	while ((found = store_next(s, rows, e)) > 0)
		if (keyset_add_text(&stamps->writers, db_text(rows, 1)) == stamps->of.count)
			VEC_PUSH(&stamps->of, ((struct stamp){db_int(rows, 0), db_int(rows, 2)}));
	db_finish(rows);
	statement_free(&select);
	return found;
}

static struct stamp
find_stamp(const struct stamps *stamps, const char *writer)
{
	uint32_t number = keyset_find_text(&stamps->writers, writer);

	return number == KEYSET_NONE ? (struct stamp){0} : stamps->of.items[number];
}

uint64_t
stamps_get(const struct stamps *stamps, const char *writer)
{
	return find_stamp(stamps, writer).value;
}

int
stamps_advance(const struct stamps *stamps, struct revision *r, const char *writer,
    uint64_t changes, struct error *e)
{
	struct stamp old = find_stamp(stamps, writer);
	const uint64_t chain[] = {old.value, changes};

	if (old.row)
		revision_close_row(r, TABLE_WRITER, old.row);
	statement_add(revision_start_row(r, TABLE_WRITER), ",%s,%jd", writer,
	    (int64_t)hash_bytes(chain, sizeof chain));
	return revision_end_row(r, TABLE_WRITER, e);
}

void
stamps_free(struct stamps *stamps)
{
	keyset_free(&stamps->writers);
	VEC_FREE(&stamps->of);
}
