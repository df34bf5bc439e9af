#include "source/sql/tables.h"

#include <strings.h>

#include "lineage/sql_aspect.h"
#include "source/sql/glance.h"

enum {
	/* Views that select * from each other in a circle would never settle. */
	MOST_ROUNDS = 1000,
};

struct alteration {
	struct sql_change change;
	struct alteration *next;
};

/* A script that declares tables. */
struct declarer {
	struct tables *tables;
	struct unit *unit;
	uint64_t traced; /* on the clock; 0 during the first round, which knows no table */
	VEC(const struct declared *) needs;
};

typedef VEC(struct sql_column) column_list;

static struct declared *
add_table(struct tables *t, const char *root)
{
	uint32_t number = keyset_add_text(&t->roots, root);

	if (number == t->all.count) {
		struct declared *table = arena_alloc(&t->arena, sizeof *table);

		table->root = arena_strdup(&t->arena, root);
		VEC_PUSH(&t->all, table);
	}
	return t->all.items[number];
}

const struct declared *
tables_find(const struct tables *t, const char *root)
{
	uint32_t number = keyset_find_text(&t->roots, root);

	return number != KEYSET_NONE && t->all.items[number]->unit ? t->all.items[number] : NULL;
}

/* A script does not see its own tables before it makes them, or IF NOT EXISTS would make none. */
static bool
find_schema(void *context, const struct sql_name *name, struct sql_schema *schema)
{
	struct declarer *d = context;
	const char *root = repository_table(d->tables->repository, name);

	if (!root)
		return false;
	const struct declared *table = add_table(d->tables, root);

	if (table->unit == d->unit)
		return false;
	VEC_PUSH(&d->needs, table);
	*schema = table->is.schema;
	return d->traced && table->is.is_complete;
}

static size_t
find_column(const column_list *columns, const char *name)
{
	size_t i = 0;

	while (i < columns->count && strcasecmp(columns->items[i].name, name) != 0)
		i++;
	return i;
}

/* A change that the CREATE shows already changes nothing. */
static void
alter(column_list *columns, const struct sql_change *change)
{
	size_t at = find_column(columns, change->column);

	if (at >= columns->count || !columns->items) {
		if (change->kind == SQL_ADD_COLUMN)
			VEC_PUSH(columns,
			    ((struct sql_column){change->column, change->type, change->comment}));
	} else if (change->kind == SQL_DROP_COLUMN) {
		columns->count--;
		memmove(columns->items + at, columns->items + at + 1,
		    (columns->count - at) * sizeof *columns->items);
	} else if (change->kind == SQL_CHANGE_COLUMN) {
		columns->items[at].name = change->new_column;
		columns->items[at].type = change->type ? change->type : columns->items[at].type;
	}
	if (at < columns->count && change->comment)
		columns->items[at].comment = change->comment;
}

static uint64_t
hash_columns(const struct sql_schema *schema, bool with_types)
{
	struct buf text = {0};

	for (size_t i = 0; i < schema->count; i++) {
		const struct sql_column *column = &schema->columns[i];

		buf_printf(
		    &text, "%s %s\n", column->name, with_types && column->type ? column->type : "");
	}
	uint64_t hash = hash_bytes(buf_text(&text), text.len);

	buf_free(&text);
	return hash;
}

static struct sql_schema
keep_schema(struct tables *t, const struct sql_schema *schema, const struct alteration *alterations)
{
	size_t first_key = schema->count - schema->key_count;
	column_list columns = {0};
	column_list keys = {0};

	for (size_t i = 0; i < first_key; i++)
		VEC_PUSH(&columns, schema->columns[i]);
	for (size_t i = first_key; i < schema->count; i++)
		VEC_PUSH(&keys, schema->columns[i]);
	for (; alterations; alterations = alterations->next) {
		alter(&columns, &alterations->change);
		if (alterations->change.kind == SQL_COMMENT)
			alter(&keys, &alterations->change);
	}
	VEC_EACH(key, &keys)
		VEC_PUSH(&columns, *key);
	VEC_FREE(&keys);
	struct sql_column *kept = arena_alloc(&t->arena, columns.count * sizeof *kept);

	for (size_t i = 0; i < columns.count; i++)
		kept[i] = (struct sql_column){arena_keep(&t->arena, columns.items[i].name),
		    arena_keep(&t->arena, columns.items[i].type),
		    arena_keep(&t->arena, columns.items[i].comment)};
	VEC_FREE(&columns);
	return (struct sql_schema){kept, columns.count, schema->key_count};
}

