/* Models, seeds, snapshots and sources: their tables, and the jobs that build them. */
#include "base/text.h"
#include "io/json_write.h"
#include "source/dbt/project.h"
#include "source/sql/glance.h"

static const struct json *
find_listing(const struct dbt_node *node)
{
	while (node && !json_first(json_get(node->listing, "columns")))
		node = node->twin;
	return node ? node->listing : NULL;
}

static int
compare_places(const void *a, const void *b)
{
	const struct json *x = *(const struct json *const *)a;
	const struct json *y = *(const struct json *const *)b;
	double difference =
	    json_number(json_get(x, "index"), 0) - json_number(json_get(y, "index"), 0);

	return difference ? (difference > 0) - (difference < 0) : strcmp(x->key, y->key);
}

/* BigQuery's STRUCT<a INT64> gets the colons by which members are found: STRUCT<a:INT64>. */
static const char *
spell_type(struct dbt_project *p, const char *type)
{
	if (!type || !text_equal(p->dialect, "bigquery"))
		return type;
	char *spelt = arena_strdup(&p->arena, type);

	for (char *c = spelt; *c; c++) {
		if (*c != '<' && *c != ',')
			continue;
		char *end = c + 1 + strspn(c + 1, " ");

		end += strcspn(end, " <>(),");
		if (*end == ' ')
			*end = ':';
	}
	return spelt;
}

static void
set_text(struct dbt_project *p, struct json *object, const char *key, const char *text)
{
	if (text)
		json_set(object, key, json_new_text(&p->arena, text));
}

/* BigQuery lists a struct's members as columns too. */
static bool
is_member(const struct dbt_project *p, const char *name)
{
	return text_equal(p->dialect, "bigquery") && strchr(name, '.');
}

static struct json *
list_columns(struct dbt_project *p, const struct json *given, const char *type_key)
{
	struct json *columns = json_new(&p->arena, JSON_ARRAY);
	VEC(const struct json *) sorted = {0};
	struct keyset seen = {0};

	JSON_EACH(entry, given)
		if (entry->key && json_get_filled(entry, "name") &&
		    !is_member(p, json_get_filled(entry, "name")))
			VEC_PUSH(&sorted, entry);
	if (json_get(json_first(given), "index"))
		VEC_SORT(&sorted, compare_places);
	VEC_EACH(entry, &sorted) {
		struct json *column = json_new(&p->arena, JSON_OBJECT);
		const char *name = dbt_spell(p, json_get_filled(*entry, "name"), true);

		set_text(p, column, "name", name);
		set_text(p, column, "type", spell_type(p, json_get_filled(*entry, type_key)));
		set_text(p, column, "comment", json_get_filled(*entry, "comment"));
		if (keyset_insert(&seen, name, strlen(name)))
			json_append(columns, NULL, column);
	}
	keyset_free(&seen);
	VEC_FREE(&sorted);
	return columns->len ? columns : NULL;
}

/* Docs name only some columns, unless a contract holds the model to them. */
void
dbt_list_columns(struct dbt_project *p, struct dbt_node *lead)
{
	const struct json *listing = find_listing(lead);
	const struct json *contract = json_get(json_get(lead->value, "config"), "contract");

	if (listing)
		lead->columns = list_columns(p, json_get(listing, "columns"), "type");
	else if (json_is_true(json_get(contract, "enforced")))
		lead->columns = list_columns(p, json_get(lead->value, "columns"), "data_type");
	else
		lead->columns = json_get(dbt_stored(p, lead->table, "schema"), "columns");
}

static const char *
find_kind(const struct dbt_node *lead, const struct json *metadata)
{
	const char *kind = json_get_filled(metadata, "type");

	if (!kind)
		kind = json_get_filled(json_get(lead->value, "config"), "materialized");
	if (!kind || !strcasestr(kind, "view"))
		return "table";
	return strcasestr(kind, "materialized") ? "materialized_view" : "view";
}

static void
put_properties(struct dbt_project *p, const struct dbt_node *lead)
{
	const struct json *metadata = json_get(find_listing(lead), "metadata");
	struct buf *value = batch_open_aspect(p->out, lead->table, "properties");
	const char *name =
	    json_get_filled(lead->value, lead->role == DBT_SOURCE ? "identifier" : "alias");
	const char *description = NULL;

	json_put_text(
	    value, "name", dbt_spell(p, name ? name : json_get_filled(lead->value, "name"), true));
	json_put_text(value, "kind", find_kind(lead, metadata));
	json_put_text(value, "owner", json_get_filled(metadata, "owner"));
	json_open_object(value, "parameters");
	json_open_array(value, "dbt_nodes");
	for (const struct dbt_node *node = lead; node; node = node->twin) {
		json_put_text(value, NULL, node->id);
		if (!description)
			description = json_get_filled(node->value, "description");
	}
	json_close_array(value);
	json_close_object(value);
	json_put_text(
	    value, "description", description ? description : json_get_filled(metadata, "comment"));
	batch_close_aspect(p->out);
}

