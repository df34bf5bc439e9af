#include "graph/causes.h"

#include "base/timestamp.h"
#include "graph/lateness.h"
#include "io/json_write.h"
#include "store/history.h"

struct table {
	uint32_t place; /* of the first node that is drawn of it */
	const struct run *last_run;
	int64_t missed_deadline;
	int64_t schema_changed;
};

struct drawn_run {
	const struct run *run;
	node_list tables; /* their places, in order */
};

struct causes {
	struct drawing *drawing;
	struct keyset ids;
	VEC(struct table) tables; /* by the id's number */
	node_list roots;
	struct runs runs;
	struct baselines baselines;
	struct buf text;
};

static struct table *
table_of(const struct causes *c, int64_t id)
{
	return &c->tables.items[keyset_find(&c->ids, &id, sizeof id)];
}

static void
list_tables(struct causes *c)
{
	const struct drawing *d = c->drawing;
	struct graph *g = d->walk->graph;

	for (uint32_t place = 0; place < d->nodes.count; place++) {
		int64_t id = graph_entity(g, d->nodes.items[place].node);

		if (!keyset_insert(&c->ids, &id, sizeof id))
			continue;
		VEC_ADD(&c->tables)->place = place;
		VEC_PUSH(&c->roots, graph_root(g, d->nodes.items[place].node));
	}
}

static void
note_replacement(void *causes, int64_t entity, int64_t time)
{
	struct table *table = table_of(causes, entity);

	if (time > table->schema_changed)
		table->schema_changed = time;
}

static int
find_schema_changes(struct causes *c, int64_t since, struct error *e)
{
	struct walk *w = c->drawing->walk;
	id_list ids = {0};

	VEC_EACH(root, &c->roots)
		VEC_PUSH(&ids, graph_entity(w->graph, *root));
	int result =
	    history_replacements(&w->catalog->store, &ids, "schema", since, note_replacement, c, e);

	VEC_FREE(&ids);
	return result;
}

static void
judge_last_runs(struct causes *c, int64_t now)
{
	const struct production *all = c->runs.productions.items;

	for (size_t first = 0, end = 0; first < c->runs.productions.count; first = end) {
		while (end < c->runs.productions.count && all[end].table == all[first].table)
			end++;
		struct table *table = table_of(c, all[first].table);
		int64_t deadline = run_deadline(&c->baselines, all + first, all + end);

		table->last_run = all[first].run;
		table->missed_deadline = deadline < now ? deadline : 0;
	}
}

static const char *
keep_text(struct causes *c)
{
	const char *text = c->text.len ? arena_strdup(&c->drawing->arena, c->text.data) : NULL;

	buf_clear(&c->text);
	return text;
}

static void
mark_node(struct causes *c, struct drawn_node *node, const struct table *table)
{
	const char *state = table->last_run ? json_get_text(table->last_run->value, "state") : NULL;
	strings marks = {0};

	node->run_state = arena_keep(&c->drawing->arena, state);
	if (table->last_run && run_has_failed(table->last_run))
		VEC_PUSH(&marks, "failed");
	if (table->missed_deadline)
		VEC_PUSH(&marks, "late");
	if (table->schema_changed)
		VEC_PUSH(&marks, "schema_changed");
	json_open_object(&c->text, NULL);
	json_put_strings(&c->text, "marks", &marks);
	if (table->last_run)
		name_put(&c->text, "last_run", name_of_root(table->last_run->entity->name));
	if (table->missed_deadline)
		json_put_text(&c->text, "deadline", timestamp_format(table->missed_deadline).text);
	if (table->schema_changed)
		json_put_text(
		    &c->text, "schema_changed", timestamp_format(table->schema_changed).text);
	json_close_object(&c->text);
	node->details = keep_text(c);
	VEC_EACH(mark, &marks)
		buf_printf(&c->text, "%s%s", c->text.len ? ", " : "", *mark);
	node->note = keep_text(c);
	VEC_FREE(&marks);
}

