#include "store/facts.h"

#include <xxhash.h>

#include "base/text.h"
#include "store/format.h"
#include "store/screen.h"
#include "store/tiers.h"

enum {
	PAGE_ROWS = 4096,
	PAGE_BYTES = 4 << 20,
};

/* The columns that both tables are read by, and then those of a relation. */
enum {
	ROW_ID,
	WRITER,
	LABEL,
	SUBJECT,
	PART,
	HASH,
	DST,
	DST_PART,
	BUILDER,
	ANCHOR,
	ORIGIN,
	FLAGS,
	CONFIDENCE,
};

struct access {
	const char *column;
	const char *index;
};

static const struct layout {
	const char *name;
	const char *columns;
	const char *values;
	const char *label;
	const char *part;
	const char *writer_index;
	struct access by[FACTS_BY_ANCHOR + 1];
} layouts[FACT_TABLES] = {
    {"mp_aspect", "row_id, writer, name, entity, part, hash", "extra, value", "name", "part",
	"mp_aspect_writer",
	{[FACTS_BY_ROW] = {"row_id", NULL},
	    [FACTS_BY_SUBJECT] = {"entity", "mp_aspect_entity"},
	    [FACTS_BY_ANCHOR] = {"entity", "mp_aspect_entity"}}},
    {"mp_relation",
	"row_id, writer, type, src, src_part, hash, dst, dst_part, builder, anchor, origin, flags,"
	" confidence",
	"value", "type", "src_part", "mp_relation_writer",
	{[FACTS_BY_ROW] = {"row_id", NULL},
	    [FACTS_BY_SUBJECT] = {"src", "mp_relation_src"},
	    [FACTS_BY_DST] = {"dst", "mp_relation_dst"},
	    [FACTS_BY_ANCHOR] = {"anchor", "mp_relation_anchor"}}},
};

static bool
goes_by_name(const struct fact_scan *scan)
{
	return scan->table == FACT_ASPECTS && scan->key == FACTS_ALL && scan->label &&
	    !scan->writer;
}

static const char *
index_for(const struct fact_scan *scan)
{
	const struct layout *layout = &layouts[scan->table];

	if (scan->key == FACTS_ALL && scan->writer)
		return layout->writer_index;
	if (scan->sorted)
		return "mp_aspect_sorted";
	return goes_by_name(scan) ? "mp_aspect_name" : layout->by[scan->key].index;
}

/* The index by entity has no tier, but a table's partitions come last in it. */
static void
add_part_prefix(const struct fact_scan *scan, struct statement *select)
{
	if (!text_equal(scan->part_prefix, BUT_PARTITIONS))
		store_add_prefix(select, layouts[scan->table].part, scan->part_prefix, NULL);
	else if (scan->key != FACTS_ALL)
		statement_add(select, " AND part < '" NAME_PARTITION "'");
}

static void
add_equals(struct statement *select, const char *column, const char *value)
{
	if (!value)
		return;
	buf_printf(&select->sql, " AND %s", column);
	statement_add(select, " = %s", value);
}

static void
add_one_of(struct statement *select, const char *column, const strings *values)
{
	if (!values)
		return;
	buf_printf(&select->sql, " AND %s IN ", column);
	VEC_EACH(value, values)
		statement_add(select, value == values->items ? "(%s" : ",%s", *value);
	statement_add(select, ")");
}

static void
add_sorted_range(struct statement *select, const struct sorted_range *range)
{
	statement_add(select, " AND sort_key <> '' AND sort_key >= %s AND sort_key < %s",
	    range->from, range->before);
	buf_printf(&select->sql, " ORDER BY sort_key%s", range->is_backwards ? " DESC" : "");
	statement_add(select, " LIMIT %jd", range->limit);
}

static bool
is_of_rare_type(const struct fact_scan *scan)
{
	return scan->table == FACT_RELATIONS && scan->key == FACTS_ALL && scan->label &&
	    !text_equal(scan->label, "derives");
}

