/* ALTER, RENAME and DROP. Later statements of the script see their effect. */
#include <strings.h>

#include "sql/trace.h"

/* It lies in the script's arena, so that a run of ALTERs changes it in place. */
struct column_list {
	struct sql_column *items;
	size_t count;
	size_t capacity;
};

static void
note_change(struct sql_tracer *t, const struct table *table, struct sql_change change,
    const struct table_name *name)
{
	change.follows_create = table && table->declaration;
	if (change.follows_create && (change.column || table->read_as->is_temporary))
		return;
	change.table = &table_entry(t, name, false)->name;
	change.line = place_line(t, name->start);
	VEC_PUSH(&t->changes, change);
}

void
trace_drop_database(struct sql_tracer *t, const struct table_name *name, bool is_optional)
{
	struct table_name within = *name;

	within.catalog = name->db;
	within.db = name->table;
	if (table_name_is_bound(t, &within))
		note_change(t, NULL,
		    (struct sql_change){.kind = SQL_DROP_DATABASE, .is_optional = is_optional},
		    &within);
}

void
trace_drop(struct sql_tracer *t, const struct table_name *name, bool is_optional)
{
	if (!table_name_is_bound(t, name))
		return;
	struct table_entry *entry = table_entry_in_use(t, name);
	struct table *table = entry->table;

	note_change(t, table,
	    (struct sql_change){.kind = SQL_DROP_TABLE, .is_optional = is_optional}, name);
	entry->is_dropped = !table || !table->read_as->is_temporary;
	if (!table || !table->declaration)
		return;
	/* Dropping an external table or a connector leaves the data, and so the lineage. */
	table->is_transient |=
	    table->declaration->kind != SQL_DECLARED_EXTERNAL_TABLE && t->s.dialect != SQL_FLINK;
	table->is_dropped = true;
	entry->table = table->shadowed;
}

/* What the script wrote follows the table. What it read from an older table keeps that name. */
static void
move_table(struct table *table, struct table_entry *to)
{
	to->table = table;
	to->is_dropped = false;
	if (!table || table->read_as->kind == SQL_TOPIC)
		return;
	if (table->read_as->is_temporary) {
		table->read_as->name = to->name.name;
		return;
	}
	to->name.has_schema = table->read_as->has_schema;
	table->written_as = &to->name;
	if (table->declaration)
		table->read_as = &to->name;
}

static void
rename_table(struct sql_tracer *t, const struct alteration *a, struct table *table)
{
	struct table_name name = a->other;

	/* Without a database, the new name stays beside the old one in some dialects. */
	if (!name.db && t->s.dialect != SQL_HIVE && t->s.dialect != SQL_MYSQL &&
	    t->s.dialect != SQL_CLICKHOUSE) {
		name.db = a->table.db;
		name.catalog = a->table.catalog;
	}
	if (!table_name_is_bound(t, &name))
		return;
	struct table_entry *from = table_entry_in_use(t, &a->table);
	struct table *other = a->kind == ALTER_SWAP ? table_find(t, &name) : NULL;
	struct table_entry *to = table_entry(t, &name, from != table_entry(t, &a->table, false));

	note_change(t, table,
	    (struct sql_change){.kind = a->kind == ALTER_SWAP ? SQL_SWAP_TABLES : SQL_RENAME_TABLE,
		.new_table = &to->name},
	    &a->table);
	move_table(other, from);
	from->is_dropped = !other;
	move_table(table, to);
}

/* The column's position, or the list's length if it has none of that name. */
static size_t
find_position(const struct column_list *columns, const struct word *name)
{
	size_t i = 0;

	while (i < columns->count && strcasecmp(columns->items[i].name, name->text) != 0)
		i++;
	return i;
}

static void
insert_at(
    struct sql_tracer *t, struct column_list *columns, size_t position, struct sql_column column)
{
	if (columns->count == columns->capacity) {
		const struct sql_column *old = columns->items;

		columns->capacity = 2 * columns->capacity + 1;
		columns->items = arena_alloc(&t->arena, columns->capacity * sizeof *old);
		for (size_t i = 0; i < columns->count; i++)
			columns->items[i] = old[i];
	}
	columns->count++;
	memmove(columns->items + position + 1, columns->items + position,
	    (columns->count - 1 - position) * sizeof column);
	columns->items[position] = column;
}

/* Where FIRST or AFTER puts a column, else `otherwise`. */
static size_t
chosen_position(const struct alteration *a, const struct column_list *columns, size_t otherwise)
{
	size_t after = a->after ? find_position(columns, a->after) : columns->count;

	if (a->is_first)
		return 0;
	return after < columns->count ? after + 1 : otherwise;
}

static void
add_columns(struct sql_tracer *t, const struct alteration *a, const struct table *table,
    struct column_list *columns)
{
	size_t position = chosen_position(a, columns, columns->count - table->schema.key_count);

	LIST_EACH(def, a->columns) {
		struct sql_column column = column_of_def(t, def);

		if (find_position(columns, def->name) < columns->count)
			continue;
		note_change(t, table,
		    (struct sql_change){.kind = SQL_ADD_COLUMN,
			.column = column.name,
			.type = column.type,
			.comment = column.comment},
		    &a->table);
		insert_at(t, columns, position++, column);
	}
}

