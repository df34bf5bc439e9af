/* What likeness.c compares: the recipes of all tables, and the columns of some. */
#include "base/text.h"
#include "report/likeness.h"

enum {
	/* A script is read once for each output, so the outputs of a larger one are like no table.
	 */
	MOST_OUTPUTS = 200,
};

struct recipe_reader {
	struct likeness *likeness;
	bool *is_read; /* by job: one of its names has given its SQL */
	strings others;
	struct buf lower;
};

static const char *
bare_name(struct recipe_reader *r, struct arena *arena, uint32_t table)
{
	const struct entity *entity = estate_asset(r->likeness->estate, table)->entity;
	struct error ignored;
	struct urn urn;

	if (!entity || urn_parse(arena, entity->name, &urn, &ignored) < 0)
		return "";
	buf_clear(&r->lower);
	text_add_lower(&r->lower, urn.parts[urn.count - 1], strlen(urn.parts[urn.count - 1]));
	return arena_strdup(arena, buf_text(&r->lower));
}

/* Where two outputs have one bare name, neither's statements can be told, and both are left out. */
static void
add_outputs(struct recipe_reader *r, uint32_t job, const struct json *sql, struct arena *arena)
{
	struct likeness *k = r->likeness;
	struct neighbours outputs = estate_links(k->estate, LINK_WRITE, job, DOWN);

	r->others.count = 0;
	VEC_EACH(output, &outputs)
		VEC_PUSH(&r->others, bare_name(r, arena, output->asset));
	for (size_t i = 0; i < r->others.count; i++) {
		const char *own = r->others.items[i];

		r->others.items[i] = "";
		if (outputs.count > MOST_OUTPUTS || strings_contain(&r->others, own))
			k->of[outputs.items[i].asset].recipe.rows += hash_pair(job, i);
		else
			recipe_add(&k->of[outputs.items[i].asset].recipe, &k->passages, sql, own,
			    &r->others);
		r->others.items[i] = own;
	}
}

static void
read_recipe(void *reader, uint32_t asset, struct aspects *aspects)
{
	struct recipe_reader *r = reader;
	struct likeness *k = r->likeness;
	const struct asset *builder = estate_asset(k->estate, asset);
	const struct json *sql = aspects_merge(aspects, builder->entity, "", "sql");

	if (!json_get_text(sql, "text") || r->is_read[builder->leader])
		return;
	r->is_read[builder->leader] = true;
	r->others.count = 0;
	if (builder->kind == ASSET_JOB)
		add_outputs(r, builder->leader, sql, &aspects->arena);
	else if (estate_links(k->estate, LINK_WRITE, asset, UP).count == 0)
		recipe_add(&k->of[asset].recipe, &k->passages, sql,
		    bare_name(r, &aspects->arena, asset), &r->others);
}

/* Each column of a copy stands for the one that it is copied from. */
static void
note_copy(struct likeness *k, uint32_t table, uint32_t input)
{
	struct graph *g = k->estate->graph;
	node_list parts = {0};

	k->of[table].copy_of = input;
	graph_parts(g, estate_asset(k->estate, table)->node, &parts);
	VEC_EACH(part, &parts) {
		bool is_single = true;

		k->edges.count = 0;
		graph_edges(g, *part, UP, &k->edges);
		VEC_EACH(edge, &k->edges)
			is_single &= edge->node == k->edges.items[0].node;
		if (k->edges.count && is_single)
			k->origins[*part] = k->edges.items[0].node + 1;
	}
	VEC_FREE(&parts);
}

static void
weigh_recipe(struct likeness *k, uint32_t table)
{
	struct built *built = &k->of[table];
	struct neighbours inputs = estate_links(k->estate, LINK_FLOW, table, UP);

	built->is_certain = built->recipe.has_query &&
	    built->recipe.scripts >= estate_links(k->estate, LINK_WRITE, table, UP).count;
	VEC_EACH(input, &inputs)
		built->is_certain &= !estate_is(k->estate, input->by, ASSET_HIDDEN);
	if (built->is_certain && !built->recipe.changes_rows && built->recipe.scripts == 1 &&
	    inputs.count && inputs.items[0].asset == inputs.items[inputs.count - 1].asset)
		note_copy(k, table, inputs.items[0].asset);
}

int
likeness_read_recipes(struct likeness *k, struct error *e)
{
	static const char *const labels[] = {"sql", NULL};
	struct estate *s = k->estate;
	struct recipe_reader r = {.likeness = k, .is_read = mem_alloc(s->assets.count)};
	int result =
	    estate_visit(s, 1U << ASSET_JOB | 1U << ASSET_TABLE, labels, read_recipe, &r, e);

	for (uint32_t i = 0; i < s->assets.count; i++)
		if (estate_is(s, i, ASSET_TABLE))
			weigh_recipe(k, i);
	free(r.is_read);
	VEC_FREE(&r.others);
	buf_free(&r.lower);
	return result;
}

static void
add_derivation(struct likeness *k, const struct stored_fact *stored, struct arena *arena)
{
	const struct fact *fact = &stored->fact;
	struct graph *g = k->estate->graph;

	if (!text_starts(fact->dst.part, NAME_FIELD) ||
	    fact->digest.flags & (RELATION_SUPPRESS | RELATION_INDIRECT))
		return;
	const struct json *value = json_of(arena, fact->value);
	const char *transform = json_get_text(value, "transform");
	bool is_copied = transform && text_equal(transform, "identity");
	struct derivation derivation = {graph_find(g, stored->ends.dst->id, fact->dst.part),
	    graph_find(g, stored->ends.subject->id, fact->subject.part),
	    is_copied ? 0 : recipe_hash_text(&k->passages, json_get_text(value, "expression")),
	    fact->origin == ORIGIN_SQL_PARSE};

	if (derivation.column != NODE_NONE && derivation.source != NODE_NONE)
		VEC_PUSH(
		    &k->of[estate_asset_of(k->estate, stored->ends.dst)].derivations, derivation);
}

