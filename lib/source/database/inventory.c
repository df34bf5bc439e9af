#include "source/database/inventory.h"

#include "base/text.h"
#include "model/renaming.h"

enum {
	/* Past this many, a scan of all is about as quick as a search for each. */
	MOST_NAMED_TABLES = 2000,
};

const char *
inventory_keep(struct inventory *inv, const char *text)
{
	return text && *text ? arena_strdup(&inv->arena, text) : NULL;
}

/* The name cannot be in the store either, so there is nothing to shield. */
static const char *
make_root(struct inventory *inv, const char *database, const char *table)
{
	struct name name;
	struct error e;

	if (name_make(&inv->arena, &name, &e, table ? "tab" : "db", inv->request->source, database,
		table, NULL) == 0)
		return name.root;
	error_add_place(&e, "\"%.60s\" in \"%.60s\"", table ? table : "", database);
	batch_problem(inv->out, (struct name){0}, "bad_name", e.message);
	return NULL;
}

struct database *
inventory_database(const struct inventory *inv, const char *name)
{
	uint32_t number = keyset_find_text(&inv->database_names, name);

	return number == KEYSET_NONE ? NULL : &inv->databases.items[number];
}

struct database *
inventory_add_database(struct inventory *inv, const char *name)
{
	struct database *database = inventory_database(inv, name);
	const char *root = database ? NULL : make_root(inv, name, NULL);

	if (!root)
		return database;
	keyset_add_text(&inv->database_names, name);
	database = VEC_ADD(&inv->databases);
	database->name = arena_strdup(&inv->arena, name);
	database->real_name = database->name;
	database->root = root;
	return database;
}

static const struct buf *
key_of(struct inventory *inv, const char *database, const char *name)
{
	buf_clear(&inv->key);
	buf_add(&inv->key, database, strlen(database) + 1);
	buf_add_text(&inv->key, name);
	return &inv->key;
}

struct table *
inventory_table(struct inventory *inv, const char *database, const char *name)
{
	const struct buf *key = key_of(inv, database, name);
	uint32_t number = keyset_find(&inv->table_names, key->data, key->len);

	return number == KEYSET_NONE ? NULL : inv->tables.items[number];
}

static bool
fold(struct inventory *inv, const char **database, const char **name)
{
	return renaming_fold_shard(
	    &inv->arena, inv->request->registry, inv->request->source, database, name);
}

const char *
inventory_root(struct inventory *inv, const char *database, const char *name)
{
	const struct table *t = inventory_table(inv, database, name);

	if (t)
		return t->root;
	fold(inv, &database, &name);
	return make_root(inv, database, name);
}

static void
place_in_database(struct inventory *inv, const struct table *t, const char *logical)
{
	bool is_new = !inventory_database(inv, logical);
	struct database *home = inventory_add_database(inv, logical);

	home->has_own_tables = true;
	if (is_new)
		home->real_name = t->database;
	struct database *lender = inventory_database(inv, t->database);

	if (lender && lender != home)
		lender->has_lent_tables = true;
}

static void
join_shards(struct inventory *inv, struct table *t)
{
	uint32_t number = keyset_add_text(&inv->roots, t->root);

	t->is_first = number == inv->last_shards.count;
	if (t->is_first) {
		VEC_PUSH(&inv->last_shards, t);
	} else {
		inv->last_shards.items[number]->next = t;
		inv->last_shards.items[number] = t;
	}
}

struct table *
inventory_add_table(struct inventory *inv, const char *database, const char *name)
{
	struct table *t = arena_alloc(&inv->arena, sizeof *t);

	*t = (struct table){.database = arena_strdup(&inv->arena, database),
	    .name = arena_strdup(&inv->arena, name),
	    .rows = NO_FIGURE,
	    .bytes = NO_FIGURE,
	    .partitions = NO_FIGURE};
	t->logical_name = t->name;
	t->is_shard = fold(inv, &database, &t->logical_name);
	t->root = make_root(inv, database, t->logical_name);
	const struct buf *key = key_of(inv, t->database, t->name);

	if (!t->root || !keyset_insert(&inv->table_names, key->data, key->len))
		return NULL;
	VEC_PUSH(&inv->tables, t);
	place_in_database(inv, t, database);
	join_shards(inv, t);
	return t;
}

bool
inventory_admits(const struct inventory *inv, const char *root)
{
	const struct database *only = inv->only ? inventory_database(inv, inv->only) : NULL;

	return (!only || name_is_under(name_of_root(root), name_of_root(only->root))) &&
	    patterns_admit(&inv->request->patterns, root);
}

void
inventory_free(struct inventory *inv)
{
	VEC_EACH(t, &inv->tables) {
		VEC_FREE(&(*t)->columns);
		VEC_FREE(&(*t)->links);
	}
	VEC_FREE(&inv->databases);
	VEC_FREE(&inv->tables);
	VEC_FREE(&inv->last_shards);
	keyset_free(&inv->database_names);
	keyset_free(&inv->table_names);
	keyset_free(&inv->roots);
	buf_free(&inv->key);
	arena_free(&inv->arena);
}

