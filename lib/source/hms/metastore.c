#include "source/hms/metastore.h"

#include <inttypes.h>

#include "base/keyset.h"
#include "source/hms/dialect.h"
#include "source/hms/stats.h"

enum {
	/* Past this many, a scan of all is about as quick as a search for each. */
	MOST_NAMED_TABLES = 10000,
};

/*
 * Joins `table`, as c, to each table's row of SDS by a column of both. The hints make the server
 * walk TBLS by its key, and so send rows without sorting them, however stale its statistics are.
 */
#define THROUGH_STORAGE(table, column)                                                \
	" FROM TBLS t FORCE INDEX (PRIMARY) STRAIGHT_JOIN SDS s ON s.SD_ID = t.SD_ID" \
	" STRAIGHT_JOIN " table " c FORCE INDEX (PRIMARY) ON c." column " = s." column

/* The columns of DBS and TBLS differ between layouts, so those are taken whole and read by name. */
/* clang-format off */
static const char *const stream_queries[STREAM_COUNT] = {
    [STREAM_TABLES] =
	"SELECT t.TBL_ID, t.*, s.SD_ID AS STORAGE_ID, s.LOCATION, s.INPUT_FORMAT, s.OUTPUT_FORMAT,"
	" s.NUM_BUCKETS, d.SLIB FROM TBLS t LEFT JOIN SDS s ON s.SD_ID = t.SD_ID"
	" LEFT JOIN SERDES d ON d.SERDE_ID = s.SERDE_ID",
    [STREAM_PARAMETERS] =
	"SELECT TBL_ID, PARAM_KEY, PARAM_VALUE FROM TABLE_PARAMS t",
    [STREAM_SERDE_PARAMETERS] =
	"SELECT t.TBL_ID, c.PARAM_KEY, c.PARAM_VALUE"
	THROUGH_STORAGE("SERDE_PARAMS", "SERDE_ID"),
    [STREAM_COLUMNS] =
	"SELECT t.TBL_ID, c.INTEGER_IDX, c.COLUMN_NAME, c.TYPE_NAME, c.COMMENT"
	THROUGH_STORAGE("COLUMNS_V2", "CD_ID"),
    [STREAM_PARTITION_KEYS] =
	"SELECT TBL_ID, INTEGER_IDX, PKEY_NAME, PKEY_TYPE, PKEY_COMMENT"
	" FROM PARTITION_KEYS t",
    [STREAM_BUCKET_COLUMNS] =
	"SELECT t.TBL_ID, c.INTEGER_IDX, c.BUCKET_COL_NAME"
	THROUGH_STORAGE("BUCKETING_COLS", "SD_ID"),
    [STREAM_SORT_COLUMNS] =
	"SELECT t.TBL_ID, c.INTEGER_IDX, c.COLUMN_NAME, c.`ORDER`"
	THROUGH_STORAGE("SORT_COLS", "SD_ID"),
    [STREAM_COLUMN_STATS] =
	"SELECT TBL_ID, COLUMN_NAME, 0, NUM_NULLS, NUM_DISTINCTS, LAST_ANALYZED,"
	" LONG_LOW_VALUE, LONG_HIGH_VALUE, DOUBLE_LOW_VALUE, DOUBLE_HIGH_VALUE,"
	" BIG_DECIMAL_LOW_VALUE, BIG_DECIMAL_HIGH_VALUE FROM TAB_COL_STATS t",
    [STREAM_PARTITION_COLUMN_STATS] =
	"SELECT t.TBL_ID, c.COLUMN_NAME, COUNT(*), SUM(NUM_NULLS), MAX(NUM_DISTINCTS),"
	" MAX(LAST_ANALYZED), MIN(LONG_LOW_VALUE), MAX(LONG_HIGH_VALUE), MIN(DOUBLE_LOW_VALUE),"
	" MAX(DOUBLE_HIGH_VALUE), MIN(CAST(BIG_DECIMAL_LOW_VALUE AS DECIMAL(65, 18))),"
	" MAX(CAST(BIG_DECIMAL_HIGH_VALUE AS DECIMAL(65, 18)))"
	" FROM PARTITIONS t JOIN PART_COL_STATS c ON c.PART_ID = t.PART_ID",
};
/* clang-format on */

typedef void row_handler(struct metastore *m, const struct db_rows *row, void *context);

