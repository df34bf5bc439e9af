/* The invariants of the store's rows. It reads them raw, since the usual readers rely on those. */
#include "check/store_steps.h"

#include <inttypes.h>

#include "base/text.h"
#include "check/finding.h"
#include "check/store_overlaps.h"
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
	NAME = PART, /* and these an entity's */
	ENTITY_FLAGS,
};

/* What the facts that hold say of an entity. */
enum evidence {
	IS_NAMED = 1,
	IS_KEPT_ALIVE = 2,
	IS_DESCRIBED = 4,
	SUPPRESSES = 8,
	HAS_RUN = 16,
};

/* All that is kept of an entity, since there may be millions. */
struct sketch {
	uint32_t stem; /* the number of its name's start, up to the end of its source */
	uint16_t flags;
	uint16_t evidence;
};

struct row_check {
	struct store_check *check;
	const char *table;
	const struct db_rows *row;
	struct keyset ids; /* number the sketches */
	VEC(struct sketch) sketches;
	struct keyset stems;
	struct keyset names; /* a hash of each, while the entities are read */
	struct overlaps overlaps;
	VEC(struct fault {
		const char *table;
		int64_t row;
		int64_t entity; /* its id */
		const char *code;
		const char *what;
	})
	faults;
	struct buf key;
};

typedef void row_visitor(struct row_check *r);

static struct sketch *
entity_in(const struct row_check *r, size_t column)
{
	int64_t id = db_int(r->row, column);
	uint32_t number = keyset_find(&r->ids, &id, sizeof id);

	return number < r->sketches.count ? &r->sketches.items[number] : NULL;
}

static void
report(struct store_check *c, const struct fault *fault)
{
	const struct entity *entity = entities_get(&c->catalog.entities, fault->entity);
	struct name name = name_of_root(entity && entity->name[0] ? entity->name : NULL);
	/* Such a fault is found by the entity's id alone. */
	int64_t row = entity && !fault->row ? entity->row : fault->row;
	struct buf *record = finding_open(&c->batch, name, fault->code,
	    "row %" PRId64 " of %s %s; %s", row, fault->table, fault->what,
	    text_equal(fault->code, "missing_entity") ? "restore a backup, or delete that row"
						      : STORE_REBUILD);

	json_put_text(record, "table", fault->table);
	json_put_int(record, "row", row);
	output_close_record(c->batch.out);
}

static int
report_faults(struct row_check *r, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(fault, &r->faults)
		VEC_PUSH(&ids, fault->entity);
	int result = entities_fetch(&r->check->catalog.entities, &ids, e);

	VEC_FREE(&ids);
	if (result < 0)
		return -1;
	VEC_EACH(fault, &r->faults)
		report(r->check, fault);
	return 0;
}

static void
note_fault(struct row_check *r, struct fault fault)
{
	if (store_check_wants(r->check, fault.code))
		VEC_PUSH(&r->faults, fault);
}

