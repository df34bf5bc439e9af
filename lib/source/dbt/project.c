#include "source/dbt/project.h"

#include <strings.h>

#include "base/text.h"

static const struct {
	const char *name;
	const char *dialect;
	enum dbt_casing casing;
} adapters[] = {
    {"alloydb", "postgres", DBT_FOLDS_UNQUOTED},
    {"athena", "trino", DBT_FOLDS},
    {"bigquery", "bigquery", DBT_KEEPS},
    {"clickhouse", "clickhouse", DBT_KEEPS},
    {"databricks", "spark", DBT_FOLDS},
    {"doris", "mysql", DBT_KEEPS},
    {"duckdb", "duckdb", DBT_FOLDS},
    {"flink", "flink", DBT_KEEPS},
    {"glue", "spark", DBT_FOLDS},
    {"greenplum", "postgres", DBT_FOLDS_UNQUOTED},
    {"hive", "hive", DBT_FOLDS},
    {"impala", "hive", DBT_FOLDS},
    {"mariadb", "mysql", DBT_KEEPS},
    {"materialize", "postgres", DBT_FOLDS_UNQUOTED},
    {"mysql", "mysql", DBT_KEEPS},
    {"postgres", "postgres", DBT_FOLDS_UNQUOTED},
    {"presto", "trino", DBT_FOLDS},
    {"redshift", "postgres", DBT_FOLDS},
    {"risingwave", "postgres", DBT_FOLDS_UNQUOTED},
    {"snowflake", "snowflake", DBT_FOLDS},
    {"spark", "spark", DBT_FOLDS},
    {"starrocks", "mysql", DBT_KEEPS},
    {"tidb", "mysql", DBT_KEEPS},
    {"trino", "trino", DBT_FOLDS},
};

static const struct {
	const char *type;
	enum dbt_role role;
	const char *entity;
} roles[] = {
    {"model", DBT_BUILT, "job"},
    {"seed", DBT_BUILT, "job"},
    {"snapshot", DBT_BUILT, "job"},
    {"source", DBT_SOURCE, NULL},
    {"test", DBT_TEST, "check"},
    {"unit_test", DBT_TEST, "check"},
    {"exposure", DBT_REPORT, "report"},
    {"saved_query", DBT_REPORT, "report"},
    {"metric", DBT_METRIC, "metric"},
    {"semantic_model", DBT_SEMANTIC, "semantic"},
};

static void
choose_adapter(struct dbt_project *p)
{
	const struct json *metadata = json_get(p->artifacts[ARTIFACT_MANIFEST].value, "metadata");
	const char *name = json_get_filled(metadata, "adapter_type");

	p->adapter = name ? name : "warehouse";
	for (size_t i = 0; i < COUNT_OF(adapters); i++) {
		if (text_equal(adapters[i].name, p->adapter)) {
			p->dialect = adapters[i].dialect;
			p->casing = adapters[i].casing;
			return;
		}
	}
	p->dialect = "trino";
	notice(
	    "the adapter \"%s\" has no dialect here: its SQL counts as Trino's, which is standard",
	    p->adapter);
}

struct dbt_node *
dbt_find(const struct dbt_project *p, const char *id)
{
	uint32_t number = id ? keyset_find_text(&p->ids, id) : KEYSET_NONE;

	return number < p->nodes.count ? p->nodes.items[number] : NULL;
}

static void
leave_out(struct dbt_project *p, struct dbt_node *node, const char *why)
{
	p->is_partial = node->is_left_out = true;
	node->own = node->table = (struct name){0};
	batch_problem(p->out, (struct name){0}, "bad_node",
	    arena_printf(
		&p->arena, "%s: %.200s: %s", p->artifacts[ARTIFACT_MANIFEST].name, node->id, why));
}

static void
add_node(struct dbt_project *p, const struct json *value)
{
	if (json_is_false(json_get(json_get(value, "config"), "enabled")) ||
	    !keyset_insert(&p->ids, value->key, strlen(value->key)))
		return;
	struct dbt_node *node = arena_alloc(&p->arena, sizeof *node);

	node->id = value->key;
	node->value = value;
	node->type = json_get_filled(value, "resource_type");
	VEC_PUSH(&p->nodes, node);
	if (!node->type || !json_get_filled(value, "name")) {
		leave_out(p, node, "it has no name, or no resource_type");
		return;
	}
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (text_equal(roles[i].type, node->type))
			node->role = roles[i].role;
}

static void
join_catalog(struct dbt_project *p, const char *section)
{
	JSON_EACH(listing, json_get(p->artifacts[ARTIFACT_CATALOG].value, section)) {
		struct dbt_node *node = listing->key ? dbt_find(p, listing->key) : NULL;

		if (node)
			node->listing = listing;
	}
}

