/* CREATE TABLE, CREATE VIEW, and a bare query. */
#include "sql/trace.h"

/* A column of a table that is being made. */
struct draft {
	const struct word *name;
	struct sql_column column;
	struct value *value;
	bool is_computed;
	bool is_key;
};

struct drafts {
	VEC(struct draft) list;
	struct map positions; /* by name, from 1 */
	bool is_incomplete;
};

static const char *
keep(struct sql_tracer *t, const char *text)
{
	return arena_keep(&t->arena, text);
}

struct sql_column
column_of_def(struct sql_tracer *t, const struct column_def *def)
{
	return (struct sql_column){def->name->text, keep(t, def->type), keep(t, def->comment)};
}

static size_t *
position_of(struct sql_tracer *t, struct drafts *drafts, const struct word *name)
{
	void **place = map_place(&drafts->positions, &t->scratch,
	    MAP_KEY(t->s.dialect == SQL_POSTGRES ? name : name->lower));

	if (!*place)
		*place = arena_alloc(&t->scratch, sizeof(size_t));
	return *place;
}

/* The draft of that name, which is added if there is none. */
static struct draft *
draft_named(struct sql_tracer *t, struct drafts *drafts, const struct word *name)
{
	size_t *position = position_of(t, drafts, name);

	if (*position && *position <= drafts->list.count)
		return &drafts->list.items[*position - 1];
	struct draft *draft = VEC_ADD(&drafts->list);

	draft->name = name;
	draft->column.name = name->text;
	*position = drafts->list.count;
	return draft;
}

static struct draft *
add_definition(struct sql_tracer *t, struct drafts *drafts, const struct column_def *def)
{
	struct draft *draft = draft_named(t, drafts, def->name);
	struct sql_column column = column_of_def(t, def);

	draft->column.type = column.type ? column.type : draft->column.type;
	draft->column.comment = column.comment ? column.comment : draft->column.comment;
	draft->is_computed = def->is_computed;
	return draft;
}

/* A column that only passes through keeps its type. */
static void
fill(struct sql_tracer *t, struct draft *draft, const struct column *source)
{
	const struct value *value = source->value;

	draft->value = value_merge(t, draft->value, source->value);
	while (value && !value->table && !value->is_open && value->kind == SQL_IDENTITY &&
	    value->count == 1)
		value = value->inputs[0];
	if (!draft->column.type)
		draft->column.type = source->type;
	if (!draft->column.type && value && value->table && value->definition)
		draft->column.type = value->definition->type;
}

static void
add_query_columns(struct sql_tracer *t, struct drafts *drafts, const struct statement *s,
    const struct relation *rows)
{
	bool goes_by_name = (t->s.dialect == SQL_MYSQL && s->create->kind == SQL_DECLARED_TABLE) ||
	    (t->s.dialect == SQL_CLICKHOUSE && s->create->kind != SQL_DECLARED_TABLE) ||
	    (t->s.dialect == SQL_FLINK && s->create->kind == SQL_DECLARED_TABLE);
	size_t named = goes_by_name ? 0 : drafts->list.count;
	size_t width = named > rows->count ? named : rows->count;

	if (named && !relation_fits(rows, named) &&
	    (t->s.dialect != SQL_POSTGRES || named > rows->count))
		trace_problem(t, SQL_COLUMN_COUNT, s->start, "%zu names are given for %u columns",
		    named, rows->count);
	for (size_t i = 0; i < width; i++) {
		const struct column *source =
		    i < named ? relation_at(rows, i, width) : &rows->columns[i];

		if (source && i < named)
			fill(t, &drafts->list.items[i], source);
		else if (source && source->name)
			fill(t, draft_named(t, drafts, source->name), source);
		else if (source)
			drafts->is_incomplete = true;
	}
}

static void
add_like_columns(struct sql_tracer *t, struct drafts *drafts, const struct table *like)
{
	drafts->is_incomplete = !like || like->relation->open_count;
	for (size_t i = 0; like && i < like->schema.count; i++) {
		struct draft *draft = draft_named(t, drafts, like->relation->columns[i].name);

		draft->column = like->schema.columns[i];
		draft->is_key = i >= like->schema.count - like->schema.key_count;
		draft->is_computed = like->is_computed && like->is_computed[i];
	}
}

/* Partition keys go last, in their own order. Flink leaves them where they are. */
static void
add_keys(struct sql_tracer *t, struct drafts *drafts, const struct column_def *keys)
{
	LIST_EACH(key, keys) {
		struct draft *draft = add_definition(t, drafts, key);

		draft->is_key = true;
		if (t->s.dialect == SQL_FLINK)
			continue;
		struct draft moved = *draft;

		draft->name = NULL;
		VEC_PUSH(&drafts->list, moved);
		*position_of(t, drafts, moved.name) = drafts->list.count;
	}
}