static int
compare_hashes(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void
add_names(struct built *built, const struct json *schema)
{
	struct buf lower = {0};

	built->names.count = 0;
	JSON_EACH(column, json_get(schema, "columns")) {
		const char *name = json_get_text(column, "name");

		buf_clear(&lower);
		text_add_lower(&lower, name ? name : "", name ? strlen(name) : 0);
		VEC_PUSH(&built->names, hash_bytes(buf_text(&lower), lower.len));
	}
	VEC_SORT(&built->names, compare_hashes);
	buf_free(&lower);
}

static int
read_names(struct likeness *k, const id_list *ids, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .label = "schema",
	    .part = "",
	    .with_values = true};
	int found;

	while ((found = catalog_scan_next(&k->estate->catalog, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const struct fact *fact = &stored->fact;
			struct built *built =
			    &k->of[estate_asset_of(k->estate, stored->ends.subject)];

			if (built->names.count == 0 || name_is_of(fact->subject.root, fact->writer))
				add_names(built,
				    json_parse(&scan.arena, fact->value, strlen(fact->value), e));
		}
	}
	fact_scan_close(&scan);
	return found;
}

int
likeness_read_columns(struct likeness *k, const asset_list *tables, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {.table = FACT_RELATIONS,
	    .key = FACTS_BY_DST,
	    .ids = &ids,
	    .label = "derives",
	    .with_values = true};
	int found;

	VEC_EACH(table, tables) {
		if (!k->of[*table].is_read)
			VEC_PUSH(&ids, estate_asset(k->estate, *table)->entity->id);
		k->of[*table].is_read = true;
	}
	id_list_sort(&ids);
	while ((found = catalog_scan_shown(&k->estate->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			add_derivation(k, stored, &scan.arena);
	fact_scan_close(&scan);
	if (found == 0)
		found = read_names(k, &ids, e);
	VEC_FREE(&ids);
	return found;
}

uint32_t
likeness_origin(const struct likeness *k, uint32_t node)
{
	for (int step = 0; step < LIKENESS_MOST_STEPS && k->origins[node]; step++)
		node = k->origins[node] - 1;
	return node;
}

static int
compare_derivations(const void *left, const void *right)
{
	const struct derivation *a = left;
	const struct derivation *b = right;

	if (a->column != b->column)
		return a->column < b->column ? -1 : 1;
	if (a->is_parsed != b->is_parsed)
		return a->is_parsed ? -1 : 1;
	return (a->source > b->source) - (a->source < b->source);
}

/* Parsed edges come first, and have the expressions, so others count only where there are none. */
static void
add_columns(struct likeness *k, struct built *built, const struct keyset *spelt,
    const uint64_t *meant, bool *is_met)
{
	const struct derivation *lead = NULL;

	VEC_SORT(&built->derivations, compare_derivations);
	VEC_EACH(derivation, &built->derivations) {
		if (!lead || lead->column != derivation->column) {
			lead = derivation;
			VEC_ADD(&built->features)->node = derivation->column;
		} else if (derivation->is_parsed != lead->is_parsed ||
		    derivation->source == derivation[-1].source) {
			continue;
		}
		uint32_t item =
		    keyset_find(spelt, &derivation->expression, sizeof derivation->expression);

		if (item != KEYSET_NONE)
			is_met[item] = true;
		built->features.items[built->features.count - 1].hash +=
		    hash_pair(likeness_origin(k, derivation->source),
			item == KEYSET_NONE ? derivation->expression : meant[item]);
	}
}

/* Constants and counts of rows have no edge, and count by their expressions alone. */
static void
add_traced(struct likeness *k, struct built *built)
{
	struct keyset spelt = {0};
	uint64_t *meant = mem_alloc(built->recipe.items.count * sizeof *meant);
	bool *is_met = mem_alloc(built->recipe.items.count);

	VEC_EACH(item, &built->recipe.items)
		meant[keyset_add(&spelt, &item->spelt, sizeof item->spelt)] = item->meant;
	add_columns(k, built, &spelt, meant, is_met);
	VEC_EACH(item, &built->recipe.items)
		if (item->is_output &&
		    !is_met[keyset_find(&spelt, &item->spelt, sizeof item->spelt)])
			VEC_PUSH(&built->features, ((struct feature){item->meant, NODE_NONE}));
	keyset_free(&spelt);
	free(meant);
	free(is_met);
}

void
likeness_describe(struct likeness *k, uint32_t table)
{
	struct built *built = &k->of[table];
	size_t count = 0;

	built->features.count = 0;
	add_traced(k, built);
	if (built->derivations.count == 0) {
		built->is_certain = false;
		VEC_EACH(name, &built->names)
			VEC_PUSH(&built->features, ((struct feature){*name, NODE_NONE}));
	}
	VEC_SORT(&built->features, compare_hashes);
	VEC_EACH(feature, &built->features)
		if (count == 0 || built->features.items[count - 1].hash != feature->hash)
			built->features.items[count++] = *feature;
	built->features.count = count;
}