/* Changes a column, or drops it. Returns how many partition keys that takes away. */
static size_t
change_column(struct sql_tracer *t, const struct alteration *a, const struct table *table,
    struct column_list *columns)
{
	size_t position = find_position(columns, a->column);
	struct sql_column column =
	    a->columns ? column_of_def(t, a->columns) : (struct sql_column){0};
	struct sql_change change = {.kind = a->columns ? SQL_CHANGE_COLUMN : SQL_DROP_COLUMN,
	    .column = a->column->text,
	    .new_column = column.name,
	    .type = column.type,
	    .comment = column.comment,
	    .is_moved = a->is_first ? position > 0
				    : a->after && find_position(columns, a->after) + 1 != position};

	note_change(t, table, change, &a->table);
	if (position >= columns->count) {
		if (!table->relation->open_count)
			trace_problem(t, SQL_UNKNOWN_COLUMN, a->table.start,
			    "table \"%s\" has no column \"%s\"", a->table.table->text,
			    a->column->text);
		return 0;
	}
	struct sql_column old = columns->items[position];
	bool is_key = position >= columns->count - table->schema.key_count;

	memmove(columns->items + position, columns->items + position + 1,
	    (--columns->count - position) * sizeof old);
	if (!a->columns)
		return is_key;
	column.type = column.type ? column.type : old.type;
	column.comment = column.comment ? column.comment : old.comment;
	insert_at(t, columns, chosen_position(a, columns, position), column);
	return 0;
}

static void
replace_columns(struct sql_tracer *t, const struct alteration *a, const struct table *table,
    struct column_list *columns)
{
	size_t first_key = table->schema.count - table->schema.key_count;
	struct relation *names = relation_new(&t->scratch, 0);
	LIST_EACH(def, a->columns) {
		struct sql_column column = column_of_def(t, def);
		bool is_kept = relation_find(table->relation, def->name, NULL);

		relation_add(names, (struct column){.name = def->name});
		insert_at(t, columns, columns->count, column);
		note_change(t, table,
		    (struct sql_change){.kind = is_kept ? SQL_CHANGE_COLUMN : SQL_ADD_COLUMN,
			.column = column.name,
			.new_column = is_kept ? column.name : NULL,
			.is_moved = is_kept &&
			    (columns->count > table->schema.count ||
				table->relation->columns[columns->count - 1].name->lower !=
				    def->name->lower),
			.type = column.type,
			.comment = column.comment},
		    &a->table);
	}
	for (size_t i = 0; i < table->schema.count; i++) {
		const struct word *name = table->relation->columns[i].name;

		if (i >= first_key)
			insert_at(t, columns, columns->count, table->schema.columns[i]);
		else if (!relation_find(names, name, NULL))
			note_change(t, table,
			    (struct sql_change){.kind = SQL_DROP_COLUMN, .column = name->text},
			    &a->table);
	}
}

static struct column_list *
altered_columns(struct sql_tracer *t, const struct alteration *a, struct table *table)
{
	const struct sql_schema *schema = &table->schema;

	if (a->kind == ALTER_REPLACE && table->altered)
		table_set_schema(t, table, *schema, !table->relation->open_count);
	if (!table->altered) {
		table->altered = arena_alloc(&t->arena, sizeof *table->altered);
		for (size_t i = 0; i < schema->count && a->kind != ALTER_REPLACE; i++)
			insert_at(t, table->altered, i, schema->columns[i]);
	}
	return table->altered;
}

static void
alter_columns(struct sql_tracer *t, const struct alteration *a, struct table *table)
{
	struct sql_schema *schema = &table->schema;
	struct column_list *columns = altered_columns(t, a, table);

	if (a->kind == ALTER_ADD)
		add_columns(t, a, table, columns);
	else if (a->kind == ALTER_REPLACE)
		replace_columns(t, a, table, columns);
	else if (a->column)
		schema->key_count -= change_column(t, a, table, columns);
	schema->columns = columns->items;
	schema->count = columns->count;
	table->is_computed = NULL;
}

/* It bears on no lineage, so a table that is not known is neither looked up nor a problem. */
static void
note_comment(struct sql_tracer *t, const struct alteration *a)
{
	if (a->table.has_variable || (!a->table.db && t->s.db_is_unbound))
		return;
	struct table *table = table_entry_in_use(t, &a->table)->table;
	const char *comment = arena_strdup(&t->arena, a->comment);

	if (!table || !table->declaration) {
		note_change(t, NULL,
		    (struct sql_change){.kind = SQL_COMMENT,
			.column = a->column ? a->column->text : NULL,
			.comment = comment},
		    &a->table);
	} else if (!a->column) {
		table->declaration->comment = comment;
	} else {
		struct column_list *columns = altered_columns(t, a, table);
		size_t position = find_position(columns, a->column);

		if (position < columns->count)
			columns->items[position].comment = comment;
		table->schema.columns = columns->items;
	}
}

void
trace_alter(struct sql_tracer *t, const struct alteration *list)
{
	LIST_EACH(a, list) {
		struct table *table = a->kind == ALTER_COMMENT ? NULL : table_find(t, &a->table);

		if (a->kind == ALTER_COMMENT)
			note_comment(t, a);
		else if (table && (a->kind == ALTER_RENAME || a->kind == ALTER_SWAP))
			rename_table(t, a, table);
		else if (table)
			alter_columns(t, a, table);
	}
}
