#include "source/hms/properties.h"

#include <strings.h>

#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "source/hms/serde.h"
#include "source/hms/spark.h"
#include "source/hms/trino.h"

struct translation {
	const char *from;
	const char *to;
};

static const struct translation kinds[] = {
    {"MANAGED_TABLE", "managed"},
    {"EXTERNAL_TABLE", "external"},
    {"VIRTUAL_VIEW", "view"},
    {"MATERIALIZED_VIEW", "materialized_view"},
    {"INDEX_TABLE", "index"},
};

/* Words in the names of classes, in lower case. The first that is found gives the format. */
static const struct translation formats[] = {
    {"iceberg", "iceberg"},
    {"hudi", "hudi"},
    {"hoodie", "hudi"},
    {"paimon", "paimon"},
    {"delta", "delta"},
    {"hbase", "hbase"},
    {"kudu", "kudu"},
    {"kafka", "kafka"},
    {"druid", "druid"},
    {"elasticsearch", "elasticsearch"},
    {"jdbc", "jdbc"},
    {"parquet", "parquet"},
    {".orc", "orc"},
    {"avro", "avro"},
    {"json", "json"},
    {"csv", "csv"},
    {"rcfile", "rcfile"},
    {"sequencefile", "sequencefile"},
    {"textinputformat", "text"},
};

/* Parameters that another field or aspect gives, or that change with every write. */
static const char *const lifted_keys[] = {"comment", "EXTERNAL", "transient_lastDdlTime",
    "last_modified_time", "numRows", "numFiles", "numFilesErasureCoded", "numPartitions",
    "totalSize", "rawDataSize", "COLUMN_STATS_ACCURATE", SPARK_PROVIDER, "view.default.database"};
static const char *const lifted_prefixes[] = {
    SPARK_SCHEMA, "spark.sql.statistics.", "view.catalogAndNamespace.", "view.query.out."};

typedef bool lifted_test(const struct hms_table *table, const struct json *parameter);

/* Closes an object that was opened when `out` was `start` long, or takes it back if it is empty. */
static void
close_unless_empty(struct buf *out, size_t start)
{
	if (out->data[out->len - 1] == '{')
		buf_set_len(out, start);
	else
		json_close_object(out);
}

static void
put_parameters(struct buf *out, const struct json *parameters, lifted_test *is_lifted,
    const struct hms_table *table)
{
	size_t start = out->len;

	json_open_object(out, "parameters");
	JSON_EACH(parameter, parameters)
		if (!(is_lifted && is_lifted(table, parameter)) &&
		    !secret_is_key(parameter->key, strlen(parameter->key)))
			json_put_masked(out, parameter->key, parameter->text);
	close_unless_empty(out, start);
}

static void
put_identity(
    struct arena *arena, struct buf *out, const struct hms_object *object, const char *kind)
{
	json_put_text(out, "name", object->name);
	json_put_text(out, "kind", kind);
	json_put_text(out, "owner", object->owner);
	if (object->owner)
		json_put_text(out, "owner_type", text_lower(arena, object->owner_type));
	json_put_int(out, "source_id", object->id);
	if (hms_is_time(object->created))
		json_put_text(
		    out, "created", timestamp_format(object->created * TIMESTAMP_SECOND).text);
}

void
hms_put_database(struct arena *arena, struct buf *out, const struct hms_database *database)
{
	bool is_remote = database->type && text_equal(database->type, "REMOTE");

	put_identity(arena, out, &database->object, is_remote ? "remote" : NULL);
	json_put_text(out, "description", database->description);
	json_put_masked(out, "location", database->object.location);
	put_parameters(out, database->object.parameters, NULL, NULL);
	if (database->managed_location) {
		json_open_object(out, "storage");
		json_put_masked(out, "managed_location", database->managed_location);
		json_close_object(out);
	}
}

static const char *
kind_of(struct arena *arena, const struct hms_table *table)
{
	for (size_t i = 0; table->type && i < COUNT_OF(kinds); i++)
		if (text_equal(table->type, kinds[i].from))
			return kinds[i].to;
	return text_lower(arena, table->type);
}

/* Where Hive could not read its files, Spark gives it a false location and keeps the true one. */
static const char *
location_of(const struct hms_table *table)
{
	const char *location = table->object.location;

	if (location && !strstr(location, "-__PLACEHOLDER__"))
		return location;
	JSON_EACH(parameter, table->serde_parameters)
		if (strcasecmp(parameter->key, "path") == 0)
			return parameter->text;
	return NULL;
}

static const char *
format_in(const char *classes)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (strstr(classes, formats[i].from))
			return formats[i].to;
	return NULL;
}

