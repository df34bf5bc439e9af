/* Table formats and Avro's records: right answers, and seeded damage. It runs in the project's
 * root. */
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "io/json_write.h"
#include "lake/avro.h"
#include "lake/avro_file.h"
#include "lake/datafile.h"
#include "lake/java_properties.h"
#include "lake/parquet_rows.h"
#include "lake/storage_open.h"
#include "lake/table_reading.h"
#include "unit.h"

#define MADE_TABLES "t/fixtures/tables/tables.tar.gz"
#define BYTES(text) text, sizeof(text) - 1

static struct arena arena;

static struct storage *
open_storage(const char *path)
{
	struct error e;
	struct storage *s = storage_open(path, NULL, &e);

	if (!CHECK(s))
		printf("# %s\n", e.message);
	return s;
}

static struct storage *
open_public(void)
{
	const char *shared = getenv("TEST_SHARED");
	const char *path =
	    arena_printf(&arena, "%s/data/table-formats", shared ? shared : "../shared");

	if (access(path, F_OK) == 0)
		return open_storage(path);
	unit_lack("../shared is absent");
	return NULL;
}

static void
add_totals(struct buf *out, struct table_totals t)
{
	buf_printf(out, "%" PRId64 " files %" PRId64 " rows", t.files, t.rows);
}

static void
add_state(struct buf *out, const struct table_state *state)
{
	lake_type_spell(out, state->columns);
	buf_add_text(out, " by ");
	lake_type_spell(out, state->keys);
	buf_printf(out, "\n%s: ", state->version ? state->version : "no version");
	add_totals(out, state->totals);
	buf_printf(out, " %" PRId64 " bytes%s", state->totals.bytes,
	    state->rows_are_estimated ? " estimated" : "");
	VEC_EACH(p, &state->partitions) {
		for (size_t i = 0; i < state->keys->count; i++)
			buf_printf(
			    out, "%c%s", i ? '|' : '\n', p->values[i] ? p->values[i] : "null");
		buf_printf(out, " in %s: ", p->path ? strrchr(p->path, '/') + 1 : "no folder");
		add_totals(out, p->totals);
	}
}

/* The table's state as text, or the error after a !. */
static const char *
describe(struct storage *s, const char *path)
{
	struct arena own = {0};
	storage_entries entries = {0};
	struct table_root root;
	struct table_state state;
	struct buf out = {0};
	struct error e = {E_INPUT, "no table", ""};

	if (storage_list(s, path, &own, &entries, &e) == 0 &&
	    table_root_find(s, path, &entries, &own, &root, &e) > 0) {
		if (table_state_read(&root, &own, &state, &e) == 0) {
			add_state(&out, &state);
			table_state_free(&state);
		}
		table_root_free(&root);
	}
	const char *text =
	    out.len ? arena_strdup(&arena, out.data) : arena_printf(&arena, "!%s", e.message);

	VEC_FREE(&entries);
	buf_free(&out);
	arena_free(&own);
	return text;
}

static const char *const delta_tables[] = {"delta/dictionary", "delta/plain", "delta/prefixes",
    "delta/lengths", "delta/parts", "delta/sidecars"};

static void
every_form_of_checkpoint_gives_the_same_table(void)
{
	struct storage *s = open_storage(MADE_TABLES);

	for (size_t i = 0; s && i < COUNT_OF(delta_tables); i++)
		CHECK_TEXT(describe(s, delta_tables[i]),
		    "struct<id:bigint,code:varchar(8),lines:array<struct<`unit price`:decimal(9,2),"
		    "qty:smallint>>,seen:map<tinyint,timestamp_ntz>> by struct<day:int,city:string>\n"
		    "8: 149 files 12613 rows 1262675 bytes\n"
		    "0|null in 0-0: 25 files 2035 rows\n"
		    "1|北京 in 1-1: 25 files 2075 rows\n"
		    "0|a/b in 0-2: 25 files 2085 rows\n"
		    "1|null in 1-0: 25 files 2125 rows\n"
		    "0|北京 in 0-1: 24 files 2118 rows\n"
		    "1|a/b in 1-2: 25 files 2175 rows");
	storage_close(s);
}

static const char *
after_columns(const char *description)
{
	const char *keys = strstr(description, " by ");

	return keys ? keys + strlen(" by ") : description;
}

