/* From each row's SQL to the tables and columns that it reads. No message here quotes the SQL. */
#include "base/timestamp.h"
#include "source/querylog/log.h"

#define NO_TABLE UINT32_MAX
/* A time past this would push every true day out of the window. */
#define MOST_AHEAD (TIMESTAMP_SECOND * 86400 * 2)

enum {
	MOST_PROBLEMS = 1000,
	LONGEST_NAME = 255,
};

/* What a name in the SQL stands for. */
struct meant {
	uint32_t table;
	const char *fault; /* why it is no table, until that has been reported */
};

struct counter {
	struct log *log;
	struct sql_tracer *tracer;
	int64_t now;
	size_t row;
	size_t problems;
	bool has_failed;
	struct error error;

	struct keyset names;
	VEC(struct meant) meanings;
	struct keyset columns; /* each by its table's number and its name */
	struct keyset counted;
	struct buf key;
	struct arena scratch; /* for one row */
};

static void
report(struct counter *c, const char *code, const char *message)
{
	const struct log_rows *rows = &c->log->rows;

	if (c->problems++ < MOST_PROBLEMS)
		batch_problem(c->log->out, (struct name){0}, code,
		    arena_printf(&c->scratch, "%s:%ld: %s", rows->name, rows->line, message));
}

static const struct buf *
column_key(struct counter *c, uint32_t table, const char *column, size_t len)
{
	buf_clear(&c->key);
	buf_add(&c->key, &table, sizeof table);
	buf_add(&c->key, column, len);
	return &c->key;
}

static uint32_t
take_table(struct counter *c, const struct entity *entity)
{
	struct log *log = c->log;
	uint32_t number = log_table(log, entity);
	struct sql_schema schema = schemas_find(&log->schemas, &c->scratch, entity->name).columns;

	log->tables.items[number].schema = schema;
	for (size_t i = 0; i < schema.count; i++) {
		const char *name = schema.columns[i].name;
		const struct buf *key = column_key(c, number, name, strlen(name));

		keyset_add(&c->columns, key->data, key->len);
	}
	return number;
}

static const char *
spell(struct counter *c, const struct sql_name *name)
{
	return arena_printf(&c->scratch, "%.100s%s%.100s.%.200s",
	    name->catalog ? name->catalog : "", name->catalog ? "." : "", name->db, name->table);
}

/* Only a table that the store has is counted, so that no log makes one exist. */
static struct meant
search(struct counter *c, const struct sql_name *name)
{
	struct log *log = c->log;
	const struct entity *found = NULL;
	bool is_excluded = false;

	VEC_EACH(source, &log->sources) {
		struct naming_rules rules =
		    schemas_naming(&log->schemas, log->request->registry, *source);
		const char *root = naming_table(&rules, &c->scratch, name);
		const struct entity *entity = NULL;

		root = root ? schemas_find(&log->schemas, &c->scratch, root).root : NULL;
		if (root && !patterns_admit(&log->request->patterns, root))
			is_excluded = true;
		else if (root && !c->has_failed)
			c->has_failed = log_look_up(log, root, &entity, &c->error) < 0;
		if (!entity_is_live(entity))
			continue;
		if (found && found != entity)
			return (struct meant){NO_TABLE,
			    arena_printf(&log->arena,
				"\"%s\" is in several sources; choose with --default-source",
				spell(c, name))};
		found = entity;
	}
	if (found || is_excluded)
		return (struct meant){found ? take_table(c, found) : NO_TABLE, NULL};
	return (struct meant){
	    NO_TABLE, arena_printf(&log->arena, "the store has no table \"%s\"", spell(c, name))};
}

/* Valid until the next call. */
static struct meant *
meaning_of(struct counter *c, const struct sql_name *name)
{
	const char *parts[] = {name->catalog ? name->catalog : "", name->db, name->table};

	buf_clear(&c->key);
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		buf_add(&c->key, parts[i], strlen(parts[i]) + 1);
	uint32_t number = keyset_add(&c->names, c->key.data, c->key.len);

	if (number == c->meanings.count)
		VEC_PUSH(&c->meanings, search(c, name));
	return &c->meanings.items[number];
}

