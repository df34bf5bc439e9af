/*
 * The index's nodes keep their numbers, and the overlay's follow them. A node that is in both goes
 * by its number in the index, and has the overlay's name.
 */
#include "graph/graph.h"

#include "graph/index.h"
#include "graph/overlay.h"
#include "query/twins.h"
#include "store/access.h"

enum mark {
	VOID_INPUTS = 1,
	VOID_ALL = 2,
	HAS_TWIN = 4,
};

struct graph {
	struct catalog *catalog;
	struct image index;
	struct image overlay;
	uint32_t index_nodes;

	uint8_t *marks;    /* for each node of the index; NULL if none has any */
	uint32_t *twins;   /* likewise: its node in the overlay, if it is marked so */
	uint32_t *numbers; /* for each node of the overlay, its number in the graph */

	struct twins same_jobs;
	bool has_failed;
	struct error failure;
};

/* A node within one image. */
struct place {
	struct image *image;
	uint32_t node;
};

static void
report_rebuild(struct graph *g, const char *fault, const struct image *built)
{
	struct error e;

	if (index_save(&g->catalog->store, built, &e) == 0)
		notice("the graph index %s: built it from the store", fault);
	else
		notice("the graph index %s: read the store instead, but %s", fault, e.message);
}

/* The store still has the index's revision, so the same bytes can be made again in mid-walk. */
static void
mend(void *context)
{
	struct graph *g = context;
	struct image sound = {0};

	g->has_failed = index_build(g->catalog, &g->index.head.milestone, &sound, &g->failure) < 0;
	if (!g->has_failed)
		report_rebuild(g, "is damaged", &sound);
	if (!g->has_failed && sound.head.head_sum != g->index.head.head_sum) {
		error_fill(&g->failure, E_TRY_AGAIN,
		    "the graph index changed in mid-walk: run this again");
		g->has_failed = true;
	}
	/* Zeroes are nodes without edges, on which the walk ends safely. */
	if (g->has_failed) {
		image_free(&sound);
		image_make(&sound, &g->index.head.counts);
	}
	image_replace(&g->index, &sound);
}

static int
rebuild(struct graph *g, const char *fault, struct error *e)
{
	struct milestone now;

	image_free(&g->index);
	if (history_now(&g->catalog->store, &now, e) < 0 ||
	    index_build(g->catalog, &now, &g->index, e) < 0)
		return -1;
	report_rebuild(g, fault, &g->index);
	return 0;
}

static int
open_index(struct graph *g, struct changes *changes, struct error *e)
{
	struct store *store = &g->catalog->store;
	const char *fault;

	if (index_map(store, &g->index, &fault, e) < 0)
		return -1;
	if (fault)
		return rebuild(g, fault, e);
	g->index.on_damage = mend;
	g->index.context = g;
	int64_t behind = store->revision - g->index.head.milestone.revision;
	int found = behind ? changes_find(changes, store, &g->index, e) : 1;

	if (found == 0) {
		changes_free(changes);
		return rebuild(g, "is far behind", e);
	}
	if (found > 0 && changes_exist(changes) && !g->catalog->knows_of_lag)
		notice("the graph index is %jd load%s behind: read the changes from the store"
		       " (meta-reindex graph brings it up to date)",
		    behind, behind == 1 ? "" : "s");
	return found < 0 ? -1 : 0;
}

static void
mark_entities(struct graph *g, const id_list *ids, enum mark mark)
{
	VEC_EACH(id, ids) {
		uint32_t root = image_find(&g->index, *id, "");

		if (root == NODE_NONE)
			continue;
		const struct image_root *pair = image_root(&g->index, root);

		g->marks[root] |= mark;
		for (uint32_t part = pair[0].first_part; part < pair[1].first_part; part++)
			g->marks[part] |= mark;
	}
}

static uint32_t
root_within(struct place at)
{
	return at.node < at.image->head.counts.roots ? at.node
						     : image_part(at.image, at.node)->root;
}

