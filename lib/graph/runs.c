#include "graph/runs.h"

#include "base/text.h"

struct output_of_job {
	int64_t table;
	uint32_t job; /* its number among the jobs */
};

struct job {
	int64_t id;
	VEC(struct run *) runs;
};

struct finder {
	struct runs *runs;
	struct catalog *catalog;
	struct keyset job_names;
	VEC(struct job) jobs;
	VEC(struct output_of_job) outputs;
};

typedef void relation_step(struct finder *f, const struct stored_fact *stored);

static int
visit(struct finder *f, enum fact_key key, id_list *ids, const char *label, relation_step *step,
    struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS, .key = key, .ids = ids, .label = label};
	int found;

	id_list_sort(ids);
	while ((found = catalog_scan_shown(f->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (!(stored->fact.digest.flags & RELATION_SUPPRESS))
				step(f, stored);
	fact_scan_close(&scan);
	VEC_FREE(ids);
	return found;
}

static struct run *
add_run(struct runs *r, struct entity *entity)
{
	uint32_t number = keyset_add(&r->ids, &entity->id, sizeof entity->id);
	struct name job;

	if (number < r->all.count)
		return r->all.items[number];
	struct run *run = arena_alloc(&r->aspects.arena, sizeof *run);

	run->entity = entity;
	if (name_parent(&r->aspects.arena, name_of_root(entity->name), &job))
		run->job = job.root;
	VEC_PUSH(&r->all, run);
	return run;
}

static void
add_output(struct finder *f, const char *job, int64_t job_id, int64_t table)
{
	uint32_t number = keyset_add_text(&f->job_names, job);

	if (number == f->jobs.count)
		VEC_ADD(&f->jobs)->id = job_id;
	VEC_PUSH(&f->outputs, ((struct output_of_job){table, number}));
}

static void
note_producer(struct finder *f, const struct stored_fact *stored)
{
	struct entity *producer = stored->ends.subject;
	int64_t table = stored->ends.dst->id;

	if (name_is(stored->fact.subject, "run"))
		VEC_PUSH(&f->runs->productions,
		    ((struct production){table, add_run(f->runs, producer)}));
	else if (name_is(stored->fact.subject, "job"))
		add_output(f, producer->name, producer->id, table);
}

/* Frees `tables`. One that is in no edge has no node. */
static int
find_producers(struct finder *f, struct graph *g, id_list *tables, struct error *e)
{
	edge_list edges = {0};

	VEC_EACH(table, tables) {
		uint32_t root = graph_find(g, *table, "");

		edges.count = 0;
		if (root != NODE_NONE)
			graph_edges(g, root, UP, &edges);
		VEC_EACH(edge, &edges) {
			uint32_t builder = edge->label.builder;

			if (builder != NODE_NONE && !graph_is_part(g, edge->node) &&
			    name_is(graph_name(g, builder), "job"))
				add_output(f, graph_name(g, builder).root, graph_entity(g, builder),
				    *table);
		}
	}
	VEC_FREE(&edges);
	return visit(f, FACTS_BY_DST, tables, "produces", note_producer, e);
}

static int
add_twins(struct finder *f, struct error *e)
{
	entity_list others = {0};
	id_list ids = {0};

	VEC_EACH(job, &f->jobs)
		VEC_PUSH(&ids, job->id);
	int result = twins_read(&f->runs->twins, f->catalog, &ids, e);

	for (size_t i = 0, count = f->outputs.count; i < count; i++) {
		const struct output_of_job output = f->outputs.items[i];

		others.count = 0;
		twins_list(&f->runs->twins, f->jobs.items[output.job].id, &others);
		VEC_EACH(other, &others)
			add_output(f, (*other)->name, (*other)->id, output.table);
	}
	VEC_FREE(&others);
	VEC_FREE(&ids);
	return result;
}

static void
note_member(struct finder *f, const struct stored_fact *stored)
{
	if (name_is(stored->fact.subject, "run"))
		add_run(f->runs, stored->ends.subject);
}

static int
add_runs_by_name(struct finder *f, struct error *e)
{
	struct arena arena = {0};
	strings prefixes = {0};
	entity_list listed = {0};

	for (uint32_t i = 0; i < f->jobs.count; i++)
		VEC_PUSH(&prefixes,
		    arena_printf(&arena, "run%s.", strchr(keyset_key(&f->job_names, i), ':')));
	int result = entities_list_each(&f->catalog->entities, &prefixes, &listed, e);

	VEC_FREE(&prefixes);
	VEC_EACH(entity, &listed) {
		struct name job;

		arena_reset(&arena);
		if (entity_is_live(*entity) &&
		    name_parent(&arena, name_of_root((*entity)->name), &job) &&
		    keyset_find_text(&f->job_names, job.root) != KEYSET_NONE)
			add_run(f->runs, *entity);
	}
	VEC_FREE(&listed);
	arena_free(&arena);
	return result;
}

/* A run is its job's by `belongs_to`, or by its name. */
static int
find_jobs_runs(struct finder *f, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(job, &f->jobs)
		VEC_PUSH(&ids, job->id);
	if (visit(f, FACTS_BY_DST, &ids, "belongs_to", note_member, e) < 0)
		return -1;
	return add_runs_by_name(f, e);
}

static void
note_relation_of_run(struct run *run, const struct stored_fact *stored)
{
	if (text_equal(stored->fact.label, "produces"))
		run->has_outputs = true;
	/* Of several jobs, the one that its name implies stays, else the first by name. */
	if (!text_equal(stored->fact.label, "belongs_to") || !name_is(stored->fact.dst, "job") ||
	    (run->job_id && name_is_under(stored->fact.subject, name_of_root(run->job))))
		return;
	if (!run->job_id || name_is_under(stored->fact.subject, stored->fact.dst) ||
	    strcmp(stored->fact.dst.root, run->job) < 0) {
		run->job = stored->ends.dst->name;
		run->job_id = stored->ends.dst->id;
	}
}

/* Dormant relations count here: a run whose own output is gone did not write its job's. */
static int
describe_runs(struct finder *f, struct error *e)
{
	struct runs *r = f->runs;
	id_list ids = {0};
	struct fact_scan scan = {.entities = &f->catalog->entities,
	    .table = FACT_RELATIONS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids};
	int found;

	VEC_EACH(run, &r->all)
		VEC_PUSH(&ids, (*run)->entity->id);
	id_list_sort(&ids);
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			note_relation_of_run(add_run(r, stored->ends.subject), stored);
	fact_scan_close(&scan);
	if (found == 0)
		found = aspects_read(&r->aspects, f->catalog, &ids, NULL, "run", e);
	VEC_FREE(&ids);
	VEC_EACH(item, &r->all) {
		struct run *run = *item;

		run->value = aspects_merge(&r->aspects, run->entity, "", "run");
		run->started = json_get_time(run->value, "started", 0);
		run->ended = json_get_time(run->value, "ended", 0);
		run->due = json_get_time(run->value, "scheduled", run->started);
	}
	return found;
}

static int
compare_outputs(const void *left, const void *right)
{
	return memcmp(left, right, offsetof(struct output_of_job, job) + sizeof(uint32_t));
}

static void
lend_outputs(struct finder *f)
{
	VEC_EACH(run, &f->runs->all) {
		uint32_t number =
		    (*run)->job ? keyset_find_text(&f->job_names, (*run)->job) : KEYSET_NONE;

		if (number >= f->jobs.count)
			continue;
		(*run)->job_id = f->jobs.items[number].id;
		if (!(*run)->has_outputs)
			VEC_PUSH(&f->jobs.items[number].runs, *run);
	}
	VEC_SORT(&f->outputs, compare_outputs);
	VEC_EACH(output, &f->outputs) {
		if (output > f->outputs.items && compare_outputs(output - 1, output) == 0)
			continue;
		VEC_EACH(run, &f->jobs.items[output->job].runs)
			VEC_PUSH(&f->runs->productions, ((struct production){output->table, *run}));
	}
}

static int64_t
time_of(const struct run *run)
{
	if (run->started)
		return run->started;
	return run->due ? run->due : run->ended;
}

static int
compare_productions(const void *left, const void *right)
{
	const struct production *a = left;
	const struct production *b = right;

	if (a->table != b->table)
		return a->table < b->table ? -1 : 1;
	if (time_of(a->run) != time_of(b->run))
		return time_of(a->run) > time_of(b->run) ? -1 : 1;
	return strcmp(b->run->entity->name, a->run->entity->name);
}

static int
find_for(struct runs *r, struct catalog *c, struct graph *g, id_list *tables, struct error *e)
{
	struct finder f = {.runs = r, .catalog = c};
	int result = -1;

	if (find_producers(&f, g, tables, e) == 0 && add_twins(&f, e) == 0 &&
	    find_jobs_runs(&f, e) == 0 && describe_runs(&f, e) == 0) {
		lend_outputs(&f);
		VEC_SORT_DISTINCT(&r->productions, compare_productions);
		result = 0;
	}
	VEC_EACH(job, &f.jobs)
		VEC_FREE(&job->runs);
	VEC_FREE(&f.jobs);
	VEC_FREE(&f.outputs);
	keyset_free(&f.job_names);
	return result;
}

int
runs_find(
    struct runs *r, struct catalog *c, struct graph *g, const node_list *roots, struct error *e)
{
	id_list tables = {0};

	VEC_EACH(root, roots)
		VEC_PUSH(&tables, graph_entity(g, *root));
	return find_for(r, c, g, &tables, e);
}

int
runs_find_of_table(
    struct runs *r, struct catalog *c, struct graph *g, int64_t table, struct error *e)
{
	id_list tables = {0};

	VEC_PUSH(&tables, table);
	return find_for(r, c, g, &tables, e);
}

void
runs_free(struct runs *r)
{
	VEC_FREE(&r->productions);
	VEC_FREE(&r->all);
	keyset_free(&r->ids);
	aspects_free(&r->aspects);
	twins_free(&r->twins);
}