/* Puts the choice of tables between two parts of a query, in which t has a TBL_ID. */
static const char *
narrowed(struct metastore *m, const char *select, const char *rest)
{
	const char *choice = m->chosen.len ? m->chosen.data : "IS NOT NULL";

	return arena_printf(&m->arena, "%s WHERE t.TBL_ID %s%s", select, choice, rest);
}

static int
each_row(struct metastore *m, const char *sql, row_handler *handle, void *context, struct error *e)
{
	struct db_rows *rows = hms_query_text(m->db, sql, e);
	int found = rows ? 1 : -1;

	while (found > 0 && (found = db_next(rows, e)) > 0)
		handle(m, rows, context);
	db_finish(rows);
	return found;
}

static const char *
keep(struct arena *arena, const char *text)
{
	return text && *text ? arena_strdup(arena, text) : NULL;
}

static int64_t
named_number(const struct db_rows *row, const char *name)
{
	const char *text = db_named(row, name);

	return text ? strtoll(text, NULL, 10) : 0;
}

/* Orders structs that start with an id. */
static int
compare_ids(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a;
	int64_t y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

static void *
find_id(int64_t id, const void *items, size_t count, size_t size)
{
	return count ? bsearch(&id, items, count, size, compare_ids) : NULL;
}

struct hms_database *
metastore_database(const struct metastore *m, int64_t id)
{
	return find_id(id, m->databases.items, m->databases.count, sizeof *m->databases.items);
}

static struct hms_partitions *
find_partitions(const struct metastore *m, int64_t id)
{
	return find_id(id, m->partitions.items, m->partitions.count, sizeof *m->partitions.items);
}

int64_t
metastore_count_partitions(const struct metastore *m, int64_t table_id)
{
	const struct hms_partitions *partitions = find_partitions(m, table_id);

	return partitions ? partitions->count : 0;
}

static void
add_parameter(struct arena *arena, struct json *parameters, const struct db_rows *row)
{
	const char *key = db_text(row, 1);
	const char *value = db_text(row, 2);

	if (key && value)
		json_append(parameters, arena_strdup(arena, key),
		    json_new_text(arena, arena_strdup(arena, value)));
}

static void
add_database(struct metastore *m, const struct db_rows *row, void *context)
{
	struct arena *arena = &m->arena;
	struct hms_database *database = VEC_ADD(&m->databases);

	(void)context;
	database->object = (struct hms_object){
	    .id = named_number(row, "DB_ID"),
	    .name = keep(arena, db_named(row, "NAME")),
	    .owner = keep(arena, db_named(row, "OWNER_NAME")),
	    .owner_type = keep(arena, db_named(row, "OWNER_TYPE")),
	    .location = keep(arena, db_named(row, "DB_LOCATION_URI")),
	    .created = named_number(row, "CREATE_TIME"),
	    .parameters = json_new(arena, JSON_OBJECT),
	};
	database->description = keep(arena, db_named(row, "DESC"));
	database->catalog = keep(arena, db_named(row, "CTLG_NAME"));
	database->type = keep(arena, db_named(row, "TYPE"));
	database->managed_location = keep(arena, db_named(row, "DB_MANAGED_LOCATION_URI"));
}

static void
add_database_parameter(struct metastore *m, const struct db_rows *row, void *context)
{
	const struct hms_database *database = metastore_database(m, db_int(row, 0));

	(void)context;
	if (database)
		add_parameter(&m->arena, database->object.parameters, row);
}

int
metastore_begin(struct metastore *m, struct error *e)
{
	if (each_row(m, "SELECT * FROM DBS ORDER BY DB_ID", add_database, NULL, e) < 0)
		return -1;
	return each_row(m,
	    "SELECT DB_ID, PARAM_KEY, PARAM_VALUE FROM DATABASE_PARAMS ORDER BY 1, 2",
	    add_database_parameter, NULL, e);
}

static void
add_partition_count(struct metastore *m, const struct db_rows *row, void *context)
{
	struct hms_partitions *partitions = VEC_ADD(&m->partitions);

	(void)context;
	partitions->table_id = db_int(row, 0);
	partitions->count = db_int(row, 1);
}

static int
advance(struct metastore_cursor *cursor, struct error *e)
{
	int found = db_next(cursor->rows, e);

	cursor->has_row = found > 0;
	return found;
}

static int
open_cursor(struct metastore *m, struct metastore_cursor *cursor, const char *sql, struct error *e)
{
	cursor->rows = hms_query_text(m->db, sql, e);
	return cursor->rows ? advance(cursor, e) : -1;
}

/* `tables` numbers the items of m->partitions, which are not sorted yet. */
static struct hms_partitions *
count_partition(struct metastore *m, struct keyset *tables, int64_t table_id)
{
	uint32_t number = keyset_add(tables, &table_id, sizeof table_id);

	if (number == m->partitions.count)
		VEC_ADD(&m->partitions)->table_id = table_id;
	m->partitions.items[number].count++;
	return &m->partitions.items[number];
}

/* Both cursors are in the order of their first column, PART_ID. */
static int
merge_partition_stats(struct metastore *m, struct keyset *tables,
    struct metastore_cursor *partitions, struct metastore_cursor *parameters, struct error *e)
{
	while (partitions->has_row) {
		struct hms_partitions *totals =
		    count_partition(m, tables, db_int(partitions->rows, 1));
		struct hms_stats stats = hms_no_stats;
		int64_t wanted = db_int(partitions->rows, 0);
		int64_t id;

		while (parameters->has_row && (id = db_int(parameters->rows, 0)) <= wanted) {
			if (id == wanted)
				hms_stats_note(&stats, db_text(parameters->rows, 1),
				    db_text(parameters->rows, 2));
			if (advance(parameters, e) < 0)
				return -1;
		}
		hms_stats_add(totals, &stats);
		if (advance(partitions, e) < 0)
			return -1;
	}
	return 0;
}

#define PARAMETERS_FROM "SELECT v.PART_ID, v.PARAM_KEY, v.PARAM_VALUE FROM "
#define ARE_STATS "v.PARAM_KEY IN (" HMS_STATS_KEYS ") ORDER BY v.PART_ID"

/*
 * The largest result by far, so it is read in the order of its key and summed as it comes. A server
 * takes twice as long if it must join each row to its table.
 */
static int
sum_partition_stats(struct metastore *m, struct error *e)
{
	const char *ids = "SELECT PART_ID, TBL_ID FROM PARTITIONS ORDER BY PART_ID";
	const char *values = PARAMETERS_FROM "PARTITION_PARAMS v WHERE " ARE_STATS;
	struct metastore_cursor partitions = {0};
	struct metastore_cursor parameters = {0};
	struct keyset tables = {0};
	int result = -1;

	if (m->chosen.len) {
		ids = narrowed(m, "SELECT PART_ID, TBL_ID FROM PARTITIONS t", " ORDER BY PART_ID");
		values = narrowed(m,
		    PARAMETERS_FROM
		    "PARTITIONS t STRAIGHT_JOIN PARTITION_PARAMS v ON t.PART_ID = v.PART_ID",
		    " AND " ARE_STATS);
	}
	if (open_cursor(m, &partitions, ids, e) >= 0 && open_cursor(m, &parameters, values, e) >= 0)
		result = merge_partition_stats(m, &tables, &partitions, &parameters, e);
	db_finish(partitions.rows);
	db_finish(parameters.rows);
	keyset_free(&tables);
	VEC_SORT(&m->partitions, compare_ids);
	return result;
}

static int
count_partitions(struct metastore *m, struct error *e)
{
	const char *sql = narrowed(
	    m, "SELECT TBL_ID, COUNT(*) FROM PARTITIONS t", " GROUP BY TBL_ID ORDER BY TBL_ID");

	return each_row(m, sql, add_partition_count, NULL, e);
}

void
metastore_narrow(struct metastore *m, const int64_t *ids, size_t count)
{
	if (count > MOST_NAMED_TABLES)
		return;
	buf_add_text(&m->chosen, count ? "IN (" : "IN (NULL");
	for (size_t i = 0; i < count; i++)
		buf_printf(&m->chosen, "%s%" PRId64, i ? "," : "", ids[i]);
	buf_add_char(&m->chosen, ')');
}

static const char *
order_of(enum metastore_stream stream)
{
	if (stream == STREAM_PARTITION_COLUMN_STATS)
		return " GROUP BY t.TBL_ID, c.COLUMN_NAME ORDER BY t.TBL_ID";
	return stream == STREAM_COLUMN_STATS ? " ORDER BY t.TBL_ID, LAST_ANALYZED"
					     : " ORDER BY t.TBL_ID";
}

static int
list_partitions(struct metastore *m, struct error *e)
{
	const char *sql = narrowed(m,
	    "SELECT t.TBL_ID, t.PART_ID, t.PART_NAME, t.CREATE_TIME, s.LOCATION, v.PARAM_KEY,"
	    " v.PARAM_VALUE FROM PARTITIONS t LEFT JOIN SDS s ON s.SD_ID = t.SD_ID"
	    " LEFT JOIN PARTITION_PARAMS v ON v.PART_ID = t.PART_ID"
	    " AND v.PARAM_KEY IN (" HMS_STATS_KEYS ")",
	    " ORDER BY t.TBL_ID, t.PART_ID");

	return open_cursor(m, &m->partition_rows, sql, e);
}

int
metastore_first_partition_row(struct metastore *m, struct error *e)
{
	struct metastore_cursor *cursor = &m->partition_rows;

	while (cursor->has_row && db_int(cursor->rows, 0) < m->table.object.id)
		if (advance(cursor, e) < 0)
			return -1;
	return cursor->has_row && db_int(cursor->rows, 0) == m->table.object.id;
}

int
metastore_next_partition_row(struct metastore *m, struct error *e)
{
	return advance(&m->partition_rows, e) < 0 ? -1 : metastore_first_partition_row(m, e);
}

int
metastore_read(struct metastore *m, bool sum_partitions, struct error *e)
{
	enum metastore_stream end = m->reads_column_stats ? STREAM_COUNT : STREAM_COLUMN_STATS;

	for (enum metastore_stream i = 0; i < end; i++)
		if (open_cursor(m, &m->cursors[i], narrowed(m, stream_queries[i], order_of(i)), e) <
		    0)
			return -1;
	if ((sum_partitions ? sum_partition_stats(m, e) : count_partitions(m, e)) < 0 ||
	    (m->lists_partitions && list_partitions(m, e) < 0))
		return -1;
	return db_exec(m->db, e, "COMMIT");
}

static void
start_table(struct metastore *m, const struct db_rows *row)
{
	struct arena *arena = &m->table_arena;
	struct hms_table *table = &m->table;

	table->object = (struct hms_object){
	    .id = db_int(row, 0),
	    .name = keep(arena, db_named(row, "TBL_NAME")),
	    .owner = keep(arena, db_named(row, "OWNER")),
	    .owner_type = keep(arena, db_named(row, "OWNER_TYPE")),
	    .location = keep(arena, db_named(row, "LOCATION")),
	    .created = named_number(row, "CREATE_TIME"),
	    .parameters = json_new(arena, JSON_OBJECT),
	};
	table->database_id = hms_number(db_named(row, "DB_ID"));
	table->type = keep(arena, db_named(row, "TBL_TYPE"));
	table->view_text = keep(arena, db_named(row, "VIEW_EXPANDED_TEXT"));
	table->original_view_text = keep(arena, db_named(row, "VIEW_ORIGINAL_TEXT"));
	table->is_hive4 = db_named(row, "WRITE_ID") != NULL;
	table->has_storage = db_named(row, "STORAGE_ID") != NULL;
	table->input_format = keep(arena, db_named(row, "INPUT_FORMAT"));
	table->output_format = keep(arena, db_named(row, "OUTPUT_FORMAT"));
	table->serde = keep(arena, db_named(row, "SLIB"));
	table->serde_parameters = json_new(arena, JSON_OBJECT);
	table->buckets = named_number(row, "NUM_BUCKETS");
	table->columns.count = 0;
	table->partition_keys.count = 0;
	table->bucket_columns.count = 0;
	table->sort_columns.count = 0;
	table->column_stats.count = 0;
}

static struct hms_column *
add_column(struct arena *arena, hms_columns *columns, const struct db_rows *row)
{
	struct hms_column *column = VEC_ADD(columns);

	*column =
	    (struct hms_column){.position = db_int(row, 1), .name = keep(arena, db_text(row, 2))};
	return column;
}

static void
add_typed_column(struct arena *arena, hms_columns *columns, const struct db_rows *row)
{
	struct hms_column *column = add_column(arena, columns, row);

	column->type = keep(arena, db_text(row, 3));
	column->comment = keep(arena, db_text(row, 4));
}

/* Of the three pairs of bounds, that of the column's type is set. */
static void
add_column_stats(struct arena *arena, struct hms_table *table, const struct db_rows *row)
{
	struct hms_column_stats stats = {.column = keep(arena, db_text(row, 1)),
	    .partitions = db_int(row, 2),
	    .nulls = hms_number(db_text(row, 3)),
	    .distinct = hms_number(db_text(row, 4)),
	    .analyzed = db_int(row, 5)};

	for (size_t i = 6; i + 1 < row->width && !stats.min && !stats.max; i += 2) {
		stats.min = keep(arena, db_text(row, i));
		stats.max = keep(arena, db_text(row, i + 1));
	}
	VEC_PUSH(&table->column_stats, stats);
}

static void
take_row(struct metastore *m, enum metastore_stream stream, const struct db_rows *row)
{
	struct arena *arena = &m->table_arena;
	struct hms_table *table = &m->table;

	switch (stream) {
	case STREAM_PARAMETERS:
		add_parameter(arena, table->object.parameters, row);
		break;
	case STREAM_SERDE_PARAMETERS:
		add_parameter(arena, table->serde_parameters, row);
		break;
	case STREAM_COLUMNS:
		add_typed_column(arena, &table->columns, row);
		break;
	case STREAM_PARTITION_KEYS:
		add_typed_column(arena, &table->partition_keys, row);
		break;
	case STREAM_BUCKET_COLUMNS:
		add_column(arena, &table->bucket_columns, row);
		break;
	case STREAM_SORT_COLUMNS:
		add_column(arena, &table->sort_columns, row)->descending = db_int(row, 3) == 0;
		break;
	case STREAM_COLUMN_STATS:
	case STREAM_PARTITION_COLUMN_STATS:
		add_column_stats(arena, table, row);
		break;
	default:
		start_table(m, row);
	}
}

/* Takes the stream's rows for the table, passing over any whose table is gone. */
static int
take_rows(struct metastore *m, enum metastore_stream stream, int64_t table_id, struct error *e)
{
	struct metastore_cursor *cursor = &m->cursors[stream];
	int64_t id;

	while (cursor->has_row && (id = db_int(cursor->rows, 0)) <= table_id) {
		if (id == table_id)
			take_row(m, stream, cursor->rows);
		if (advance(cursor, e) < 0)
			return -1;
	}
	return 0;
}

static int
compare_positions(const void *a, const void *b)
{
	const struct hms_column *x = a;
	const struct hms_column *y = b;
	int order = compare_ids(&x->position, &y->position);

	return order || !x->name || !y->name ? order : strcmp(x->name, y->name);
}

int
metastore_next(struct metastore *m, struct error *e)
{
	struct hms_table *table = &m->table;

	if (!m->cursors[STREAM_TABLES].has_row)
		return 0;
	int64_t id = db_int(m->cursors[STREAM_TABLES].rows, 0);
	const struct hms_partitions *partitions = find_partitions(m, id);

	arena_reset(&m->table_arena);
	for (enum metastore_stream stream = 0; stream < STREAM_COUNT; stream++)
		if (take_rows(m, stream, id, e) < 0)
			return -1;
	VEC_SORT(&table->columns, compare_positions);
	VEC_SORT(&table->partition_keys, compare_positions);
	VEC_SORT(&table->bucket_columns, compare_positions);
	VEC_SORT(&table->sort_columns, compare_positions);
	table->partitions = partitions ? *partitions : (struct hms_partitions){0};
	return 1;
}

void
metastore_close(struct metastore *m)
{
	for (size_t i = 0; i < STREAM_COUNT; i++)
		db_finish(m->cursors[i].rows);
	db_finish(m->partition_rows.rows);
	db_close(m->db);
	buf_free(&m->chosen);
	VEC_FREE(&m->databases);
	VEC_FREE(&m->partitions);
	VEC_FREE(&m->table.columns);
	VEC_FREE(&m->table.partition_keys);
	VEC_FREE(&m->table.bucket_columns);
	VEC_FREE(&m->table.sort_columns);
	VEC_FREE(&m->table.column_stats);
	arena_free(&m->table_arena);
	arena_free(&m->arena);
}