static const char *
part_within(struct place at)
{
	if (at.node < at.image->head.counts.roots)
		return "";
	return image_text(at.image, image_part(at.image, at.node)->name);
}

static void
join_images(struct graph *g, const struct changes *changes)
{
	uint32_t count = image_nodes(&g->overlay);

	g->index_nodes = image_nodes(&g->index);
	if (count + changes->inputs.count + changes->whole.count == 0)
		return;
	g->marks = mem_alloc(g->index_nodes);
	g->twins = mem_alloc(g->index_nodes * sizeof *g->twins);
	g->numbers = mem_alloc(count * sizeof *g->numbers);
	mark_entities(g, &changes->inputs, VOID_INPUTS);
	mark_entities(g, &changes->whole, VOID_ALL);
	for (uint32_t node = 0; node < count; node++) {
		struct place at = {&g->overlay, node};
		int64_t entity = image_root(at.image, root_within(at))->id;
		uint32_t twin = image_find(&g->index, entity, part_within(at));

		g->numbers[node] = twin == NODE_NONE ? g->index_nodes + node : twin;
		if (twin != NODE_NONE) {
			g->marks[twin] |= HAS_TWIN;
			g->twins[twin] = node;
		}
	}
}

/* Like the index, the overlay holds what is hidden too, so that a walk can go through it. */
static int
lay_over_whole(struct graph *g, const struct changes *changes, const struct target *also,
    size_t count, struct error *e)
{
	struct catalog whole;
	struct target *targets = mem_alloc((count + 1) * sizeof *targets);
	id_list ids = {0};

	catalog_open_whole(&whole, g->catalog);
	for (size_t i = 0; i < count; i++)
		if (also[i].entity)
			VEC_PUSH(&ids, also[i].entity->id);
	int result = entities_fetch(&whole.entities, &ids, e);

	for (size_t i = 0; i < count; i++)
		if (also[i].entity)
			targets[i] = (struct target){
			    entities_get(&whole.entities, also[i].entity->id), also[i].name};
	if (result == 0)
		result = overlay_build(&whole, &g->index, changes, targets, count, &g->overlay, e);
	catalog_close(&whole);
	VEC_FREE(&ids);
	free(targets);
	return result;
}

static int
lay_over(struct graph *g, const struct changes *changes, const struct target *also, size_t count,
    struct error *e)
{
	if (g->catalog->store.is_screened)
		return lay_over_whole(g, changes, also, count, e);
	return overlay_build(g->catalog, &g->index, changes, also, count, &g->overlay, e);
}

struct graph *
graph_open(struct catalog *c, const struct target *also, size_t count, struct error *e)
{
	struct graph *g = mem_alloc(sizeof *g);
	struct changes changes = {0};

	g->catalog = c;
	if (open_index(g, &changes, e) == 0 && lay_over(g, &changes, also, count, e) == 0) {
		join_images(g, &changes);
	} else {
		graph_close(g);
		g = NULL;
	}
	changes_free(&changes);
	return g;
}

int
graph_check(const struct graph *g, struct error *e)
{
	if (g->has_failed)
		*e = g->failure;
	return g->has_failed ? -1 : 0;
}

void
graph_close(struct graph *g)
{
	if (!g)
		return;
	image_free(&g->index);
	image_free(&g->overlay);
	twins_free(&g->same_jobs);
	free(g->marks);
	free(g->twins);
	free(g->numbers);
	free(g);
}

uint32_t
graph_size(const struct graph *g)
{
	return g->index_nodes + image_nodes(&g->overlay);
}

bool
graph_has(const struct graph *g, uint32_t node)
{
	return node < g->index_nodes || g->numbers[node - g->index_nodes] == node;
}

uint32_t
graph_find(struct graph *g, int64_t entity, const char *part)
{
	uint32_t node = image_find(&g->overlay, entity, part);

	return node == NODE_NONE ? image_find(&g->index, entity, part) : g->numbers[node];
}