static void
iceberg_spells_the_values_of_every_transform(void)
{
	struct storage *s = open_storage(MADE_TABLES);

	if (s)
		CHECK_TEXT(describe(s, "iceberg/transforms"),
		    "struct<id:bigint,to:struct<city:string>,tags:map<string,array<binary>>> by "
		    "struct<at_year:int,at_month:string,at_day:date,at_hour:string,id_bucket:int,"
		    "initial:string,price:decimal(9,2),token:string,at:timestamp,weight:double>\n"
		    "9223372036854775807: 2 files 12 rows 200 bytes\n"
		    "2024|2024-01|2024-01-31|2024-01-31-13|3|北|10.50|00010203-0405-0607-0809-"
		    "0a0b0c0d0e0f|2024-01-31 13:00:00.250000|0.1 in new: 1 files 5 rows\n"
		    "1969|1969-12|1969-12-31|1969-12-31-23|null|null|-0.05|null|"
		    "1969-12-31 23:59:59.999999|null in old: 1 files 7 rows");
	storage_close(s);
}

static void
iceberg_counts_live_files_of_any_spec_less_their_deletes(void)
{
	struct storage *s = open_storage(MADE_TABLES);

	if (!s)
		return;
	CHECK_TEXT(after_columns(describe(s, "iceberg/evolved")),
	    "struct<id:bigint>\n9223372036854775807: 4 files 15 rows 400 bytes\n"
	    "null in data: 1 files 1 rows\n7 in no folder: 2 files 6 rows\n"
	    "4611686018427387905 in z: 1 files 8 rows");
	CHECK_TEXT(after_columns(describe(s, "iceberg/vectors")),
	    "struct<>\n9223372036854775807: 2 files 27 rows 200 bytes");
	CHECK_TEXT(after_columns(describe(s, "iceberg/deletes")),
	    "struct<>\n9223372036854775807: 2 files 26 rows 200 bytes estimated");
	CHECK_TEXT(after_columns(describe(s, "iceberg/first")),
	    "struct<id:bigint>\n9223372036854775807: 1 files 6 rows 100 bytes\n"
	    "1 in id=1: 1 files 6 rows");
	storage_close(s);
}

static struct lake_file
find_file(struct storage *s, const char *folder, const char *name)
{
	storage_entries entries = {0};
	struct error e;

	CHECK(storage_list(s, folder, &arena, &entries, &e) == 0);
	const struct storage_entry *entry = table_listed(&entries, name);
	struct lake_file file = {s, table_path(&arena, folder, name), entry ? entry->size : 0};

	VEC_FREE(&entries);
	return file;
}

/* The last result is 1, 0 or -1. Each row is a line, and so is an error. */
static const char *
finish_rows(struct buf *out, int result, const struct error *e)
{
	const char *text =
	    arena_printf(&arena, "%s%s", buf_text(out), result < 0 ? e->message : "");

	buf_free(out);
	return text;
}

static void
add_row(struct buf *out, const struct json *row)
{
	struct buf line = {0};

	json_put_value(&line, NULL, row);
	buf_printf(out, "%s\n", buf_text(&line));
	buf_free(&line);
}

static const char *
avro_rows(const struct lake_file *file)
{
	struct error e;
	struct avro_file *f = avro_file_open(file, &e);
	struct buf out = {0};
	struct json *row;
	int more = f ? 1 : -1;

	while (more > 0 && (more = avro_file_next(f, &arena, &row, &e)) > 0)
		add_row(&out, row);
	avro_file_close(f);
	return finish_rows(&out, more, &e);
}

static const char *
parquet_column(struct storage *s, const char *name, const char *column)
{
	struct lake_file file = find_file(s, "parquet", name);
	struct error e;
	struct parquet_rows *rows = parquet_rows_open(&file, (const char *[]){column, NULL}, &e);
	struct buf out = {0};
	struct json *row;
	int more = rows ? 1 : -1;

	while (more > 0 && (more = parquet_rows_next(rows, &arena, &row, &e)) > 0)
		add_row(&out, row);
	parquet_rows_close(rows);
	return finish_rows(&out, more, &e);
}

/* The values are those that pyarrow reads. */
static void
parquet_rows_of_other_writers_are_put_together(void)
{
	struct storage *s = open_public();

	if (!s)
		return;
	CHECK_TEXT(parquet_column(s, "old_list_structure.parquet", "a"), "{\"a\":[[1,2],[3,4]]}\n");
	CHECK_TEXT(parquet_column(s, "datapage_v2.snappy.parquet", "e"),
	    "{\"e\":[1,2,3]}\n{}\n{}\n{\"e\":[1,2,3]}\n{\"e\":[1,2]}\n");
	CHECK_TEXT(parquet_column(s, "datapage_v2.snappy.parquet", "b"),
	    "{\"b\":1}\n{\"b\":2}\n{\"b\":3}\n{\"b\":4}\n{\"b\":5}\n");
	CHECK_TEXT(parquet_column(s, "nullable.impala.parquet", "int_map"),
	    "{\"int_map\":{\"k1\":1,\"k2\":100}}\n{\"int_map\":{\"k1\":2,\"k2\":null}}\n"
	    "{\"int_map\":{}}\n{\"int_map\":{}}\n{\"int_map\":{}}\n{}\n"
	    "{\"int_map\":{\"k1\":null,\"k3\":null}}\n");
	CHECK(text_starts(parquet_column(s, "nested_lists.snappy.parquet", "a"),
	    "{\"a\":[[[\"a\",\"b\"],[\"c\"]],[null,[\"d\"]]]}\n"));
	CHECK_TEXT(parquet_column(s, "datapage_v2.snappy.parquet", "c"),
	    "column \"c\": it holds neither integers nor strings");
	storage_close(s);
}

