/* The SQL in a configuration: where it runs, and the links that it gives. */
#include "base/text.h"
#include "model/address.h"
#include "source/scheduler/wiring.h"

/* The view whose body a query is taken to be, so that its columns are matched by position. */
#define RESULT_NAME "the writer"

struct tracing {
	struct wiring *wiring;
	const struct endpoint *at;
};

enum sql_dialect
dialect_of_system(const char *system)
{
	static const char *const like_mysql[] = {
	    "oceanbase", "doris", "starrocks", "tidb", "mariadb", "databend", NULL};
	static const char *const like_hive[] = {"hms", "sql", "impala", "odps", NULL};
	static const char *const like_spark[] = {"kyuubi", "databricks", NULL};
	enum sql_dialect dialect;

	if (sql_dialect_find(system, &dialect))
		return dialect;
	if (text_is_among(system, like_mysql))
		return SQL_MYSQL;
	if (text_is_among(system, like_hive))
		return SQL_HIVE;
	if (text_is_among(system, like_spark))
		return SQL_SPARK;
	return strstr(system, "athena") ? SQL_TRINO : SQL_POSTGRES;
}

static const char *
default_schema(struct arena *arena, const char *url, const char *system)
{
	const char *named = strstr(url, "currentSchema=");

	if (named) {
		named += strlen("currentSchema=");
		return arena_copy(arena, named, strcspn(named, "&;,"));
	}
	if (text_equal(system, "sqlite"))
		return "main";
	return text_equal(system, "sqlserver") ? "dbo" : "public";
}

/* Trino holds no data: its path is catalog/schema, and the catalog stands for a source. */
static void
place_trino(struct wiring *w, const char *url, const char *path, struct endpoint *endpoint)
{
	size_t len = strcspn(path, "/");
	const char *catalog = arena_copy(&w->arena, path, len);
	bool is_by_catalog = len &&
	    (registry_resolve(w->request.registry, catalog) ||
		!address_find_source(w->request.registry, url));

	endpoint->source = resolver_source(&w->resolver, is_by_catalog ? catalog : url);
	endpoint->database = path[len] ? path + len + 1 : "default";
}

static bool
has_variable(const struct address *address)
{
	for (const struct address_host *host = address->hosts; host; host = host->next)
		if (strpbrk(host->name, "${"))
			return true;
	return strpbrk(address->path, "${");
}

bool
wiring_endpoint(struct wiring *w, const char *url, struct endpoint *endpoint)
{
	struct address address;

	/* The URL is never quoted: it may hold a password. */
	if (!address_parse(&w->arena, url, &address) || has_variable(&address)) {
		wiring_trouble(w, "the address of a database %s",
		    strpbrk(url, "${") ? "has a variable without a value" : "is not a URL");
		return false;
	}
	endpoint->dialect = dialect_of_system(address.family);
	if (text_equal(address.family, "trino")) {
		place_trino(w, url, address.path, endpoint);
		return true;
	}
	endpoint->source = resolver_source(&w->resolver, url);
	if (endpoint->dialect == SQL_POSTGRES)
		endpoint->database = default_schema(&w->arena, url, address.family);
	else
		endpoint->database = address.path[0] ? address.path : "default";
	return true;
}

static struct table_schema
find_table(struct wiring *w, const struct endpoint *at, const struct sql_name *name)
{
	struct naming_rules rules = schemas_naming(&w->schemas, w->request.registry, at->source);
	const char *root = naming_table(&rules, &w->arena, name);

	return root ? schemas_find(&w->schemas, &w->arena, root) : (struct table_schema){0};
}

static bool
find_schema(void *context, const struct sql_name *name, struct sql_schema *schema)
{
	const struct tracing *t = context;

	*schema = find_table(t->wiring, t->at, name).columns;
	return schema->count > 0;
}

const struct sql_lineage *
wiring_trace(
    struct wiring *w, const struct endpoint *at, const char *text, struct sql_schema result)
{
	struct tracing tracing = {w, at};
	struct sql_request request = {.text = text,
	    .len = strlen(text),
	    .dialect = at->dialect,
	    .default_db = at->database,
	    .find_schema = find_schema,
	    .context = &tracing,
	    .view_schema = result};

	if (result.count)
		request.view = (struct sql_name){.db = "?", .table = RESULT_NAME};
	return sql_trace(w->tracer, &request);
}