/* In the overlay if the node is there. */
static struct place
place_of(struct graph *g, uint32_t node)
{
	if (node >= g->index_nodes)
		return (struct place){&g->overlay, node - g->index_nodes};
	if (g->marks && g->marks[node] & HAS_TWIN)
		return (struct place){&g->overlay, g->twins[node]};
	return (struct place){&g->index, node};
}

uint32_t
graph_root(struct graph *g, uint32_t node)
{
	if (node < g->index_nodes)
		return root_within((struct place){&g->index, node});
	return g->numbers[root_within(place_of(g, node))];
}

bool
graph_is_part(const struct graph *g, uint32_t node)
{
	if (node < g->index_nodes)
		return node >= g->index.head.counts.roots;
	return node - g->index_nodes >= g->overlay.head.counts.roots;
}

bool
graph_is_table(struct graph *g, uint32_t node)
{
	struct place at = place_of(g, node);

	return !graph_is_part(g, node) && image_root(at.image, at.node)->is_table;
}

static struct name
true_name(struct graph *g, uint32_t node)
{
	struct place root = place_of(g, graph_root(g, node));

	return (struct name){image_text(root.image, image_root(root.image, root.node)->name),
	    part_within(place_of(g, node))};
}

bool
graph_is_hidden(struct graph *g, uint32_t node)
{
	const struct store *store = &g->catalog->store;

	return store->is_screened && store_sight(store, true_name(g, node)) == SIGHT_NONE;
}

const char *
graph_part_name(struct graph *g, uint32_t node)
{
	const char *part = part_within(place_of(g, node));

	if (!part[0] || !graph_is_hidden(g, node))
		return part;
	return part[0] == NAME_FIELD[0] ? NAME_FIELD : NAME_PARTITION;
}

struct name
graph_name(struct graph *g, uint32_t node)
{
	if (graph_is_hidden(g, node))
		return name_of_root(rights_alias(g->catalog->store.rights, true_name(g, node)));
	return true_name(g, node);
}

int64_t
graph_entity(struct graph *g, uint32_t node)
{
	struct place root = place_of(g, graph_root(g, node));

	return image_root(root.image, root.node)->id;
}

static void
read_same_jobs(struct graph *g, const id_list *ids)
{
	if (!g->has_failed)
		g->has_failed = twins_read(&g->same_jobs, g->catalog, ids, &g->failure) < 0;
}

void
graph_expect_builders(struct graph *g, const bool *is_builder)
{
	id_list ids = {0};

	for (uint32_t node = 0; g->catalog->store.has_twins && node < graph_size(g); node++)
		if (is_builder[node])
			VEC_PUSH(&ids, graph_entity(g, node));
	read_same_jobs(g, &ids);
	VEC_FREE(&ids);
}

const char *
graph_builder_name(struct graph *g, uint32_t node)
{
	if (!g->catalog->store.has_twins || graph_is_hidden(g, node))
		return graph_name(g, node).root;
	int64_t id = graph_entity(g, node);

	read_same_jobs(g, &(id_list){&id, 1, 1});
	const struct entity *leader = twins_leader(&g->same_jobs, id);

	return leader ? leader->name : graph_name(g, node).root;
}

void
graph_parts(struct graph *g, uint32_t root, node_list *parts)
{
	struct place at = place_of(g, root);

	if (root < g->index_nodes) {
		const struct image_root *pair = image_root(&g->index, root);

		for (uint32_t part = pair[0].first_part; part < pair[1].first_part; part++)
			if (!graph_is_hidden(g, part))
				VEC_PUSH(parts, part);
	}
	if (at.image != &g->overlay)
		return;
	const struct image_root *pair = image_root(at.image, at.node);

	for (uint32_t part = pair[0].first_part; part < pair[1].first_part; part++)
		if (g->numbers[part] >= g->index_nodes && !graph_is_hidden(g, g->numbers[part]))
			VEC_PUSH(parts, g->numbers[part]);
}

