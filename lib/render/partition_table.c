#include "render/partition_table.h"

#include "base/text.h"
#include "io/json_write.h"

static const char *const own_columns[] = {"rows", "bytes", "files", "modified", "location", "urn"};

/* A key may have the name of another column. */
static const char *
column_of_key(struct arena *arena, const char *key)
{
	const char *name = text_lower(arena, key);
	for (size_t i = 0; i < COUNT_OF(own_columns); i++)
		if (text_equal(name, own_columns[i]))
			return arena_printf(arena, "values.%s", name);
	return name;
}

/* On a screen the URN is left out, unless it is what tells the tables apart. */
static void
complete_columns(struct partition_table *t)
{
	size_t count = COUNT_OF(own_columns) - (!t->table.is_csv && t->table_count == 1);

	for (size_t i = 0; !t->has_all_columns && i < count; i++)
		VEC_PUSH(&t->table.columns, own_columns[i]);
	t->has_all_columns = true;
}

static void
add_record(void *context, const char *text)
{
	struct partition_table *t = context;

	arena_reset(&t->arena);
	struct json *record = json_of(&t->arena, text);

	buf_clear(&t->row);
	json_open_object(&t->row, NULL);
	JSON_EACH(value, json_remove(record, "values"))
		json_put_value(&t->row, column_of_key(&t->arena, value->key), value);
	JSON_EACH(member, record)
		if (!text_equal(member->key, "kind") && !text_equal(member->key, "created"))
			json_put_value(&t->row, member->key, member);
	json_close_object(&t->row);
	complete_columns(t);
	table_add(&t->table, t->row.data);
	t->records.failure = t->table.out->failure;
}

struct output *
partition_table_begin(struct partition_table *t, bool is_csv, bool of_counts, struct output *out)
{
	t->table = (struct table){.out = out, .is_csv = is_csv};
	t->records = (struct output){.divert = add_record, .context = t};
	t->of_counts = t->has_all_columns = of_counts;
	if (of_counts) {
		VEC_PUSH(&t->table.columns, "urn");
		VEC_PUSH(&t->table.columns, "count");
	}
	return &t->records;
}

void
partition_table_add_keys(struct partition_table *t, const struct selection *s)
{
	t->table_count++;
	for (size_t i = 0; !t->of_counts && i < s->key_count; i++) {
		const char *name = column_of_key(&t->names, s->keys[i].name);

		if (!strings_contain(&t->table.columns, name))
			VEC_PUSH(&t->table.columns, name);
	}
}

void
partition_table_finish(struct partition_table *t)
{
	complete_columns(t);
	table_finish(&t->table);
}

void
partition_table_free(struct partition_table *t)
{
	table_free(&t->table);
	buf_free(&t->records.text);
	buf_free(&t->row);
	arena_free(&t->names);
	arena_free(&t->arena);
}
