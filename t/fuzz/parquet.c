/*
 * A Parquet file: its footer, schema, bounds and rows. An input that lacks the mark at its start is
 * a footer alone, so that a mutation may change its length.
 */
#include "base/text.h"
#include "fuzz.h"
#include "lake/parquet_bounds.h"
#include "lake/parquet_rows.h"

enum {
	MOST_COLUMNS = 8,
	MOST_ROWS = 200,
};

static void
read_bounds(const struct parquet_footer *footer, const struct parquet_element *element)
{
	struct buf min = {0};
	struct buf max = {0};

	for (size_t i = 0; i < element->child_count; i++)
		read_bounds(footer, &element->children[i]);
	if (element->physical == PARQUET_GROUP || element == &footer->root)
		return;
	REQUIRE(element->leaf < footer->leaf_count);
	for (size_t i = 0; i < footer->row_group_count; i++)
		parquet_bounds(element, &footer->row_groups[i].chunks[element->leaf], &min, &max);
	buf_free(&min);
	buf_free(&max);
}

static void
read_rows(const struct lake_file *file, const char *const *wanted)
{
	struct arena arena = {0};
	struct error e = {0};
	struct parquet_rows *rows = parquet_rows_open(file, wanted, &e);
	struct json *row;
	int got = rows ? 1 : -1;

	for (int i = 0; i < MOST_ROWS && got > 0; i++) {
		arena_reset(&arena);
		got = parquet_rows_next(rows, &arena, &row, &e);
		if (got > 0 && i == 0)
			fuzz_require_json(row);
	}
	if (got < 0)
		fuzz_require_refusal(&e);
	parquet_rows_close(rows);
	arena_free(&arena);
}

static void
read_columns(const struct lake_file *file, const struct parquet_element *root)
{
	/* Delta's checkpoints have columns of types that the reader of rows refuses. */
	static const char *const checkpoint[] = {
	    "add.path", "add.size", "add.partitionValues", "metaData", NULL};

	read_rows(file, checkpoint);
	for (size_t i = 0; i < root->child_count && i < MOST_COLUMNS; i++)
		read_rows(file, (const char *[]){root->children[i].name, NULL});
}

static void
read_file(const char *data, size_t len)
{
	struct arena arena = {0};
	struct error e = {0};
	struct parquet_footer footer;
	struct memory_file m;

	memory_file_init(&m, "a.parquet", data, len);
	fuzz_datafile(&m.file);
	if (parquet_footer_read(&m.file, &arena, &footer, &e) < 0) {
		fuzz_require_refusal(&e);
	} else {
		read_bounds(&footer, &footer.root);
		read_columns(&m.file, &footer.root);
	}
	arena_free(&arena);
}

void
fuzz_parquet(const char *data, size_t len)
{
	uint32_t size = htole32((uint32_t)len);
	struct buf file = {0};

	if (text_starts(data, "PAR1")) {
		read_file(data, len);
		return;
	}
	buf_add_text(&file, "PAR1");
	buf_add(&file, data, len);
	buf_add(&file, &size, sizeof size);
	buf_add_text(&file, "PAR1");
	read_file(file.data, file.len);
	buf_free(&file);
}
