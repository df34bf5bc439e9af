/* Datasets, and the stored columns behind their calculated columns and metrics. */
#include <strings.h>

#include "base/text.h"
#include "io/json_write.h"
#include "model/address.h"
#include "source/scheduler/template.h"
#include "source/sql/glance.h"
#include "source/superset/state.h"

/* What an expression is taken to select from. */
#define STAND_IN "superset_dataset"

static const struct json *
rows_of(const struct dataset *d, const struct lookup *lookup)
{
	return lookup_all(lookup, json_get_text(d->row, "id"));
}

/* A dataset may choose another catalog than its database's URL does. */
static const char *
url_of(struct arena *arena, const struct json *row)
{
	const char *url = loose_text(row, "sqlalchemy_uri");
	const char *catalog = loose_text(row, "catalog");
	struct address address;

	if (!url || !catalog || !address_parse(arena, url, &address) ||
	    !(text_equal(address.family, "postgres") || text_equal(address.family, "trino")))
		return url ? url : "";
	return arena_printf(arena, "%s://%s:%ld/%s", address.family, address.hosts->name,
	    address.hosts->port, catalog);
}

bool
dataset_open(struct superset *s, const char *id, struct dataset *d)
{
	struct wiring *w = &s->lister.wiring;

	*d = (struct dataset){
	    .superset = s, .wiring = w, .row = lookup_one(&s->datasets, id), .type = "derives"};
	if (!d->row) {
		wiring_doubt(w, "unknown_table", "its dataset %s is gone", id ? id : "");
		return false;
	}
	if (!wiring_endpoint(w, url_of(&w->arena, d->row), &d->endpoint))
		return false;
	if (loose_text(d->row, "schema"))
		d->endpoint.database = loose_text(d->row, "schema");
	if (loose_text(d->row, "sql"))
		d->table = name_of_root(json_get_text(d->row, "root"));
	else
		d->table = wiring_named(w, &d->endpoint, json_get_text(d->row, "table_name"));
	if (!d->table.root)
		wiring_trouble(w, "no URN can hold the name of its dataset %s", id);
	return d->table.root;
}

static const struct json *
find_named(const struct json *rows, const char *key, const char *name)
{
	const struct json *found = NULL;

	JSON_EACH(row, rows) {
		const char *own = json_get_text(row, key);

		if (own && text_equal(own, name))
			return row;
		if (own && strcasecmp(own, name) == 0)
			found = row;
	}
	return found;
}

static void
use_field(const struct dataset *d, struct name table, const char *column)
{
	wiring_add(d->wiring,
	    (struct wire){.type = d->type,
		.src = wiring_field(d->wiring, table, column),
		.dst = d->wiring->entity,
		.is_indirect = d->is_indirect});
}

static const char *
quote(const struct dataset *d, const char *name)
{
	enum sql_dialect dialect = d->endpoint.dialect;
	bool has_backticks = dialect == SQL_MYSQL || dialect == SQL_HIVE || dialect == SQL_SPARK ||
	    dialect == SQL_CLICKHOUSE || text_equal(sql_dialect_names[dialect], "bigquery");
	char mark = has_backticks ? '`' : '"';
	struct buf *text = &d->wiring->scratch;

	buf_clear(text);
	for (; name && *name; name++) {
		if (*name == mark)
			buf_add_char(text, mark);
		buf_add_char(text, *name);
	}
	return arena_printf(&d->wiring->arena, "%c%s%c", mark, buf_text(text), mark);
}

static const char *
flatten(const struct dataset *d, const char *sql)
{
	return template_flatten_jinja(&d->wiring->arena, sql, d->superset->variables);
}