int
inventory_take(
    struct inventory *inv, struct db *db, struct statement *s, row_taker *take, struct error *e)
{
	struct db_rows *rows = db_query_statement(db, s, e);
	int found = rows ? 1 : -1;

	while (found > 0 && (found = db_next(rows, e)) > 0)
		take(inv, rows);
	db_finish(rows);
	statement_free(s);
	return found;
}

int
inventory_take_text(
    struct inventory *inv, struct db *db, const char *sql, row_taker *take, struct error *e)
{
	struct statement s = {0};

	buf_add_text(&s.sql, sql);
	return inventory_take(inv, db, &s, take, e);
}

static void
add_choice(struct statement *s, const char *column, const struct keyset *names)
{
	if (keyset_count(names) > MOST_NAMED_TABLES)
		return;
	buf_printf(&s->sql, " AND %s IN (", column);
	for (uint32_t i = 0; i < keyset_count(names); i++)
		statement_add(s, i ? ", %s" : "%s", keyset_key(names, i));
	buf_add_char(&s->sql, ')');
}

int
inventory_take_wanted(struct inventory *inv, struct db *db, const char *sql,
    const char *database_column, const char *table_column, row_taker *take, struct error *e)
{
	struct keyset databases = {0};
	struct keyset names = {0};
	struct statement s = {0};
	size_t wanted = 0;

	VEC_EACH(t, &inv->tables) {
		if (!(*t)->is_wanted)
			continue;
		keyset_add_text(&databases, (*t)->database);
		keyset_add_text(&names, (*t)->name);
		wanted++;
	}
	if (wanted == 0)
		return 0;
	buf_add_text(&s.sql, sql);
	if (wanted < inv->tables.count || inv->only) {
		add_choice(&s, database_column, &databases);
		add_choice(&s, table_column, &names);
	}
	keyset_free(&databases);
	keyset_free(&names);
	return inventory_take(inv, db, &s, take, e);
}

struct table *
inventory_table_of(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table(inv, db_text(row, 0), db_text(row, 1));

	return t && t->is_wanted ? t : NULL;
}

struct column *
inventory_take_column(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table_of(inv, row);

	if (!t)
		return NULL;
	struct column *column =
	    table_add_column(inv, t, db_text(row, 2), db_text(row, 3), db_text(row, 4));

	column->position = (int32_t)db_int(row, 5);
	column->is_required = db_int(row, 6);
	column->is_key = db_int(row, 7);
	return column;
}

void
inventory_take_foreign_key(struct inventory *inv, const struct db_rows *row)
{
	struct table *t = inventory_table_of(inv, row);

	if (t && db_text(row, 3) && db_text(row, 4) && db_text(row, 5))
		table_link(inv, t, "references",
		    inventory_root(inv, db_text(row, 3), db_text(row, 4)), db_text(row, 5), t->root,
		    db_text(row, 2));
}

int64_t
figure_of(const char *text)
{
	int64_t figure = text && *text ? strtoll(text, NULL, 10) : NO_FIGURE;

	return figure < 0 ? NO_FIGURE : figure;
}

struct column *
table_add_column(
    struct inventory *inv, struct table *t, const char *name, const char *type, const char *comment)
{
	struct column *column = VEC_ADD(&t->columns);

	column->name = arena_strdup(&inv->arena, name);
	column->type = inventory_keep(inv, type);
	column->comment = inventory_keep(inv, comment);
	column->position = (int32_t)t->columns.count;
	return column;
}

void
table_set_parameter(struct inventory *inv, struct table *t, const char *key, const char *value)
{
	value = inventory_keep(inv, value);
	if (!value)
		return;
	if (!t->parameters)
		t->parameters = json_new(&inv->arena, JSON_OBJECT);
	json_set(t->parameters, key, json_new_text(&inv->arena, value));
}

static struct name
field_of(struct inventory *inv, const char *root, const char *column)
{
	if (!column)
		return name_of_root(root);
	buf_clear(&inv->key);
	buf_add_text(&inv->key, NAME_FIELD);
	urn_add_part(&inv->key, column);
	return (struct name){root, arena_strdup(&inv->arena, inv->key.data)};
}

void
table_link(struct inventory *inv, struct table *t, const char *type, const char *src,
    const char *src_column, const char *dst, const char *dst_column)
{
	/* The registry may fold a table and the one that it reads into one. */
	if (!src || !dst || (text_equal(type, "derives") && text_equal(src, dst)))
		return;
	VEC_PUSH(&t->links,
	    ((struct link){type, field_of(inv, src, src_column), field_of(inv, dst, dst_column)}));
}