/* Notes the problems of a trace. `what` names the SQL in their messages. */
static void
wiring_note_problems(struct wiring *w, const struct sql_lineage *lineage, const char *what)
{
	VEC_EACH(problem, &lineage->problems) {
		if (problem->code <= SQL_UNBOUND_VARIABLE)
			wiring_trouble(w, "%s: %s", what, problem->message);
		else
			wiring_doubt(
			    w, sql_problem_name(problem->code), "%s: %s", what, problem->message);
	}
}

static bool
is_result(const struct sql_table *table)
{
	return table->kind == SQL_RESULT || text_equal(table->name.table, RESULT_NAME);
}

struct name
wiring_traced(struct wiring *w, const struct endpoint *at, const struct sql_table *table)
{
	if (is_result(table) || table->kind != SQL_TABLE || table->is_temporary)
		return name_of_root(NULL);
	const struct naming_rules rules = {.registry = w->request.registry};
	struct naming_lack lack = {0};
	const char *real =
	    table->remote ? naming_remote(&rules, &w->arena, table->remote, &lack) : NULL;

	if (lack.source)
		resolver_report_lack(&w->resolver, lack.source, lack.alias);
	if (real)
		return name_of_root(schemas_find(&w->schemas, &w->arena, real).root);
	return name_of_root(find_table(w, at, &table->name).root);
}

struct name
wiring_named(struct wiring *w, const struct endpoint *at, const char *table)
{
	const struct sql_name name = {.db = at->database, .table = table ? table : ""};
	struct name found = name_of_root(find_table(w, at, &name).root);

	return found.root ? sources_spell(&w->catalog.sources, &w->arena, found) : found;
}

struct name
wiring_table(struct wiring *w, const struct endpoint *at, const char *text)
{
	const struct sql_lineage *lineage = wiring_trace(
	    w, at, arena_printf(&w->arena, "SELECT 1 FROM %s", text), (struct sql_schema){0});
	struct name table = lineage->inputs.count ? wiring_traced(w, at, lineage->inputs.items[0])
						  : name_of_root(NULL);

	if (!table.root)
		wiring_trouble(w, "the table \"%.200s\" %s", text,
		    strchr(text, '$') ? "has a variable without a value" : "has no valid name");
	return table;
}

static struct name
name_end(
    struct wiring *w, const struct endpoint *at, const struct sql_table *table, struct sink sink)
{
	return is_result(table) ? sink.name : wiring_traced(w, at, table);
}

/* A column that reaches no known column still reaches the table, file or topic. */
static void
link_edge(
    struct wiring *w, const struct endpoint *at, const struct sql_edge *edge, struct sink sink)
{
	struct name to = name_end(w, at, edge->to, sink);
	struct wire link = {.type = "derives",
	    .src = wiring_field(w, wiring_traced(w, at, edge->from), edge->from_column),
	    .builder = w->entity,
	    .confidence = edge->confidence};

	if (edge->to->kind != SQL_RESULT)
		link.dst = wiring_field(w, to, edge->to_column);
	if (link.dst.root) {
		link.transform = sql_edge_kind_name(edge->kind);
		link.expression = edge->expression;
	} else {
		link.dst = to;
		link.is_indirect = true;
	}
	wiring_add(w, link);
}

void
wiring_flow(struct wiring *w, const struct endpoint *at, const char *text, struct sink sink,
    const char *what)
{
	const struct sql_lineage *lineage = wiring_trace(w, at, text, sink.columns);
	bool is_job = name_is(w->entity, "job");

	wiring_note_problems(w, lineage, what);
	VEC_EACH(input, &lineage->inputs) {
		struct name table = wiring_traced(w, at, *input);

		if (is_job)
			wiring_build(w, "consumes", w->entity, table);
		wiring_build(w, "derives", table, sink.name);
	}
	VEC_EACH(output, &lineage->outputs)
		if (is_job)
			wiring_build(w, "produces", w->entity, wiring_traced(w, at, *output));
	VEC_EACH(flow, &lineage->flows)
		wiring_build(w, "derives", wiring_traced(w, at, flow->from),
		    name_end(w, at, flow->to, sink));
	VEC_EACH(edge, &lineage->edges)
		link_edge(w, at, edge, sink);
	VEC_EACH(edge, &lineage->indirect)
		link_edge(w, at, edge, sink);
}
