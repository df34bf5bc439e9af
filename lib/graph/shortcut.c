#include "graph/shortcut.h"

#include <pthread.h>
#include <unistd.h>

#include "graph/index.h"

/* Where the index must be built again, another thread waits for the new file. */
static struct graph *
open_in_turn(struct catalog *c, struct error *e)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool has_opened;

	pthread_mutex_lock(&lock);
	c->knows_of_lag = has_opened;
	has_opened = true;
	struct graph *graph = graph_open(c, NULL, 0, e);

	pthread_mutex_unlock(&lock);
	return graph;
}

static int
list_neighbours(void *shortcut, int64_t entity, bool is_upstream, id_list *ids, struct error *e)
{
	struct shortcut *s = shortcut;

	if (!s->graph)
		s->graph = open_in_turn(s->catalog, e);
	if (!s->graph)
		return -1;
	uint32_t node = graph_find(s->graph, entity, "");

	s->edges.count = 0;
	s->found.count = 0;
	if (node != NODE_NONE)
		graph_edges(s->graph, node, is_upstream ? UP : DOWN, &s->edges);
	VEC_EACH(edge, &s->edges)
		if (edge->label.type == EDGE_DERIVES || edge->label.type == EDGE_DEPENDS_ON)
			VEC_PUSH(&s->found, graph_entity(s->graph, edge->node));
	id_list_sort(&s->found);
	VEC_EACH(id, &s->found)
		VEC_PUSH(ids, *id);
	return graph_check(s->graph, e);
}

void
shortcut_offer(struct shortcut *s, struct catalog *c)
{
	const char *path = index_path(&c->store, "graph");

	s->catalog = c;
	if (c->store.is_screened || !path || access(path, R_OK) < 0)
		return;
	c->list_neighbours = list_neighbours;
	c->neighbours_context = s;
}

void
shortcut_withdraw(struct shortcut *s)
{
	s->catalog->list_neighbours = NULL;
	graph_close(s->graph);
	VEC_FREE(&s->edges);
	VEC_FREE(&s->found);
}