static bool
find_schema(void *counter, const struct sql_name *name, struct sql_schema *schema)
{
	struct counter *c = counter;
	uint32_t table = meaning_of(c, name)->table;

	if (table == NO_TABLE)
		return false;
	*schema = c->log->tables.items[table].schema;
	return schema->count > 0;
}

static void
add_count(struct counter *c, int32_t day, uint32_t table, const char *key)
{
	struct log *log = c->log;
	struct count count = {day, table, keyset_add_text(&log->keys, key), 0};
	uint32_t number = keyset_add(&c->counted, &count, offsetof(struct count, queries));

	if (number == log->counts.count)
		VEC_PUSH(&log->counts, count);
	log->counts.items[number].queries++;
}

/* A user or a department, with spaces for control characters. */
static const char *
name_in(struct counter *c, enum log_column column)
{
	char *name = arena_strdup(&c->scratch, c->log->rows.cells[column]);

	for (char *at = name; *at; at++)
		if ((unsigned char)*at < ' ')
			*at = ' ';
	return name;
}

/* Whether some statement of the script gives rows of the table to its caller. */
static bool
reaches_result(const struct sql_lineage *lineage, const struct sql_table *input)
{
	VEC_EACH(edge, &lineage->edges)
		if (edge->from == input && edge->to->kind != SQL_TABLE)
			return true;
	return false;
}

/* Counts a query that reads the input only to fill tables of the store, under the first of them. */
static void
count_filling(struct counter *c, const struct sql_lineage *lineage, const struct sql_table *input,
    int32_t day)
{
	uint32_t first = NO_TABLE;

	VEC_EACH(flow, &lineage->flows) {
		if (flow->from != input || flow->to->is_temporary)
			continue;
		uint32_t filled =
		    flow->to->kind == SQL_TABLE ? meaning_of(c, &flow->to->name)->table : NO_TABLE;

		if (filled == NO_TABLE)
			return;
		first = first == NO_TABLE ? filled : first;
	}
	if (first == NO_TABLE || reaches_result(lineage, input))
		return;
	struct usage_mark mark = usage_mark(c->log->tables.items[first].entity->name);
	uint32_t table = meaning_of(c, &input->name)->table;

	add_count(c, day, table, tally_written_key(&c->key, mark.text));
}

static void
count_tables(struct counter *c, const struct sql_lineage *lineage, int32_t day)
{
	const char *user = name_in(c, LOG_USER);
	const char *department = name_in(c, LOG_DEPARTMENT);

	VEC_EACH(input, &lineage->inputs) {
		if ((*input)->kind != SQL_TABLE)
			continue;
		struct meant *meant = meaning_of(c, &(*input)->name);

		if (meant->fault)
			report(c, "unknown_table", meant->fault);
		meant->fault = NULL;
		if (meant->table == NO_TABLE ||
		    c->log->tables.items[meant->table].last_row == c->row)
			continue;
		c->log->tables.items[meant->table].last_row = c->row;
		add_count(c, day, meant->table, TALLY_TOTAL);
		add_count(c, day, meant->table, tally_department_key(&c->key, department, NULL));
		if (*user)
			add_count(c, day, meant->table, tally_user_key(&c->key, user));
		count_filling(c, lineage, *input, day);
	}
}

/* Only a schema's own names are counted: another may be a literal in the wrong quotes. */
static uint32_t
find_column(struct counter *c, uint32_t table, const char *name)
{
	const struct buf *key = column_key(c, table, name, strlen(name));
	uint32_t number = keyset_find(&c->columns, key->data, key->len);

	if (number != KEYSET_NONE)
		return number;
	/* A struct's member counts as its column. */
	key = column_key(c, table, name, strcspn(name, "."));
	return keyset_find(&c->columns, key->data, key->len);
}

/* `seen` has the columns that this row has counted. */
static void
count_column(struct counter *c, struct sql_read read, int32_t day, struct keyset *seen)
{
	uint32_t table =
	    read.table->kind == SQL_TABLE ? meaning_of(c, &read.table->name)->table : NO_TABLE;

	if (table == NO_TABLE || c->log->tables.items[table].last_row != c->row)
		return;
	uint32_t number = find_column(c, table, read.column);

	if (number == KEYSET_NONE || !keyset_insert(seen, &number, sizeof number))
		return;
	const char *column = keyset_key(&c->columns, number) + sizeof table;

	add_count(c, day, table, tally_department_key(&c->key, name_in(c, LOG_DEPARTMENT), column));
}