/* Whole columns beat unknown ones, then a file of DDL beats a job, then the first path wins. */
static bool
wins(const struct declared *table, const struct unit *unit, bool is_complete)
{
	if (!table->unit || table->unit == unit)
		return true;
	if (is_complete != table->is.is_complete)
		return is_complete;
	return unit->is_job != table->unit->is_job ? !unit->is_job : unit < table->unit;
}

/* Whether the script only gives another system's table, or files, a name to use it by. */
static bool
is_stand_in(struct repository *r, const struct sql_table *table)
{
	struct naming_lack ignored;

	return table->remote && (table->is_input || table->is_output) &&
	    (table->remote->path || naming_remote(&r->rules, &r->scratch, table->remote, &ignored));
}

static void
declare(struct declarer *d, const struct sql_declaration *declaration)
{
	struct tables *t = d->tables;
	const char *root = declaration->table->kind == SQL_TABLE
	    ? repository_table(t->repository, &declaration->table->name)
	    : NULL;

	if (!root || is_stand_in(t->repository, declaration->table))
		return;
	struct declared *table = add_table(t, root);
	uint64_t hash = hash_columns(&declaration->schema, true) + declaration->is_complete;

	if (table->unit && table->unit != d->unit && table->is.is_complete &&
	    declaration->is_complete && !table->alterations)
		table->is_contested |= hash_columns(&declaration->schema, false) !=
		    hash_columns(&table->is.schema, false);
	if (!wins(table, d->unit, declaration->is_complete) ||
	    (table->unit == d->unit && table->hash == hash))
		return;
	table->unit = d->unit;
	table->name = arena_keep(&t->arena, declaration->table->name.table);
	table->hash = hash;
	table->changed = ++t->clock;
	table->is = (struct sql_declaration){.kind = declaration->kind,
	    .schema = keep_schema(t, &declaration->schema, NULL),
	    .is_complete = declaration->is_complete,
	    .comment = arena_keep(&t->arena, declaration->comment),
	    .location = arena_keep(&t->arena, declaration->location),
	    .lifecycle = arena_keep(&t->arena, declaration->lifecycle),
	    .format = arena_keep(&t->arena, declaration->format),
	    .view_text = arena_keep(&t->arena, declaration->view_text),
	    .line = declaration->line};
	if (d->traced && table->alterations)
		table->is.schema = keep_schema(t, &table->is.schema, table->alterations);
}

static void
note_change(struct tables *t, const struct sql_change *change)
{
	const char *root = change->column || change->comment
	    ? repository_table(t->repository, &change->table->name)
	    : NULL;

	if (!root)
		return;
	struct declared *table = add_table(t, root);

	if (!change->column) {
		table->comment = arena_keep(&t->arena, change->comment);
		return;
	}
	struct alteration *alteration = arena_alloc(&t->arena, sizeof *alteration);

	alteration->change = (struct sql_change){.kind = change->kind,
	    .column = arena_keep(&t->arena, change->column),
	    .new_column = arena_keep(&t->arena, change->new_column),
	    .type = arena_keep(&t->arena, change->type),
	    .comment = arena_keep(&t->arena, change->comment)};
	*(table->alterations ? &table->last_alteration->next : &table->alterations) = alteration;
	table->last_alteration = alteration;
}

