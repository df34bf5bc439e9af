/* A script, after two bytes: the first picks the dialect, and the second's bits the setting. */
#include "sql/sql.h"

#include "base/text.h"
#include "fuzz.h"

enum setting {
	KNOWS_SCHEMAS = 1,
	IS_VIEW = 2,
	VIEW_HAS_COLUMNS = 4,
	VIEW_GOES_BY_NAME = 8,
};

/* The tables of t/fixtures/sql/schema.json, whose scripts are the seeds. */
static const struct {
	const char *name;
	struct sql_column columns[4];
	size_t count;
	size_t key_count;
} tables[] = {
    {"a",
	{{"id", "bigint", "订单号"}, {"name", "string", NULL}, {"tags", "array<string>", NULL},
	    {"ts", NULL, NULL}},
	4, 0},
    {"b", {{.name = "id"}, {.name = "amt"}, {.name = "Kind"}}, 3, 0},
    {"e",
	{{.name = "id"},
	    {"info", "struct<x:int,y:array<struct<z:map<string,int>>>,`a b`:date>", NULL}},
	2, 0},
    {"p", {{.name = "x"}, {.name = "y"}, {.name = "dt"}, {.name = "hr"}}, 4, 2},
    {"t", {{.name = "x"}, {.name = "y"}}, 2, 0},
    {"u", {{.name = "x"}}, 1, 0},
    {"v", {{0}}, 0, 0},
    {"w", {{.name = "x"}, {.name = "y"}, {.name = "z"}}, 3, 0},
};

static const struct sql_variable variables[] = {{"dt", "2024-01-31"}, {"db", "dw"}, {"none", ""},
    {"self", "${self}"}, {"twice", "${dt}\n${db}"}};

static bool
find_schema(void *context, const struct sql_name *name, struct sql_schema *schema)
{
	(void)context;
	fuzz_touch(name->db);
	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		*schema =
		    (struct sql_schema){tables[i].columns, tables[i].count, tables[i].key_count};
		if (text_equal(name->table, tables[i].name))
			return true;
	}
	return false;
}

static bool
find_remote_schema(void *context, const struct sql_remote *remote, struct sql_schema *schema)
{
	return remote->table &&
	    find_schema(context, &(struct sql_name){.table = remote->table}, schema);
}

static void
require_text(const char *text)
{
	REQUIRE(text && text_valid_len(text, strlen(text)) == strlen(text));
}

static void
check_table(const struct sql_table *table)
{
	require_text(table->name.table);
	if (table->kind != SQL_TOPIC)
		require_text(table->name.db);
	fuzz_touch(table->name.catalog);
	fuzz_touch(table->servers);
}

static void
check_edge(const struct sql_edge *edge, bool is_direct)
{
	check_table(edge->from);
	check_table(edge->to);
	require_text(edge->from_column);
	REQUIRE(is_direct == (edge->to_column != NULL));
	REQUIRE(is_direct == (edge->kind <= SQL_AGGREGATION));
	REQUIRE(edge->confidence > 0 && edge->confidence <= 1);
	if (is_direct)
		require_text(edge->to_column);
	if (edge->expression)
		require_text(edge->expression);
}

static void
check_declaration(const struct sql_declaration *d)
{
	check_table(d->table);
	REQUIRE(d->schema.key_count <= d->schema.count);
	for (size_t i = 0; i < d->schema.count; i++) {
		require_text(d->schema.columns[i].name);
		fuzz_touch(d->schema.columns[i].type);
		fuzz_touch(d->schema.columns[i].comment);
	}
	fuzz_touch(d->comment);
	fuzz_touch(d->location);
	fuzz_touch(d->view_text);
}

static void
check_lineage(const struct sql_lineage *l)
{
	VEC_EACH(table, &l->inputs)
		check_table(*table);
	VEC_EACH(table, &l->outputs)
		check_table(*table);
	VEC_EACH(edge, &l->edges)
		check_edge(edge, true);
	VEC_EACH(edge, &l->indirect)
		check_edge(edge, false);
	VEC_EACH(read, &l->reads)
		require_text(read->column);
	VEC_EACH(partition, &l->partitions)
		for (size_t i = 0; i < partition->key_count; i++)
			require_text(partition->keys[i].name);
	VEC_EACH(declaration, &l->declarations)
		check_declaration(declaration);
	VEC_EACH(problem, &l->problems)
		REQUIRE(problem->message[0] && problem->line >= 1 && problem->column >= 1);
}

void
fuzz_sql(const char *data, size_t len)
{
	/* As in a command, one tracer serves every script. */
	static struct sql_tracer *tracer;

	if (len < 2)
		return;
	if (!tracer)
		tracer = sql_tracer_new();
	unsigned setting = (unsigned char)data[1];
	struct sql_request request = {.text = data + 2,
	    .len = len - 2,
	    .dialect = (unsigned char)(data[0] - '0') % (SQL_DUCKDB + 1),
	    .variables = variables,
	    .variable_count = COUNT_OF(variables),
	    .view_goes_by_name = setting & VIEW_GOES_BY_NAME};

	if (setting & KNOWS_SCHEMAS) {
		request.find_schema = find_schema;
		request.find_remote_schema = find_remote_schema;
	}
	if (setting & IS_VIEW)
		request.view = (struct sql_name){.db = "default", .table = "t"};
	if (setting & VIEW_HAS_COLUMNS)
		find_schema(NULL, &(struct sql_name){.table = "t"}, &request.view_schema);
	check_lineage(sql_trace(tracer, &request));
}
