#include "lake/export_ddl.h"

#include <strings.h>

#include "base/text.h"
#include "model/partition.h"
#include "query/partitions.h"

enum {
	PAGE_TABLES = 200,
	/* Hive adds all the partitions of a statement in one call, which must not time out. */
	STATEMENT_PARTITIONS = 100,
};

struct registration {
	struct catalog *catalog;
	const struct ddl_options *options;
	struct output *out;
	struct keyset visited;   /* ids of tables */
	struct keyset databases; /* their names in the metastore */
	struct keyset tables;
	struct buf last; /* statements that may fail, and so end the script */
	bool is_partial;

	struct arena arena; /* of one table */
	struct buf statement;
	struct ddl_table table;
	size_t in_statement; /* partitions */
	bool has_null_partition;
	size_t misfits;
};

static void
end_statement(struct registration *r)
{
	if (r->in_statement == 0)
		return;
	buf_add_char(&r->out->text, ';');
	output_end_line(r->out);
	r->in_statement = 0;
}

/* False unless the name has just the table's keys. */
static bool
spell_values(struct registration *r, struct arena *arena, const struct partition_name *name)
{
	size_t i = 0;

	buf_clear(&r->statement);
	JSON_EACH(key, json_get(r->table.schema, "partition_keys")) {
		const char *key_name = json_get_text(key, "name");
		const struct key_value *value = i < name->count ? &name->values[i] : NULL;

		if (!value ||
		    strcasecmp(
			partition_unescape(arena, value->key, strlen(value->key)), key_name) != 0)
			return false;
		buf_add_text(&r->statement, i++ ? ", " : "");
		text_add_quoted(&r->statement, key_name, '`');
		buf_add_text(&r->statement, " = ");
		ddl_add_string(&r->statement, value->text ? value->text : PARTITION_NULL);
	}
	return i == name->count;
}

static bool
has_null(const struct partition_name *name)
{
	for (size_t i = 0; i < name->count; i++)
		if (!name->values[i].text)
			return true;
	return false;
}

static int
add_partition(
    void *context, struct aspects *aspects, const struct target *partition, struct error *e)
{
	struct registration *r = context;
	struct buf *out = &r->out->text;

	(void)e;
	if (aspects->opinions.count == 0)
		return 0;
	struct partition_name name = partition_parse(&aspects->arena, partition->name.part);
	const char *location = json_get_text(
	    aspects_merge(aspects, partition->entity, name.part, "properties"), "location");
	struct ddl_table table = r->table;

	if (!spell_values(r, &aspects->arena, &name)) {
		r->misfits++;
		return 0;
	}
	if (r->options->dialect == DDL_HIVE && has_null(&name)) {
		r->has_null_partition = true;
		return 0;
	}
	if (r->in_statement++ == 0)
		buf_printf(out, "ALTER TABLE %s ADD IF NOT EXISTS", table.name);
	buf_printf(out, "\n  PARTITION (%s)%s", buf_text(&r->statement), location ? " " : "");
	table.arena = &aspects->arena;
	if (location)
		ddl_add_location(out, &table, location);
	if (r->in_statement == STATEMENT_PARTITIONS)
		end_statement(r);
	return r->out->failure != 0;
}

static int
add_partitions(struct registration *r, struct entity *table, const char *urn, struct error *e)
{
	r->has_null_partition = false;
	r->misfits = 0;
	if (partitions_visit(r->catalog, &(entity_list){&table, 1, 1}, add_partition, r, e) < 0)
		return -1;
	end_statement(r);
	/* Hive refuses the name that stands for a null, unless it finds the folder itself. */
	if (r->has_null_partition) {
		buf_printf(&r->out->text, "MSCK REPAIR TABLE %s;", r->table.name);
		output_end_line(r->out);
	}
	if (r->misfits)
		notice("%s: partitions left out, for they have other keys: %zu", urn, r->misfits);
	r->is_partial |= r->misfits > 0;
	return 0;
}

/* Appends the statement that makes the table to r->statement, and gives its database's name. */
static const char *
plan_table(struct registration *r, const char *text, struct error *e)
{
	struct urn urn;

	if (urn_parse(&r->arena, text, &urn, e) < 0)
		return NULL;
	const char *database = ddl_table_name(&r->arena, urn.parts[1]);
	const char *table = ddl_table_name(&r->arena, urn.parts[2]);

	r->table.name = arena_printf(&r->arena, "`%s`.`%s`", database, table);
	buf_clear(&r->statement);
	if (!json_get_text(r->table.properties, "location")) {
		error_fill(e, E_INPUT, "it has no location");
		return NULL;
	}
	if (ddl_add_create(&r->statement, &r->table, e) < 0)
		return NULL;
	/* IF NOT EXISTS would pass, and the first table would get the partitions of the second. */
	if (!keyset_insert(&r->tables, r->table.name, strlen(r->table.name))) {
		error_fill(e, E_INPUT, "another table has taken the name %s.%s", database, table);
		return NULL;
	}
	if (strcasecmp(database, urn.parts[1]) != 0 || strcasecmp(table, urn.parts[2]) != 0)
		notice("%s is named %s.%s, as a metastore requires", text, database, table);
	return database;
}