const char *
dbt_spell(struct dbt_project *p, const char *name, bool is_quoted)
{
	size_t len = strlen(name);

	if (len > 2 && strchr("\"`", name[0]) && name[len - 1] == name[0])
		return dbt_spell(p, arena_copy(&p->arena, name + 1, len - 2), true);
	if (p->casing == DBT_KEEPS || (p->casing == DBT_FOLDS_UNQUOTED && is_quoted))
		return name;
	return text_lower(&p->arena, name);
}

/* One of the three parts of a node's relation, or NULL. relation_name shows what is quoted. */
static const char *
relation_part(struct dbt_project *p, const struct dbt_node *node, const char *key)
{
	const char *part = json_get_filled(node->value, key);
	const char *whole = json_get_filled(node->value, "relation_name");

	if (!part)
		return NULL;
	return dbt_spell(p, part, !whole || strstr(whole, arena_printf(&p->arena, "\"%s\"", part)));
}

/* Where names have two parts, some adapters repeat the schema as the database. */
static void
place_node(struct dbt_project *p, struct dbt_node *node)
{
	static const char *const two_parts[] = {"clickhouse", "hive", "mysql", "spark"};

	node->database = relation_part(p, node, "database");
	node->schema = relation_part(p, node, "schema");
	for (size_t i = 0; node->database && node->schema && i < COUNT_OF(two_parts); i++)
		if (text_equal(p->dialect, two_parts[i]) &&
		    text_equal(node->database, node->schema) &&
		    !text_equal(p->adapter, "databricks"))
			node->database = NULL;
}

static const char *
find_main_database(const struct dbt_project *p)
{
	struct keyset names = {0};
	VEC(size_t) counts = {0};
	size_t most = 0;
	const char *found = NULL;

	VEC_EACH(each, &p->nodes) {
		const struct dbt_node *node = *each;

		if (!node->database)
			continue;
		uint32_t number = keyset_add_text(&names, node->database);

		if (number >= counts.count)
			VEC_PUSH(&counts, 1);
		counts.items[number] += node->role == DBT_BUILT;
		if (counts.items[number] > most) {
			most = counts.items[number];
			found = node->database;
		}
	}
	keyset_free(&names);
	VEC_FREE(&counts);
	return found;
}

/* The tables of an engine that names no database of its own lie in Hive's metastore. */
static void
choose_rules(struct dbt_project *p)
{
	const char *chosen = json_get_filled(p->request->options, "default_source");
	const char *database = find_main_database(p);
	bool is_hive = text_equal(p->dialect, "hive") || text_equal(p->dialect, "spark") ||
	    (database && text_equal(database, "hive"));

	p->rules.registry = p->request->registry;
	p->rules.default_source = is_hive ? "hive" : p->adapter;
	p->rules.default_source =
	    chosen ? resolver_source(&p->resolver, chosen) : naming_source(&p->rules, database);
	p->rules.default_catalog = database;
}

static int
name_table(struct dbt_project *p, struct dbt_node *node, struct error *e)
{
	const char *materialized = json_get_filled(json_get(node->value, "config"), "materialized");
	const char *table =
	    relation_part(p, node, node->role == DBT_SOURCE ? "identifier" : "alias");

	if (materialized && text_equal(materialized, "ephemeral"))
		return 0;
	if (!node->schema)
		return error_set(e, E_INPUT, "it has no schema");
	return resolver_table(&p->resolver, &p->arena, naming_source(&p->rules, node->database),
	    node->schema, table ? table : relation_part(p, node, "name"), &node->table, e);
}

/* A job is PACKAGE.NAME, and then any version, as in its unique_id. */
static int
name_job(struct dbt_project *p, struct dbt_node *node, struct error *e)
{
	const char *dot = strchr(node->id, '.');
	char *rest = arena_strdup(&p->arena, dot ? dot + 1 : node->id);
	const char *package = strsep(&rest, ".");
	const char *name = strsep(&rest, ".");

	return name_make(
	    &p->arena, &node->own, e, "job", p->request->source, package, name, rest, NULL);
}

static const char *
entity_type_of(const struct dbt_node *node)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (roles[i].role == node->role)
			return roles[i].entity;
	return NULL;
}

static const char *
short_key(struct dbt_project *p, const struct dbt_node *node)
{
	return arena_printf(&p->arena, "%d:%s", node->role, json_get_filled(node->value, "name"));
}

