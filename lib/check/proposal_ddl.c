/* A proposal from ALTER, DROP, RENAME and CREATE statements. What cannot be understood is an error.
 */
#include <strings.h>

#include "base/text.h"
#include "check/proposal.h"
#include "io/input.h"
#include "io/json_write.h"
#include "lineage/schemas.h"
#include "query/nearest.h"

struct ddl {
	struct proposal *proposal;
	struct catalog *catalog;
	const struct ddl_options *options;
	const char *path;
	struct schemas schemas;
	strings sources;              /* in which a table may lie */
	struct keyset declared;       /* the ids of the tables that the script makes anew */
	VEC(unsigned) declared_lines; /* by the id's number */
	struct keyset new_names;      /* the roots that its renames give */
	size_t default_tables;        /* how many the default database has, once that is known */
	struct arena arena;
	struct error *error;
};

/* Returns how many sources have the table. */
static size_t
find_table(struct ddl *d, const struct sql_name *name, struct table_schema *table)
{
	size_t count = 0;

	*table = (struct table_schema){0};
	VEC_EACH(source, &d->sources) {
		struct naming_rules rules =
		    schemas_naming(&d->schemas, d->options->registry, *source);
		const char *root = naming_table(&rules, &d->arena, name);
		struct table_schema found =
		    root ? schemas_find(&d->schemas, &d->arena, root) : *table;

		if (found.hash && !(table->hash && text_equal(found.root, table->root)))
			count++;
		if (found.hash || !table->root)
			*table = found;
	}
	return count;
}

static bool
find_schema(void *ddl, const struct sql_name *name, struct sql_schema *schema)
{
	struct table_schema table;

	find_table(ddl, name, &table);
	*schema = table.columns;
	return table.hash;
}

/* Sets *entity to NULL if the catalog has no such table. */
static int
find_entity(
    struct ddl *d, const struct sql_name *name, struct table_schema *table, struct entity **entity)
{
	struct keyset names = {0};
	struct name_use use = {0};

	if (find_table(d, name, table) > 1) {
		error_fill(d->error, E_INPUT, "several sources have a table \"%s.%s\"", name->db,
		    name->table);
		return error_hint(d->error, "choose one with --default-source");
	}
	if (table->root)
		keyset_add_text(&names, table->root);
	int result = entities_look_up(&d->catalog->entities, &names, &use, d->error);

	keyset_free(&names);
	*entity = entity_is_live(use.holder) ? use.holder : NULL;
	return result;
}

static int
refuse_table(struct ddl *d, const struct sql_name *name, const char *root)
{
	struct nearest nearest = {.wanted = name_of_root(root)};

	if (root && nearest_search(&nearest, d->catalog, d->error) < 0)
		return -1;
	return error_set(d->error, E_INPUT, "unknown table \"%s.%s\"%s", name->db, name->table,
	    nearest_advice(&nearest, &d->arena));
}

static struct sql_column
find_column(const struct sql_schema *schema, const char *name)
{
	struct sql_column found = {.name = name};

	for (size_t i = 0; i < schema->count; i++)
		if (text_equal(schema->columns[i].name, name) ||
		    (found.name == name && strcasecmp(schema->columns[i].name, name) == 0))
			found = schema->columns[i];
	return found;
}

static void
add_column_change(struct ddl *d, const struct sql_change *change, const struct entity *table,
    const struct sql_schema *schema)
{
	struct sql_column old = find_column(schema, change->column);
	struct proposal *p = d->proposal;

	if (change->kind != SQL_CHANGE_COLUMN) {
		proposal_add_column(p, d->catalog,
		    change->kind == SQL_ADD_COLUMN ? CHANGE_COLUMN_ADDED : CHANGE_COLUMN_DROPPED,
		    table, old.name, NULL);
		return;
	}
	if (change->new_column && strcasecmp(change->new_column, old.name) != 0)
		proposal_add_column(p, d->catalog, CHANGE_COLUMN_RENAMED, table, old.name,
		    arena_printf(&d->arena, "to %s", change->new_column));
	if (change->is_moved)
		proposal_add_column(p, d->catalog, CHANGE_COLUMN_MOVED, table, old.name, NULL);
	proposal_retype(p, d->catalog, table, old.name, old.type, change->type);
}

