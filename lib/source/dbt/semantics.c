/* What reads the tables: exposures, saved queries, semantic models and metrics. */
#include "base/text.h"
#include "io/json_write.h"
#include "source/dbt/project.h"

/* Writes an edge from each table, or other entity, that the node depends on. */
static void
put_inputs(struct dbt_project *p, const struct dbt_node *node, const char *type)
{
	dbt_nodes parents = {0};

	dbt_parents(p, node, true, &parents);
	VEC_EACH(each, &parents) {
		const struct dbt_node *parent = *each;

		declared_put(&p->edges, type, parent->table.root ? parent->table : parent->own,
		    node->own, node->role == DBT_REPORT ? node->own.root : NULL);
	}
	VEC_FREE(&parents);
}

void
dbt_put_report(struct dbt_project *p, const struct dbt_node *node)
{
	const char *url = json_get_filled(node->value, "url");
	struct buf *value = dbt_open_properties(p, node, node->type);

	json_put_masked(value, "location", url);
	batch_close_aspect(p->out);
	dbt_put_business(p, node, node->own);
	put_inputs(p, node, "derives");
}

/* Each word of an expression that is a column of the table defines the entity. */
static void
put_columns_read(
    struct dbt_project *p, const struct dbt_node *table, const char *expression, struct name dst)
{
	static const char marks[] = " \t\r\n()[]{},.;:+-*/%<>=!|&\"`'";

	if (!expression || !table || !table->lead || !table->lead->columns)
		return;
	bool is_quoted = false;

	for (const char *at = expression; *at;) {
		size_t len = strcspn(at, marks);

		is_quoted ^= *at == '\'';
		if (len && !is_quoted && at[len] != '(')
			declared_put(&p->edges, "defines",
			    dbt_field(p, table, arena_copy(&p->arena, at, len)), dst, NULL);
		at += len ? len : 1;
	}
}

static const struct dbt_node *
first_parent(const struct dbt_project *p, const struct dbt_node *node)
{
	const struct json *ids = json_get(json_get(node->value, "depends_on"), "nodes");

	return dbt_find(p, json_text(json_first(ids)));
}

static const char *
expression_of(const struct json *element)
{
	return json_get_filled(element, json_get_filled(element, "expr") ? "expr" : "name");
}

void
dbt_put_semantic(struct dbt_project *p, const struct dbt_node *node)
{
	static const char *const lists[] = {"entities", "dimensions", "measures"};

	dbt_open_properties(p, node, node->type);
	batch_close_aspect(p->out);
	dbt_put_business(p, node, node->own);
	struct buf *value = batch_open_aspect(p->out, node->own, "semantic");

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		json_open_array(value, lists[i]);
		JSON_EACH(element, json_get(node->value, lists[i])) {
			json_open_object(value, NULL);
			json_put_text(value, "name", json_get_filled(element, "name"));
			json_put_text(value, "type",
			    json_get_filled(
				element, json_get_filled(element, "agg") ? "agg" : "type"));
			json_put_text(value, "expression", json_get_filled(element, "expr"));
			json_close_object(value);
		}
		json_close_array(value);
	}
	batch_close_aspect(p->out);
	put_inputs(p, node, "defines");
}

/* An aggregate over one table. */
struct measure {
	const char *aggregate;
	const char *expression;
	const struct dbt_node *table;
};

static const char *
either(const struct json *object, const char *key, const char *other)
{
	return json_get_filled(object, json_get_filled(object, key) ? key : other);
}

/* Metrics hold their measure up to dbt 1.5, then name one of a semantic model, or hold it again. */
static struct measure
find_measure(const struct dbt_project *p, const struct dbt_node *node)
{
	const struct json *parameters = json_get(node->value, "type_params");
	const char *name = json_get_filled(json_get(parameters, "measure"), "name");
	const struct dbt_node *parent = first_parent(p, node);

	if (!json_is(parameters, JSON_OBJECT))
		return (struct measure){either(node->value, "calculation_method", "type"),
		    either(node->value, "expression", "sql"), parent};
	if (!parent || parent->role != DBT_SEMANTIC)
		return (struct measure){0};
	JSON_EACH(measure, name ? json_get(parent->value, "measures") : NULL)
		if (json_get_filled(measure, "name") &&
		    text_equal(json_get_filled(measure, "name"), name))
			return (struct measure){json_get_filled(measure, "agg"),
			    expression_of(measure), first_parent(p, parent)};
	return (struct measure){
	    json_get_filled(json_get(parameters, "metric_aggregation_params"), "agg"),
	    json_get_filled(parameters, "expr") ? json_get_filled(parameters, "expr")
						: json_get_filled(node->value, "name"),
	    first_parent(p, parent)};
}

static const char *
spell_formula(struct dbt_project *p, const struct dbt_node *node, struct measure measure)
{
	const struct json *parameters = json_get(node->value, "type_params");
	const char *over = json_get_filled(json_get(parameters, "numerator"), "name");
	const char *under = json_get_filled(json_get(parameters, "denominator"), "name");
	const char *summed = json_get_filled(
	    json_get(json_get(parameters, "cumulative_type_params"), "metric"), "name");

	if (over && under)
		return arena_printf(&p->arena, "%s / %s", over, under);
	if (summed)
		return arena_printf(&p->arena, "cumulative(%s)", summed);
	if (!measure.aggregate || !measure.expression)
		return json_get_filled(parameters, "expr");
	if (text_equal(measure.aggregate, "derived") || text_equal(measure.aggregate, "expression"))
		return measure.expression;
	return arena_printf(&p->arena, "%s(%s)", measure.aggregate, measure.expression);
}

void
dbt_put_metric(struct dbt_project *p, const struct dbt_node *node)
{
	struct measure measure = find_measure(p, node);
	const char *formula = spell_formula(p, node, measure);

	dbt_open_properties(p, node, node->type);
	batch_close_aspect(p->out);
	dbt_put_business(p, node, node->own);
	if (formula) {
		json_put_text(batch_open_aspect(p->out, node->own, "metric"), "formula", formula);
		batch_close_aspect(p->out);
	}
	put_inputs(p, node, "defines");
	if (measure.aggregate)
		put_columns_read(p, measure.table, measure.expression, node->own);
}