static struct json *
list_stats(struct dbt_project *p, const struct json *listing)
{
	static const char *const names[][2] = {{"num_rows", "rows"}, {"row_count", "rows"},
	    {"rows", "rows"}, {"num_bytes", "bytes"}, {"bytes", "bytes"}};
	struct json *stats = json_new(&p->arena, JSON_OBJECT);

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct json *stat = json_get(json_get(listing, "stats"), names[i][0]);
		double number = json_number(json_get(stat, "value"), -1);

		if (number >= 0 && number < (double)INT64_MAX)
			json_set(stats, names[i][1], json_new_int(&p->arena, (int64_t)number));
	}
	return stats->len ? stats : NULL;
}

void
dbt_put_table(struct dbt_project *p, const struct dbt_node *lead)
{
	const struct json *listing = find_listing(lead);

	put_properties(p, lead);
	if (lead->columns) {
		json_put_value(
		    batch_open_aspect(p->out, lead->table, "schema"), "columns", lead->columns);
		batch_close_aspect(p->out);
	}
	dbt_put_aspect(p, lead->table, "stats",
	    listing ? list_stats(p, listing) : dbt_stored(p, lead->table, "stats"));
	dbt_put_business(p, lead, lead->table);
	dbt_put_column_docs(p, lead);
}

/* SQL that an earlier invocation compiled holds for as long as its template is the same. */
static const char *
find_sql(struct dbt_project *p, const struct dbt_node *node, const char *checksum)
{
	const struct json *stored = dbt_stored(p, node->own, "sql");
	const char *stored_checksum = json_get_filled(stored, "checksum");
	const char *text = json_get_filled(node->value, "compiled_code");

	if (!text)
		text = json_get_filled(node->value, "compiled_sql");
	if (!text && checksum && stored_checksum && text_equal(checksum, stored_checksum))
		text = json_get_filled(stored, "text");
	return text;
}

static void
put_sql(struct dbt_project *p, const struct dbt_node *node)
{
	const char *checksum = json_get_filled(json_get(node->value, "checksum"), "checksum");
	const char *text = find_sql(p, node, checksum);
	struct buf masked = {0};

	p->uncompiled += !text;
	if (!text)
		return;
	if (strlen(text) > FACT_MAX_VALUE / 2) {
		batch_problem(p->out, node->own, "too_large",
		    arena_printf(&p->arena, "its SQL is larger than the limit of %d KiB",
			FACT_MAX_VALUE >> 11));
		return;
	}
	struct buf *value = batch_open_aspect(p->out, node->own, "sql");

	glance_mask(&masked, text);
	json_put_text(value, "text", buf_text(&masked));
	json_put_text(value, "dialect", p->dialect);
	json_put_text(value, "default_source", p->rules.default_source);
	json_put_text(value, "default_catalog", p->rules.default_catalog);
	json_put_text(value, "default_db", node->schema);
	if (node->table.root)
		name_put(value, "target", node->table);
	json_put_text(value, "checksum", checksum);
	batch_close_aspect(p->out);
	buf_free(&masked);
}

static void
put_dependencies(struct dbt_project *p, const struct dbt_node *node)
{
	dbt_nodes parents = {0};

	dbt_parents(p, node, false, &parents);
	VEC_EACH(parent, &parents)
		if ((*parent)->role == DBT_BUILT && !(*parent)->is_left_out)
			declared_put(&p->edges, "depends_on", (*parent)->own, node->own, NULL);
	parents.count = 0;
	dbt_parents(p, node, true, &parents);
	VEC_EACH(parent, &parents) {
		declared_put(&p->edges, "consumes", node->own, (*parent)->table, NULL);
		declared_put(&p->edges, "derives", (*parent)->table, node->table, node->own.root);
	}
	declared_put(&p->edges, "produces", node->own, node->table, NULL);
	VEC_FREE(&parents);
}

void
dbt_put_job(struct dbt_project *p, const struct dbt_node *node)
{
	const char *language = json_get_filled(node->value, "language");

	dbt_open_properties(p, node, node->type);
	batch_close_aspect(p->out);
	dbt_put_business(p, node, node->own);
	if (!text_equal(node->type, "seed") && (!language || text_equal(language, "sql")))
		put_sql(p, node);
	put_dependencies(p, node);
	resolver_link_job(&p->resolver, node->own);
	dbt_put_run(p, node);
}