/* Appends the source's tables in the name's database. */
static int
list_tables(struct ddl *d, const char *source, const struct sql_name *name, entity_list *tables)
{
	struct naming_rules rules = schemas_naming(&d->schemas, d->options->registry, source);
	struct catalog *c = d->catalog;
	struct name db;

	if (name_make(&d->arena, &db, d->error, "db", naming_source(&rules, name->catalog),
		name->db, NULL) < 0)
		return -1;
	return catalog_children(
	    c, sources_spell(&c->sources, &d->arena, db).root, tables, d->error);
}

/* Returns 1 if the source has the database, else 0, or -1. */
static int
drop_database_of(struct ddl *d, const char *source, const struct sql_name *name)
{
	entity_list tables = {0};
	int result = list_tables(d, source, name, &tables);

	VEC_EACH(table, &tables)
		proposal_add(d->proposal, CHANGE_DROPPED, *table, "", NULL);
	VEC_FREE(&tables);
	return result < 0 ? -1 : tables.count > 0;
}

static int
drop_database(struct ddl *d, const struct sql_change *change)
{
	int count = 0;

	VEC_EACH(source, &d->sources) {
		int found = drop_database_of(d, *source, &change->table->name);

		if (found < 0)
			return -1;
		count += found;
	}
	if (count || change->is_optional)
		return 0;
	return error_set(
	    d->error, E_INPUT, "no table is known in a database \"%s\"", change->table->name.db);
}

/* IF EXISTS excuses an unknown table, but not a default database that the catalog lacks. */
static int
excuse_table(struct ddl *d, const struct sql_change *change, const char *root)
{
	const struct sql_name *name = &change->table->name;
	const char *default_db = d->options->default_db ? d->options->default_db : "default";

	if (strcasecmp(name->db, default_db) == 0 && d->default_tables == 0) {
		VEC_EACH(source, &d->sources) {
			entity_list tables = {0};
			int result = list_tables(d, *source, name, &tables);

			d->default_tables += tables.count;
			VEC_FREE(&tables);
			if (result < 0)
				return -1;
		}
		if (d->default_tables == 0) {
			refuse_table(d, name, root);
			return error_hint(d->error, "name its database, or give --default-db");
		}
	}
	notice("%s:%u: the catalog has no table \"%s.%s\", so its DROP is passed over", d->path,
	    change->line, name->db, name->table);
	return 0;
}

/* A DROP below a CREATE is of the old table only if that CREATE, with IF NOT EXISTS, did nothing.
 */
static bool
is_made_after(const struct ddl *d, const struct entity *table, unsigned line)
{
	uint32_t number = keyset_find(&d->declared, &table->id, sizeof table->id);

	return number < d->declared_lines.count && d->declared_lines.items[number] >= line;
}

static const char *
spell_schema(struct ddl *d, const struct sql_schema *schema)
{
	struct buf text = {0};

	json_open_object(&text, NULL);
	json_open_array(&text, "columns");
	for (size_t i = 0; i < schema->count; i++) {
		json_open_object(&text, NULL);
		json_put_text(&text, "name", schema->columns[i].name);
		json_put_text(&text, "type", schema->columns[i].type);
		json_close_object(&text);
	}
	json_close_array(&text);
	json_close_object(&text);
	const char *spelt = arena_strdup(&d->arena, text.data);

	buf_free(&text);
	return spelt;
}

/* Each name gets the other's columns. A table of the script's own has a declaration instead. */
static int
swap_tables(struct ddl *d, const struct sql_change *change)
{
	const struct sql_name *names[] = {&change->table->name, &change->new_table->name};
	struct table_schema tables[2];
	struct entity *entities[2];

	for (size_t i = 0; i < 2; i++)
		if (find_entity(d, names[i], &tables[i], &entities[i]) < 0)
			return -1;
	for (size_t i = 0; i < 2; i++) {
		if (entities[i] && entities[!i])
			proposal_compare(d->proposal, d->catalog, entities[i],
			    spell_schema(d, &tables[i].columns),
			    spell_schema(d, &tables[!i].columns));
		else if (entities[i] && !is_made_after(d, entities[i], 0))
			return refuse_table(d, names[!i], tables[!i].root);
	}
	return 0;
}