static void
write_select(struct fact_scan *scan, unsigned tiers, struct statement *select)
{
	const struct store *store = scan->entities->store;
	const struct layout *layout = &layouts[scan->table];
	const struct access *access = &layout->by[scan->key];
	bool by_writer = scan->key == FACTS_ALL && scan->writer;

	buf_printf(&select->sql, "SELECT %s", layout->columns);
	if (scan->with_past)
		statement_add(select, ", rev_from, rev_to");
	if (scan->with_values)
		buf_printf(&select->sql, ", %s", layout->values);
	store_add_from(store, select, layout->name, index_for(scan));
	statement_add(select, " WHERE");
	if (scan->with_past)
		statement_add(select, " rev_from <= %jd AND rev_to > rev_from", store->revision);
	else
		store_add_holds(store, select);
	add_equals(select, "writer", scan->writer);
	add_equals(select, layout->label, scan->label);
	if (scan->table == FACT_ASPECTS && scan->key == FACTS_ALL)
		tiers_add_condition(select, tiers);
	if (is_of_rare_type(scan))
		statement_add(select, " AND " RELATION_IS_RARE);
	if (scan->but_label) {
		buf_printf(&select->sql, " AND %s", layout->label);
		statement_add(select, " <> %s", scan->but_label);
	}
	add_equals(select, layout->part, scan->part);
	add_one_of(select, layout->part, scan->parts);
	if (scan->part_prefix)
		add_part_prefix(scan, select);
	if (scan->key != FACTS_ALL) {
		buf_printf(&select->sql, " AND %s", access->column);
		store_add_ids(select, scan->ids, &scan->next_id);
	}
	if (scan->key == FACTS_BY_ROW || (scan->key == FACTS_ALL && !by_writer))
		statement_add(select, " ORDER BY row_id");
	else if (scan->by_part)
		statement_add(select, " ORDER BY entity, part");
	else if (scan->sorted)
		add_sorted_range(select, scan->sorted);
}

/*
 * The tiers that the next query of FACTS_ALL reads, or 0. The index by name gives rows in their
 * order within one tier only, so such a scan keeps the set that it has begun in `next_id`.
 */
static unsigned
next_tiers(struct fact_scan *scan)
{
	unsigned left = tiers_of_scan(scan) & ~(unsigned)scan->next_id;
	unsigned first = left & -left;

	if (!goes_by_name(scan))
		return scan->has_begun ? 0 : left;
	scan->next_id |= first;
	return first;
}

/* Returns 1, or 0 if no query is left. */
static int
start_query(struct fact_scan *scan, struct error *e)
{
	struct statement select = {0};
	unsigned tiers = scan->key == FACTS_ALL ? next_tiers(scan) : ALL_TIERS;

	if (scan->key == FACTS_ALL ? !tiers : scan->next_id == scan->ids->count)
		return 0;
	scan->has_begun = true;
	write_select(scan, tiers, &select);
	scan->rows = store_query(scan->entities->store, &select, e);
	statement_free(&select);
	return scan->rows ? 1 : -1;
}

static const char *
copy_cell(struct fact_scan *scan, size_t column)
{
	const struct cell *cell = &scan->rows->cells[column];

	return cell->len ? arena_copy(&scan->arena, cell->text, cell->len) : "";
}

static void
take_relation(struct fact_scan *scan, struct fact *fact, struct fact_ids *ids)
{
	const struct db_rows *rows = scan->rows;

	ids->of[1] = db_int(rows, DST);
	ids->of[2] = db_int(rows, BUILDER);
	ids->of[3] = db_int(rows, ANCHOR);
	fact->dst.part = copy_cell(scan, DST_PART);
	fact->origin = (enum origin)db_int(rows, ORIGIN);
	fact->digest.flags = (uint32_t)db_int(rows, FLAGS);
	fact->digest.confidence = (int32_t)db_int(rows, CONFIDENCE);
}

/* Returns the size of the row's value. */
static size_t
take_row(struct fact_scan *scan)
{
	const struct db_rows *rows = scan->rows;
	struct stored_fact *stored = VEC_ADD(&scan->page);
	struct fact_ids *ids = VEC_ADD(&scan->page_ids);
	struct fact *fact = &stored->fact;
	size_t last = rows->width - 1;

	stored->row = db_int(rows, ROW_ID);
	ids->of[0] = db_int(rows, SUBJECT);
	ids->of[3] = ids->of[0];
	fact->writer = copy_cell(scan, WRITER);
	fact->label = copy_cell(scan, LABEL);
	fact->subject.part = copy_cell(scan, PART);
	fact->digest.hash = (uint64_t)db_int(rows, HASH);
	if (scan->table == FACT_RELATIONS)
		take_relation(scan, fact, ids);
	if (scan->with_past) {
		size_t first = 1 + (scan->table == FACT_RELATIONS ? CONFIDENCE : HASH);

		stored->from = db_int(rows, first);
		stored->to = db_int(rows, first + 1);
	}
	if (!scan->with_values)
		return 0;
	fact->value = copy_cell(scan, last);
	if (scan->table == FACT_ASPECTS && rows->cells[last - 1].len)
		fact->extra = copy_cell(scan, last - 1);
	return rows->cells[last].len;
}