/* Nodes go by their names, but for those that share one, which go by their ids. */
static void
name_nodes(struct dbt_project *p)
{
	struct keyset seen = {0};
	struct keyset shared = {0};
	struct error e;

	VEC_EACH(each, &p->nodes) {
		const char *key = (*each)->role ? short_key(p, *each) : "";

		if (!keyset_insert(&seen, key, strlen(key)))
			keyset_add_text(&shared, key);
	}
	VEC_EACH(each, &p->nodes) {
		struct dbt_node *node = *each;
		int result = 0;

		if (node->role == DBT_BUILT || node->role == DBT_SOURCE)
			result = name_table(p, node, &e);
		else if (node->role)
			result = name_make(&p->arena, &node->own, &e, entity_type_of(node),
			    p->request->source,
			    keyset_find_text(&shared, short_key(p, node)) == KEYSET_NONE
				? json_get_filled(node->value, "name")
				: node->id,
			    NULL);
		if (result < 0 || (node->role == DBT_BUILT && name_job(p, node, &e) < 0))
			leave_out(p, node, e.message);
	}
	keyset_free(&seen);
	keyset_free(&shared);
}

/* The manifest's sources come after its nodes, so a node leads the sources that name it. */
static void
join_twins(struct dbt_project *p)
{
	struct keyset tables = {0};
	dbt_nodes lasts = {0};

	VEC_EACH(each, &p->nodes) {
		struct dbt_node *node = *each;

		if (!node->table.root)
			continue;
		uint32_t number = keyset_add_text(&tables, node->table.root);

		node->is_left_out = !patterns_admit(&p->request->patterns, node->table.root);
		node->lead = node;
		if (number >= lasts.count) {
			VEC_PUSH(&lasts, node);
			continue;
		}
		node->lead = lasts.items[number]->lead;
		lasts.items[number]->twin = node;
		lasts.items[number] = node;
	}
	keyset_free(&tables);
	VEC_FREE(&lasts);
}

void
dbt_survey(struct dbt_project *p)
{
	static const char *const sections[] = {"nodes", "sources", "unit_tests", "exposures",
	    "saved_queries", "metrics", "semantic_models", "functions"};

	choose_adapter(p);
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		JSON_EACH(value, json_get(p->artifacts[ARTIFACT_MANIFEST].value, sections[i]))
			if (value->key)
				add_node(p, value);
	join_catalog(p, "nodes");
	join_catalog(p, "sources");
	VEC_EACH(node, &p->nodes)
		if ((*node)->role == DBT_BUILT || (*node)->role == DBT_SOURCE)
			place_node(p, *node);
	choose_rules(p);
	name_nodes(p);
	join_twins(p);
}

static void
add_parents(struct dbt_project *p, const struct dbt_node *node, dbt_nodes *into)
{
	JSON_EACH(id, json_get(json_get(node->value, "depends_on"), "nodes")) {
		struct dbt_node *parent = dbt_find(p, json_text(id));

		if (parent && parent->visit != p->visit) {
			parent->visit = p->visit;
			VEC_PUSH(into, parent);
		}
	}
}

void
dbt_parents(struct dbt_project *p, const struct dbt_node *node, bool to_tables, dbt_nodes *into)
{
	size_t kept = 0;

	p->visit++;
	add_parents(p, node, into);
	for (size_t i = 0; i < into->count; i++) {
		struct dbt_node *parent = into->items[i];

		if (to_tables && parent->role == DBT_BUILT && !parent->table.root)
			add_parents(p, parent, into);
		else
			into->items[kept++] = parent;
	}
	into->count = kept;
}

static const char *
find_column(const struct json *columns, const char *name)
{
	const char *similar = NULL;

	JSON_EACH(column, columns) {
		const char *known = json_get_filled(column, "name");

		if (known && text_equal(known, name))
			return known;
		if (known && strcasecmp(known, name) == 0)
			similar = known;
	}
	return similar;
}

struct name
dbt_field(struct dbt_project *p, const struct dbt_node *node, const char *column)
{
	const struct json *columns = node->lead ? node->lead->columns : NULL;
	const char *name = dbt_spell(p, column, columns != NULL);
	const char *known = columns ? find_column(columns, name) : name;
	/* BigQuery's docs name a struct's member with a dot. */
	const char *member = columns && !known ? name + strcspn(name, ".") : "";
	struct buf part = {0};

	if (*member)
		known = find_column(columns, arena_copy(&p->arena, name, (size_t)(member - name)));
	if (!known || !node->table.root)
		return (struct name){0};
	buf_add_text(&part, NAME_FIELD);
	urn_add_part(&part, known);
	for (size_t len; *member++; member += len) {
		len = strcspn(member, ".");
		buf_add_char(&part, '.');
		urn_add_part(&part, arena_copy(&p->arena, member, len));
	}
	bool is_valid =
	    part.len <= URN_MAX_NAME && part.data[part.len - 1] != '.' && !strstr(part.data, "..");
	struct name field = {node->table.root, arena_strdup(&p->arena, part.data)};

	buf_free(&part);
	return is_valid ? field : (struct name){0};
}
