/* The records of a repository's databases and tables. */
#include <strings.h>

#include "base/text.h"
#include "io/json_write.h"
#include "lineage/sql_aspect.h"
#include "source/sql/glance.h"
#include "source/sql/tables.h"

enum {
	/* With more tables in doubt than this, a scope that spared each would slow a load. */
	MOST_DOUBTS = 200,
};

struct putting {
	struct tables *tables;
	struct repository *repository;
	struct batch_writer *out;
	struct keyset databases; /* those that have been written */
	struct keyset doubts;    /* roots that are not declared, and that unread SQL may name */
	bool lacks_files;
};

/* A walk through one script's text, from view to view. */
struct cursor {
	const struct json *sql;
	const char *line_start;
	unsigned line;
	struct glance glance;
};

static bool
is_admitted(const struct putting *p, const char *root)
{
	return patterns_admit(&p->repository->request->patterns, root);
}

static void
put_database(struct putting *p, const char *database, const char *comment)
{
	struct repository *r = p->repository;
	struct name name;
	struct error ignored;

	if (name_make(&r->scratch, &name, &ignored, "db", r->request->source, database, NULL) < 0)
		return;
	name = name_lower(&r->scratch, name);
	if (!keyset_insert(&p->databases, name.root, strlen(name.root)) ||
	    !is_admitted(p, name.root))
		return;
	struct buf *value = batch_open_aspect(p->out, name, "properties");

	json_put_text(value, "name", database);
	json_put_text(value, "description", comment);
	batch_close_aspect(p->out);
}

/* Writes the databases that a script creates, and notes the tables that it leaves in doubt. */
static int
glance_at(struct putting *p, const struct unit *unit, struct error *e)
{
	struct repository *r = p->repository;
	const struct json *sql = unit_sql(r, unit, e);
	struct glance g = {json_get_text(sql, "text"), json_get_text(sql, "default_db")};
	struct glanced_name name;

	if (!g.at)
		return sql ? 0 : -1;
	for (const char *end = strchr(g.at, '\0'); glance_next_name(&r->scratch, &g, end, &name);) {
		const char *root = name.table && unit->has_unread && !unit->is_excluded
		    ? repository_table(r, &(struct sql_name){NULL, name.db, name.table})
		    : NULL;

		if (!name.table)
			put_database(p, name.db, name.comment);
		if (root && !tables_find(p->tables, root))
			keyset_add_text(&p->doubts, root);
	}
	return 0;
}

/* Opens the table's `properties`, after those of its database. */
static struct buf *
open_properties(struct putting *p, const struct declared *table)
{
	struct urn urn;
	struct error ignored;
	bool has_parts = urn_parse(&p->repository->scratch, table->root, &urn, &ignored) == 0;

	if (has_parts)
		put_database(p, urn.parts[1], NULL);
	struct buf *value = batch_open_aspect(p->out, name_of_root(table->root), "properties");

	json_put_text(value, "name", table->name || !has_parts ? table->name : urn.parts[2]);
	return value;
}

static void
put_properties(struct putting *p, const struct declared *table)
{
	static const char *const kinds[] = {"managed", "external", "view", "materialized_view"};
	struct buf *value = open_properties(p, table);

	json_put_text(value, "kind", kinds[table->is.kind]);
	json_put_text(value, "description", table->comment ? table->comment : table->is.comment);
	json_put_text(value, "location", table->is.location);
	json_put_text(value, "format",
	    text_is_word(table->is.format, "textfile") ? "text" : table->is.format);
	if (table->is.lifecycle) {
		json_open_object(value, "parameters");
		json_put_text(value, "lifecycle", table->is.lifecycle);
		json_close_object(value);
	}
	batch_close_aspect(p->out);
}

static void
put_columns(struct buf *out, const char *key, const struct sql_column *columns, size_t count)
{
	json_open_array(out, key);
	for (size_t i = 0; i < count; i++) {
		json_open_object(out, NULL);
		json_put_text(out, "name", columns[i].name);
		json_put_text(out, "type", columns[i].type);
		json_put_text(out, "comment", columns[i].comment);
		json_close_object(out);
	}
	json_close_array(out);
}

static void
put_schema(struct putting *p, const struct declared *table)
{
	const struct sql_schema *schema = &table->is.schema;
	size_t first_key = schema->count - schema->key_count;
	struct buf *value = batch_open_aspect(p->out, name_of_root(table->root), "schema");

	put_columns(value, "columns", schema->columns, first_key);
	put_columns(value, "partition_keys", schema->columns + first_key, schema->key_count);
	batch_close_aspect(p->out);
}

/* Moves to a view's CREATE, and returns the line on which its query starts. */
static unsigned
seek_view(struct arena *arena, struct cursor *c, const struct sql_declaration *view)
{
	struct glanced_name ignored;

	for (const char *end; c->line < view->line && (end = strchr(c->line_start, '\n'));
	     c->line++)
		c->line_start = end + 1;
	size_t line_len = strcspn(c->line_start, "\n");
	const char *create = memmem(c->line_start, line_len, ";", 1);
	const char *query = memmem(c->line_start, strcspn(c->line_start, ";"), view->view_text,
	    strcspn(view->view_text, ";\n"));
	unsigned line = c->line;

	/* A USE may share the line, before the CREATE. */
	bool has_use = create && strncasecmp(c->line_start, "use ", strlen("use ")) == 0;

	while (glance_next_name(arena, &c->glance, has_use ? create : c->line_start, &ignored))
		continue;
	for (const char *at = c->line_start; query && at < query; at++)
		line += *at == '\n';
	return line;
}