static void
avro_records_are_the_same_in_every_codec(void)
{
	static const char *const names[] = {
	    "weather.avro", "weather-deflate.avro", "weather-snappy.avro", "weather-zstd.avro"};
	struct storage *s = open_public();

	for (size_t i = 0; s && i < COUNT_OF(names); i++) {
		struct lake_file file = find_file(s, "avro", names[i]);

		CHECK_TEXT(avro_rows(&file),
		    "{\"station\":\"011990-99999\",\"time\":-619524000000,\"temp\":0}\n"
		    "{\"station\":\"011990-99999\",\"time\":-619506000000,\"temp\":22}\n"
		    "{\"station\":\"011990-99999\",\"time\":-619484400000,\"temp\":-11}\n"
		    "{\"station\":\"012650-99999\",\"time\":-655531200000,\"temp\":111}\n"
		    "{\"station\":\"012650-99999\",\"time\":-655509600000,\"temp\":78}\n");
	}
	storage_close(s);
}

static void
add_long(struct buf *out, size_t number)
{
	for (number *= 2; number > 0x7f; number >>= 7)
		buf_add_char(out, (char)(number | 0x80));
	buf_add_char(out, (char)number);
}

static const char *
one_avro_record(const char *schema, const char *bytes, size_t len)
{
	struct memory_file m;
	struct buf file = {0};

	buf_add_text(&file, AVRO_MAGIC "\2\26avro.schema");
	add_long(&file, strlen(schema));
	buf_printf(&file, "%s%c0123456789abcdef\2", schema, 0);
	add_long(&file, len);
	buf_add(&file, bytes, len);
	buf_add_text(&file, "0123456789abcdef");
	memory_file_init(&m, "a.avro", file.data, file.len);
	const char *rows = avro_rows(&m.file);

	buf_free(&file);
	return rows;
}

