/* Need, column by column. A struct's members go with their column, and letter case is ignored. */
#include "base/text.h"
#include "lineage/schemas.h"
#include "model/schema.h"
#include "report/need.h"

struct finder {
	struct needs *needs;
	struct graph *graph;
	bool *is_field; /* by node */
	node_list parts;
	edge_list edges;
	asset_list reached; /* columns */
	field_list fields;
	struct buf part;
};

static uint32_t
add_column(struct needs *n, uint32_t table, const char *part)
{
	const char *name = text_starts(part, NAME_FIELD) ? part + strlen(NAME_FIELD) : part;
	struct table_columns *own = &n->of_tables[table];

	buf_clear(&n->key);
	text_add_lower(&n->key, name, strcspn(name, "."));
	uint32_t number = keyset_add(&own->names, buf_text(&n->key), n->key.len);

	if (number == own->numbers.count) {
		VEC_PUSH(&own->numbers, (uint32_t)n->columns.count);
		VEC_ADD(&n->columns)->node = NODE_NONE;
	}
	return own->numbers.items[number];
}

void
need_field(struct needs *n, uint32_t table, const char *part)
{
	if (table == ASSET_NONE)
		return;
	uint32_t column = add_column(n, table, part);

	n->columns.items[column].is_needed = true;
}

/* In one sweep, since edges lead all over the graph, where each name costs misses of the cache. */
static void
find_fields(struct finder *f)
{
	uint32_t size = graph_size(f->graph);

	f->is_field = mem_alloc(size);
	for (uint32_t node = 0; node < size; node++)
		f->is_field[node] = text_starts(graph_part_name(f->graph, node), NAME_FIELD);
}

static void
list_parts(struct finder *f, uint32_t asset)
{
	uint32_t node = estate_asset(f->needs->estate, asset)->node;

	f->parts.count = 0;
	if (node != NODE_NONE)
		graph_parts(f->graph, node, &f->parts);
}

static void
list_edges(struct finder *f, uint32_t node, enum direction direction)
{
	f->edges.count = 0;
	graph_edges(f->graph, node, direction, &f->edges);
}

/* Notes the flows that a column takes part in. True if one needs it for a whole table or report. */
static bool
follow_column(struct finder *f, uint32_t node, struct keyset *traced)
{
	const struct needs *n = f->needs;
	struct neighbour last = {ASSET_NONE, ASSET_NONE};
	bool is_needed = false;

	list_edges(f, node, DOWN);
	VEC_EACH(edge, &f->edges) {
		struct neighbour flow = {estate_asset_at(n->estate, edge->node),
		    estate_asset_at(n->estate, edge->label.builder)};

		if (memcmp(&flow, &last, sizeof flow) != 0)
			keyset_add(traced, &flow, sizeof flow);
		last = flow;
		is_needed = is_needed || flow.asset == ASSET_NONE ||
		    graph_is_hidden(f->graph, edge->node) ||
		    estate_is(n->estate, flow.by, ASSET_HIDDEN) ||
		    (n->of[flow.asset].level != NEED_NONE && !f->is_field[edge->node]);
	}
	return is_needed;
}

/* Parsed SQL may read a table and no column of it, as to count its rows. */
static void
open_untraced(struct needs *n, uint32_t table, const struct keyset *traced)
{
	LINKS_EACH(flow, n->estate, LINK_FLOW, table, DOWN) {
		bool is_parsed = flow->by != ASSET_NONE && n->of[flow->by].is_parsed;
		bool is_live = n->of[flow->asset].level != NEED_NONE ||
		    estate_is(n->estate, flow->by, ASSET_HIDDEN);
		/* An edge from a parsed job to what has no fields, or no schema, names no column.
		 */
		bool is_whole = is_parsed && estate_is(n->estate, flow->asset, ASSET_TABLE);

		if (is_live && !is_whole && keyset_find(traced, flow, sizeof *flow) == KEYSET_NONE)
			n->of[table].is_open = true;
	}
}

static void
add_nodes(struct finder *f, uint32_t table)
{
	struct needs *n = f->needs;
	struct keyset traced = {0};

	list_parts(f, table);
	VEC_EACH(node, &f->parts) {
		uint32_t number = add_column(n, table, graph_part_name(f->graph, *node));
		struct need_column *column = &n->columns.items[number];

		n->column_of_node[*node] = number + 1;
		n->next_node[*node] = column->node;
		column->node = *node;
		if (f->is_field[*node])
			column->is_needed |= follow_column(f, *node, &traced);
	}
	open_untraced(n, table, &traced);
	keyset_free(&traced);
}

/* A log that counts queries but none of their columns leaves every column open. */
static void
mark_queried(struct finder *f, uint32_t table, struct aspects *aspects)
{
	struct needs *n = f->needs;
	struct keyset queried = {0};

	if (n->demand->tables[table].queries <= 0)
		return;
	demand_columns(n->demand, estate_asset(n->estate, table), aspects, &queried);
	n->of[table].is_open |= keyset_count(&queried) == 0;
	for (uint32_t i = 0; i < keyset_count(&queried); i++) {
		buf_clear(&f->part);
		urn_add_part(&f->part, keyset_key(&queried, i));
		need_field(n, table, buf_text(&f->part));
	}
	keyset_free(&queried);
}