static void
put_view(struct putting *p, const struct declared *table, struct cursor *c)
{
	const char *file;
	long line =
	    sql_aspect_place(c->sql, seek_view(&p->repository->scratch, c, &table->is), &file);
	struct buf *value = batch_open_aspect(p->out, name_of_root(table->root), "sql");

	json_put_text(value, "text", table->is.view_text);
	json_put_value(value, "dialect", json_get(c->sql, "dialect"));
	json_put_value(value, "default_source", json_get(c->sql, "default_source"));
	json_put_text(value, "default_db", strchr(c->glance.db, '$') ? NULL : c->glance.db);
	json_put_value(value, "variables", json_get(c->sql, "variables"));
	json_put_text(value, "file", file);
	json_open_array(value, "lines");
	json_open_object(value, NULL);
	json_put_int(value, "line", 1);
	json_put_int(value, "at", line);
	json_close_object(value);
	json_close_array(value);
	batch_close_aspect(p->out);
}

static void
put_declared(struct putting *p, const struct declared *table, struct cursor *c)
{
	put_properties(p, table);
	if (table->is.is_complete && table->is.schema.count)
		put_schema(p, table);
	if (table->is.view_text)
		put_view(p, table, c);
	if (table->is_contested)
		notice("%s: files give it different columns, and those of %s count", table->root,
		    table->unit->script->path);
}

/* By file and line, and then those that are not declared. */
static int
compare_tables(const void *a, const void *b)
{
	const struct declared *left = *(const struct declared *const *)a;
	const struct declared *right = *(const struct declared *const *)b;

	if (left->unit != right->unit)
		return !right->unit || (left->unit && left->unit < right->unit) ? -1 : 1;
	if (left->is.line != right->is.line)
		return left->is.line < right->is.line ? -1 : 1;
	return strcmp(left->root, right->root);
}

/* A table that is used and not declared is listed too, or the edges to it would lie dormant. */
static void
put_undeclared(struct putting *p, const struct declared *table)
{
	if (!table->is_used || p->lacks_files ||
	    keyset_find_text(&p->doubts, table->root) != KEYSET_NONE)
		return;
	json_put_text(open_properties(p, table), "kind", "undeclared");
	batch_close_aspect(p->out);
}

static int
put_tables(struct putting *p, struct error *e)
{
	VEC(const struct declared *) sorted = {0};
	const struct unit *unit = NULL;
	struct cursor c = {0};
	int result = 0;

	VEC_EACH(table, &p->tables->all)
		if (is_admitted(p, (*table)->root))
			VEC_PUSH(&sorted, *table);
	VEC_SORT(&sorted, compare_tables);
	for (size_t i = 0; i < sorted.count && result == 0; i++) {
		const struct declared *table = sorted.items[i];

		if (table->unit && table->unit != unit) {
			unit = table->unit;
			c = (struct cursor){.sql = unit_sql(p->repository, unit, e), .line = 1};
			c.line_start = json_get_text(c.sql, "text");
			c.glance =
			    (struct glance){c.line_start, json_get_text(c.sql, "default_db")};
		}
		if (!table->unit)
			put_undeclared(p, table);
		else if (c.line_start)
			put_declared(p, table, &c);
		else
			result = -1;
	}
	VEC_FREE(&sorted);
	return result;
}

/* The pattern that matches one table, or one database and its tables. */
static const char *
pattern_of(struct arena *arena, const char *root)
{
	struct buf name = {0};
	const char *id = strchr(root, '.') + 1;

	text_add_percent_decoded(&name, id, strlen(id));
	for (size_t i = 0; i < name.len; i++)
		if (strchr("*[\\", name.data[i]))
			name.data[i] = '?';
	const char *pattern = arena_strdup(arena, buf_text(&name));

	buf_free(&name);
	return pattern;
}

/* A table in doubt keeps its database, though nothing else lists that. */
static const char *
spare_doubt(struct putting *p, const char *root)
{
	struct arena *arena = &p->repository->scratch;
	struct name database;

	name_parent(arena, name_of_root(root), &database);
	return pattern_of(arena,
	    keyset_find_text(&p->databases, database.root) == KEYSET_NONE ? database.root : root);
}

static void
put_scope(struct putting *p)
{
	static const char *const covers[] = {"properties", "schema", "sql", NULL};
	static const char *const types[] = {"db", "tab", NULL};
	struct pull_request narrowed = *p->repository->request;
	strings exclude = {0};

	VEC_EACH(pattern, &narrowed.patterns.exclude)
		VEC_PUSH(&exclude, *pattern);
	for (uint32_t i = 0; i < keyset_count(&p->doubts); i++)
		VEC_PUSH(&exclude, spare_doubt(p, keyset_key(&p->doubts, i)));
	narrowed.patterns.exclude = exclude;
	connector_put_scope(p->out, &narrowed, covers, types);
	VEC_FREE(&exclude);
}

int
tables_put(struct tables *t, struct batch_writer *out, struct error *e)
{
	struct repository *r = t->repository;
	struct putting p = {.tables = t, .repository = r, .out = out};
	int result = 0;

	for (size_t i = 0; r->owns_tables && result == 0 && i < r->units.count; i++) {
		const struct unit *unit = &r->units.items[i];

		p.lacks_files |= unit->trouble && !unit->is_excluded;
		result = glance_at(&p, unit, e);
	}
	if (result == 0)
		result = put_tables(&p, e);
	if (p.lacks_files || keyset_count(&p.doubts) > MOST_DOUBTS)
		notice("%s: no table is deleted while so much cannot be read", r->request->source);
	else if (result == 0)
		put_scope(&p);
	keyset_free(&p.databases);
	keyset_free(&p.doubts);
	return result;
}