/* Those that the SQL names, and those that reach its result through a `*`. */
static void
count_columns(struct counter *c, const struct sql_lineage *lineage, int32_t day)
{
	struct keyset seen = {0};

	VEC_EACH(read, &lineage->reads)
		count_column(c, *read, day, &seen);
	VEC_EACH(edge, &lineage->edges)
		count_column(c, (struct sql_read){edge->from, edge->from_column}, day, &seen);
	keyset_free(&seen);
}

static void
note_day(struct log *log, int32_t day, int64_t time)
{
	uint32_t number = keyset_add(&log->day_numbers, &day, sizeof day);

	if (number == log->days.count)
		*VEC_ADD(&log->days) = (struct logged_day){day, time, time};
	struct logged_day *logged = &log->days.items[number];

	logged->from = time < logged->from ? time : logged->from;
	logged->to = time > logged->to ? time : logged->to;
}

static void
count_query(struct counter *c, int64_t time)
{
	struct log *log = c->log;
	const char *const *cells = log->rows.cells;
	const struct sql_request request = {.text = cells[LOG_SQL],
	    .len = strlen(cells[LOG_SQL]),
	    .dialect = log->dialect,
	    .default_db = *cells[LOG_DATABASE] ? cells[LOG_DATABASE] : log->default_db,
	    .find_schema = find_schema,
	    .context = c};
	const struct sql_lineage *lineage = sql_trace(c->tracer, &request);
	int32_t day = when_day(&log->calendar, time);

	VEC_EACH(problem, &lineage->problems) {
		if (problem->code > SQL_ENCODING)
			continue;
		report(c, sql_problem_name(problem->code),
		    arena_printf(&c->scratch,
			"the SQL cannot be read as %s at its line %u, column %u",
			sql_dialect_names[log->dialect], problem->line, problem->column));
		break;
	}
	/* Rows that cannot be read replace no day. */
	if (lineage->unread_count && lineage->inputs.count == 0)
		return;
	note_day(log, day, time);
	count_tables(c, lineage, day);
	count_columns(c, lineage, day);
}

static void
count_row(struct counter *c)
{
	const struct log_rows *rows = &c->log->rows;
	struct error e;
	int64_t time;

	if (rows->fault)
		report(c, "unreadable", rows->fault);
	else if (when_parse(&c->log->calendar, rows->cells[LOG_TIME], &time, &e) < 0)
		report(c, "unreadable", e.message);
	else if (time > c->now + MOST_AHEAD)
		report(c, "unreadable", "the time is in the future");
	else if (!*rows->cells[LOG_SQL])
		report(c, "unreadable", "the row has no SQL");
	else if (strlen(rows->cells[LOG_USER]) > LONGEST_NAME ||
	    strlen(rows->cells[LOG_DEPARTMENT]) > LONGEST_NAME)
		report(c, "unreadable", "the user or the department is longer than 255 bytes");
	else
		count_query(c, time);
}

int
log_count(struct log *log, struct error *e)
{
	struct counter c = {.log = log, .tracer = sql_tracer_new(), .now = timestamp_now()};
	int found = 0;

	while (!c.has_failed && (found = log_rows_next(&log->rows, e)) > 0) {
		c.row++;
		arena_reset(&c.scratch);
		count_row(&c);
	}
	if (c.problems > MOST_PROBLEMS)
		batch_problem(log->out, (struct name){0}, "unreadable",
		    arena_printf(&c.scratch, "%s: %zu more problems are not listed", log->rows.name,
			c.problems - MOST_PROBLEMS));
	if (c.has_failed)
		*e = c.error;
	sql_tracer_free(c.tracer);
	keyset_free(&c.names);
	keyset_free(&c.columns);
	keyset_free(&c.counted);
	VEC_FREE(&c.meanings);
	buf_free(&c.key);
	arena_free(&c.scratch);
	return c.has_failed || found < 0 ? -1 : schemas_check(&log->schemas, e);
}
