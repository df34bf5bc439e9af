#include "source/hms/schema.h"

#include <ctype.h>
#include <strings.h>

#include "base/keyset.h"
#include "base/text.h"
#include "io/json_write.h"
#include "source/hms/serde.h"
#include "source/hms/spark.h"
#include "source/hms/trino.h"

/* Columns by name, whatever its case. */
struct column_index {
	struct keyset names;
	VEC(const struct hms_column *) columns;
	struct buf lower;
};

static const char *
fold(struct column_index *index, const char *name)
{
	buf_clear(&index->lower);
	if (name)
		text_add_lower(&index->lower, name, strlen(name));
	return buf_text(&index->lower);
}

static void
index_add(struct column_index *index, const hms_columns *columns)
{
	VEC_EACH(column, columns)
		if (keyset_add_text(&index->names, fold(index, column->name)) ==
		    index->columns.count)
			VEC_PUSH(&index->columns, column);
}

static const struct hms_column *
index_find(struct column_index *index, const char *name)
{
	uint32_t number = keyset_find_text(&index->names, fold(index, name));

	return number < index->columns.count ? index->columns.items[number] : NULL;
}

static void
index_free(struct column_index *index)
{
	keyset_free(&index->names);
	VEC_FREE(&index->columns);
	buf_free(&index->lower);
}

/* Hive has a stock phrase for a column whose serde gives no comment. */
static const char *
comment_of(const struct hms_column *column)
{
	return column->comment && text_equal(column->comment, "from deserializer")
	    ? NULL
	    : column->comment;
}

/* Whether the rows hold no columns, or the one that Spark writes in place of the true ones. */
static bool
lacks_columns(const struct hms_table *table)
{
	const struct hms_column *first = table->columns.items;

	return table->columns.count == 0 ||
	    (table->columns.count == 1 && first->name && text_equal(first->name, "col") &&
		first->type && text_equal(first->type, "array<string>"));
}

static void
append(hms_columns *to, const hms_columns *from)
{
	VEC_EACH(column, from)
		VEC_PUSH(to, *column);
}

static void
fill_comments(hms_columns *columns, const struct hms_table *table)
{
	struct column_index stored = {0};

	index_add(&stored, &table->columns);
	index_add(&stored, &table->partition_keys);
	VEC_EACH(column, columns) {
		const struct hms_column *same =
		    comment_of(column) ? NULL : index_find(&stored, column->name);

		if (same)
			column->comment = same->comment;
	}
	index_free(&stored);
}

/* Appends the columns that `keys` does not name, and then those that it does, in its order. */
static int
put_keys_last(
    const hms_columns *all, const hms_columns *keys, struct hms_schema *schema, struct error *e)
{
	struct column_index key_index = {0};
	struct column_index index = {0};
	int result = 0;

	index_add(&key_index, keys);
	index_add(&index, all);
	VEC_EACH(column, all)
		if (!index_find(&key_index, column->name))
			VEC_PUSH(&schema->columns, *column);
	VEC_EACH(key, keys) {
		const struct hms_column *column = index_find(&index, key->name);

		if (column || key->type)
			VEC_PUSH(&schema->columns, column ? *column : *key);
		else
			result = error_set(e, E_INPUT, "it lacks the partition key \"%s\"",
			    key->name ? key->name : "");
	}
	schema->key_count = keys->count;
	index_free(&key_index);
	index_free(&index);
	return result;
}

static int
read_spark(
    struct arena *arena, const struct hms_table *table, struct hms_schema *schema, struct error *e)
{
	hms_columns all = {0};
	hms_columns named_keys = {0};
	int result = spark_columns(arena, table, &all, e);

	if (result == 0)
		result = spark_names(arena, table, "partCol", "numPartCols", &named_keys, e);
	if (result == 0)
		result = put_keys_last(
		    &all, named_keys.count ? &named_keys : &table->partition_keys, schema, e);
	VEC_FREE(&all);
	VEC_FREE(&named_keys);
	return result < 0 ? error_wrap(e, "Spark's schema") : 0;
}

static bool
same_type(const char *a, const char *b)
{
	if (!a || !b)
		return false;
	for (;; a++, b++) {
		a += strspn(a, " `");
		b += strspn(b, " `");
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return false;
		if (!*a)
			return true;
	}
}

static bool
same_name(struct arena *arena, const char *a, const char *b)
{
	return a && b &&
	    (strcasecmp(a, b) == 0 || text_equal(text_lower(arena, a), text_lower(arena, b)));
}