static void
draw_run(struct causes *c, const struct drawn_run *drawn)
{
	struct drawing *d = c->drawing;
	const struct run *run = drawn->run;
	const char *state = json_get_text(run->value, "state");

	json_open_object(&c->text, NULL);
	json_put_text(&c->text, "state", state);
	if (run->job)
		name_put(&c->text, "job", name_of_root(run->job));
	json_open_array(&c->text, "produces");
	VEC_EACH(place, &drawn->tables) {
		name_put(&c->text, NULL, name_of_root(d->nodes.items[*place].name.root));
		VEC_PUSH(&d->edges,
		    ((struct drawn_edge){.from = *place,
			.to = (uint32_t)d->nodes.count,
			.runs_back = true,
			.ends_at_table = true,
			.label = {NODE_NONE, CONFIDENCE_FULL, EDGE_PRODUCES, ORIGIN_NONE, 0, 0}}));
	}
	json_close_array(&c->text);
	json_put_value(&c->text, "run", run->value);
	json_close_object(&c->text);
	const struct drawn_node node = {.name = name_of_root(run->entity->name),
	    .node = NODE_NONE,
	    .depth = d->nodes.items[drawn->tables.items[0]].depth + 1,
	    .details = keep_text(c),
	    .note = arena_keep(&d->arena, state)};

	VEC_PUSH(&d->nodes, node);
}

/* Runs follow the other nodes: table by table as those are drawn, and the latest first. */
static void
draw_runs(struct causes *c)
{
	const struct production *all = c->runs.productions.items;
	size_t count = c->runs.productions.count;
	size_t *firsts = mem_alloc(c->tables.count * sizeof *firsts); /* each plus one */
	VEC(struct drawn_run) drawn = {0};
	struct keyset seen = {0};

	for (size_t i = count; i > 0; i--)
		firsts[table_of(c, all[i - 1].table) - c->tables.items] = i;
	for (size_t t = 0; t < c->tables.count; t++) {
		for (size_t i = firsts[t];
		     i && i <= count && all[i - 1].table == all[firsts[t] - 1].table; i++) {
			const struct run *run = all[i - 1].run;
			uint32_t number =
			    keyset_add(&seen, &run->entity->id, sizeof run->entity->id);

			if (number >= drawn.count)
				VEC_ADD(&drawn)->run = run;
			VEC_PUSH(&drawn.items[number].tables, c->tables.items[t].place);
		}
	}
	VEC_EACH(run, &drawn) {
		draw_run(c, run);
		VEC_FREE(&run->tables);
	}
	VEC_FREE(&drawn);
	keyset_free(&seen);
	free(firsts);
}

static int
add_causes(struct causes *c, const struct cause_options *options, struct error *e)
{
	struct drawing *d = c->drawing;
	struct walk *w = d->walk;

	list_tables(c);
	if (options->has_since && find_schema_changes(c, options->since, e) < 0)
		return -1;
	if ((options->runs || options->marks) &&
	    (runs_find(&c->runs, w->catalog, w->graph, &c->roots, e) < 0 ||
		baselines_find(&c->baselines, w->catalog, &c->runs, e) < 0))
		return -1;
	judge_last_runs(c, options->now);
	VEC_EACH(node, &d->nodes)
		mark_node(c, node, table_of(c, graph_entity(w->graph, node->node)));
	if (options->runs)
		draw_runs(c);
	return 0;
}

int
causes_add(struct drawing *d, const struct cause_options *options, struct error *e)
{
	struct causes c = {.drawing = d};
	int result = graph_check(d->walk->graph, e);

	if (result == 0 && (options->runs || options->marks || options->has_since))
		result = add_causes(&c, options, e);
	keyset_free(&c.ids);
	VEC_FREE(&c.tables);
	VEC_FREE(&c.roots);
	runs_free(&c.runs);
	baselines_free(&c.baselines);
	buf_free(&c.text);
	return result;
}
