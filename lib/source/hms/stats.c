#include "source/hms/stats.h"

#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"

/* The year 5138 in seconds, and 1973 in the milliseconds that some clients write instead. */
#define LATEST_SECOND INT64_C(100000000000)

static const struct {
	const char *field;
	const char *hive_key;
	const char *spark_key;
} figures[FIGURE_COUNT] = {
    [FIGURE_ROWS] = {"rows", "numRows", "spark.sql.statistics.numRows"},
    [FIGURE_BYTES] = {"bytes", "totalSize", "spark.sql.statistics.totalSize"},
    [FIGURE_FILES] = {"files", "numFiles", NULL},
};

const struct hms_stats hms_no_stats = {.hive = {-1, -1, -1}, .spark = {-1, -1, -1}};

static int64_t
read_seconds(const char *text)
{
	int64_t time = hms_number(text);

	if (time >= LATEST_SECOND)
		time /= 1000;
	return time < LATEST_SECOND ? time : -1;
}

/* Each partition has five keys, and most differ from the wanted one at once. */
static bool
is_key(const char *key, const char *wanted)
{
	return wanted && key[0] == wanted[0] && text_equal(key, wanted);
}

void
hms_stats_note(struct hms_stats *stats, const char *key, const char *value)
{
	if (!value)
		return;
	/* Hive 1 wrote a bare "true". */
	if (is_key(key, "COLUMN_STATS_ACCURATE"))
		stats->accurate =
		    strstr(value, "\"BASIC_STATS\":\"true\"") || strcasecmp(value, "true") == 0;
	if (is_key(key, "transient_lastDdlTime"))
		stats->modified = read_seconds(value);
	for (size_t i = 0; i < FIGURE_COUNT; i++) {
		if (is_key(key, figures[i].hive_key))
			stats->hive[i] = hms_number(value);
		else if (is_key(key, figures[i].spark_key))
			stats->spark[i] = hms_number(value);
	}
}

/*
 * Hive writes zeroes when it makes a table or partition, and other engines fill it without a word.
 * So a zero counts only where Hive vouches for it and no other figure shows data.
 */
static bool
is_known_empty(const struct hms_stats *stats)
{
	for (size_t i = 0; i < FIGURE_COUNT; i++)
		if (i != FIGURE_FILES && (stats->hive[i] > 0 || stats->spark[i] > 0))
			return false;
	return stats->accurate;
}

static int64_t
best_figure(const struct hms_stats *stats, enum hms_figure figure)
{
	if (stats->spark[figure] >= 0)
		return stats->spark[figure];
	return stats->hive[figure] == 0 && !is_known_empty(stats) ? -1 : stats->hive[figure];
}

void
hms_stats_add(struct hms_partitions *totals, const struct hms_stats *partition)
{
	for (enum hms_figure i = 0; i < FIGURE_COUNT; i++) {
		int64_t figure = best_figure(partition, i);

		if (figure < 0 || figure > INT64_MAX - totals->sums[i])
			continue;
		totals->sums[i] += figure;
		totals->summed[i]++;
	}
	if (partition->modified > totals->modified)
		totals->modified = partition->modified;
}

static struct hms_stats
own_stats(const struct hms_table *table)
{
	struct hms_stats stats = hms_no_stats;

	JSON_EACH(parameter, table->object.parameters)
		hms_stats_note(&stats, parameter->key, parameter->text);
	/* Hive's zeroes say nothing of data that lies in partitions, or that only Spark can read.
	 */
	if (table->partition_keys.count || hms_provider(table))
		stats.accurate = false;
	return stats;
}

void
hms_stats_put(struct buf *out, const struct hms_table *table)
{
	const struct hms_partitions *partitions = &table->partitions;
	struct hms_stats own = own_stats(table);
	int64_t modified =
	    own.modified > partitions->modified ? own.modified : partitions->modified;
	bool partial = false;

	for (enum hms_figure i = 0; i < FIGURE_COUNT; i++) {
		bool is_sum = own.spark[i] < 0 && partitions->summed[i] > 0;
		int64_t figure = is_sum ? partitions->sums[i] : best_figure(&own, i);

		if (figure >= 0)
			json_put_int(out, figures[i].field, figure);
		partial |= is_sum && partitions->summed[i] < partitions->count;
	}
	json_put_int(out, "partitions", partitions->count);
	if (partial)
		json_put_bool(out, "partial", true);
	if (modified > 0)
		json_put_text(out, "modified", timestamp_format(modified * TIMESTAMP_SECOND).text);
}

void
hms_stats_put_partition(struct buf *out, const struct hms_stats *stats)
{
	for (enum hms_figure i = 0; i < FIGURE_COUNT; i++)
		if (best_figure(stats, i) >= 0)
			json_put_int(out, figures[i].field, best_figure(stats, i));
	if (stats->modified > 0)
		json_put_text(
		    out, "modified", timestamp_format(stats->modified * TIMESTAMP_SECOND).text);
}