static bool
is_view(const struct sql_lineage *lineage, const struct sql_table *table)
{
	VEC_EACH(declaration, &lineage->declarations)
		if (declaration->table == table)
			return declaration->kind >= SQL_DECLARED_VIEW;
	return false;
}

/* Where a statement is unread, or writes a folder or a table of unknown name, its words decide. */
static bool
writes_data(const struct sql_lineage *lineage, const char *text)
{
	VEC_EACH(output, &lineage->outputs)
		if (!(*output)->is_temporary && !is_view(lineage, *output))
			return true;
	return glance_writes(text);
}

static void
note_use(struct tables *t, const struct sql_table *table)
{
	const char *root = table->kind == SQL_TABLE && !table->is_temporary
	    ? repository_table(t->repository, &table->name)
	    : NULL;

	if (root && !is_stand_in(t->repository, table))
		add_table(t, root)->is_used = true;
}

static void
survey(struct declarer *d, const struct sql_lineage *lineage, const char *text)
{
	struct unit *unit = d->unit;

	unit->is_job = writes_data(lineage, text);
	unit->has_unread = lineage->unread_count > 0;
	if (!d->tables->repository->owns_tables)
		return;
	unit->declares = lineage->declarations.count > 0;
	VEC_EACH(change, &lineage->changes)
		note_change(d->tables, change);
	if (unit->is_excluded || !(unit->is_job || lineage->outputs.count))
		return;
	VEC_EACH(input, &lineage->inputs)
		note_use(d->tables, *input);
	VEC_EACH(output, &lineage->outputs)
		note_use(d->tables, *output);
}

static int
trace(struct declarer *d, struct error *e)
{
	struct repository *r = d->tables->repository;
	const struct json *sql = unit_sql(r, d->unit, e);
	struct sql_request request = {
	    .find_schema = r->owns_tables ? find_schema : NULL, .context = d};

	if (!sql || sql_aspect_request(&r->scratch, sql, &request, e) < 0)
		return -1;
	d->needs.count = 0;
	const struct sql_lineage *lineage = sql_trace(r->tracer, &request);

	if (!d->traced)
		survey(d, lineage, request.text);
	VEC_EACH(declaration, &lineage->declarations)
		if (r->owns_tables)
			declare(d, declaration);
	return 0;
}

static bool
is_behind(const struct declarer *d)
{
	VEC_EACH(need, &d->needs)
		if ((*need)->changed >= d->traced && (*need)->unit != d->unit)
			return true;
	return false;
}

/* Returns 1 if any script was behind, else 0, or -1. */
static int
catch_up(struct declarer *declarers, size_t count, struct error *e)
{
	int result = 0;

	for (size_t i = 0; i < count && result >= 0; i++) {
		if (!is_behind(&declarers[i]))
			continue;
		declarers[i].traced = declarers[i].tables->clock + 1;
		result = trace(&declarers[i], e) < 0 ? -1 : 1;
	}
	return result;
}

int
tables_gather(struct tables *t, struct error *e)
{
	VEC(struct declarer) declarers = {0};
	int result = 1;

	VEC_EACH(unit, &t->repository->units) {
		struct declarer d = {.tables = t, .unit = unit};

		if (result > 0 && unit->end > unit->start && trace(&d, e) < 0)
			result = -1;
		d.traced = 1;
		if (unit->declares)
			VEC_PUSH(&declarers, d);
		else
			VEC_FREE(&d.needs);
	}
	VEC_EACH(table, &t->all)
		if ((*table)->alterations)
			(*table)->is.schema =
			    keep_schema(t, &(*table)->is.schema, (*table)->alterations);
	for (int round = 0; result > 0 && round < MOST_ROUNDS; round++)
		result = catch_up(declarers.items, declarers.count, e);
	VEC_EACH(d, &declarers)
		VEC_FREE(&d->needs);
	VEC_FREE(&declarers);
	return result < 0 ? -1 : 0;
}

void
tables_free(struct tables *t)
{
	keyset_free(&t->roots);
	VEC_FREE(&t->all);
	arena_free(&t->arena);
}