/* An expression sees the stored columns alone, and in a subquery any other table. */
void
dataset_use_expression(const struct dataset *d, const char *sql)
{
	struct wiring *w = d->wiring;
	const char *alias =
	    loose_text(d->row, "sql") ? "virtual_table" : json_get_text(d->row, "table_name");
	const char *query = arena_printf(
	    &w->arena, "SELECT %s\nFROM " STAND_IN " %s", flatten(d, sql), quote(d, alias));
	const struct sql_lineage *lineage =
	    wiring_trace(w, &d->endpoint, query, (struct sql_schema){0});

	VEC_EACH(problem, &lineage->problems)
		if (problem->code <= SQL_ENCODING)
			wiring_trouble(w, "the expression \"%.100s\": %s", sql, problem->message);
	VEC_EACH(read, &lineage->reads) {
		const struct json *own =
		    find_named(rows_of(d, &d->superset->columns), "column_name", read->column);

		if (text_equal(read->table->name.table, STAND_IN))
			use_field(
			    d, d->table, own ? json_get_text(own, "column_name") : read->column);
		else
			use_field(d, wiring_traced(w, &d->endpoint, read->table), read->column);
	}
}

bool
dataset_use_column(const struct dataset *d, const char *name)
{
	const struct json *column =
	    find_named(rows_of(d, &d->superset->columns), "column_name", name);

	if (loose_text(column, "expression"))
		dataset_use_expression(d, loose_text(column, "expression"));
	else if (column)
		use_field(d, d->table, json_get_text(column, "column_name"));
	return column;
}

static struct name
name_metric(struct superset *s, struct arena *arena, const struct json *metric)
{
	return lister_name(&s->lister, arena, "metric",
	    arena_printf(arena, "%s/%s", json_get_text(metric, "table_id"),
		loose_text(metric, "metric_name") ? loose_text(metric, "metric_name") : ""),
	    NULL);
}

bool
dataset_use_metric(const struct dataset *d, const char *name)
{
	const struct json *metric =
	    find_named(rows_of(d, &d->superset->metrics), "metric_name", name);

	if (!metric)
		return false;
	wiring_relate(d->wiring, "derives", name_metric(d->superset, &d->wiring->arena, metric),
	    d->wiring->entity);
	if (loose_text(metric, "expression"))
		dataset_use_expression(d, loose_text(metric, "expression"));
	return true;
}

static void
put_metric(struct superset *s, const struct json *metric)
{
	const char *formula = loose_text(metric, "expression");
	const char *shown = loose_text(metric, "verbose_name");
	struct buf *value = lister_aspect(&s->lister, "properties");
	struct dataset d;

	json_put_text(value, "name", shown ? shown : loose_text(metric, "metric_name"));
	put_masked(value, "description", loose_text(metric, "description"));
	put_masked(lister_aspect(&s->lister, "metric"), "formula", formula);
	if (formula && dataset_open(s, json_get_text(metric, "table_id"), &d)) {
		d.type = "defines";
		wiring_relate(d.wiring, d.type, d.table, d.wiring->entity);
		dataset_use_expression(&d, formula);
	}
	lister_end(&s->lister);
}

/* Returns the columns that its query gives, which the calculated ones are not. */
static struct sql_schema
put_schema(struct superset *s, const struct json *row)
{
	const struct json *rows = lookup_all(&s->columns, json_get_text(row, "id"));
	struct sql_column *columns =
	    arena_alloc(&s->lister.wiring.arena, (rows ? rows->len : 0) * sizeof *columns);
	struct buf *value = lister_aspect(&s->lister, "schema");
	size_t count = 0;

	json_open_array(value, "columns");
	JSON_EACH(column, rows) {
		const char *about = loose_text(column, "description");

		if (loose_text(column, "expression") || !loose_text(column, "column_name"))
			continue;
		columns[count++].name = loose_text(column, "column_name");
		json_open_object(value, NULL);
		json_put_text(value, "name", loose_text(column, "column_name"));
		json_put_text(value, "type", loose_text(column, "type"));
		put_masked(value, "comment", about ? about : loose_text(column, "verbose_name"));
		json_close_object(value);
	}
	json_close_array(value);
	return (struct sql_schema){.columns = columns, .count = count};
}