static void
read_table(void *finder, uint32_t table, struct aspects *aspects)
{
	struct finder *f = finder;
	struct needs *n = f->needs;
	const struct entity *entity = estate_asset(n->estate, table)->entity;
	const struct json *schema = aspects_merge(aspects, entity, "", "schema");

	mark_queried(f, table, aspects);
	n->of[table].is_open |=
	    n->of[table].parsed_schema && n->of[table].parsed_schema != schemas_hash(schema);
	if (n->of[table].is_open)
		return;
	f->fields.count = 0;
	schema_fields(&aspects->arena, schema,
	    sources_fold(&n->estate->catalog.sources, entity->name), &f->fields);
	VEC_EACH(field, &f->fields) {
		uint32_t number = add_column(n, table, field->part);
		struct need_column *column = &n->columns.items[number];

		column->is_needed |= field->is_partition_key;
		if (column->part || column->is_needed)
			continue;
		column->part = arena_strdup(&n->arena, field->part);
		VEC_PUSH(&n->judged[table], number);
	}
}

static int
read_tables(struct finder *f, struct error *e)
{
	static const char *const labels[] = {"schema", "usage", NULL};
	struct needs *n = f->needs;
	asset_list tables = {0};

	for (uint32_t i = 0; i < n->estate->assets.count; i++) {
		struct need *need = &n->of[i];

		need->is_open |= need->level == NEED_MAYBE ||
		    (need->level == NEED_SURE && n->demand->days > MOST_HEAT_DAYS);
		if (estate_is(n->estate, i, ASSET_TABLE) && need->level == NEED_SURE &&
		    !need->is_open)
			VEC_PUSH(&tables, i);
	}
	int result = estate_visit_some(n->estate, &tables, labels, read_table, f, e);

	VEC_FREE(&tables);
	return result;
}

static void
note_key(void *needs, const struct stored_fact *stored)
{
	struct needs *n = needs;

	need_field(n, estate_asset_of(n->estate, stored->ends.subject), stored->fact.subject.part);
}

static int
mark_keys(struct needs *n, struct error *e)
{
	id_list tables = {0};

	for (uint32_t i = 0; i < n->estate->assets.count; i++)
		if (estate_links(n->estate, LINK_KEY, i, DOWN).count)
			VEC_PUSH(&tables, estate_asset(n->estate, i)->entity->id);
	id_list_sort(&tables);
	int result = estate_visit_relations(
	    n->estate, "references", FACTS_BY_SUBJECT, &tables, note_key, n, e);

	VEC_FREE(&tables);
	return result;
}

static void
reach(struct finder *f, uint32_t node)
{
	uint32_t number = f->needs->column_of_node[node];

	if (number == 0 || f->needs->columns.items[number - 1].is_needed)
		return;
	f->needs->columns.items[number - 1].is_needed = true;
	VEC_PUSH(&f->reached, number - 1);
}

static void
spread(struct finder *f)
{
	struct needs *n = f->needs;

	for (uint32_t i = 0; i < n->columns.count; i++)
		if (n->columns.items[i].is_needed)
			VEC_PUSH(&f->reached, i);
	for (uint32_t asset = 0; asset < n->estate->assets.count; asset++) {
		if (!n->of[asset].is_open)
			continue;
		list_parts(f, asset);
		VEC_EACH(node, &f->parts)
			reach(f, *node);
	}
	for (size_t i = 0; i < f->reached.count; i++) {
		for (uint32_t node = n->columns.items[f->reached.items[i]].node; node != NODE_NONE;
		     node = n->next_node[node]) {
			list_edges(f, node, UP);
			VEC_EACH(edge, &f->edges)
				reach(f, edge->node);
		}
	}
}

int
needs_find_columns(struct needs *n, struct error *e)
{
	struct estate *s = n->estate;
	struct finder f = {.needs = n, .graph = s->graph};

	n->judged = mem_alloc(s->assets.count * sizeof *n->judged);
	n->column_of_node = mem_alloc(graph_size(s->graph) * sizeof *n->column_of_node);
	n->next_node = mem_alloc(graph_size(s->graph) * sizeof *n->next_node);
	find_fields(&f);
	VEC_EACH(star, &n->stars)
		if (star->ends[UP] == ASSET_NONE || n->of[star->ends[UP]].level != NEED_NONE)
			n->of[star->ends[DOWN]].is_open = true;
	for (uint32_t asset = 0; asset < s->assets.count; asset++)
		if (n->of[asset].level != NEED_NONE)
			add_nodes(&f, asset);
	int result = mark_keys(n, e) < 0 ? -1 : read_tables(&f, e);

	spread(&f);
	free(f.is_field);
	VEC_FREE(&f.parts);
	VEC_FREE(&f.edges);
	VEC_FREE(&f.reached);
	VEC_FREE(&f.fields);
	buf_free(&f.part);
	return result;
}