static void
apply_drafts(struct sql_tracer *t, const struct drafts *drafts, struct table *table,
    struct relation *written)
{
	struct sql_column *columns = arena_alloc(&t->arena, drafts->list.count * sizeof *columns);
	bool *is_computed = arena_alloc(&t->arena, drafts->list.count);
	struct sql_schema schema = {.columns = columns};

	VEC_EACH(draft, &drafts->list) {
		if (!draft->name)
			continue;
		is_computed[schema.count] = draft->is_computed;
		columns[schema.count++] = draft->column;
		schema.key_count = draft->is_key ? schema.key_count + 1 : 0;
		relation_add(written, (struct column){.name = draft->name, .value = draft->value});
	}
	table->is_computed = is_computed;
	table_set_schema(t, table, schema, !drafts->is_incomplete && schema.count);
}

/* A Kafka table is its topic. */
static struct sql_table *
topic_of(struct sql_tracer *t, const struct create *create, const struct table *like)
{
	const struct sql_table *parent =
	    like && like->read_as->kind == SQL_TOPIC ? like->read_as : NULL;
	bool is_kafka =
	    create->connector ? strstr(create->connector, "kafka") != NULL : parent != NULL;
	const char *name = create->topic || !parent ? create->topic : parent->name.table;

	if (!is_kafka || !name || strpbrk(name, "${"))
		return NULL;
	const struct word *word = word_of(&t->lexicon, name);
	const char *servers = create->servers || !parent ? create->servers : parent->servers;
	/* A mirror has topics of the same names. */
	const struct word *cluster = servers ? word_of(&t->lexicon, servers) : NULL;
	void **place = map_place(&t->s.names, &t->arena, MAP_KEY(NULL, word, cluster));

	if (!*place) {
		struct sql_table *topic = arena_alloc(&t->arena, sizeof *topic);

		topic->kind = SQL_TOPIC;
		topic->name.table = word->text;
		topic->servers = keep(t, servers);
		*place = topic;
	}
	return *place;
}

/* Whether it only gives a name to another system's table, or to files. */
static bool
lies_elsewhere(const struct create *create)
{
	if (create->connector)
		return create->remote.table || create->location;
	return create->remote.table && create->remote.url;
}

static const struct sql_remote *
remote_of(struct sql_tracer *t, const struct create *create)
{
	const struct sql_remote *given = &create->remote;
	struct sql_remote *remote = arena_alloc(&t->arena, sizeof *remote);

	*remote = (struct sql_remote){keep(t, create->connector), keep(t, given->url),
	    keep(t, given->host), keep(t, given->port), keep(t, given->database),
	    keep(t, given->schema), keep(t, given->table),
	    given->table ? NULL : keep(t, create->location)};
	return remote;
}

static struct sql_declaration *
describe(struct sql_tracer *t, const struct statement *s)
{
	const struct create *create = s->create;
	struct sql_declaration *declaration = arena_alloc(&t->arena, sizeof *declaration);

	declaration->kind = create->kind;
	declaration->comment = keep(t, create->comment);
	declaration->location = keep(t, create->location);
	declaration->lifecycle = keep(t, create->lifecycle);
	declaration->format = create->format;
	declaration->line = place_line(t, s->start);
	if (create->kind >= SQL_DECLARED_VIEW && create->query_end)
		declaration->view_text = arena_copy(&t->arena, t->s.text + create->query_start,
		    create->query_end - create->query_start);
	return declaration;
}

/* Whether IF NOT EXISTS leaves the table that is there. */
static bool
exists_already(struct sql_tracer *t, const struct statement *s, const struct table_entry *entry)
{
	if (!s->create->if_not_exists || s->create->query || entry->is_dropped)
		return false;
	if (!s->create->is_temporary)
		table_find(t, &s->table);
	return entry->table && entry->table->read_as->has_schema &&
	    entry->table->is_transient == s->create->is_temporary;
}

static void
make_transient(struct sql_tracer *t, struct table *table, const struct table_entry *entry)
{
	struct sql_table *name = arena_alloc(&t->arena, sizeof *name);

	*name = (struct sql_table){.name = entry->name.name, .is_temporary = true};
	table->read_as = table->written_as = name;
	table->is_transient = true;
	table->shadowed =
	    entry->table && entry->table->is_transient ? entry->table->shadowed : entry->table;
}

/*
 * Makes the table that a CREATE names, without columns as yet. One whose name holds a variable can
 * be no output, but is traced through. NULL if there is none to make.
 */