static int
register_table(struct registration *r, struct aspects *aspects, struct entity *table, bool is_named,
    struct error *e)
{
	struct error reason;

	arena_reset(&r->arena);
	r->table = (struct ddl_table){.options = r->options,
	    .arena = &r->arena,
	    .properties = aspects_merge(aspects, table, "", "properties")};
	if ((!is_named && !json_get_text(r->table.properties, "location")) ||
	    !keyset_insert(&r->visited, &table->id, sizeof table->id))
		return 0;
	r->table.schema = aspects_merge(aspects, table, "", "schema");
	const char *urn = name_urn(&r->arena, name_of_root(table->name));
	const char *database = plan_table(r, urn, &reason);

	if (!database) {
		notice("%s is left out: %s", urn, reason.message);
		r->is_partial = true;
		return 0;
	}
	if (keyset_insert(&r->databases, database, strlen(database))) {
		buf_printf(&r->out->text, "CREATE DATABASE IF NOT EXISTS `%s`;", database);
		output_end_line(r->out);
	}
	if (ddl_describes_itself(&r->table)) {
		buf_printf(&r->last, "%s%s", r->last.len ? "\n" : "", buf_text(&r->statement));
		return 0;
	}
	buf_add_text(&r->out->text, buf_text(&r->statement));
	output_end_line(r->out);
	return ddl_needs_partitions(&r->table) ? add_partitions(r, table, urn, e) : 0;
}

static int
register_page(struct registration *r, const entity_list *page, bool is_named, struct error *e)
{
	struct aspects aspects = {0};
	id_list ids = {0};
	int result = 0;

	VEC_EACH(table, page)
		if (entity_is_live(*table))
			VEC_PUSH(&ids, (*table)->id);
	if (ids.count &&
	    (aspects_read(&aspects, r->catalog, &ids, NULL, "properties", e) < 0 ||
		aspects_read(&aspects, r->catalog, &ids, NULL, "schema", e) < 0))
		result = -1;
	VEC_EACH(table, page)
		if (result == 0 && entity_is_live(*table))
			result = register_table(r, &aspects, *table, is_named, e);
	VEC_FREE(&ids);
	aspects_free(&aspects);
	return result;
}

/* It frees every entity that has been read. */
static int
register_under(struct registration *r, const char *prefix, struct error *e)
{
	entity_list page = {0};
	struct buf after = {0};
	int result;

	do {
		page.count = 0;
		catalog_forget(r->catalog);
		result =
		    entities_list(&r->catalog->entities, prefix, after.data, PAGE_TABLES, &page, e);
		if (result < 0 || page.count == 0)
			break;
		buf_clear(&after);
		buf_add_text(&after, page.items[page.count - 1]->name);
		result = register_page(r, &page, false, e);
	} while (result == 0 && !r->out->failure);
	VEC_FREE(&page);
	buf_free(&after);
	return result < 0 ? -1 : 0;
}

static int
sort_targets(struct targets *targets, entity_list *tables, strings *prefixes, struct error *e)
{
	VEC_EACH(target, &targets->found) {
		struct name name = target->name;

		if (name_is(name, "tab") && !*name.part)
			VEC_PUSH(tables, target->entity);
		else if (name_is(name, "source") || name_is(name, "db"))
			VEC_PUSH(prefixes,
			    arena_printf(&targets->arena, "tab%s.", strchr(name.root, ':')));
		else
			return error_set(e, E_USAGE, "%s is not a source, a database or a table",
			    name_urn(&targets->arena, name));
	}
	return targets->unknown ? E_INPUT : 0;
}

static int
register_named(struct registration *r, const strings *urns, struct error *e)
{
	struct targets targets = {0};
	entity_list tables = {0};
	strings prefixes = {0};
	int result = targets_resolve(&targets, r->catalog, urns, e) < 0
	    ? -1
	    : sort_targets(&targets, &tables, &prefixes, e);

	for (size_t first = 0; result == 0 && first < tables.count; first += PAGE_TABLES) {
		size_t count =
		    tables.count - first < PAGE_TABLES ? tables.count - first : PAGE_TABLES;

		result =
		    register_page(r, &(entity_list){tables.items + first, count, count}, true, e);
	}
	VEC_EACH(prefix, &prefixes)
		if (result == 0)
			result = register_under(r, *prefix, e);
	VEC_FREE(&tables);
	VEC_FREE(&prefixes);
	targets_free(&targets);
	return result;
}

int
export_ddl(struct catalog *c, const strings *urns, const struct ddl_options *options,
    struct output *out, struct error *e)
{
	struct registration r = {.catalog = c, .options = options, .out = out};
	int result = urns ? register_named(&r, urns, e) : register_under(&r, "tab:", e);

	if (result == 0 && r.last.len) {
		buf_add_text(&out->text, r.last.data);
		output_end_line(out);
	}
	if (result == 0 && keyset_count(&r.visited) == 0)
		notice("no table has a location");
	keyset_free(&r.visited);
	keyset_free(&r.databases);
	keyset_free(&r.tables);
	arena_free(&r.arena);
	buf_free(&r.statement);
	buf_free(&r.last);
	return result == 0 && r.is_partial ? E_PARTIAL : result;
}
