/* Where a walk starts: what a database, a job or a struct's member stands for. */
#include "base/text.h"
#include "graph/walk.h"
#include "query/twins.h"

/* A job's edge, before the graph is open. */
struct job_link {
	int64_t job;
	int64_t other;
	struct edge_label label;
};

typedef VEC(struct job_link) link_list;

static void
want(struct walk *w, struct entity *entity, const char *part)
{
	VEC_PUSH(&w->targets, ((struct target){entity, {entity->name, part}}));
}

/* A database stands for its tables, and a member also for its column, where SQL's edges are. */
static int
expand(struct walk *w, const struct target *target, struct error *e)
{
	entity_list tables = {0};
	struct name name = target->name;

	if (name_is(name, "db")) {
		int result = catalog_children(w->catalog, name.root, &tables, e);

		VEC_EACH(table, &tables)
			want(w, *table, "");
		VEC_FREE(&tables);
		return result;
	}
	if (target->entity)
		want(w, target->entity, name.part);
	while (target->entity && name_is(name, "field") && name_parent(&w->arena, name, &name) &&
	    name.part[0])
		want(w, target->entity, name.part);
	return 0;
}

static void
add_link(struct walk *w, const struct stored_fact *stored, enum fact_key key, link_list *links)
{
	const struct fact *fact = &stored->fact;
	bool is_down = w->rules.direction == DOWN;
	enum edge_type type = is_down ? EDGE_PRODUCES : EDGE_CONSUMES;
	bool is_built = key == FACTS_BY_ANCHOR;

	if (!text_equal(fact->label, edge_type_name(is_built ? EDGE_DERIVES : type)) ||
	    (is_built && !fact->builder) || fact->digest.flags & RELATION_SUPPRESS)
		return;
	const struct entity *job = is_built ? stored->ends.builder : stored->ends.subject;
	struct entity *other = is_built && !is_down ? stored->ends.subject : stored->ends.dst;

	want(w, other, "");
	VEC_PUSH(links,
	    ((struct job_link){job->id, other->id,
		{NODE_NONE, fact->digest.confidence, (uint8_t)type, (uint8_t)fact->origin, 0, 0}}));
}

static int
find_links(struct walk *w, struct catalog *c, enum fact_key key, const id_list *jobs,
    link_list *links, struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS, .key = key, .ids = jobs};
	int found;

	while ((found = catalog_scan_shown(c, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			add_link(w, stored, key, links);
	fact_scan_close(&scan);
	return found;
}

static int
compare_jobs(const void *a, const void *b)
{
	uint32_t left = ((const struct job_edge *)a)->job;
	uint32_t right = ((const struct job_edge *)b)->job;

	return (left > right) - (left < right);
}

static int
find_own_links(
    struct walk *w, struct catalog *c, const id_list *jobs, link_list *links, struct error *e)
{
	if (find_links(w, c, FACTS_BY_SUBJECT, jobs, links, e) < 0)
		return -1;
	return find_links(w, c, FACTS_BY_ANCHOR, jobs, links, e);
}

static int
compare_links(const void *a, const void *b)
{
	int64_t left = ((const struct job_link *)a)->job;
	int64_t right = ((const struct job_link *)b)->job;

	return (left > right) - (left < right);
}

/* Gives the job those of the sorted links that are its twin's. */
static void
copy_links(const link_list *lent, int64_t twin, int64_t job, link_list *links)
{
	const struct job_link key = {.job = twin};
	const struct job_link *link =
	    lent->count ? bsearch(&key, lent->items, lent->count, sizeof key, compare_links) : NULL;

	while (link && link > lent->items && link[-1].job == twin)
		link--;
	for (; link && link < lent->items + lent->count && link->job == twin; link++) {
		VEC_PUSH(links, *link);
		links->items[links->count - 1].job = job;
	}
}

/* A job reads and writes what it does under any of its names. */
static int
borrow_links(
    struct walk *w, struct catalog *c, const id_list *jobs, link_list *links, struct error *e)
{
	struct twins twins = {0};
	entity_list others = {0};
	id_list lenders = {0};
	link_list lent = {0};
	int result = twins_read(&twins, w->catalog, jobs, e);

	VEC_EACH(job, jobs)
		twins_list(&twins, *job, &others);
	VEC_EACH(other, &others)
		VEC_PUSH(&lenders, (*other)->id);
	id_list_sort(&lenders);
	if (result == 0)
		result = find_own_links(w, c, &lenders, &lent, e);
	VEC_SORT(&lent, compare_links);
	VEC_EACH(job, jobs) {
		others.count = 0;
		twins_list(&twins, *job, &others);
		VEC_EACH(other, &others)
			copy_links(&lent, (*other)->id, *job, links);
	}
	VEC_FREE(&lent);
	VEC_FREE(&lenders);
	VEC_FREE(&others);
	twins_free(&twins);
	return result;
}

/* A job's edges to what is hidden count too: the graph hides the names. */
static int
open_graph(struct walk *w, const id_list *jobs, struct error *e)
{
	struct catalog whole;
	struct catalog *c = w->catalog->store.is_screened ? &whole : w->catalog;
	link_list links = {0};

	catalog_open_whole(&whole, w->catalog);
	if (find_own_links(w, c, jobs, &links, e) == 0 && borrow_links(w, c, jobs, &links, e) == 0)
		w->graph = graph_open(w->catalog, w->targets.items, w->targets.count, e);
	VEC_EACH(link, &links)
		if (w->graph)
			VEC_PUSH(&w->job_edges,
			    ((struct job_edge){graph_find(w->graph, link->job, ""),
				{graph_find(w->graph, link->other, ""), link->label}}));
	VEC_SORT(&w->job_edges, compare_jobs);
	VEC_FREE(&links);
	w->targets.count = 0;
	catalog_close(&whole);
	return w->graph ? graph_check(w->graph, e) : -1;
}

int
walk_open(struct walk *w, struct catalog *c, const struct targets *targets, struct error *e)
{
	id_list jobs = {0};
	int result = 0;

	w->catalog = c;
	VEC_EACH(target, &targets->found) {
		if (result == 0)
			result = expand(w, target, e);
		if (target->entity &&
		    (name_is(target->name, "job") || name_is(target->name, "run")))
			VEC_PUSH(&jobs, target->entity->id);
	}
	if (result == 0)
		result = open_graph(w, &jobs, e);
	VEC_FREE(&jobs);
	return result;
}

int
walk_nodes_of(struct walk *w, const struct target *target, node_list *nodes, struct error *e)
{
	w->targets.count = 0;
	if (expand(w, target, e) < 0)
		return -1;
	VEC_EACH(start, &w->targets) {
		uint32_t node = graph_find(w->graph, start->entity->id, start->name.part);

		if (node == NODE_NONE)
			continue;
		if (w->rules.level == LEVEL_COLUMN && graph_is_table(w->graph, node))
			graph_parts(w->graph, node, nodes);
		else
			VEC_PUSH(nodes, node);
	}
	return 0;
}