static void
read_edges(struct place at, enum direction direction, edge_list *edges)
{
	const uint32_t *first =
	    IMAGE_ITEMS(uint32_t, at.image, SECTION_FIRST + direction, at.node, 2);
	uint32_t count = first[1] - first[0];
	const struct image_edge *packed =
	    IMAGE_ITEMS(struct image_edge, at.image, SECTION_EDGES + direction, first[0], count);

	if (edges->count + count > edges->capacity) {
		edges->capacity = 2 * (edges->count + count);
		edges->items = mem_resize(edges->items, edges->capacity, sizeof *edges->items);
	}
	for (uint32_t i = 0; i < count; i++)
		edges->items[edges->count++] = (struct edge){packed[i].node,
		    *IMAGE_ITEMS(struct edge_label, at.image, SECTION_LABELS, packed[i].label, 1)};
}

static bool
is_void(const struct graph *g, uint32_t node, enum direction direction, const struct edge *edge)
{
	uint32_t src = direction == DOWN ? node : edge->node;
	uint32_t dst = direction == DOWN ? edge->node : node;
	uint32_t builder = edge->label.builder;

	return g->marks[dst] & (VOID_INPUTS | VOID_ALL) || g->marks[src] & VOID_ALL ||
	    (builder != NODE_NONE && g->marks[builder] & VOID_ALL);
}

void
graph_edges(struct graph *g, uint32_t node, enum direction direction, edge_list *edges)
{
	struct place at = place_of(g, node);
	size_t kept = edges->count;

	if (node < g->index_nodes)
		read_edges((struct place){&g->index, node}, direction, edges);
	if (!g->marks)
		return;
	for (size_t i = kept; i < edges->count; i++)
		if (!is_void(g, node, direction, &edges->items[i]))
			edges->items[kept++] = edges->items[i];
	edges->count = kept;
	if (at.image == &g->overlay)
		read_edges(at, direction, edges);
	for (size_t i = kept; i < edges->count; i++) {
		struct edge *edge = &edges->items[i];

		edge->node = g->numbers[edge->node];
		if (edge->label.builder != NODE_NONE)
			edge->label.builder = g->numbers[edge->label.builder];
	}
}

/* It reads without checks: a wrong position only wastes the hint. */
void
graph_expect(const struct graph *g, uint32_t soon, uint32_t later, enum direction direction)
{
	const struct image *index = &g->index;
	const uint32_t *first =
	    (const void *)(index->bytes + index->starts[SECTION_FIRST + direction]);
	const struct image_edge *edges =
	    (const void *)(index->bytes + index->starts[SECTION_EDGES + direction]);

	if (later < g->index_nodes)
		__builtin_prefetch(first + later);
	if (soon < g->index_nodes && first[soon] < index->head.counts.edges)
		__builtin_prefetch(edges + first[soon]);
}

/* The hidden entities have a group of their own, after all others. */
static uint32_t
hidden_group(const struct graph *g)
{
	return g->index.head.counts.groups + g->overlay.head.counts.groups;
}

uint32_t
graph_group_count(const struct graph *g)
{
	return hidden_group(g) + 1;
}

uint32_t
graph_group_of(struct graph *g, uint32_t root)
{
	struct place at = place_of(g, root);
	uint32_t before = at.image == &g->overlay ? g->index.head.counts.groups : 0;

	return graph_is_hidden(g, root) ? hidden_group(g)
					: before + image_root(at.image, at.node)->group;
}

struct node_group
graph_group(struct graph *g, uint32_t group)
{
	if (group == hidden_group(g))
		return (struct node_group){TYPE_HIDDEN, "", "", ""};
	uint32_t before = g->index.head.counts.groups;
	struct image *image = group < before ? &g->index : &g->overlay;
	const uint32_t *texts = IMAGE_ITEMS(
	    struct image_group, image, SECTION_GROUPS, group < before ? group : group - before, 1)
				    ->texts;

	return (struct node_group){image_text(image, texts[0]), image_text(image, texts[1]),
	    image_text(image, texts[2]), image_text(image, texts[3])};
}