static void
avro_values_are_exact_and_bounded(void)
{
	CHECK_TEXT(one_avro_record("\"long\"", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff\xff\1")),
	    "-9223372036854775808\n");
	CHECK_TEXT(one_avro_record("{\"type\":\"array\",\"items\":[\"boolean\",\"float\",{\"type\":"
				   "\"enum\",\"name\":\"e\",\"symbols\":[\"x\",\"y\"]}]}",
		       BYTES("\3\16\0\1\2\xcd\xcc\xcc\x3d\2\4\2\0")),
	    "[true,0.1,\"y\"]\n");
	CHECK_TEXT(one_avro_record("{\"type\":\"array\",\"items\":\"null\"}",
		       BYTES("\xfe\xff\xff\xff\xff\xff\1\0")),
	    "it declares far more values than it has bytes");
	CHECK_TEXT(
	    one_avro_record(
		"{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"a\",\"type\":\"r\"}]}",
		BYTES("")),
	    "a record nests over the limit of 200 levels");
	CHECK_TEXT(one_avro_record("\"string\"", BYTES("\20ab")),
	    "a value of type string is cut short or malformed");
	CHECK_TEXT(one_avro_record("\"int\"", BYTES("\2\2")),
	    "1\nan Avro block holds more than its records");
}

/* Each use of a name within a namespace stands for the two together. */
static void
a_long_avro_namespace_cannot_fill_the_memory(void)
{
	const char *refusal = "the full names of its types pass the limit of 32 MiB";
	struct buf schema = {0};
	struct error e = {0};

	buf_printf(&schema,
	    "{\"type\":\"record\",\"name\":\"r\",\"namespace\":\"n%0*d\","
	    "\"fields\":[{\"name\":\"a\",\"type\":[\"null\"",
	    1 << 18, 0);
	for (int i = 0; i < 200; i++)
		buf_add_text(&schema, ",\"r\"");
	buf_add_text(&schema, "]}]}");
	CHECK(strstr(one_avro_record(schema.data, "", 1), refusal));
	CHECK(!avro_struct(&arena, json_parse(&arena, schema.data, schema.len, &e), &e));
	CHECK(strstr(e.message, refusal));
	buf_free(&schema);
}

static void
java_properties_are_unescaped(void)
{
	struct buf out = {0};

	json_put_value(&out, NULL,
	    java_properties_parse(&arena,
		"#a=b\r\n! c\n a = x\\:y\\\\\nb:\\u8ba2\\uD83D\\uDE00\\t\nc\\ d one \\\r\n  two\ne\nf=\\"));
	CHECK_TEXT(buf_text(&out),
	    "{\"a\":\"x:y\\\\\",\"b\":\"订😀\\t\",\"c d\":\"one two\",\"e\":\"\",\"f\":\"\"}");
	buf_free(&out);
}

/* A storage that notes which files are read, and gives one of them with some bytes changed. */
struct damaged {
	struct storage storage;
	struct storage *whole;
	struct keyset read;
	const char *victim;
	uint64_t seed;
};

static int
list_damaged(struct storage *s, const char *folder, struct arena *in, storage_entries *entries,
    struct error *e)
{
	return storage_list(((struct damaged *)s)->whole, folder, in, entries, e);
}

static int
read_damaged(struct storage *s, struct storage_range range, struct buf *into, struct error *e)
{
	static const char telling[] = "\0\1\x7f\x80\xff-9\"{[";
	struct damaged *d = (struct damaged *)s;
	uint32_t len = (uint32_t)range.len;

	if (d->whole->driver->read(d->whole, range, into, e) < 0)
		return -1;
	if (!d->victim)
		keyset_add_text(&d->read, range.path);
	if (!d->victim || !text_equal(range.path, d->victim) || len == 0)
		return 0;
	for (uint32_t changes = unit_random(&d->seed, 4); changes > 0; changes--) {
		char *byte = into->data + into->len - 1 - unit_random(&d->seed, len);

		if (unit_random(&d->seed, 2))
			*byte = (char)(*byte ^ 1 << unit_random(&d->seed, 8));
		else
			*byte = telling[unit_random(&d->seed, sizeof telling - 1)];
	}
	return 0;
}

/* $TEST_ROUNDS makes it a fuzzer. An error must name a file of the table. */
static void
damage(struct storage *whole, const char *table)
{
	static const struct storage_driver driver = {.list = list_damaged, .read = read_damaged};
	struct damaged d = {{&driver, whole->url}, whole, .seed = hash_bytes(table, strlen(table))};
	const char *asked = getenv("TEST_ROUNDS");
	long refused = 0;

	CHECK(describe(&d.storage, table)[0] != '!');
	uint32_t files = keyset_count(&d.read);

	for (long round = asked ? strtol(asked, NULL, 10) : 100; files && round > 0; round--) {
		d.victim = keyset_key(&d.read, unit_random(&d.seed, files));
		const char *result = describe(&d.storage, table);

		refused += *result == '!';
		if (*result == '!' && !CHECK(text_starts(result + 1, table)))
			printf("# %s\n", result);
		arena_reset(&arena);
	}
	CHECK(refused > 0);
	keyset_free(&d.read);
}

static void
damaged_metadata_is_refused_by_name_or_read(void)
{
	static const char *const iceberg[] = {
	    "iceberg/transforms", "iceberg/evolved", "iceberg/vectors", "iceberg/first"};
	static const char *const public[] = {"delta/simple_table_with_checkpoint",
	    "delta/table-with-dv-small", "iceberg/hive_partitioned_table", "hudi/cow_v6_overwrite",
	    "hudi/cow_v8_hivestyle", "hudi/mor_v6"};
	struct storage *s = open_storage(MADE_TABLES);

	for (size_t i = 0; s && i < COUNT_OF(delta_tables); i++)
		damage(s, delta_tables[i]);
	for (size_t i = 0; s && i < COUNT_OF(iceberg); i++)
		damage(s, iceberg[i]);
	storage_close(s);
	s = open_public();
	for (size_t i = 0; s && i < COUNT_OF(public); i++)
		damage(s, public[i]);
	storage_close(s);
}

int
main(void)
{
	static const struct unit_test tests[] = {
	    UNIT_TEST(every_form_of_checkpoint_gives_the_same_table),
	    UNIT_TEST(iceberg_spells_the_values_of_every_transform),
	    UNIT_TEST(iceberg_counts_live_files_of_any_spec_less_their_deletes),
	    UNIT_TEST(parquet_rows_of_other_writers_are_put_together),
	    UNIT_TEST(avro_records_are_the_same_in_every_codec),
	    UNIT_TEST(avro_values_are_exact_and_bounded),
	    UNIT_TEST(a_long_avro_namespace_cannot_fill_the_memory),
	    UNIT_TEST(java_properties_are_unescaped),
	    UNIT_TEST(damaged_metadata_is_refused_by_name_or_read),
	};
	int result = UNIT_RUN(tests);

	arena_free(&arena);
	return result;
}
