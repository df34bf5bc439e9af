/*
 * An Avro container: its header, its schema as each reader sees it, its blocks and its records. An
 * input that lacks the mark at its start is a schema, and after a NUL one record, so that a
 * mutation may change their lengths.
 */
#include "lake/avro.h"

#include "base/text.h"
#include "fuzz.h"
#include "lake/avro_file.h"

enum {
	MOST_RECORDS = 200,
};

static void
read_schema(const struct json *schema, enum avro_reader reader)
{
	struct arena arena = {0};
	struct error e = {0};
	column_list columns = {0};

	if (avro_columns(&arena, reader, schema, NULL, &columns, &e) < 0)
		fuzz_require_refusal(&e);
	else
		VEC_EACH(column, &columns)
			REQUIRE(column->name && column->type[0]);
	VEC_FREE(&columns);
	arena_free(&arena);
}

static void
read_records(struct avro_file *avro)
{
	static const char *const omitted[] = {"lower_bounds", "b", NULL};
	struct arena arena = {0};
	struct error e = {0};
	struct json *record;
	int got = 1;

	avro_file_omit(avro, omitted);
	for (int i = 0; i < MOST_RECORDS && got > 0; i++) {
		arena_reset(&arena);
		got = avro_file_next(avro, &arena, &record, &e);
		if (got > 0 && i == 0)
			fuzz_require_json(record);
	}
	if (got < 0)
		fuzz_require_refusal(&e);
	arena_free(&arena);
}

static void
read_file(const char *data, size_t len)
{
	struct error e = {0};
	struct memory_file m;

	memory_file_init(&m, "a.avro", data, len);
	fuzz_datafile(&m.file);
	struct avro_file *avro = avro_file_open(&m.file, &e);

	if (!avro) {
		fuzz_require_refusal(&e);
		return;
	}
	read_schema(avro_file_schema(avro), AVRO_HIVE);
	read_schema(avro_file_schema(avro), AVRO_HIVE_4);
	read_records(avro);
	avro_file_close(avro);
}

static void
add_bytes(struct buf *file, const char *bytes, size_t len)
{
	fuzz_add_varint(file, 2 * len);
	buf_add(file, bytes, len);
}

void
fuzz_avro(const char *data, size_t len)
{
	static const char sync[] = "0123456789abcdef";
	size_t start = strlen(data) < len ? strlen(data) + 1 : len;
	struct buf file = {0};

	if (text_starts(data, AVRO_MAGIC)) {
		read_file(data, len);
		return;
	}
	/* Avro writes 1 as 2: here for the properties, and below for the records. */
	buf_add_text(&file, AVRO_MAGIC "\2");
	add_bytes(&file, "avro.schema", strlen("avro.schema"));
	add_bytes(&file, data, strlen(data));
	buf_printf(&file, "%c%s\2", '\0', sync);
	add_bytes(&file, data + start, len - start);
	buf_add_text(&file, sync);
	read_file(file.data, file.len);
	buf_free(&file);
}