/* Superset selects the columns by name from the dataset's query, and so does this. */
static void
wire_query(const struct dataset *d, struct sql_schema columns)
{
	const char *body = flatten(d, loose_text(d->row, "sql"));
	size_t len = strlen(body);
	struct buf query = {0};

	while (len && strchr("; \t\r\n", body[len - 1]))
		len--;
	for (size_t i = 0; i < columns.count; i++)
		buf_printf(&query, "%s%s", i ? ", " : "SELECT ", quote(d, columns.columns[i].name));
	buf_printf(&query, "%s FROM (%.*s\n) virtual_table", columns.count ? "" : "SELECT 1",
	    (int)len, body);
	wiring_flow(
	    d->wiring, &d->endpoint, buf_text(&query), (struct sink){d->table, columns}, "its SQL");
	buf_free(&query);
}

static void
put_virtual(struct superset *s, const struct json *row)
{
	struct buf *value = lister_aspect(&s->lister, "properties");
	struct buf sql = {0};
	struct dataset d;

	json_put_text(value, "name", loose_text(row, "table_name"));
	json_put_text(value, "kind", "view");
	put_masked(value, "description", loose_text(row, "description"));
	json_put_text(value, "source_id", json_get_text(row, "id"));
	json_put_time(
	    value, "created", column_time(loose_text(row, "created_on"), s->request->timezone));
	glance_mask(&sql, loose_text(row, "sql"));
	json_open_object(value, "parameters");
	json_put_text(value, "sql", sql.len < FACT_MAX_VALUE / 8 ? buf_text(&sql) : NULL);
	json_close_object(value);
	buf_free(&sql);
	struct sql_schema columns = put_schema(s, row);

	if (dataset_open(s, json_get_text(row, "id"), &d))
		wire_query(&d, columns);
	lister_end(&s->lister);
}

/* Of two with one name in a database, the later has its id added. */
static struct name
name_virtual(struct superset *s, const struct json *row, struct keyset *taken)
{
	const char *id = json_get_text(row, "id");
	const char *database =
	    loose_text(row, "database_name") ? loose_text(row, "database_name") : "default";
	const char *own = loose_text(row, "table_name") ? loose_text(row, "table_name") : id;
	struct name name = lister_name(&s->lister, &s->arena, "tab", database, own, NULL);

	if (!name.root || keyset_insert(taken, name.root, strlen(name.root)))
		return name;
	return lister_name(&s->lister, &s->arena, "tab", database,
	    arena_printf(&s->arena, "%s#%s", own, id), NULL);
}

static int
read_datasets(struct superset *s, struct error *e)
{
	static const char columns[] =
	    "SELECT c.table_id, c.column_name, c.type, c.expression, c.description, c.verbose_name"
	    " FROM table_columns c ORDER BY c.id";
	static const char metrics[] =
	    "SELECT m.table_id, m.metric_name, m.expression, m.description, m.verbose_name"
	    " FROM sql_metrics m ORDER BY m.id";
	int has_catalogs = database_has(&s->database, "tables", "catalog", e);
	const char *datasets = arena_printf(&s->arena,
	    "SELECT t.id, t.table_name, t.schema, t.sql, t.description, t.created_on, d.database_name,"
	    " d.sqlalchemy_uri%s FROM tables t LEFT JOIN dbs d ON d.id = t.database_id ORDER BY t.id",
	    has_catalogs ? ", t.catalog" : "");

	if (has_catalogs < 0 || database_look_up(&s->database, datasets, &s->datasets, e) < 0 ||
	    database_look_up(&s->database, columns, &s->columns, e) < 0)
		return -1;
	return database_look_up(&s->database, metrics, &s->metrics, e);
}

int
datasets_put(struct superset *s, struct error *e)
{
	struct keyset taken = {0};

	if (read_datasets(s, e) < 0)
		return -1;
	VEC_EACH(group, &s->datasets.groups) {
		struct json *row = json_first(*group);
		struct name name =
		    loose_text(row, "sql") ? name_virtual(s, row, &taken) : name_of_root(NULL);

		if (name.root)
			json_append(row, "root", json_new_text(&s->arena, name.root));
		if (lister_begin(&s->lister, name))
			put_virtual(s, row);
		JSON_EACH(metric, lookup_all(&s->metrics, json_get_text(row, "id"))) {
			arena_reset(&s->scratch);
			if (lister_begin(&s->lister, name_metric(s, &s->scratch, metric)))
				put_metric(s, metric);
		}
	}
	keyset_free(&taken);
	return 0;
}
