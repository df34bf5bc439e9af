/* The links between assets: the graph's edges between roots, and the relations that it lacks. */
#include "base/text.h"
#include "report/estate.h"

struct linker {
	struct estate *estate;
	struct arena scratch;
};

static void
add_link(struct estate *s, enum link_kind kind, uint32_t from, uint32_t to, uint32_t by)
{
	if (from != ASSET_NONE && to != ASSET_NONE)
		VEC_PUSH(&s->links[kind].all, ((struct asset_link){{from, to}, by}));
}

static uint32_t
add_hidden(struct estate *s, uint32_t node)
{
	uint32_t number = (uint32_t)s->assets.count;

	*VEC_ADD(&s->assets) =
	    (struct asset){.bytes = -1, .node = node, .leader = number, .kind = ASSET_HIDDEN};
	return number;
}

static void
map_nodes(struct estate *s)
{
	uint32_t size = graph_size(s->graph);

	s->by_node = mem_alloc(size * sizeof *s->by_node);
	memset(s->by_node, 0xff, size * sizeof *s->by_node);
	VEC_EACH(asset, &s->assets)
		if (asset->node != NODE_NONE)
			s->by_node[asset->node] = asset->leader;
}

uint32_t
estate_asset_at(const struct estate *s, uint32_t node)
{
	return node == NODE_NONE ? ASSET_NONE : s->by_node[graph_root(s->graph, node)];
}

/* An end of a live edge that the catalog does not list is hidden from this user. */
static uint32_t
meet(struct estate *s, uint32_t node)
{
	if (node == NODE_NONE)
		return ASSET_NONE;
	uint32_t root = graph_root(s->graph, node);

	if (s->by_node[root] == ASSET_NONE)
		s->by_node[root] = add_hidden(s, root);
	return s->by_node[root];
}

static void
add_edge(struct estate *s, uint32_t from, uint32_t to, uint32_t by)
{
	bool from_job = estate_is(s, from, ASSET_JOB);
	bool to_job = estate_is(s, to, ASSET_JOB);

	if (from_job || to_job) {
		enum link_kind kind = from_job ? LINK_WRITE : LINK_READ;

		add_link(s, from_job && to_job ? LINK_WAIT : kind, from, to, ASSET_NONE);
		return;
	}
	add_link(s, LINK_FLOW, from, to, by);
	if (estate_is(s, by, ASSET_JOB)) {
		add_link(s, LINK_READ, from, by, ASSET_NONE);
		add_link(s, LINK_WRITE, by, to, ASSET_NONE);
	}
}

/* The list grows as hidden assets are met, and their edges are read too. */
static void
add_edges(struct estate *s)
{
	edge_list edges = {0};

	for (uint32_t i = 0; i < s->assets.count; i++) {
		const struct asset asset = *estate_asset(s, i);

		edges.count = 0;
		if (asset.node != NODE_NONE)
			graph_edges(s->graph, asset.node, DOWN, &edges);
		VEC_EACH(edge, &edges) {
			uint32_t to = meet(s, edge->node);

			add_edge(s, asset.leader, to, meet(s, edge->label.builder));
		}
	}
	VEC_FREE(&edges);
}

/* What a run reads or writes, its job does. A run of no known job stands for itself, unnamed. */
static uint32_t
find_actor(struct linker *l, const struct stored_fact *stored)
{
	uint32_t actor = estate_asset_of(l->estate, stored->ends.subject);
	struct name job;

	arena_reset(&l->scratch);
	if (name_is(stored->fact.subject, "run") &&
	    name_parent(&l->scratch, stored->fact.subject, &job))
		return estate_asset_named(l->estate, job.root);
	return actor;
}

static void
note_consumer(void *linker, const struct stored_fact *stored)
{
	struct linker *l = linker;
	struct estate *s = l->estate;
	uint32_t reader = find_actor(l, stored);
	uint32_t read = estate_asset_of(s, stored->ends.dst);

	if (estate_is(s, reader, ASSET_JOB))
		add_link(s, LINK_READ, read, reader, ASSET_NONE);
	else if (reader == ASSET_NONE)
		add_link(s, LINK_FLOW, read, add_hidden(s, NODE_NONE), ASSET_NONE);
}