/* Returns whether every entity was there. The ids of those that were not go to `missing`. */
static bool
find_ends(const struct entities *entities, const struct fact_ids *ids, struct stored_fact *stored,
    id_list *missing)
{
	struct entity *ends[COUNT_OF(ids->of)] = {0};
	size_t before = missing->count;

	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		ends[i] = ids->of[i] ? entities_get(entities, ids->of[i]) : NULL;
		if (ids->of[i] && !ends[i])
			VEC_PUSH(missing, ids->of[i]);
	}
	if (missing->count > before || !ends[0])
		return false;
	stored->ends = (struct fact_ends){ends[0], ends[1], ends[2], ends[3]};
	stored->fact.subject.root = ends[0]->name;
	stored->fact.dst.root = ends[1] ? ends[1]->name : NULL;
	stored->fact.builder = ends[2] ? ends[2]->name : NULL;
	return true;
}

static int
name_page(struct fact_scan *scan, struct error *e)
{
	id_list missing = {0};

	for (size_t i = 0; i < scan->page.count; i++)
		find_ends(scan->entities, &scan->page_ids.items[i], &scan->page.items[i], &missing);
	int result = entities_fetch(scan->entities, &missing, e);

	for (size_t i = 0; result == 0 && i < scan->page.count; i++) {
		struct stored_fact *stored = &scan->page.items[i];

		if (stored->ends.subject ||
		    find_ends(scan->entities, &scan->page_ids.items[i], stored, &missing))
			continue;
		error_fill(e, E_INPUT, "it is damaged: row %jd of %s names an entity that is gone",
		    stored->row, layouts[scan->table].name);
		result = store_fail(scan->entities->store, e);
	}
	VEC_FREE(&missing);
	return result;
}

int
fact_scan_next(struct fact_scan *scan, struct error *e)
{
	int found = scan->rows ? 1 : start_query(scan, e);
	size_t size = 0;

	scan->page.count = 0;
	scan->page_ids.count = 0;
	arena_reset(&scan->arena);
	if (found <= 0)
		return found;
	while (scan->page.count < PAGE_ROWS && size < PAGE_BYTES &&
	    (found = store_next(scan->entities->store, scan->rows, e)) > 0)
		size += take_row(scan);
	if (found <= 0) {
		db_finish(scan->rows);
		scan->rows = NULL;
	}
	if (found < 0 || name_page(scan, e) < 0)
		return -1;
	return entities_are_screened(scan->entities) && screen_page(scan, e) < 0 ? -1 : 1;
}

void
fact_scan_close(struct fact_scan *scan)
{
	db_finish(scan->rows);
	VEC_FREE(&scan->page);
	VEC_FREE(&scan->page_ids);
	arena_free(&scan->arena);
}

struct fact
fact_copy(struct arena *arena, const struct fact *fact)
{
	struct fact copy = *fact;
	const char **texts[] = {&copy.writer, &copy.label, &copy.subject.root, &copy.subject.part,
	    &copy.dst.root, &copy.dst.part, &copy.builder, &copy.value, &copy.extra};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (*texts[i])
			*texts[i] = arena_strdup(arena, *texts[i]);
	return copy;
}

struct fact_identity
fact_identify(struct buf *scratch, const struct fact *fact, const struct fact_ends *ends)
{
	const int64_t numbers[] = {fact->origin, ends->subject->id, ends->dst ? ends->dst->id : 0,
	    ends->builder ? ends->builder->id : 0};
	const char *const texts[] = {
	    fact->writer, fact->label, fact->subject.part, ends->dst ? fact->dst.part : ""};

	buf_clear(scratch);
	buf_add(scratch, numbers, sizeof numbers);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		buf_add(scratch, texts[i], strlen(texts[i]) + 1);
	XXH128_hash_t hash = XXH3_128bits(scratch->data, scratch->len);

	return (struct fact_identity){{hash.low64, hash.high64}};
}