static const char *
or_empty(const char *text)
{
	return text ? text : "";
}

static const char *
format_of(struct arena *arena, const struct hms_table *table)
{
	const char *provider = text_lower(arena, hms_provider(table));

	if (provider)
		return strchr(provider, '.') && format_in(provider) ? format_in(provider)
								    : provider;
	const char *classes =
	    arena_printf(arena, "%s %s %s %s", or_empty(hms_parameter(table, "table_type")),
		or_empty(hms_parameter(table, "storage_handler")), or_empty(table->serde),
		or_empty(table->input_format));

	return format_in(text_lower(arena, classes));
}

static bool
is_used_literal(const struct hms_table *table, const struct json *parameter)
{
	return text_equal(parameter->key, AVRO_LITERAL) && serde_avro_setting(table, AVRO_LITERAL);
}

static bool
is_lifted_from_table(const struct hms_table *table, const struct json *parameter)
{
	for (size_t i = 0; i < COUNT_OF(lifted_keys); i++)
		if (text_equal(parameter->key, lifted_keys[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(lifted_prefixes); i++)
		if (text_starts(parameter->key, lifted_prefixes[i]))
			return true;
	return is_used_literal(table, parameter);
}

static bool
is_lifted_from_serde(const struct hms_table *table, const struct json *parameter)
{
	if (strcasecmp(parameter->key, "path") == 0)
		return text_equal(parameter->text, or_empty(location_of(table)));
	return is_used_literal(table, parameter);
}

static void
put_bucketing(struct buf *out, int64_t count, const hms_columns *by, const hms_columns *sorted_by)
{
	json_open_object(out, "buckets");
	json_put_int(out, "count", count);
	json_open_array(out, "columns");
	VEC_EACH(column, by)
		json_put_text(out, NULL, column->name);
	json_close_array(out);
	json_open_array(out, "sorted_by");
	VEC_EACH(column, sorted_by) {
		json_open_object(out, NULL);
		json_put_text(out, "name", column->name);
		json_put_text(out, "order", column->descending ? "desc" : "asc");
		json_close_object(out);
	}
	json_close_array(out);
	json_close_object(out);
}

static int
put_spark_buckets(struct arena *arena, struct buf *out, const struct hms_table *table,
    int64_t count, struct error *e)
{
	hms_columns by = {0};
	hms_columns sorted_by = {0};
	int result = spark_names(arena, table, "bucketCol", "numBucketCols", &by, e);

	if (result == 0)
		result = spark_names(arena, table, "sortCol", "numSortCols", &sorted_by, e);
	if (result == 0)
		put_bucketing(out, count, &by, &sorted_by);
	VEC_FREE(&by);
	VEC_FREE(&sorted_by);
	return result < 0 ? error_wrap(e, "Spark's buckets") : 0;
}

static int
put_buckets(struct arena *arena, struct buf *out, const struct hms_table *table, struct error *e)
{
	int64_t spark_count = hms_number(hms_parameter(table, SPARK_SCHEMA ".numBuckets"));

	if (spark_count > 0 && hms_provider(table))
		return put_spark_buckets(arena, out, table, spark_count, e);
	if (table->buckets > 0)
		put_bucketing(out, table->buckets, &table->bucket_columns, &table->sort_columns);
	return 0;
}

static int
put_storage(struct arena *arena, struct buf *out, const struct hms_table *table, struct error *e)
{
	size_t start = out->len;

	json_open_object(out, "storage");
	json_put_text(out, "input_format", table->input_format);
	json_put_text(out, "output_format", table->output_format);
	json_put_text(out, "serde", table->serde);
	put_parameters(out, table->serde_parameters, is_lifted_from_serde, table);
	int result = put_buckets(arena, out, table, e);

	close_unless_empty(out, start);
	return result;
}

/* Trino gives every view the same comment. A bad definition is reported with the schema. */
static const char *
description_of(struct arena *arena, const struct hms_table *table)
{
	struct error ignored;

	if (trino_is_view(table))
		return json_get_text(trino_definition(arena, table, &ignored), "comment");
	return hms_parameter(table, "comment");
}

int
hms_put_table(struct arena *arena, struct buf *out, const struct hms_table *table, struct error *e)
{
	const char *kind = kind_of(arena, table);

	put_identity(arena, out, &table->object, kind);
	json_put_text(out, "description", description_of(arena, table));
	put_parameters(out, table->object.parameters, is_lifted_from_table, table);
	/* A view has no files, whatever classes its row names. */
	if (kind && text_equal(kind, "view"))
		return 0;
	json_put_masked(out, "location", location_of(table));
	json_put_text(out, "format", format_of(arena, table));
	return put_storage(arena, out, table, e);
}