static void
note_producer(void *linker, const struct stored_fact *stored)
{
	struct linker *l = linker;
	uint32_t writer = find_actor(l, stored);

	if (estate_is(l->estate, writer, ASSET_JOB))
		add_link(l->estate, LINK_WRITE, writer,
		    estate_asset_of(l->estate, stored->ends.dst), ASSET_NONE);
}

static void
note_key(void *estate, const struct stored_fact *stored)
{
	add_link(estate, LINK_KEY, estate_asset_of(estate, stored->ends.subject),
	    estate_asset_of(estate, stored->ends.dst), ASSET_NONE);
}

static void
note_watcher(void *estate, const struct stored_fact *stored)
{
	add_link(estate, LINK_WATCH, estate_asset_of(estate, stored->ends.subject),
	    estate_asset_of(estate, stored->ends.dst), ASSET_NONE);
}

static void
note_twin(void *estate, const struct stored_fact *stored)
{
	uint32_t one = estate_asset_of(estate, stored->ends.subject);
	uint32_t other = estate_asset_of(estate, stored->ends.dst);

	add_link(estate, LINK_TWIN, one, other, ASSET_NONE);
	add_link(estate, LINK_TWIN, other, one, ASSET_NONE);
}

static int
add_relations(struct estate *s, struct error *e)
{
	struct linker l = {.estate = s};
	unsigned data = 1U << ASSET_TABLE | 1U << ASSET_OUTLET;
	int result = -1;

	if (estate_visit_type(s, "consumes", FACTS_BY_DST, data, note_consumer, &l, e) == 0 &&
	    estate_visit_type(s, "produces", FACTS_BY_DST, data, note_producer, &l, e) == 0 &&
	    estate_visit_type(s, "references", FACTS_BY_SUBJECT, data, note_key, s, e) == 0 &&
	    estate_visit_type(s, "same_as", FACTS_BY_SUBJECT, data, note_twin, s, e) == 0)
		result = estate_visit_type(
		    s, "monitors", FACTS_BY_SUBJECT, 1U << ASSET_WATCHER, note_watcher, s, e);
	arena_free(&l.scratch);
	return result;
}

static int
compare_links(const void *left, const void *right)
{
	const struct asset_link *a = left;
	const struct asset_link *b = right;

	for (size_t i = 0; i < COUNT_OF(a->ends); i++)
		if (a->ends[i] != b->ends[i])
			return a->ends[i] < b->ends[i] ? -1 : 1;
	return (a->by > b->by) - (a->by < b->by);
}

static void
index_direction(struct link_set *set, enum direction direction, size_t assets)
{
	/* The counts stand two places on, so that filling moves each start to its own place. */
	uint32_t *first = mem_alloc((assets + 2) * sizeof *first);
	struct neighbour *others = mem_alloc(set->all.count * sizeof *others);

	VEC_EACH(link, &set->all)
		first[link->ends[direction] + 2]++;
	for (size_t i = 2; i < assets + 2; i++)
		first[i] += first[i - 1];
	VEC_EACH(link, &set->all)
		others[first[link->ends[direction] + 1]++] =
		    (struct neighbour){link->ends[!direction], link->by};
	set->first[direction] = first;
	set->others[direction] = others;
}

static void
index_links(struct link_set *set, size_t assets)
{
	VEC_SORT_DISTINCT(&set->all, compare_links);
	index_direction(set, DOWN, assets);
	index_direction(set, UP, assets);
	VEC_FREE(&set->all);
	memset(&set->all, 0, sizeof set->all);
}

int
estate_read_links(struct estate *s, struct error *e)
{
	map_nodes(s);
	add_edges(s);
	if (add_relations(s, e) < 0)
		return -1;
	for (enum link_kind kind = 0; kind < LINK_KINDS; kind++)
		index_links(&s->links[kind], s->assets.count);
	return 0;
}

struct neighbours
estate_links(const struct estate *s, enum link_kind kind, uint32_t asset, enum direction direction)
{
	const uint32_t *first = s->links[kind].first[direction] + asset;

	return (struct neighbours){
	    s->links[kind].others[direction] + first[0], first[1] - first[0]};
}