static bool
same_columns(struct arena *arena, const hms_columns *a, const hms_columns *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!same_name(arena, a->items[i].name, b->items[i].name) ||
		    !same_type(a->items[i].type, b->items[i].type))
			return false;
	return true;
}

/* Whether `stored` is `whole` as a latin1 column keeps it, with a ? for what it cannot spell. */
static bool
is_mangled(const char *stored, const char *whole)
{
	for (; *stored && *whole; stored++) {
		if (*stored == *whole) {
			whole++;
			continue;
		}
		if (*stored != '?' || isascii(*whole))
			return false;
		for (whole++; ((unsigned char)*whole & 0xc0) == 0x80;)
			whole++;
	}
	return !*stored && !*whole;
}

/*
 * Spark's copy of a Hive table's schema keeps the case of names, but goes stale when Hive alters
 * the table. So it counts only while it matches, and then Hive's comments are the newer ones.
 */
static void
restore_case(struct arena *arena, const struct hms_table *table, hms_columns *columns)
{
	struct hms_schema copy = {0};
	struct error ignored;

	if (read_spark(arena, table, &copy, &ignored) == 0 &&
	    same_columns(arena, columns, &copy.columns)) {
		for (size_t i = 0; i < columns->count; i++) {
			struct hms_column column = copy.columns.items[i];
			const char *stored = comment_of(&columns->items[i]);

			if (stored && !(column.comment && is_mangled(stored, column.comment)))
				column.comment = stored;
			columns->items[i] = column;
		}
	}
	hms_schema_free(&copy);
}

static int
read_hive(
    struct arena *arena, const struct hms_table *table, struct hms_schema *schema, struct error *e)
{
	if (serde_avro_setting(table, AVRO_LITERAL)) {
		if (serde_avro_columns(arena, table, &schema->columns, e) < 0)
			return error_wrap(e, AVRO_LITERAL);
		fill_comments(&schema->columns, table);
	} else if (!table->has_storage) {
		return error_set(e, E_INPUT, "it has no row in SDS, and so no columns");
	} else if (table->columns.count == 0) {
		return error_set(e, E_INPUT, "it has no rows in COLUMNS_V2%s",
		    serde_avro_setting(table, "avro.schema.url")
			? ", and avro.schema.url is not fetched"
			: "");
	} else if (!hms_provider(table) || !lacks_columns(table)) {
		append(&schema->columns, &table->columns);
	}
	append(&schema->columns, &table->partition_keys);
	schema->key_count = table->partition_keys.count;
	if (spark_has_schema(table))
		restore_case(arena, table, &schema->columns);
	return 0;
}

int
hms_schema_read(
    struct arena *arena, const struct hms_table *table, struct hms_schema *schema, struct error *e)
{
	bool only_spark_knows = hms_provider(table) ||
	    (lacks_columns(table) && !serde_avro_setting(table, AVRO_LITERAL));

	*schema = (struct hms_schema){0};
	if (trino_is_view(table)) {
		if (trino_columns(arena, table, &schema->columns, e) < 0)
			return -1;
	} else if (only_spark_knows && spark_has_schema(table)) {
		if (read_spark(arena, table, schema, e) < 0)
			return -1;
		fill_comments(&schema->columns, table);
	} else if (read_hive(arena, table, schema, e) < 0) {
		return -1;
	}
	for (size_t i = 0; i < schema->columns.count; i++)
		if (!schema->columns.items[i].name || !*schema->columns.items[i].name)
			return error_set(e, E_INPUT, "column %zu has no name", i + 1);
	return 0;
}

static void
put_columns(struct buf *out, const char *key, const hms_columns *columns, size_t start, size_t end)
{
	json_open_array(out, key);
	for (size_t i = start; i < end; i++) {
		json_open_object(out, NULL);
		json_put_text(out, "name", columns->items[i].name);
		json_put_text(out, "type", columns->items[i].type);
		json_put_text(out, "comment", comment_of(&columns->items[i]));
		json_close_object(out);
	}
	json_close_array(out);
}

void
hms_schema_put(struct buf *out, const struct hms_schema *schema)
{
	size_t first_key = schema->columns.count - schema->key_count;

	put_columns(out, "columns", &schema->columns, 0, first_key);
	put_columns(out, "partition_keys", &schema->columns, first_key, schema->columns.count);
}

void
hms_schema_free(struct hms_schema *schema)
{
	VEC_FREE(&schema->columns);
}
