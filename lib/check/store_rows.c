/* The invariants of the store's rows. It reads them raw, since the usual readers rely on those. */
#include "check/store_steps.h"

#include <inttypes.h>

#include "base/text.h"
#include "check/finding.h"
#include "io/json_write.h"
#include "model/partition.h"
#include "store/tiers.h"

/* The columns of every scan, and then those of a fact and of a relation. */
enum {
	ROW_ID,
	REV_FROM,
	REV_TO,
	SUBJECT,
	PART,
	WRITER,
	LABEL,
	HASH,
	VALUE,
	DST,
	DST_PART,
	BUILDER,
	ORIGIN,
	ANCHOR,
	FLAGS,
	SORT_KEY = DST, /* these two are an aspect's */
	TIER,
};

/* What the facts that hold say of an entity. */
enum evidence {
	IS_NAMED = 1,
	IS_KEPT_ALIVE = 2,
	IS_DESCRIBED = 4,
	SUPPRESSES = 8,
};

struct row_check {
	struct store_check *check;
	const char *table;
	const struct db_rows *row;
	uint8_t *evidence;  /* by the entity's number */
	struct keyset keys; /* a hash of each key in the table */
	VEC(struct span_of_revisions {
		int32_t from;
		int32_t to;
	})
	spans; /* of each key's latest version */
	struct buf key;
};

typedef void row_visitor(struct row_check *r);

static struct entity *
entity_in(const struct row_check *r, size_t column)
{
	struct entity *entity = entities_get(&r->check->catalog.entities, db_int(r->row, column));

	return entity && entity->name[0] ? entity : NULL;
}

static void
report(struct store_check *c, const struct entity *entity, const char *table, int64_t row,
    const char *code, const char *fault)
{
	if (!store_check_wants(c, code))
		return;
	struct buf *record = finding_open(&c->batch, name_of_root(entity ? entity->name : NULL),
	    code, "row %" PRId64 " of %s %s; %s", row, table, fault,
	    text_equal(code, "missing_entity") ? "restore a backup, or delete that row"
					       : STORE_REBUILD);

	json_put_text(record, "table", table);
	json_put_int(record, "row", row);
	output_close_record(c->batch.out);
}

static void
report_row(struct row_check *r, const char *code, const char *fault)
{
	report(r->check, entity_in(r, SUBJECT), r->table, db_int(r->row, ROW_ID), code, fault);
}

static void
add_number(struct row_check *r, size_t column)
{
	int64_t number = db_int(r->row, column);

	buf_add(&r->key, &number, sizeof number);
}

static void
add_text(struct row_check *r, size_t column)
{
	buf_add(&r->key, db_text(r->row, column), r->row->cells[column].len + 1);
}

/* Takes the key that has been built. Versions come in the order of their revisions. */
static void
check_version(struct row_check *r)
{
	struct span_of_revisions span = {
	    (int32_t)db_int(r->row, REV_FROM), (int32_t)db_int(r->row, REV_TO)};
	uint64_t hash = hash_bytes(r->key.data, r->key.len);

	buf_clear(&r->key);
	if (span.from == span.to)
		return;
	uint32_t number = keyset_add(&r->keys, &hash, sizeof hash);

	if (number == r->spans.count) {
		VEC_PUSH(&r->spans, span);
		return;
	}
	struct span_of_revisions *latest = &r->spans.items[number];

	if (span.from < latest->to && latest->from < span.to)
		report_row(
		    r, "overlapping_versions", "holds at the same time as another version of it");
	if (span.to > latest->to)
		*latest = span;
}

static bool
holds(const struct row_check *r)
{
	return db_int(r->row, REV_TO) > r->check->catalog.store.revision;
}

static void
visit_entity(struct row_check *r)
{
	add_number(r, SUBJECT);
	check_version(r);
}

static void
begin_fact(struct row_check *r)
{
	const struct cell *value = &r->row->cells[VALUE];

	add_number(r, SUBJECT);
	add_text(r, PART);
	add_text(r, WRITER);
	add_text(r, LABEL);
	if (hash_bytes(value->text, value->len) != (uint64_t)db_int(r->row, HASH))
		report_row(r, "bad_hash", "has a value that does not match its hash");
}

/* Says whether the entity is there. */
static bool
note_end(struct row_check *r, size_t column, unsigned evidence)
{
	const struct entity *entity = entity_in(r, column);

	if (entity)
		r->evidence[entity->number] |= (uint8_t)(IS_NAMED | evidence);
	return entity != NULL;
}

static void
report_missing(struct row_check *r)
{
	report_row(r, "missing_entity", "names an entity that has no row");
	r->check->is_unreadable = true;
}

static unsigned
evidence_of_aspect(const struct row_check *r, const struct entity *subject)
{
	const struct fact fact = {.writer = db_text(r->row, WRITER),
	    .label = db_text(r->row, LABEL),
	    .subject = {subject->name, db_text(r->row, PART)}};

	if (fact_is_own_aspect(&fact))
		return IS_DESCRIBED | IS_KEPT_ALIVE;
	bool is_derived =
	    sources_kind(&r->check->catalog.sources, fact.writer)->rank == RANK_DERIVED;

	return is_derived && fact.subject.part[0] ? 0 : IS_KEPT_ALIVE;
}

