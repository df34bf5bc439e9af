/* Databases and tables as a metastore's rows give them. A text that is absent or empty is NULL. */
#ifndef SOURCE_HMS_TABLE_H
#define SOURCE_HMS_TABLE_H

#include "base/buf.h"
#include "base/mem.h"
#include "io/json.h"

#define SPARK_SCHEMA "spark.sql.sources.schema"
#define SPARK_PROVIDER "spark.sql.sources.provider"
#define AVRO_LITERAL "avro.schema.literal"

/* What databases and tables both have. */
struct hms_object {
	int64_t id;
	const char *name;
	const char *owner;
	const char *owner_type;
	const char *location;
	int64_t created;         /* in seconds; 0 if unknown */
	struct json *parameters; /* an object of strings */
};

struct hms_database {
	struct hms_object object;
	const char *description;
	const char *catalog;
	const char *type;
	const char *managed_location;
};

struct hms_column {
	const char *name;
	const char *type;
	const char *comment;
	int64_t position;
	bool descending; /* of a column that buckets are sorted by */
};

typedef VEC(struct hms_column) hms_columns;

enum hms_figure {
	FIGURE_ROWS,
	FIGURE_BYTES,
	FIGURE_FILES,
	FIGURE_COUNT,
};

/* Totals over the partitions of one table. */
struct hms_partitions {
	int64_t table_id;
	int64_t count;
	int64_t sums[FIGURE_COUNT];
	int64_t summed[FIGURE_COUNT]; /* how many partitions have the figure */
	int64_t modified;
};

/* What Hive has measured of a column. A count that it lacks is -1. */
struct hms_column_stats {
	const char *column;
	int64_t partitions; /* that the figures are of; 0 if they are the table's own */
	int64_t nulls;
	int64_t distinct;
	const char *min;
	const char *max;
	int64_t analyzed; /* in seconds */
};

struct hms_table {
	struct hms_object object;
	int64_t database_id;
	const char *type;
	const char *view_text;
	const char *original_view_text;
	bool is_hive4; /* by the layout of its row */
	bool has_storage;
	const char *input_format;
	const char *output_format;
	const char *serde;
	struct json *serde_parameters;
	int64_t buckets;
	hms_columns columns;
	hms_columns partition_keys;
	hms_columns bucket_columns;
	hms_columns sort_columns;
	struct hms_partitions partitions;
	VEC(struct hms_column_stats) column_stats;
};

static inline bool
hms_is_time(int64_t seconds)
{
	return seconds > 0 && seconds <= UINT32_MAX;
}

const char *hms_parameter(const struct hms_table *table, const char *key);
/* The whole number in a text, or -1 if it is NULL, negative or something else. */
int64_t hms_number(const char *text);
/* The format of a Spark datasource table, or NULL for a table that a Hive serde reads. */
const char *hms_provider(const struct hms_table *table);
bool hms_is_view(const struct hms_table *table);
/* Appends `name:` to a struct's type, quoting a name that could be taken for part of the type. */
void hms_add_member_name(struct buf *out, const char *name);

#endif