static struct table *
declare(struct sql_tracer *t, const struct statement *s, struct sql_table *topic)
{
	const struct create *create = s->create;
	/* Flink's temporary tables are only names for data that lies elsewhere. */
	bool is_transient =
	    create->is_temporary && !create->connector && !topic && !lies_elsewhere(create);
	bool is_local = is_transient && !s->table.db &&
	    (t->s.dialect != SQL_HIVE || create->kind == SQL_DECLARED_VIEW);
	bool is_unbound = s->table.has_variable;

	if (!is_local && !(is_transient && is_unbound) && !table_name_is_bound(t, &s->table) &&
	    !is_unbound)
		return NULL;
	if (is_unbound && create->connector)
		return NULL;
	struct table_entry *entry = table_entry(t, &s->table, is_local);
	struct table *table = table_new(t, topic ? topic : &entry->name);
	bool exists = !is_unbound && exists_already(t, s, entry);

	if (exists && entry->table->declaration)
		return NULL;
	if (!topic && lies_elsewhere(create))
		entry->name.remote = remote_of(t, create);
	if (is_transient || is_unbound)
		make_transient(t, table, entry);
	else if (entry->table && !exists)
		entry->table->is_dropped = true;
	table->is_unbound = is_unbound;
	table->declaration = describe(t, s);
	*t->s.tables_tail = table;
	t->s.tables_tail = &table->next;
	if (!exists)
		entry->table = table;
	entry->is_dropped = false;
	return table;
}

/* ClickHouse's materialized view TO a table fills that table, by name. */
static void
trace_feed(struct sql_tracer *t, const struct statement *s, struct relation *rows)
{
	struct insert insert = {.start = s->start, .is_by_name = true};
	struct write write = write_new(t, table_need(t, &s->create->to), s->start);

	trace_placement(t, &insert, rows, &write);
	write.columns->effects = rows->effects;
	table_write(t, write, false);
}

static void
write_rows(struct sql_tracer *t, const struct statement *s, struct write write,
    const struct relation *rows)
{
	write.is_by_position = s->create && s->create->columns;
	write.columns->effects = rows->effects;
	write.columns->stars = rows->stars;
	/* Names that a temporary table lacks are then sought in the one unknown table behind it. */
	if (rows->open_count == 1 && !rows->columns[rows->first_open].name)
		relation_add(write.columns, rows->columns[rows->first_open]);
	table_write(t, write, false);
}

void
trace_create(struct sql_tracer *t, struct frame *frame, const struct statement *s)
{
	const struct create *create = s->create;
	struct relation *rows = create->query ? trace_query(t, frame->outer, create->query) : NULL;
	const struct table *like = create->like.table ? table_need(t, &create->like) : NULL;
	struct drafts drafts = {0};

	if (rows && create->to.table) {
		trace_feed(t, s, rows);
		return;
	}
	if (t->s.is_abandoned)
		return;
	if (create->kind == SQL_DECLARED_VIEW && create->format && !rows && !lies_elsewhere(create))
		trace_problem(t, SQL_UNSUPPORTED, s->start,
		    "the %s data behind this view is not traced", create->format);
	struct write write = write_new(t, NULL, s->start);

	if (create->like.table)
		add_like_columns(t, &drafts, like);
	LIST_EACH(def, create->columns)
		add_definition(t, &drafts, def);
	if (rows)
		add_query_columns(t, &drafts, s, rows);
	add_keys(t, &drafts, create->keys);
	write.target = declare(t, s, topic_of(t, create, like));
	if (write.target)
		apply_drafts(t, &drafts, write.target, write.columns);
	if (write.target && write.target->read_as->remote && drafts.list.count == 0)
		table_take_remote_schema(t, write.target);
	if (rows)
		write_rows(t, s, write, rows);
	VEC_FREE(&drafts.list);
}

static struct table *
result_table(struct sql_tracer *t)
{
	const struct sql_name *view = &t->s.request->view;

	if (t->s.result)
		return t->s.result;
	struct sql_table *name = arena_alloc(&t->arena, sizeof *name);

	*name = (struct sql_table){.kind = SQL_RESULT, .name = {NULL, "?", "?"}};
	if (view->table) {
		struct table_name full = {
		    .catalog = view->catalog ? word_of(&t->lexicon, view->catalog) : NULL,
		    .db = view->db ? word_of(&t->lexicon, view->db) : NULL,
		    .table = word_of(&t->lexicon, view->table),
		};

		name = &table_entry(t, &full, false)->name;
	}
	t->s.result = table_new(t, name);
	table_set_schema(t, t->s.result, t->s.request->view_schema, true);
	return t->s.result;
}

void
trace_result(struct sql_tracer *t, struct frame *frame, const struct statement *s)
{
	struct relation *rows = trace_query(t, frame->outer, s->query);
	struct write write = write_new(t, result_table(t), s->start);
	struct insert insert = {.start = s->start, .is_by_name = t->s.request->view_goes_by_name};

	if (write.target->schema.count)
		trace_placement(t, &insert, rows, &write);
	else
		write.columns = rows;
	/* A view's * became its columns when the view was made. */
	write.is_by_position = false;
	write.columns->effects = rows->effects;
	table_write(t, write, false);
}