static void
check_sort_key(struct row_check *r)
{
	const struct fact fact = {
	    .label = db_text(r->row, LABEL), .subject.part = db_text(r->row, PART)};
	struct arena arena = {0};

	if (db_int(r->row, TIER) != fact_tier(&fact))
		report_row(r, "wrong_sort_key", "has a tier that does not match its name");
	if (!text_equal(
		partition_sort_key(&arena, db_text(r->row, PART)), db_text(r->row, SORT_KEY)))
		report_row(r, "wrong_sort_key", "has a sort key that does not match its name");
	arena_free(&arena);
}

static void
visit_aspect(struct row_check *r)
{
	const struct entity *subject = entity_in(r, SUBJECT);

	begin_fact(r);
	check_version(r);
	check_sort_key(r);
	if (holds(r) && !note_end(r, SUBJECT, subject ? evidence_of_aspect(r, subject) : 0))
		report_missing(r);
}

static void
visit_relation(struct row_check *r)
{
	unsigned suppresses = db_int(r->row, FLAGS) & RELATION_SUPPRESS ? SUPPRESSES : 0;

	begin_fact(r);
	add_number(r, DST);
	add_text(r, DST_PART);
	add_number(r, BUILDER);
	add_number(r, ORIGIN);
	check_version(r);
	if (!holds(r))
		return;
	int ends = note_end(r, SUBJECT, IS_KEPT_ALIVE | suppresses) +
	    note_end(r, DST, IS_KEPT_ALIVE) + note_end(r, ANCHOR, IS_KEPT_ALIVE);

	if (ends < 3 || (db_int(r->row, BUILDER) && !entity_in(r, BUILDER)))
		report_missing(r);
}

static int
scan(struct row_check *r, const char *table, const char *columns, row_visitor *visit,
    struct error *e)
{
	struct store *store = &r->check->catalog.store;
	struct statement select = {0};
	int found;

	buf_printf(&select.sql, "SELECT row_id, rev_from, rev_to, %s FROM %s", columns, table);
	statement_add(&select, " WHERE rev_from <= %jd ORDER BY row_id", store->revision);
	struct db_rows *rows = store_query(store, &select, e);

	r->table = table;
	r->row = rows;
	while ((found = store_next(store, rows, e)) > 0)
		visit(r);
	db_finish(rows);
	statement_free(&select);
	keyset_free(&r->keys);
	r->spans.count = 0;
	return found;
}

/* NULL if the flags agree with the facts. */
static const char *
fault_of_flags(unsigned flags, unsigned evidence)
{
	bool is_live = flags & ENTITY_LIVE;
	bool is_described = flags & ENTITY_DESCRIBED;

	if (is_described && !(evidence & IS_DESCRIBED))
		return "says that its source describes it, which is not so";
	if (evidence & IS_DESCRIBED && !(is_described && flags & ENTITY_WAS_DESCRIBED))
		return "does not say that its source describes it";
	if (evidence & SUPPRESSES && !(flags & ENTITY_SUPPRESSES))
		return "does not say that an edge from it is suppressed";
	if (is_live && !(flags & ENTITY_COVERED ? is_described : evidence & IS_NAMED))
		return "says that it lives, and no fact keeps it alive";
	if (!is_live && (flags & ENTITY_COVERED ? is_described : evidence & IS_KEPT_ALIVE))
		return "says that it is gone, and facts keep it alive";
	return NULL;
}

static void
check_entities(struct row_check *r)
{
	struct keyset names = {0};

	VEC_EACH(item, &r->check->catalog.entities.all) {
		const struct entity *entity = *item;
		const char *fault = fault_of_flags(entity->flags, r->evidence[entity->number]);

		if (!entity->name[0])
			continue;
		if (!keyset_insert(&names, entity->name, strlen(entity->name)))
			report(r->check, entity, "mp_entity", entity->row, "duplicate_name",
			    "has a name that another entity holds");
		if (!fault || strings_contain(&r->check->options->skipped, "wrong_flags"))
			continue;
		report(r->check, entity, "mp_entity", entity->row, "wrong_flags", fault);
		/* Its facts would look left behind. */
		r->check->is_unreadable = true;
	}
	keyset_free(&names);
}

static int
scan_tables(struct row_check *r, struct error *e)
{
	if (scan(r, "mp_entity", "id", visit_entity, e) < 0 ||
	    scan(r, "mp_aspect", "entity, part, writer, name, hash, value, sort_key, tier",
		visit_aspect, e) < 0)
		return -1;
	return scan(r, "mp_relation",
	    "src, src_part, writer, type, hash, value, dst, dst_part, builder, origin, anchor, flags",
	    visit_relation, e);
}

int
store_check_rows(struct store_check *c, struct error *e)
{
	if (entities_read_all(&c->catalog.entities, e) < 0)
		return -1;
	struct row_check r = {.check = c, .evidence = mem_alloc(c->catalog.entities.all.count)};
	int result = scan_tables(&r, e);

	if (result == 0)
		check_entities(&r);
	free(r.evidence);
	VEC_FREE(&r.spans);
	buf_free(&r.key);
	return result;
}
