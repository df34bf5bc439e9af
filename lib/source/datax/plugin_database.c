/* The plugins that reach a database by JDBC. A reader's table becomes the query that DataX runs. */
#include <ctype.h>

#include "base/text.h"
#include "source/datax/plugin.h"
#include "source/datax/tsql.h"

static const char *
as_standard(const struct plugin *p, const char *sql)
{
	return p->speaks_tsql ? tsql_as_standard(&p->wiring->arena, sql) : sql;
}

static const char *
make_query(const struct plugin *p, const char *table)
{
	const struct json *columns = json_get(p->parameter, "column");
	const char *where = loose_text(p->parameter, "where");
	struct buf sql = {0};

	LOOSE_EACH(column, columns) {
		const char *text = json_text(column) ? column->text : loose_text(column, "name");

		buf_printf(&sql, "%s%s", sql.len ? ", " : "SELECT ", text ? text : "NULL");
	}
	buf_printf(&sql, "%s FROM %s", sql.len ? "" : "SELECT *", table);
	/* A condition that only a run would tell takes nothing from the columns' lineage. */
	if (where && where[strspn(where, " \t\n")] && (where[0] != '$' || strchr(where, ' ')))
		buf_printf(&sql, " WHERE %s", where);
	const char *query = arena_strdup(&p->wiring->arena, buf_text(&sql));

	buf_free(&sql);
	return as_standard(p, query);
}

/* As the table's readers, whose SQL is traced, name them. */
static struct sql_schema
lower_columns(const struct plugin *p, struct sql_schema named)
{
	struct sql_column *columns = arena_alloc(&p->wiring->arena, named.count * sizeof *columns);

	for (size_t i = 0; i < named.count; i++)
		columns[i].name = text_lower(&p->wiring->arena, named.columns[i].name);
	named.columns = columns;
	return named;
}

static struct sql_schema
written_columns(const struct plugin *p, struct name table)
{
	struct sql_schema known = wiring_columns(p->wiring, table);

	if (plugin_takes_all(p)) {
		if (known.count == 0)
			wiring_doubt(p->wiring, "unknown_table",
			    "%s: the columns of %s are unknown: pull its source first", p->name,
			    table.root);
		return known;
	}
	struct sql_schema named = plugin_named_columns(p);

	for (size_t i = 0; known.count && i < named.count; i++)
		if (columns_find(known, named.columns[i].name) == known.count)
			wiring_doubt(p->wiring, "unknown_column", "%s: %s has no column \"%s\"",
			    p->name, table.root, named.columns[i].name);
	return p->folds_case ? lower_columns(p, named) : named;
}

/* False once there are too many. */
static bool
add_table(struct plugin *p, const struct endpoint *at, const char *table)
{
	if (++p->table_count > PLUGIN_MAX_TABLES) {
		wiring_trouble(p->wiring, "%s names more tables than the limit of %d", p->name,
		    PLUGIN_MAX_TABLES);
		return false;
	}
	struct port port = {.name = wiring_table(p->wiring, at, as_standard(p, table)),
	    .endpoint = *at,
	    .table = table};

	if (!port.name.root || !keyset_insert(&p->seen, port.name.root, strlen(port.name.root)))
		return true;
	if (p->is_writer)
		port.columns = written_columns(p, port.name);
	else
		port.query = make_query(p, table);
	VEC_PUSH(p->ports, port);
	return true;
}

/* order_[0-31] is 32 tables, and order_[00-31] the same with two digits each. */
static void
add_range(struct plugin *p, const struct endpoint *at, const char *table)
{
	const char *open = strchr(table, '[');
	char *dash = NULL;
	char *close = NULL;
	long first = open && isdigit((unsigned char)open[1]) ? strtol(open + 1, &dash, 10) : 0;
	long last = dash && *dash == '-' ? strtol(dash + 1, &close, 10) : 0;

	if (!close || *close != ']' || last < 0) {
		add_table(p, at, table);
		return;
	}
	int width = open[1] == '0' ? (int)(dash - open - 1) : 0;
	long low = first < last ? first : last;
	long span = labs(last - first);

	for (long step = 0; step <= span; step++)
		if (!add_table(p, at,
			arena_printf(&p->wiring->arena, "%.*s%0*ld%s", (int)(open - table), table,
			    width, low + step, close + 1)))
			return;
}

static void
add_tables(struct plugin *p, const struct endpoint *at, const char *list)
{
	if (strchr(list, '(')) {
		add_table(p, at, list);
		return;
	}
	for (char *rest = arena_strdup(&p->wiring->arena, list); rest;)
		add_range(p, at, strsep(&rest, ","));
}

/* Doris and StarRocks keep some of a connection's settings beside it. */
static const struct json *
setting(const struct plugin *p, const struct json *connection, const char *key)
{
	const struct json *value = json_get(connection, key);

	return loose_first(value) ? value : json_get(p->parameter, key);
}

/* Oracle and Db2 look for a bare table in the schema of the login. NULL if that is unknown. */
static const char *
own_schema(const struct plugin *p, const char *url)
{
	const char *user = loose_text(p->parameter, "username");

	if (!user || !user[0] || strchr(user, '$') || strstr(url, "currentSchema="))
		return NULL;
	return text_lower(&p->wiring->arena, user);
}

static void
read_connection(struct plugin *p, const struct json *connection)
{
	/* Further URLs are replicas of the first. */
	const char *url = json_text(loose_first(setting(p, connection, "jdbcUrl")));
	const char *database = json_text(setting(p, connection, "selectedDatabase"));
	const struct json *queries = p->is_writer ? NULL : setting(p, connection, "querySql");
	const struct json *tables = setting(p, connection, "table");
	struct endpoint at;
	bool has_any = false;

	if (!url)
		wiring_trouble(p->wiring, "%s: \"jdbcUrl\" is missing", p->name);
	if (!url || !wiring_endpoint(p->wiring, url, &at))
		return;
	if (!database && at.dialect == SQL_MYSQL)
		database = loose_text(p->parameter, "database");
	bool goes_by_login = strcasestr(url, "jdbc:oracle:") || strcasestr(url, "jdbc:db2:");

	if (!database && goes_by_login)
		database = own_schema(p, url);
	p->speaks_tsql = strcasestr(url, ":sqlserver:");
	p->folds_case = goes_by_login || p->speaks_tsql;
	at.database = database ? database : at.database;
	LOOSE_EACH(query, queries) {
		if (json_text(query) && query->text[0]) {
			VEC_PUSH(p->ports,
			    ((struct port){.endpoint = at, .query = as_standard(p, query->text)}));
			has_any = true;
		}
	}
	if (has_any)
		return;
	LOOSE_EACH(table, tables) {
		if (json_text(table) && table->text[0]) {
			add_tables(p, &at, table->text);
			has_any = true;
		}
	}
	if (!has_any)
		wiring_trouble(p->wiring, "%s: \"table\" is missing", p->name);
}

void
plugin_read_database(struct plugin *p)
{
	const struct json *connections = json_get(p->parameter, "connection");

	if (!loose_first(connections))
		read_connection(p, NULL);
	LOOSE_EACH(connection, connections)
		read_connection(p, connection);
}