static void
report_row(struct row_check *r, const char *code, const char *what)
{
	note_fault(r,
	    (struct fault){r->table, db_int(r->row, ROW_ID), db_int(r->row, SUBJECT), code, what});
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

/* Takes the key that has been built. */
static void
check_version(struct row_check *r)
{
	overlaps_add(&r->overlaps,
	    (struct row_span){hash_bytes(r->key.data, r->key.len), db_int(r->row, ROW_ID),
		(int32_t)db_int(r->row, REV_FROM), (int32_t)db_int(r->row, REV_TO)});
	buf_clear(&r->key);
}

static void
report_overlap(struct row_check *r)
{
	report_row(r, "overlapping_versions", "holds at the same time as another version of it");
}

static bool
holds(const struct row_check *r)
{
	return db_int(r->row, REV_TO) > r->check->catalog.store.revision;
}

static void
visit_entity(struct row_check *r)
{
	const char *name = db_text(r->row, NAME);
	int64_t id = db_int(r->row, SUBJECT);
	uint64_t hash = hash_bytes(name, strlen(name));
	uint16_t flags = (uint16_t)db_int(r->row, ENTITY_FLAGS);

	add_number(r, SUBJECT);
	check_version(r);
	if (!holds(r) || !name[0] || !keyset_insert(&r->ids, &id, sizeof id))
		return;
	uint32_t stem = keyset_add(&r->stems, name, strcspn(name, "."));

	VEC_PUSH(&r->sketches, ((struct sketch){.stem = stem, .flags = flags}));
	if (!keyset_insert(&r->names, &hash, sizeof hash))
		report_row(r, "duplicate_name", "has a name that another entity holds");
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
	struct sketch *entity = entity_in(r, column);

	if (entity)
		entity->evidence |= (uint16_t)(IS_NAMED | evidence);
	return entity != NULL;
}

static void
report_missing(struct row_check *r)
{
	report_row(r, "missing_entity", "names an entity that has no row");
	r->check->is_unreadable = true;
}

static unsigned
evidence_of_aspect(const struct row_check *r, const struct sketch *subject)
{
	const struct fact fact = {.writer = db_text(r->row, WRITER),
	    .label = db_text(r->row, LABEL),
	    .subject = {keyset_key(&r->stems, subject->stem), db_text(r->row, PART)}};
	unsigned kept = IS_KEPT_ALIVE | (fact_tier(&fact) == TIER_RUNS ? HAS_RUN : 0);

	if (fact_is_own_aspect(&fact))
		return IS_DESCRIBED | kept;
	bool is_derived =
	    sources_kind(&r->check->catalog.sources, fact.writer)->rank == RANK_DERIVED;

	return is_derived && fact.subject.part[0] ? 0 : kept;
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
	const struct sketch *subject = entity_in(r, SUBJECT);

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
visit_rows(struct row_check *r, const struct statement *select, row_visitor *visit, struct error *e)
{
	struct store *store = &r->check->catalog.store;
	struct db_rows *rows = store_query(store, select, e);
	int found;

	r->row = rows;
	while ((found = store_next(store, rows, e)) > 0)
		visit(r);
	db_finish(rows);
	return found;
}

static void
start_select(const struct row_check *r, struct statement *select, const char *columns)
{
	statement_clear(select);
	buf_printf(&select->sql, "SELECT row_id, rev_from, rev_to, %s FROM %s", columns, r->table);
}

static int
scan(struct row_check *r, const char *table, const char *columns, row_visitor *visit,
    struct error *e)
{
	struct statement select = {0};
	id_list overlapping = {0};

	r->table = table;
	start_select(r, &select, columns);
	statement_add(
	    &select, " WHERE rev_from <= %jd ORDER BY row_id", r->check->catalog.store.revision);
	int result = visit_rows(r, &select, visit, e);

	keyset_free(&r->names);
	overlaps_find(&r->overlaps, &overlapping);
	for (size_t next = 0; result == 0 && next < overlapping.count;) {
		start_select(r, &select, columns);
		statement_add(&select, " WHERE row_id");
		store_add_ids(&select, &overlapping, &next);
		result = visit_rows(r, &select, report_overlap, e);
	}
	statement_free(&select);
	VEC_FREE(&overlapping);
	return result;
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
	for (uint32_t i = 0; i < r->sketches.count; i++) {
		const struct sketch *entity = &r->sketches.items[i];
		const char *fault = fault_of_flags(entity->flags, entity->evidence);
		int64_t id;

		memcpy(&id, keyset_key(&r->ids, i), sizeof id);
		if (!(entity->flags & ENTITY_LIVE) && entity->evidence & HAS_RUN)
			VEC_PUSH(&r->check->dead_runs, id);
		if (!fault || strings_contain(&r->check->options->skipped, "wrong_flags"))
			continue;
		note_fault(r, (struct fault){"mp_entity", 0, id, "wrong_flags", fault});
		/* Its facts would look left behind. */
		r->check->is_unreadable = true;
	}
}

static int
scan_tables(struct row_check *r, struct error *e)
{
	if (scan(r, "mp_entity", "id, name, flags", visit_entity, e) < 0 ||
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
	struct row_check r = {.check = c};
	int result = scan_tables(&r, e);

	if (result == 0) {
		check_entities(&r);
		result = report_faults(&r, e);
	}
	keyset_free(&r.ids);
	VEC_FREE(&r.sketches);
	keyset_free(&r.stems);
	VEC_FREE(&r.faults);
	buf_free(&r.key);
	return result;
}