static int
add_change(struct ddl *d, const struct sql_change *change)
{
	struct table_schema table;
	struct entity *entity;

	if (change->kind == SQL_COMMENT)
		return 0;
	if (change->kind == SQL_DROP_DATABASE)
		return drop_database(d, change);
	if (change->kind == SQL_SWAP_TABLES)
		return swap_tables(d, change);
	if (find_entity(d, &change->table->name, &table, &entity) < 0)
		return -1;
	if (!entity && !change->follows_create &&
	    !(table.root && keyset_find_text(&d->new_names, table.root) != KEYSET_NONE))
		return change->is_optional ? excuse_table(d, change, table.root)
					   : refuse_table(d, &change->table->name, table.root);
	if (change->kind == SQL_RENAME_TABLE) {
		struct table_schema renamed;

		find_table(d, &change->new_table->name, &renamed);
		keyset_add_text(&d->new_names, renamed.root ? renamed.root : "");
	}
	if (!entity)
		return 0;
	bool is_remade = is_made_after(d, entity, change->line);

	if (change->kind == SQL_DROP_TABLE && !is_remade)
		proposal_add(d->proposal, CHANGE_DROPPED, entity, "", NULL);
	else if (change->kind == SQL_RENAME_TABLE && !is_remade)
		proposal_add(d->proposal, CHANGE_RENAMED, entity, "",
		    arena_printf(&d->arena, "to %s.%s", change->new_table->name.db,
			change->new_table->name.table));
	else if (change->column)
		add_column_change(d, change, entity, &table.columns);
	return 0;
}

/* A table that is dropped and made again, or replaced, changes only by its columns. */
static int
add_declaration(struct ddl *d, const struct sql_declaration *declaration)
{
	struct table_schema table;
	struct entity *entity;

	if (find_entity(d, &declaration->table->name, &table, &entity) < 0)
		return -1;
	if (!entity || !table.hash)
		return 0;
	uint32_t number = keyset_add(&d->declared, &entity->id, sizeof entity->id);

	if (number == d->declared_lines.count)
		VEC_PUSH(&d->declared_lines, 0);
	if (declaration->line > d->declared_lines.items[number])
		d->declared_lines.items[number] = declaration->line;
	proposal_compare(d->proposal, d->catalog, entity, spell_schema(d, &table.columns),
	    spell_schema(d, &declaration->schema));
	return 0;
}

static int
take_lineage(struct ddl *d, const struct sql_lineage *lineage)
{
	if (schemas_check(&d->schemas, d->error) < 0)
		return -1;
	VEC_EACH(declaration, &lineage->declarations)
		if (add_declaration(d, declaration) < 0)
			return error_wrap(d->error, "%s:%u", d->path, declaration->line);
	VEC_EACH(change, &lineage->changes)
		if (add_change(d, change) < 0)
			return error_wrap(d->error, "%s:%u", d->path, change->line);
	VEC_EACH(problem, &lineage->problems)
		if (problem->code != SQL_UNKNOWN_TABLE)
			return error_set(d->error, E_INPUT, "%s:%u:%u: %s", d->path, problem->line,
			    problem->column, problem->message);
	if (lineage->statement_count == 0)
		return error_set(d->error, E_INPUT, "%s: it has no statement", d->path);
	return schemas_check(&d->schemas, d->error);
}

static int
choose_sources(struct ddl *d)
{
	const char *chosen = d->options->default_source;

	if (schemas_list_sources(d->catalog, &d->arena, &d->sources, d->error) < 0)
		return -1;
	if (!chosen)
		return 0;
	struct naming_rules rules = schemas_naming(&d->schemas, d->options->registry, chosen);

	if (!strings_contain(&d->sources, naming_source(&rules, NULL)))
		return error_set(d->error, E_INPUT, "no table is known in a source \"%s\"", chosen);
	d->sources.items[0] = chosen;
	d->sources.count = 1;
	return 0;
}

int
proposal_read_ddl(struct proposal *p, struct catalog *c, const struct ddl_options *options,
    const char *path, struct error *e)
{
	struct ddl d = {.proposal = p,
	    .catalog = c,
	    .options = options,
	    .path = path,
	    .schemas.catalog = c,
	    .error = e};
	struct sql_tracer *tracer = sql_tracer_new();
	struct buf text = {0};
	int result = input_read_file(path, SQL_MAX_SCRIPT, &text, e);
	const struct sql_request request = {.text = buf_text(&text),
	    .len = text.len,
	    .dialect = options->dialect,
	    .default_db = options->default_db,
	    .find_schema = find_schema,
	    .context = &d};

	if (result == 0)
		result = choose_sources(&d);
	if (result == 0)
		result = take_lineage(&d, sql_trace(tracer, &request));
	sql_tracer_free(tracer);
	buf_free(&text);
	schemas_free(&d.schemas);
	VEC_FREE(&d.sources);
	VEC_FREE(&d.declared_lines);
	keyset_free(&d.declared);
	keyset_free(&d.new_names);
	arena_free(&d.arena);
	return result;
}
